#!/usr/bin/env python3
"""Train a 784-200-100-100-100-10 binarized network on Fashion-MNIST and export it to ONNX.

Needs Debian's python3-torch and dataset-fashion-mnist. Usage: train_fashion.py OUTPUT.onnx
"""
import gzip
import sys
from pathlib import Path
from typing import Callable

import torch
from torch import Tensor, nn

DATA = Path("/usr/share/datasets/fashion-mnist")
WIDTHS = [784, 200, 100, 100, 100, 10]
EPOCHS = 4
BATCH = 200


class Binarize(nn.Module):
    """+1 from zero up and -1 below. In training, the gradient is that of a clipped line."""

    def forward(self, x: Tensor) -> Tensor:
        step = (x >= 0).float() * 2 - 1
        if not self.training:
            return step
        line = x.clamp(-1, 1)
        return line + (step - line).detach()


class PixelThresholds(nn.Module):
    """Centres each pixel on a learned grey value, which stays clear of the black background."""

    def __init__(self, pixels: int) -> None:
        super().__init__()
        self.greys = nn.Parameter(torch.rand(pixels) / 2 + 0.05)

    def forward(self, x: Tensor) -> Tensor:
        return (x / 255 - self.greys.clamp(0.05, 0.95)) * 8


class BinaryLinear(nn.Linear):
    """Trains real weights and computes with their signs."""

    @property
    def signs(self) -> Tensor:
        return Binarize()(self.weight)

    def forward(self, x: Tensor) -> Tensor:
        return nn.functional.linear(x, self.signs, self.bias)


class FrozenLinear(nn.Module):
    """A trained layer with one byte per weight, which keeps the exported file small."""

    def __init__(self, trained: nn.Linear) -> None:
        super().__init__()
        self.signs = nn.Parameter(trained.signs.round().to(torch.int8), False)
        self.bias = trained.bias

    def forward(self, x: Tensor) -> Tensor:
        return nn.functional.linear(x, self.signs.float(), self.bias)


def read_idx(name: str, header: int) -> Tensor:
    content = bytearray(gzip.decompress((DATA / name).read_bytes()))
    return torch.frombuffer(content, dtype=torch.uint8, offset=header)


def load(part: str) -> tuple[Tensor, Tensor]:
    """Pixels stay 0..255, so a query needs no --divide: the network scales them itself."""
    images = read_idx(f"{part}-images-idx3-ubyte.gz", 16).reshape(-1, 1, 28, 28)
    return images.float(), read_idx(f"{part}-labels-idx1-ubyte.gz", 8).long()


def build() -> nn.Sequential:
    layers: list[nn.Module] = [nn.Flatten()]
    for inputs, outputs in zip(WIDTHS, WIDTHS[1:]):
        centre = PixelThresholds(inputs) if len(layers) == 1 else nn.BatchNorm1d(inputs)
        layers += [centre, Binarize(), BinaryLinear(inputs, outputs)]
    return nn.Sequential(*layers)


def train(model: nn.Module, loss_of: Callable[[Tensor, Tensor], Tensor], epochs: int, rate: float,
          after_step: Callable[[float], None] = lambda progress: None) -> None:
    images, labels = load("train")
    steps = epochs * len(images) // BATCH
    optimizer = torch.optim.Adam(model.parameters(), lr=rate)
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimizer, steps)
    for epoch in range(epochs):
        for batch in torch.randperm(len(images)).split(BATCH):
            loss = loss_of(images[batch], labels[batch])
            optimizer.zero_grad()
            loss.backward()
            optimizer.step()
            schedule.step()
            after_step(schedule.last_epoch / steps)
        print(f"epoch {epoch + 1}: loss {loss.item():.3f}", flush=True)


def trained_network() -> nn.Sequential:
    model = build()
    train(model, lambda images, labels: nn.functional.cross_entropy(model(images) / 10, labels),
          EPOCHS, 0.005)
    return model


def export(model: nn.Sequential, path: str) -> None:
    layers = [FrozenLinear(layer) if isinstance(layer, nn.Linear) else layer for layer in model]
    model = nn.Sequential(*layers).eval()
    images, labels = load("t10k")
    print(f"test accuracy {(model(images).argmax(1) == labels).float().mean():.1%}")
    # Folding would turn the int8 weights back into float32. bnn2cnf reads the file either way.
    torch.onnx.export(model, (images[:1],), path, opset_version=13,
                      input_names=["image"], output_names=["logits"], do_constant_folding=False)


def main(make_network: Callable[[], nn.Sequential], usage: str) -> None:
    if len(sys.argv) != 2:
        sys.exit(usage)
    torch.manual_seed(0)
    torch.set_num_threads(1)
    export(make_network(), sys.argv[1])


if __name__ == "__main__":
    main(trained_network, __doc__)
