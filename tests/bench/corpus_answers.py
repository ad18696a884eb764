#!/usr/bin/env python3
"""Holds bnnsolve to every known verdict, optimum and count of the corpus.

Prints a line for each query that does not agree, and totals for each folder. Exits with 1 if an
answer is contradicted, or is an error, or is left open for no named reason.
"""
import argparse
import csv
import json
import os
import re
import shlex
import subprocess
import sys
import time
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Iterator

ROOT = Path(__file__).resolve().parents[2]
FOLDERS = ["aaai18", "npaq", "sparse", "raw", "traffic_signs"]
AGREED, AT_EDGE, TIMED_OUT = "agreed", "unknown or bound at a named edge", "timed out"
FAILURES = CONTRADICTED, UNEXPLAINED, ERROR = "contradicted", "open for no named edge", "error"
EDGE = re.compile(r"\b(neuron|output)s? \d")
GRACE_SECONDS = 60


@dataclass
class Known:
    options: list[str]
    kind: str  # sat, unsat, optimum or count
    number: int = 0


def table(file: Path) -> list[dict[str, str]]:
    return list(csv.DictReader(file.read_text().splitlines()))


def flags(row: dict[str, str], *names: str) -> list[str]:
    return [row["model"], *(f"--{name}={row[name]}" for name in names if name in row)]


def known_answers(folder: Path) -> Iterator[Known]:
    if folder.name == "traffic_signs":
        for model, spec, _ in csv.reader((folder / "instances.csv").read_text().splitlines()):
            yield Known([model, spec], "sat")
        return
    if folder.name == "npaq":
        for row in table(folder / "counts.csv"):
            yield Known([row["model"], *row["options"].split(), "--range=0:1", "--count"], "count",
                        int(row["count"]))
        return
    for row in table(folder / ("robustness.csv" if folder.name == "aaai18" else "queries.csv")):
        # A divide of 1 stays unsaid, so that a wrong refusal of the right scale shows.
        scaling = [] if row.get("divide") == "1" else ["divide"]
        if row["answer"] in ("sat", "unsat"):
            yield Known(flags(row, "image", "index", "label", "epsilon", *scaling), row["answer"])
    if folder.name == "aaai18":
        for row in table(folder / "optima.csv"):
            yield Known([*flags(row, "image", "norm"), "--minimize"], "optimum", int(row["cost"]))


def is_contradicted(known: Known, answer: Any) -> bool:
    has_witness = known.number > 0 if known.kind == "count" else known.kind != "unsat"
    if answer["verdict"] != "unknown" and (answer["verdict"] != "unsat") != has_witness:
        return True
    low, high = 0, known.number
    if known.kind == "optimum" and answer["verdict"] != "unknown":
        low = high = answer["cost"]
    if known.kind == "optimum" and answer["verdict"] != "optimum":
        low = answer.get("lower_bound", 0)
    if known.kind == "count":
        low, high = int(answer.get("count_low", low)), int(answer.get("count_high", high))
    if answer.get("exact"):
        low = high = int(answer["count"])
    return not low <= known.number <= high


def solve(known: Known, folder: Path, arguments: argparse.Namespace,
          extra: list[str]) -> tuple[str, str]:
    """The outcome, and what there is to say about it."""
    command = [str(arguments.programs.resolve() / "bnnsolve"), *known.options, "--json",
               f"--time-limit={arguments.time_limit}", *extra]
    start = time.monotonic()
    try:
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False,
                              timeout=arguments.time_limit + GRACE_SECONDS)
    except subprocess.TimeoutExpired:
        return TIMED_OUT, "it overran the limit and was killed"
    if done.returncode not in (0, 10, 20, 30):
        return ERROR, done.stderr.strip()
    answer = json.loads(done.stdout)
    remark = json.dumps({key: answer[key] for key in (
        "verdict", "cost", "lower_bound", "count", "count_low", "count_high", "note")
        if key in answer})
    if is_contradicted(known, answer):
        return CONTRADICTED, f"{remark}, but the known answer is {known.kind} {known.number or ''}"
    if answer["verdict"] == known.kind or answer.get("exact"):
        return AGREED, remark
    if time.monotonic() - start >= arguments.time_limit:
        return TIMED_OUT, remark
    return AT_EDGE if EDGE.search(answer.get("note", "")) else UNEXPLAINED, remark


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False,
                                     epilog="Other options go to bnnsolve.")
    parser.add_argument("--folder", action="append", choices=FOLDERS, help="may be repeated (all)")
    parser.add_argument("--corpus", type=Path, default=os.environ.get("BNN_CORPUS"),
                        required="BNN_CORPUS" not in os.environ, help="($BNN_CORPUS)")
    parser.add_argument("--programs", type=Path, default=ROOT / "build/bin")
    parser.add_argument("--time-limit", type=float, default=60, help="seconds for each query (60)")
    parser.add_argument("--only", default="", help="only the commands that match this pattern")
    parser.add_argument("--every", type=int, default=1, help="only every n-th query")
    arguments, extra = parser.parse_known_args()
    totals: dict[str, Counter[str]] = {}
    for name in arguments.folder or FOLDERS:
        folder = arguments.corpus / name
        totals[name] = Counter()
        chosen = [known for known in known_answers(folder)
                  if re.search(arguments.only, shlex.join(known.options))]
        for known in chosen[::arguments.every]:
            outcome, remark = solve(known, folder, arguments, extra)
            totals[name][outcome] += 1
            if outcome != AGREED:
                print(f"{name}: {shlex.join(known.options)}: {outcome}: {remark}", flush=True)
    for name, tally in totals.items():
        print(f"{name}: of {tally.total()}, " + ", ".join(
            f"{tally[outcome]} {outcome}" for outcome in (AGREED, AT_EDGE, TIMED_OUT, *FAILURES)))
    sys.exit(int(any(tally[outcome] for tally in totals.values() for outcome in FAILURES)))


if __name__ == "__main__":
    main()
