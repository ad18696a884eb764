#!/usr/bin/env python3
"""Times data-set runs on the corpus: tables, a patch, a weight flip, and the Python module.

Exits with 1 if a row is undecided, or if a table's witness is no legal row or fails in ONNX
Runtime. Run it with the oracle-python of tests/install_oracles.sh.
"""
import argparse
import csv
import json
import statistics
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime

from solve_bench import ROOT, timed

FEATURES = """name,low,high,step,epsilon,group
age,18,90,1,2,
income,0,250000,1,5000,
utilization,0,1,0.01,0.05,
late,0,5,1,1,
sex,0,1,1,0,
own,0,1,1,1,home
rent,0,1,1,1,home
other,0,1,1,1,home
"""
TOLERANCE = 0.3
SPARSE = "sparse/conv_sparse.onnx.gz"
MNIST = {"image": "mnist/t10k-images-idx3-ubyte.gz", "labels": "mnist/t10k-labels-idx1-ubyte.gz"}


def solve(options: argparse.Namespace, model: str, **query: Any) -> tuple[list[Any], float]:
    flags = [f"--{name.replace('_', '-')}={value}" for name, value in query.items()]
    run = timed([str(options.build.resolve() / "bin/bnnsolve"), model, *flags, "--json",
                 f"--threads={options.threads}"], options.corpus)
    rows = [json.loads(line) for line in run.output.splitlines()]
    print(f"{Path(model).name} {flags[-1]}: {dict(Counter(row['verdict'] for row in rows))}, "
          f"{run.wall:.2f} s, CPU {run.cpu:.2f} s", flush=True)
    return rows, run.wall


def are_decided(rows: list[Any]) -> bool:
    return all(row["verdict"] != "unknown" for row in rows)


def is_legal(row: Any) -> bool:
    hot = 0
    for rule, feature in zip(csv.DictReader(FEATURES.splitlines()), row["features"]):
        low, high, step, epsilon = (float(rule[key]) for key in ("low", "high", "step", "epsilon"))
        steps = (feature["after"] - feature["before"]) / step
        if not (low <= feature["after"] <= high and abs(steps - round(steps)) < 1e-6
                and abs(round(steps)) <= round(epsilon / step)):
            return False
        hot += feature["after"] if rule["group"] else 0
    return hot == 1


def is_confirmed(session: Any, row: Any) -> bool:
    before, after = (session.run(None, {session.get_inputs()[0].name: np.array(
        [[feature[side] for feature in row["features"]]], np.float32)})[0].ravel()
        for side in ("before", "after"))
    if "label" not in row:
        return bool(abs(after[0] - before[0]) > TOLERANCE)
    return bool((after.argmax() if len(after) > 1 else after[0] > 0.5) != row["label"])


def tables(options: argparse.Namespace) -> bool:
    right = True
    with tempfile.NamedTemporaryFile("w", suffix=".csv") as features:
        print(FEATURES, file=features, flush=True)
        for model in sorted((options.corpus / "tabular").resolve().glob("*.onnx")):
            goal = {"tolerance": TOLERANCE} if "regression" in model.name else {}
            rows, _ = solve(options, str(model), features=features.name,
                            image="tabular/credit.csv", **goal)
            session = onnxruntime.InferenceSession(str(model))
            right &= are_decided(rows) and all(is_legal(row) and is_confirmed(session, row)
                                               for row in rows if row["verdict"] == "sat")
    return right


def patch(options: argparse.Namespace) -> bool:
    return are_decided(solve(options, SPARSE, **MNIST, index="9000-9099", patch="2x2")[0])


def flip(options: argparse.Namespace) -> bool:
    return are_decided(solve(options, SPARSE, **MNIST, index="9000-9099", weight_flips=1)[0])


def python(options: argparse.Namespace) -> bool:
    """Both read the model and the images themselves. They take turns, five times."""
    sys.path.insert(0, str(options.build / "python"))
    import bnn2cnf

    query = {"index": "9000-9999", "epsilon": 26}
    files = {name: options.corpus / path for name, path in MNIST.items()}
    ratios = []
    for _ in range(5):
        rows, seconds = solve(options, SPARSE, **MNIST, **query)
        start = time.perf_counter()
        own = bnn2cnf.solve_all(options.corpus / SPARSE, threads=options.threads, **files, **query)
        ratios.append((time.perf_counter() - start) / seconds)
    print(f"Python takes {statistics.median(ratios):.3f} of the command line's time, "
          f"from {min(ratios):.3f} to {max(ratios):.3f}")
    return [row["verdict"] for row in own.rows] == [row["verdict"] for row in rows]


def main() -> None:
    jobs = {job.__name__: job for job in (tables, patch, flip, python)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("jobs", nargs="+", choices=jobs)
    parser.add_argument("--corpus", type=Path, required=True)
    parser.add_argument("--build", type=Path, default=ROOT / "build", help="has bin/ and python/")
    parser.add_argument("--threads", type=int, default=2)
    options = parser.parse_args()
    failed = [name for name in options.jobs if not jobs[name](options)]
    sys.exit(f"failed: {', '.join(failed)}" if failed else 0)


if __name__ == "__main__":
    main()
