#!/usr/bin/env python3
"""Times bnnsolve beside a peer on a list of L-infinity queries, and checks each answer.

The peer comes from PATH. minisatcs reads our formula; highs reads the big-M form, with stable
neurons folded and real inputs. Times are processor time on one core: for bnnsolve the whole
process, for the peer without compiling. A time-out counts as the limit. Exits with 1 if an answer
is wrong.
"""

import argparse
import csv
import json
import os
import re
import subprocess
import sys
import tempfile
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


@dataclass
class Run:
    verdict: str
    seconds: float
    megabytes: float


def run(command: list[str], folder: Path, limit: int) -> Run:
    """Ends the program once it has had `limit` seconds of processor time."""
    with tempfile.TemporaryFile("w+") as output:
        child = subprocess.Popen(["prlimit", f"--cpu={limit}", *command], cwd=folder,
                                 stdout=output, stderr=subprocess.DEVNULL)
        usage = os.wait4(child.pid, 0)[2]
        output.seek(0)
        text = output.read()
    verdict = "unknown"
    if re.search(r"^verdict: +unsat|^r=UNSAT|Status +Infeasible", text, re.M):
        verdict = "unsat"
    elif re.search(r"^verdict: +sat|^r=SAT|Status +Optimal", text, re.M):
        verdict = "sat"
    seconds = usage.ru_utime + usage.ru_stime
    if verdict == "unknown" or seconds > limit:
        return Run("unknown", limit, usage.ru_maxrss / 1024)
    return Run(verdict, seconds, usage.ru_maxrss / 1024)


def free_the_inputs(formula: Path, variable_map: Path) -> None:
    inputs = {f"x{number}" for entry in json.loads(variable_map.read_text())["legend"]["inputs"]
              for number in entry["variables"]}
    rows, binaries = formula.read_text().removesuffix("End\n").split("Binary\n")
    bounds = "".join(f" 0 <= {name} <= 1\n" for name in sorted(inputs))
    gates = "".join(f" {name}\n" for name in binaries.split() if name not in inputs)
    formula.write_text(f"{rows}Bounds\n{bounds}Binary\n{gates}End\n")


def run_peer(arguments: argparse.Namespace, query: list[str]) -> Run:
    is_highs = arguments.peer == "highs"
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        formula = folder / ("query.lp" if is_highs else "query.cnf")
        options = ["--format=ilp", "--knife-edge=none"] if is_highs else ["--format=minisatcs"]
        subprocess.run([arguments.programs / "bnn2cnf", *query, *options, "-o", formula, "--map",
                        folder / "map.json"], cwd=arguments.queries.parent, check=True,
                       capture_output=True)
        if is_highs:
            free_the_inputs(formula, folder / "map.json")
        return run([arguments.peer, *(["--threads=1"] if is_highs else []), str(formula)], folder,
                   arguments.peer_limit or arguments.limit)


def summarize(title: str, pairs: list[tuple[Run, Run | None]], peer: str | None) -> None:
    def total(runs: list[Run]) -> str:
        decided = sum(each.verdict != "unknown" for each in runs)
        return f"{decided} in {sum(each.seconds for each in runs):.2f} s"

    ours = [pair[0] for pair in pairs]
    line = (f"{title}: {len(pairs)} queries; bnnsolve {total(ours)}, "
            f"up to {max(each.megabytes for each in ours):.0f} MB")
    both = [(one, other) for one, other in pairs if other]
    if both:
        def ratio(chosen: list[tuple[Run, Run]]) -> float:
            return (sum(other.seconds for _, other in chosen)
                    / max(sum(one.seconds for one, _ in chosen), 1e-9))

        decided = [pair for pair in both if pair[1].verdict != "unknown"]
        line += (f"; {peer} {total([other for _, other in both])}, {ratio(both):.1f} times as "
                 f"long, and {ratio(decided):.1f} on those that it decides")
    print(line)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False,
                                     epilog="Other options go to bnnsolve.")
    parser.add_argument("queries", type=Path,
                        help="CSV of model, image, index, label, epsilon, divide and answer")
    parser.add_argument("--peer", choices=["minisatcs", "highs"])
    parser.add_argument("--programs", type=Path, default=ROOT / "build/bin")
    parser.add_argument("--limit", type=int, default=5, help="seconds for each query (5)")
    parser.add_argument("--peer-limit", type=int, help="the peer's, if it has another")
    parser.add_argument("--only", default="", help="only the rows that match this pattern")
    parser.add_argument("--known", action="store_true", help="only the rows with a known answer")
    arguments, extra = parser.parse_known_args()
    arguments.programs = arguments.programs.resolve()
    header, *lines = arguments.queries.read_text().splitlines()
    groups: dict[str, list[tuple[Run, Run | None]]] = defaultdict(list)
    wrong = 0
    chosen = [line for line in lines if re.search(arguments.only, line)]
    for row in csv.DictReader([header, *chosen]):
        if arguments.known and row["answer"] == "unknown":
            continue
        query = [row["model"], *(f"--{name}={row[name]}"
                                 for name in ("image", "index", "label", "epsilon", "divide"))]
        ours = run([str(arguments.programs / "bnnsolve"), *query, "--threads=1", *extra],
                   arguments.queries.parent, arguments.limit)
        peer = run_peer(arguments, query) if arguments.peer else None
        is_wrong = {ours.verdict, row["answer"]} == {"sat", "unsat"}
        wrong += is_wrong
        title = f"{row['model']} at {row['epsilon']}"
        groups[title].append((ours, peer))
        print(f"{title}, image {row['index']}, {row['answer']}:",
              *(f"{each.verdict} {each.seconds:.3f} s" for each in (ours, peer) if each),
              "WRONG" if is_wrong else "", flush=True)
    for title, pairs in groups.items():
        summarize(title, pairs, arguments.peer)
    summarize("all", [pair for pairs in groups.values() for pair in pairs], arguments.peer)
    sys.exit(1 if wrong else 0)


if __name__ == "__main__":
    main()
