#!/usr/bin/env python3
"""Rebuilds an archive's network.opb from the ONNX file, and shares no code with bnn2cnf.

    network_opb.py model/model.onnx image.npy LABEL EPSILON | cmp - network.opb

It covers L-infinity robustness on pixels from 0 to 255, for a dense network whose inputs and
neurons are -1 or 1 and whose weights are whole. It reads the graph as one float32 runtime does, so
where rounding can decide a neuron or a tie, compare it with a query that has --knife-edge none.
"""
import sys
from typing import Any, Callable

import numpy as np
import onnx
from onnx import helper, numpy_helper

Sum = tuple[int, list[tuple[int, int]]]  # a constant, and weights of literals as in DIMACS
OPERATORS: dict[str, Callable[..., Any]] = {
    "Add": np.add, "Sub": np.subtract, "Mul": np.multiply, "Div": np.divide, "Sign": np.sign,
    "GreaterOrEqual": np.greater_equal, "Greater": np.greater, "Where": np.where,
    "Flatten": lambda x, axis=1: x, "Reshape": lambda x, shape: x, "Identity": lambda x: x,
    "Constant": lambda value: numpy_helper.to_array(value),
    "BatchNormalization": lambda x, scale, shift, mean, variance, epsilon=1e-5, **_:
        (x - mean) / np.sqrt(variance + np.float32(epsilon)) * scale + shift}
lines: list[str] = []
variables = 0


def new_variable() -> int:
    global variables
    variables += 1
    return variables


def require(total: Sum, bound: int, condition: int = 0) -> None:
    terms = [(abs(weight), lit if weight > 0 else -lit) for weight, lit in total[1] if weight]
    degree = bound - total[0] - sum(min(weight, 0) for weight, _ in total[1])
    degree = min(max(degree, 0), sum(weight for weight, _ in terms) + 1)
    terms += [(degree, -condition)] if condition and degree else []
    lines.append("".join(f"{w} {'~' * (lit < 0)}x{abs(lit)} " for w, lit in terms)
                 + f">= {degree} ;")


def weighted(parts: list[Sum], weights: Any) -> Sum:
    return (sum(int(w) * part[0] for w, part in zip(weights, parts)),
            [(int(w) * own, lit) for w, part in zip(weights, parts) for own, lit in part[1]])


def reachable(total: Sum) -> range:
    weights = [weight for weight, _ in total[1]]
    return range(total[0] + sum(min(w, 0) for w in weights),
                 total[0] + sum(max(w, 0) for w in weights) + 1, int(np.gcd.reduce(weights)) or 1)


def neuron(values: Any, reaches: Callable[[int], tuple[Sum, int]]) -> Sum:
    """From its value at each place, and what it takes to reach a place."""
    steps = np.flatnonzero(np.diff(values))
    assert len(steps) <= 1 and set(values) <= {-1, 1}, "a neuron is not binary"
    if len(steps) == 0:
        return int(values[0]), []
    total, bound = reaches(int(steps[0]) + 1)
    out = new_variable()
    require(total, bound, out)
    require(weighted([total], [-1]), 1 - bound, -out)
    return -1, [(2, out * int(values[-1]))]


def network(graph: Any, image: Any, epsilon: int) -> list[tuple[Sum, Any]]:
    """Each logit's sum and values. Tensors hold a row for each value that a pixel or sum takes."""
    def pixel_reaches(pixel: int, value: int) -> tuple[Sum, int]:
        if pixel - epsilon < value <= pixel + epsilon:
            return (0, [(1, new_variable())]), 1
        return (int(value <= pixel), []), 1

    tensors = {each.name: numpy_helper.to_array(each) for each in graph.initializer}
    tensors[graph.input[0].name] = np.tile(np.float32(range(256)), (len(image), 1)).T
    sums: list[Sum] = []

    def columns(name: str) -> list[Any]:
        return [tensors[name][:len(reachable(total)), i] for i, total in enumerate(sums)]

    for node in graph.node:
        operands = [tensors[name] for name in node.input]
        options = {each.name: helper.get_attribute_value(each) for each in node.attribute}
        if node.op_type not in ("Gemm", "MatMul"):
            tensors[node.output[0]] = OPERATORS[node.op_type](*operands, **options)
            continue
        units = [neuron(values, lambda place: (total, reachable(total)[place]))
                 for total, values in zip(sums, columns(node.input[0]))] or \
                [neuron(values, lambda place: pixel_reaches(int(pixel), place))
                 for pixel, values in zip(image, operands[0].T)]
        rows = operands[1] if options.get("transB") else operands[1].T
        assert (rows == np.round(rows)).all(), "a weight is not whole"
        assert options.get("alpha", 1) == options.get("beta", 1) == 1
        sums = [weighted(units, row) for row in rows]
        longest = max(len(reachable(total)) for total in sums)
        places = np.float32([np.resize(reachable(total), longest) for total in sums]).T
        tensors[node.output[0]] = places + (operands[2] if len(operands) > 2 else 0)
    return [(total, values) if values[0] <= values[-1] else (weighted([total], [-1]), values[::-1])
            for total, values in zip(sums, columns(graph.output[0].name))]


def main(model: str, image: str, label: int, epsilon: int) -> None:
    logits = network(onnx.load(model).graph, np.load(image).ravel(), epsilon)
    digits: dict[int, list[int]] = {}
    losses = []
    for rival in (index for index in range(len(logits)) if index != label):
        for index in (each for each in (rival, label) if each not in digits):
            total, sums = logits[index][0], reachable(logits[index][0])
            digits[index] = [new_variable() for _ in sums[1:]]
            for lower, higher in zip(digits[index], digits[index][1:]):
                require((0, [(1, -higher), (1, lower)]), 1)
            excess = total[0], total[1] + [(-sums.step, digit) for digit in digits[index]]
            require(excess, sums.start)
            require(weighted([excess], [-1]), -sums.start)
        losses.append(new_variable())
        # The lower class wins a tie.
        needs: Any = np.searchsorted(logits[rival][1], logits[label][1],
                                     "left" if rival < label else "right")
        for entry in np.flatnonzero(np.diff(needs, prepend=0)):
            clause = [-losses[-1], *(-digit for digit in digits[label][:entry][-1:]),
                      *digits[rival][needs[entry] - 1:needs[entry]]]
            require((0, [(1, lit) for lit in clause]), 1)
    goal = new_variable()
    require((0, [(1, loss) for loss in losses]), 1, goal)
    require((0, [(1, goal)]), 1)
    print(f"* #variable= {variables} #constraint= {len(lines)}", *lines, sep="\n")


if __name__ == "__main__":
    if len(sys.argv) != 5:
        sys.exit(__doc__)
    main(sys.argv[1], sys.argv[2], int(sys.argv[3]), int(sys.argv[4]))
