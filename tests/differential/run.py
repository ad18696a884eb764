#!/usr/bin/env python3
"""Holds the programs to brute force in ONNX Runtime, with optimizations off and on.

Each seed draws one small network and a few queries. Exits with 1 if an answer is a mismatch.
Needs onnx, onnxruntime and numpy (see tests/install_oracles.sh), and cadical on PATH.
"""
import argparse
import json
import multiprocessing
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from random import Random
from typing import Any, Optional

import numpy as np

from assertions import vnnlib
from judge import answer_faults, is_open, prediction_faults
from networks import draw_domain, draw_network
from oracle import RUNTIMES, Oracle
from properties import PROPERTIES, npy
from query import Case, Query
from variants import VARIANTS, related_inputs

DRAWERS = [*PROPERTIES, *VARIANTS, vnnlib, vnnlib, related_inputs]
ENGINES = ["auto", "auto", "auto", "enumerate", "cut", "cut", "enumerate", "sat", "sat", "ceg",
           "search"]
COUNTING_ENGINES = ["auto", "enumerate", "cut"]
INCOMPLETE_ENGINES = ["search"]
SLOW_ENGINES = ["search", "ceg", "sat"]  # clauses do badly on the wide sums of float layers
ENCODINGS = ["auto", "adder", "sequential", "totalizer", "sorter"]
PLAIN_SHARE = 0.25
PIPELINE_SHARE = 0.15
SECONDS_UNTIL_HUNG = 120
SECONDS_OF_SLOW_ENGINE = 5  # on its own, it may take a minute to give up
WITNESS = "witness.npy"
SCALE_REFUSAL = re.compile(r"--(other-)?divide\b")

Pipeline = list[list[str]]


@dataclass
class Report:
    outcomes: Counter[str] = field(default_factory=Counter)
    mismatches: Counter[str] = field(default_factory=Counter)
    lines: list[str] = field(default_factory=list)


class Trial:
    """One seed."""

    def __init__(self, arguments: argparse.Namespace, seed: int, folder: Path) -> None:
        self.arguments = arguments
        self.seed = seed
        self.folder = folder
        self.path = f"{arguments.bin.resolve()}{os.pathsep}{os.environ['PATH']}"
        self.report = Report()
        self.script = [f'PATH={shlex.quote(str(arguments.bin.resolve()))}:"$PATH"']

    def record(self, subject: str, faults: list[str], pipeline: Pipeline, detail: str) -> None:
        if faults:
            command = " | ".join(map(shlex.join, pipeline))
            self.report.mismatches.update(f"{subject}: {fault}" for fault in faults)
            self.report.lines.append(f"seed {self.seed}: {'; '.join(faults)}\n  {command}\n"
                                     f"  {detail}")
            self.script += [f"# {'; '.join(faults)}", f"# {detail}", command]

    def execute(self, subject: str, pipeline: Pipeline,
                refusal: Optional[str] = None) -> Optional[list[Any]]:
        """The last program's JSON lines, or None after an error."""
        output = b""
        for command in pipeline:
            try:
                done = subprocess.run(command, input=output, capture_output=True, cwd=self.folder,
                                      env={**os.environ, "PATH": self.path}, check=False,
                                      timeout=SECONDS_UNTIL_HUNG)
            except subprocess.TimeoutExpired:
                self.record(subject, ["hung"], pipeline, command[0])
                return None
            if done.returncode not in (0, 10, 20, 30):
                message = " ".join(done.stderr.decode().split())
                if done.returncode == 1 and SCALE_REFUSAL.search(message):
                    self.report.outcomes[f"{subject}: skipped"] += 1
                elif done.returncode == 1 and refusal and refusal in message:
                    self.report.outcomes[f"{subject}: refused"] += 1
                else:
                    self.record(subject, ["error"], pipeline, f"exit {done.returncode}: {message}")
                return None
            output = done.stdout
        return json.loads(b"[" + b",".join(output.splitlines()) + b"]")

    def predict(self, oracle: Oracle) -> Optional[np.ndarray]:
        domain = oracle.network.domain
        (self.folder / "points.npy").write_bytes(npy(oracle.points.reshape(-1, *domain.shape)))
        pipeline = [["bnninfo", "net.onnx", *domain.options(), "--image=points.npy", "--predict",
                     "--json"]]
        rows = self.execute("predict", pipeline)
        if rows is None:
            return None
        doubted = any(row.get("doubt") for row in rows)
        self.report.outcomes["predict: " + ("in doubt" if doubted else "certain")] += 1
        classes = np.array([row["class"] for row in rows])
        differing = np.flatnonzero((oracle.classes != classes).any(0))[:10]
        self.record("predict", list(prediction_faults(oracle, rows)), pipeline,
                    f"points {differing.tolist()} have classes "
                    f"{dict(zip(RUNTIMES, oracle.classes[:, differing].tolist()))}")
        return classes

    def ask(self, random: Random, subject: str, query: Query) -> None:
        mode = random.choice(["", "", *query.modes])
        engine = random.choice(COUNTING_ENGINES if mode == "--count" else ENGINES)
        question = ["net.onnx", *query.options, *mode.split()]
        reporting = ["--json"] + ([] if mode == "--count" else ["-o", WITNESS])
        pipeline = [["bnnsolve", *question, f"--engine={engine}", "--threads=1", *reporting]]
        if engine in SLOW_ENGINES:
            pipeline[0].append(f"--time-limit={SECONDS_OF_SLOW_ENGINE}")
        if not mode and random.random() < PIPELINE_SHARE:
            engine = "cadical"
            pipeline = [["bnn2cnf", *question, f"--encoding={random.choice(ENCODINGS)}",
                         "--map=map.json"], [engine], ["cnf2witness", "map.json", *reporting]]
        file = self.folder / WITNESS
        file.unlink(missing_ok=True)
        rows = self.execute(subject, pipeline, query.refusal)
        if rows is None:
            return
        [answer] = rows
        complete = engine not in INCOMPLETE_ENGINES and "time limit" not in answer.get("note", "")
        outcome = answer["verdict"]
        if is_open(mode, answer):
            outcome = "gave up" if not complete else outcome if outcome == "unknown" else "bounds"
        self.report.outcomes[f"{subject}: {outcome}"] += 1
        witness = np.append(np.load(file), query.beyond_file(answer)) if file.exists() else None
        self.record(subject, list(answer_faults(query, mode, complete, answer, witness)), pipeline,
                    f"{json.dumps(answer)}; witnesses: "
                    f"{dict(zip(RUNTIMES, query.holds.sum(1).tolist()))}")

    def run(self) -> None:
        random = Random(self.seed)
        plain = random.random() < PLAIN_SHARE
        network = draw_network(random, draw_domain(random, plain), plain, random.randint(1, 4))
        (self.folder / "net.onnx").write_bytes(network.model.SerializeToString())
        oracle = Oracle(network)
        predicted = self.predict(oracle)
        if predicted is None:
            return
        case = Case(random, self.folder, oracle, predicted)
        for number in range(self.arguments.queries):
            # A query's draws do not depend on how the earlier ones went.
            case.random = Random(f"{self.seed} {number}")
            query = None
            while query is None:
                drawer = case.random.choice(DRAWERS)
                query = drawer(case)
            if self.arguments.only in (None, drawer.__name__):
                self.ask(case.random, drawer.__name__, query)


