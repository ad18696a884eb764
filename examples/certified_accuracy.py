#!/usr/bin/env python3
"""From a PyTorch model to its certified-accuracy curve, and report.html.

Needs PyTorch and NumPy. The images are noisy bars at four angles, so there is nothing to download.
"""
import io

import torch
from torch import Tensor, nn

import bnn2cnf


def sign(x: Tensor) -> Tensor:
    """+1 from zero up and -1 below. In training, the gradient is that of a clipped line."""
    step, line = (x >= 0).float() * 2 - 1, x.clamp(-1, 1)
    return line + (step - line).detach() if x.requires_grad else step


class Network(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.hidden = nn.Linear(64, 24, bias=False)
        self.norm = nn.BatchNorm1d(24)
        self.scores = nn.Linear(24, 4, bias=False)

    def forward(self, pixels: Tensor) -> Tensor:
        bits = sign(pixels.flatten(1) - 127.5)
        hidden = sign(self.norm(bits @ sign(self.hidden.weight).T))
        return hidden @ sign(self.scores.weight).T


def bars(count: int) -> tuple[Tensor, Tensor]:
    row, column = torch.arange(8)[:, None] - 3.5, torch.arange(8) - 3.5
    shapes = torch.stack([row + 0 * column, column + 0 * row, row - column, row + column]).abs() < 2
    labels = torch.randint(4, (count,))
    return (70 + 115 * shapes[labels] + 40 * torch.randn(count, 8, 8)).round().clamp(0, 255), labels


torch.manual_seed(0)
network = Network()
optimizer = torch.optim.Adam(network.parameters(), lr=0.01)
for _ in range(200):
    images, labels = bars(64)
    optimizer.zero_grad()
    nn.functional.cross_entropy(network(images) / 4, labels).backward()
    optimizer.step()

images, labels = bars(100)
exported = io.BytesIO()
network.eval().requires_grad_(False)
legacy = {"dynamo": False} if torch.__version__ >= "2.5" else {}
torch.onnx.export(network, (images[:1],), exported, opset_version=13, **legacy)

model = bnn2cnf.Model(exported.getvalue())
results = bnn2cnf.solve_all(model, image=images.byte().numpy(), labels=labels.numpy(),
                            epsilon=range(0, 65, 8), time_limit=10,
                            class_names=["level", "upright", "falling", "rising"])
for epsilon, accuracy in zip(results.epsilon, results.certified_accuracy):
    print(f"epsilon {epsilon:3.0f}  {accuracy:4.0%}  {'#' * round(50 * accuracy)}")
results.write_report("report.html")
