#!/usr/bin/env python3
"""Train a 784-200-100-10 network on Fashion-MNIST whose robustness is quick to prove.

Its pixels are quantized, its ternary weights sparse, and its training adversarial, after Jia and
Rinard (NeurIPS 2020). It needs what train_fashion.py needs. Usage: train_sparse.py OUTPUT.onnx
"""
import torch
from torch import Tensor, nn

from train_fashion import Binarize, main, train

WIDTHS = [784, 200, 100, 10]
FAN_INS = [24, 16, 40]  # the weights other than 0 that a neuron of each layer ends with
LEVEL = 85  # a pixel is rounded to one of four greys, this far apart
EPSILON = 8
EPOCHS = 8


class Quantize(nn.Module):
    """Rounds, and passes the gradient straight through."""

    def forward(self, x: Tensor) -> Tensor:
        levels = x / LEVEL
        return levels + (levels.round() - levels).detach() if self.training else levels.round()


class SparseLinear(nn.Linear):
    """Trains real weights, and computes with the signs of each neuron's largest."""

    def __init__(self, inputs: int, outputs: int, fan_in: int) -> None:
        super().__init__(inputs, outputs)
        self.fan_in = fan_in
        self.prune(0)

    def prune(self, progress: float) -> None:
        """From all weights at a progress of 0 to the final fan-in at 1."""
        kept = self.fan_in + round((self.in_features - self.fan_in) * max(0, 1 - progress) ** 3)
        weight = self.weight.detach()
        largest = weight.abs().topk(kept, sorted=False).indices
        self.signs = torch.zeros_like(weight).scatter(1, largest, 1) * weight.sign()

    def forward(self, x: Tensor) -> Tensor:
        return nn.functional.linear(x, self.signs + (self.weight - self.weight.detach()), self.bias)


def build() -> nn.Sequential:
    layers: list[nn.Module] = [nn.Flatten(), Quantize()]
    for inputs, outputs, fan_in in zip(WIDTHS, WIDTHS[1:], FAN_INS):
        layers += [SparseLinear(inputs, outputs, fan_in), nn.BatchNorm1d(outputs), Binarize()]
    return nn.Sequential(*layers[:-2])


def loss_of(model: nn.Module, images: Tensor, labels: Tensor) -> Tensor:
    return nn.functional.cross_entropy(model(images) / 4, labels)


def attack(model: nn.Module, images: Tensor, labels: Tensor) -> Tensor:
    """The corner of the region that the gradient points to (Goodfellow et al., ICLR 2015)."""
    start = images.clone().requires_grad_()
    gradient, = torch.autograd.grad(loss_of(model, start, labels), start)
    return (images + EPSILON * gradient.sign()).clamp(0, 255)


def trained_network() -> nn.Sequential:
    model = build()

    def prune(progress: float) -> None:
        for layer in model:
            if isinstance(layer, SparseLinear):
                layer.prune(2 * progress)

    train(model, lambda images, labels: loss_of(model, attack(model, images, labels), labels),
          EPOCHS, 0.003, prune)
    return model


if __name__ == "__main__":
    main(trained_network, __doc__)
