#!/usr/bin/env python3
"""Hold the integer network's logits to ONNX Runtime's, bit for bit.

Run it with a Python that has onnx and onnxruntime, and with bnninfo on PATH. Points are drawn from
--range, or from the boxes of the queries that a VNN-COMP instances.csv lists for each model.
Where bnninfo lists knife edges or inexact logits, the two may rightly differ.
"""
import argparse
import csv
import gzip
import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import onnx
import onnxruntime

HEADS = {"Softmax", "LogSoftmax", "Sigmoid", "ArgMax", "TopK"}
BOUND = re.compile(r"\(assert \(([<>])= X_(\d+) ([-+.\de]+)\)\)")


def logit_session(model: Path) -> onnxruntime.InferenceSession:
    proto = onnx.load(str(model))
    output = proto.graph.output[0].name
    last = next(node for node in proto.graph.node if output in node.output)
    if last.op_type in HEADS:
        logits = onnx.helper.make_tensor_value_info(last.input[0], onnx.TensorProto.FLOAT, None)
        proto.graph.output[0].CopyFrom(logits)
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.intra_op_num_threads = 1
    options.log_severity_level = 3
    return onnxruntime.InferenceSession(proto.SerializeToString(), options)


def read_box(query: Path, size: int) -> np.ndarray:
    """Rows 0 and 1 hold the lowest and the highest integer of each input."""
    content = query.read_bytes()
    text = (gzip.decompress(content) if query.suffix == ".gz" else content).decode()
    box = np.full((2, size), np.nan)
    for relation, index, bound in BOUND.findall(text):
        box[int(relation == "<"), int(index)] = float(bound)
    if np.isnan(box).any():
        sys.exit(f"{query}: an input has no bound")
    return np.stack([np.ceil(box[0]), np.floor(box[1])]).astype(np.int64)


def boxes_for(model: Path, size: int, arguments: argparse.Namespace) -> list[np.ndarray]:
    if arguments.instances is None:
        return [np.array([[int(end)] * size for end in arguments.range.split(":")])]
    folder = arguments.instances.parent
    rows = csv.reader(arguments.instances.read_text().splitlines())
    return [read_box(folder / row[1], size) for row in rows if model.samefile(folder / row[0])]


def integer_logits(model: Path, points: np.ndarray, value_range: str) -> np.ndarray:
    with tempfile.TemporaryDirectory() as folder:
        np.save(f"{folder}/points.npy", points)
        lines = subprocess.check_output(
            ["bnninfo", str(model), "--predict", "--json", "--image", f"{folder}/points.npy",
             f"--range={value_range}", "--divide", "1"])
    return np.array([json.loads(line)["logits"] for line in lines.splitlines()], np.float32)


def agrees(model: Path, arguments: argparse.Namespace) -> bool:
    session = logit_session(model)
    port = session.get_inputs()[0]
    boxes = boxes_for(model, int(np.prod(port.shape[1:])), arguments)
    random = np.random.default_rng(0)
    chosen = (boxes[i % len(boxes)] for i in range(arguments.points))
    drawn = [random.integers(box[0], box[1] + 1) for box in chosen]
    points = np.array(drawn, np.int32).reshape(-1, *port.shape[1:])
    expected = [session.run(None, {port.name: point[None].astype(np.float32)})[0].ravel()
                for point in points]
    value_range = f"{min(box.min() for box in boxes)}:{max(box.max() for box in boxes)}"
    found = integer_logits(model, points, value_range)
    other_logits = (found != expected).any(axis=1).sum()
    other_class = (found.argmax(axis=1) != np.argmax(expected, axis=1)).sum()
    print(f"{model.name}: of {len(points)} points, {other_logits} have other logits and "
          f"{other_class} another top class", flush=True)
    return bool(other_logits == 0)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", type=Path, nargs="+")
    parser.add_argument("--instances", type=Path)
    parser.add_argument("--range", default="0:255")
    parser.add_argument("--points", type=int, default=1000)
    arguments = parser.parse_args()
    results = [agrees(model, arguments) for model in arguments.models]
    sys.exit(0 if all(results) else 1)


if __name__ == "__main__":
    main()
