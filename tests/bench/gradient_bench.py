#!/usr/bin/env python3
"""Holds `bnnsolve --engine search` to projected gradient descent (Madry et al., ICLR 2018).

The reference takes signed steps within the L-infinity ball, on the margin of the network's own
class, with straight-through gradients. ONNX Runtime confirms its witnesses. Exits with 1 if the
search misses one of them. Needs numpy, onnx and onnxruntime.
"""

import argparse
import gzip
import json
import subprocess
import sys
import time
from pathlib import Path
from typing import Any, Callable

import numpy
import onnx
import onnx.reference
import onnxruntime
from numpy.lib.stride_tricks import sliding_window_view

Array = Any
# An operator's result, and the way from a gradient in that to the gradient in its first operand.
Pass = tuple[Array, Callable[[Array], Array]]


def step(x: Array, threshold: Array, holds: Array) -> Pass:
    """The gradient is that of a tanh as wide as the layer's values are spread."""
    gap = x - threshold
    width = gap.reshape(len(x), -1).std(1).reshape(-1, *[1] * (x.ndim - 1)) + 1e-9
    return holds.astype(numpy.float32), lambda g: g * (1 - numpy.tanh(gap / width) ** 2) / width


def correlate(x: Array, kernel: Array, pad: int) -> Array:
    padded = numpy.pad(x, [(0, 0), (0, 0), (pad, pad), (pad, pad)])
    windows = sliding_window_view(padded, (1, 1, *kernel.shape[2:]))[:, :, :, :, 0, 0]
    return numpy.tensordot(windows, kernel, ([1, 4, 5], [1, 2, 3])).transpose(0, 3, 1, 2)


def convolve(x: Array, kernel: Array, bias: Array, pad: int) -> Pass:
    turned = kernel[:, :, ::-1, ::-1].swapaxes(0, 1)
    return (correlate(x, kernel, pad) + numpy.reshape(bias, (-1, 1, 1)),
            lambda g: correlate(g, turned, kernel.shape[2] - 1 - pad))


def pool(x: Array) -> Pass:
    def enlarged(small: Array) -> Array:
        return small.repeat(2, 2).repeat(2, 3)

    y = numpy.maximum.reduce([x[:, :, i::2, j::2] for i in (0, 1) for j in (0, 1)])
    return y, lambda g: enlarged(g) * (x == enlarged(y))


def affine(x: Array, times: Array, plus: Array) -> Pass:
    return x * times + plus, lambda g: g * times


def apply(node: Any, x: Array, rest: list[Array]) -> Pass:
    """Covers chains of layers with unit strides and 2x2 pools."""
    given = {entry.name: onnx.helper.get_attribute_value(entry) for entry in node.attribute}
    first, second = (*rest, 0, 0)[:2]
    match node.op_type:
        case "Add" | "Sub":
            return affine(x, 1, first if node.op_type == "Add" else -first)
        case "Mul" | "Div":
            return affine(x, first if node.op_type == "Mul" else 1 / first, 0)
        case "BatchNormalization":
            gain, bias, mean, variance = (a.reshape(-1, *[1] * (x.ndim - 2)) for a in rest)
            times = gain / numpy.sqrt(variance + given.get("epsilon", 1e-5))
            return affine(x, times, bias - mean * times)
        case "Gemm" | "MatMul":
            matrix = first.T if given.get("transB") else first
            return x @ matrix + second, lambda g: g @ matrix.T
        case "Conv":
            return convolve(x, first, second, given.get("pads", [0])[0])
        case "MaxPool":
            return pool(x)
        case "Greater" | "GreaterOrEqual":
            return step(x, first, x > first if node.op_type == "Greater" else x >= first)
        case "Flatten":
            return x.reshape(len(x), -1), lambda g: g.reshape(x.shape)
        case "Round":
            return x.round(), lambda g: g
        case "Clip":
            return x.clip(first, second), lambda g: g
        case "Cast" | "LogSoftmax":
            return x, lambda g: g
    sys.exit(f"the reference has no gradient for {node.op_type}")


