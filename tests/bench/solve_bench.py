#!/usr/bin/env python3
"""Times bnnsolve, as whole processes, on the corpus, and checks each answer.

Exits with 1 if an answer is wrong. `traffic` needs numpy and onnxruntime.
"""

import argparse
import csv
import gzip
import json
import os
import re
import resource
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Callable

ROOT = Path(__file__).resolve().parents[2]


@dataclass
class Timed:
    output: str
    errors: str
    wall: float
    cpu: float

    @property
    def answer(self) -> Any:
        return json.loads(self.output)


def timed(command: list[str], folder: Path) -> Timed:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    start = time.perf_counter()
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    wall = time.perf_counter() - start
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    if done.returncode not in (0, 10, 20, 30):
        sys.exit(f"{shlex.join(command)} failed: {done.stderr}")
    cpu = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    return Timed(done.stdout, done.stderr, wall, cpu)


class Bench:
    def __init__(self, arguments: argparse.Namespace, extra: list[str]) -> None:
        self.arguments = arguments
        self.extra = extra
        self.corpus: Path = arguments.corpus.resolve()
        self.programs: Path = arguments.programs.resolve()
        self.runs: list[Timed] = []
        self.undecided = 0
        self.wrong = 0

    def chosen(self, lines: list[str]) -> list[str]:
        matching = [line for line in lines if re.search(self.arguments.only, line)]
        return matching[:: self.arguments.every]

    def rows(self, name: str) -> list[dict[str, str]]:
        header, *lines = (self.corpus / name).read_text().splitlines()
        return list(csv.DictReader([header, *self.chosen(lines)]))

    def solve(self, folder: str, options: list[str]) -> Timed:
        limit = ["--time-limit", str(self.arguments.time_limit)]
        command = [str(self.programs / "bnnsolve"), *options, *limit, "--json", *self.extra]
        return timed(command, self.corpus / folder)

    def record(self, name: str, run: Timed, right: bool) -> None:
        answer = run.answer
        undecided = answer["verdict"] == "unknown"
        self.runs.append(run)
        self.undecided += undecided
        self.wrong += not (right or undecided)
        remark = "" if right or undecided else " WRONG"
        print(f"{name}: {answer['verdict']} ({answer.get('note') or answer.get('source')}), "
              f"{run.wall:.3f} s, CPU {run.cpu:.3f} s{remark}", flush=True)

    def summarize(self) -> None:
        if not self.runs:
            return
        print(f"decided {len(self.runs) - self.undecided} of {len(self.runs)}, {self.wrong} wrong")
        for title, times in (("wall", [run.wall for run in self.runs]),
                             ("CPU", [run.cpu for run in self.runs])):
            print(f"{title}: median {statistics.median(times):.3f} s, most {max(times):.3f} s, "
                  f"total {sum(times):.2f} s")


def suite(bench: Bench) -> None:
    for row in bench.rows("aaai18/robustness.csv"):
        run = bench.solve("aaai18", [row["model"], "--image", row["image"], "--label",
                                     row["label"], "--epsilon", row["epsilon"]])
        name = f"{Path(row['image']).stem} epsilon {row['epsilon']}, {row['free_bits']} bits"
        bench.record(name, run, row["answer"] in ("unknown", run.answer["verdict"]))


def optima(bench: Bench) -> None:
    for row in bench.rows("aaai18/optima.csv"):
        run = bench.solve("aaai18", [row["model"], "--image", row["image"], "--norm", row["norm"],
                                     "--minimize"])
        right = run.answer["verdict"] == "optimum" and run.answer["cost"] == int(row["cost"])
        bench.record(f"{Path(row['image']).stem} L{row['norm']}", run, right)


def counts(bench: Bench) -> None:
    for row in bench.rows("npaq/counts.csv"):
        run = bench.solve("npaq", [row["model"], *row["options"].split(), "--range", "0:1",
                                   "--count"])
        right = int(run.answer["count_low"]) <= int(row["count"]) <= int(run.answer["count_high"])
        bench.record(f"{row['model']} {row['options']}", run, right)