def run_seed(arguments: argparse.Namespace, seed: int) -> Report:
    with tempfile.TemporaryDirectory() as folder:
        trial = Trial(arguments, seed, Path(folder))
        try:
            trial.run()
        except Exception as error:
            raise RuntimeError(f"seed {seed} broke the test itself") from error
        if trial.report.mismatches and arguments.keep:
            (trial.folder / "commands.sh").write_text("\n".join(trial.script) + "\n")
            shutil.copytree(folder, arguments.keep / str(seed), dirs_exist_ok=True)
    return trial.report


def seed_range(text: str) -> range:
    first, end = map(int, text.split(":"))
    return range(first, end)


def print_tally(title: str, tally: Counter[str]) -> None:
    print(f"{title}: {tally.total()}")
    for name, count in sorted(tally.items()):
        print(f"{count:8} {name}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bin", type=Path, required=True, metavar="DIR", help="the programs")
    parser.add_argument("--seeds", type=seed_range, default=range(300), metavar="A:B",
                        help="from A up to but not including B (0:300)")
    parser.add_argument("--jobs", type=int, default=1, metavar="N")
    parser.add_argument("--queries", type=int, default=3, metavar="N", help="for each seed (3)")
    parser.add_argument("--only", choices=sorted({drawer.__name__ for drawer in DRAWERS}),
                        help="ask only the queries of this kind")
    parser.add_argument("--keep", type=Path, metavar="DIR",
                        help="leave each failing case in DIR/SEED, with its commands.sh")
    arguments = parser.parse_args()
    if not (arguments.bin / "bnnsolve").exists():
        parser.error(f"--bin: {arguments.bin} has no bnnsolve")
    total = Report()
    with multiprocessing.Pool(arguments.jobs) as pool:
        for report in pool.imap(partial(run_seed, arguments), arguments.seeds, chunksize=4):
            total.outcomes += report.outcomes
            total.mismatches += report.mismatches
            for line in report.lines:
                print(line, flush=True)
    print_tally(f"answers on {len(arguments.seeds)} networks", total.outcomes)
    print_tally("mismatches", total.mismatches)
    skipped = sum(count for name, count in total.outcomes.items() if name.endswith("skipped"))
    if 10 * skipped >= total.outcomes.total():
        sys.exit("too little was tested: a tenth or more was skipped for its scale")
    sys.exit(1 if total.mismatches else 0)


if __name__ == "__main__":
    main()