class Network:
    def __init__(self, path: Path, divide: float) -> None:
        content = path.read_bytes()
        model = onnx.load_from_string(gzip.decompress(content) if path.suffix == ".gz" else content)
        self.session = onnxruntime.InferenceSession(model.SerializeToString())
        self.port = self.session.get_inputs()[0]
        self.divide = numpy.float32(divide)
        blank = numpy.zeros([1, *self.port.shape[1:]], numpy.float32)
        values: Any = onnx.reference.ReferenceEvaluator(model).run(
            None, {self.port.name: blank}, intermediate=True)
        self.chain: list[tuple[Any, list[Array]]] = []
        signal = self.port.name
        for node in model.graph.node:
            if signal in node.input:
                self.chain.append((node, [values[name] for name in node.input if name != signal]))
                signal = node.output[0]

    def classes(self, images: Array) -> Array:
        return numpy.array([
            self.session.run(None, {self.port.name: image[None] / self.divide})[0].argmax()
            for image in images])

    def margins(self, images: Array, labels: Array) -> tuple[Array, Array]:
        """The best rival's lead over the label, and its gradient."""
        x, ways_back = images / self.divide, []
        for node, rest in self.chain:
            x, back = apply(node, x, rest)
            ways_back.append(back)
        classes = numpy.eye(x.shape[1], dtype=numpy.float32)
        gradient = classes[numpy.where(classes[labels], -numpy.inf, x).argmax(1)] - classes[labels]
        margins = (x * gradient).sum(1)
        for back in reversed(ways_back):
            gradient = back(gradient)
        return margins, gradient


def broken_by_descent(network: Network, images: Array, epsilon: int, steps: int) -> set[int]:
    labels = network.classes(images)
    low, high = (images - epsilon).clip(0, 255), (images + epsilon).clip(0, 255)
    points, best, leads = images.copy(), images.copy(), numpy.full(len(images), -numpy.inf)
    for _ in range(steps + 1):
        margins, gradient = network.margins(points, labels)
        best[margins > leads] = points[margins > leads]
        leads = numpy.maximum(leads, margins)
        points = (points + max(1, epsilon // 4) * numpy.sign(gradient)).clip(low, high)
    return set(numpy.flatnonzero(network.classes(best) != labels).tolist())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path)
    parser.add_argument("images", type=Path, help="a .npy data set of values from 0 to 255")
    parser.add_argument("--index", default="0-99", help="FIRST-LAST")
    parser.add_argument("--epsilon", type=int, default=8)
    parser.add_argument("--divide", type=float, default=255)
    parser.add_argument("--steps", type=int, default=60)
    parser.add_argument("--time-limit", type=float, default=0.25, help="seconds for each search")
    parser.add_argument("--programs", type=Path, default=Path(__file__).parents[2] / "build/bin")
    arguments = parser.parse_args()

    network = Network(arguments.model, arguments.divide)
    first, last = map(int, arguments.index.split("-"))
    images = numpy.load(arguments.images).reshape(-1, *network.port.shape[1:])[first:last + 1]
    start = time.process_time()
    descent = {first + position for position in broken_by_descent(
        network, images.astype(numpy.float32), arguments.epsilon, arguments.steps)}
    print(f"descent: {len(descent)} witnesses, CPU {time.process_time() - start:.1f} s")

    options = [f"--{name}={getattr(arguments, name.replace('-', '_'))}"
               for name in ("index", "epsilon", "divide", "time-limit")]
    rows = subprocess.run([arguments.programs / "bnnsolve", arguments.model, "--image",
                           arguments.images, "--engine=search", "--threads=1", "--json", *options],
                          capture_output=True, text=True, check=True).stdout.splitlines()
    search = {row["index"] for row in map(json.loads, rows) if row["verdict"] == "sat"}
    print(f"search: {len(search)} witnesses; it misses {sorted(descent - search)}")
    sys.exit(0 if descent <= search else 1)


if __name__ == "__main__":
    main()