def is_confirmed(model: Path, spec: Path, result: str) -> bool:
    """Whether ONNX Runtime gives the result's outputs, and another class, inside the box."""
    import numpy
    import onnxruntime

    inputs, outputs = ([float(text) for text in re.findall(rf"\({letter}_\d+ (\S+?)\)", result)]
                       for letter in "XY")
    text = gzip.decompress(spec.read_bytes()).decode()
    for relation, index, bound in re.findall(r"\(([<>])= X_(\d+) (\S+?)\)", text):
        if (inputs[int(index)] - float(bound)) * (1 if relation == "<" else -1) > 0:
            return False
    session = onnxruntime.InferenceSession(str(model))
    port = session.get_inputs()[0]
    image = numpy.array(inputs, numpy.float32).reshape([1, *port.shape[1:]])
    real = session.run(None, {port.name: image})[0].ravel()
    pairs = re.findall(r"\(>= Y_(\d+) Y_(\d+)\)", text)
    return (numpy.allclose(real, outputs, atol=1e-3)
            and any(real[int(left)] >= real[int(right)] for left, right in pairs))


def traffic(bench: Bench) -> None:
    folder = bench.corpus / "traffic_signs"
    with tempfile.TemporaryDirectory() as scratch:
        result = Path(scratch) / "result"
        for model, spec, _ in csv.reader(
                bench.chosen((folder / "instances.csv").read_text().splitlines())):
            run = bench.solve("traffic_signs", [model, spec, "--result", str(result)])
            right = run.answer["verdict"] == "sat" and is_confirmed(
                folder / model, folder / spec, result.read_text())
            bench.record(Path(spec).name, run, right)


def enumeration(bench: Bench) -> None:
    """Points a second on one core, and MiniSatCS (from PATH) side by side."""
    def query(image: str) -> list[str]:
        return ["mnist_back_image.onnx", "--image", f"images/mnist_back_image_{image}.png",
                "--epsilon", "3"]

    engine = ["--engine", "enumerate", "--threads", "1"]
    run = bench.solve("aaai18", query("12_label6") + engine)
    bench.record("back-image 12", run, run.answer["verdict"] == "unsat")
    print(f"{2 ** 23 / run.cpu / 1e6:.0f} million inputs a CPU second, loading included")

    ours = bench.solve("aaai18", query("73_label5") + engine)
    bench.record("back-image 73", ours, ours.answer["verdict"] == "unsat")
    with tempfile.TemporaryDirectory() as scratch:
        formula = str(Path(scratch) / "query.cnf")
        timed([str(bench.programs / "bnn2cnf"), *query("73_label5"), "--format", "minisatcs",
               "-o", formula], bench.corpus / "aaai18")
        peer = timed(["minisatcs", formula], Path(scratch))
    bench.wrong += "UNSAT" not in peer.output
    print(f"MiniSatCS: {peer.wall:.2f} s, CPU {peer.cpu:.2f} s; {peer.wall / ours.wall:.0f} times "
          f"as long, {peer.cpu / ours.cpu:.0f} times the CPU")


def mnist(bench: Bench) -> None:
    run = bench.solve("mnist", ["../aaai18/mnist.onnx", "--image", "t10k-images-idx3-ubyte.gz",
                                "--labels", "t10k-labels-idx1-ubyte.gz", "--epsilon", "1"])
    print(f"{run.errors}{run.wall:.1f} s, CPU {run.cpu:.1f} s")


def main() -> None:
    jobs: dict[str, Callable[[Bench], None]] = {
        job.__name__: job for job in (suite, optima, counts, traffic, enumeration, mnist)}
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False,
                                     epilog="Other options go to bnnsolve.")
    parser.add_argument("job", choices=jobs)
    parser.add_argument("--corpus", type=Path,
                        default=Path(os.environ.get("BNN_CORPUS", ROOT / "../shared/corpus")))
    parser.add_argument("--programs", type=Path, default=ROOT / "build/bin")
    parser.add_argument("--time-limit", type=float, default=300, help="seconds for each query")
    parser.add_argument("--only", default="", help="only the rows that match this pattern")
    parser.add_argument("--every", type=int, default=1, help="only every n-th row")
    arguments, extra = parser.parse_known_args()
    bench = Bench(arguments, extra)
    jobs[arguments.job](bench)
    bench.summarize()
    sys.exit(1 if bench.wrong else 0)


if __name__ == "__main__":
    main()
