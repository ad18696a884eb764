#!/usr/bin/env python3
"""Runs a table of queries through bnn2cnf, a SAT solver and cnf2witness.

The table is a CSV file. Its columns `model` and `image` are paths relative to it, `answer` is
sat, unsat or unknown, and `index`, `label`, `epsilon`, `divide` and `options` go to bnn2cnf. With
several encodings or MiniSatCS, each query runs under all of them in turn, and the summary compares
each with the first. Times are the solver's alone. Exits 1 if a verdict contradicts the table.
"""

import argparse
import csv
import json
import os
import shlex
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from dataclasses import dataclass
from pathlib import Path


@dataclass
class Contender:
    name: str
    formula_options: list[str]
    solver: list[str]
    has_result_file: bool = False  # named after the formula, as with MiniSat


@dataclass
class Run:
    model: str
    verdict: str
    seconds: float
    clauses: int

    @property
    def decided(self) -> bool:
        return self.verdict in ("sat", "unsat")


def query_arguments(row: dict[str, str]) -> list[str]:
    arguments = [row["model"], *shlex.split(row.get("options") or "")]
    for name in ("image", "index", "label", "epsilon", "divide"):
        if row.get(name):
            arguments += [f"--{name}", row[name]]
    return arguments


def solve(command: list[str], output: Path, limit: float, by_cpu: bool) -> float | None:
    """The solver's seconds, or None if it ran out of them."""
    if by_cpu:
        command = ["prlimit", f"--cpu={int(limit) + 1}", *command]
    with output.open("wb") as sink:
        start = time.perf_counter()
        solver = subprocess.Popen(command, stdout=sink)
        timer = threading.Timer(limit * (20 if by_cpu else 1), solver.kill)
        timer.start()
        _, status, usage = os.wait4(solver.pid, 0)
        solver.returncode = status
        seconds = usage.ru_utime + usage.ru_stime if by_cpu else time.perf_counter() - start
        timer.cancel()
    return seconds if seconds <= limit and not os.WIFSIGNALED(status) else None


def run_query(row: dict[str, str], contender: Contender, options: argparse.Namespace,
              folder: Path) -> Run:
    formula, variable_map, log = folder / "q.txt", folder / "q.json", folder / "q.out"
    subprocess.run(
        [options.programs / "bnn2cnf", *query_arguments(row), *contender.formula_options,
         "-o", formula, "--map", variable_map],
        cwd=options.table.parent, check=True)
    with formula.open() as text:
        clauses = int(next(line for line in text if line.startswith("p ")).split()[3])
    command, result = [*contender.solver, str(formula)], log
    if contender.has_result_file:
        result = folder / "q.result"
        result.unlink(missing_ok=True)
        command.append(str(result))
    seconds = solve(command, log, options.limit, options.cpu_time)
    if seconds is None:
        return Run(row["model"], "unknown", options.limit, clauses)
    report = subprocess.run([options.programs / "cnf2witness", variable_map, result, "--json"],
                            stdout=subprocess.PIPE, check=False)
    verdict = "error" if report.returncode == 1 else json.loads(report.stdout)["verdict"]
    return Run(row["model"], verdict, seconds, clauses)


def totals(runs: list[Run]) -> str:
    return (f"decided {sum(run.decided for run in runs)} of {len(runs)} "
            f"in {sum(run.seconds for run in runs):.1f} s")


def print_summary(runs: dict[str, list[Run]]) -> None:
    """A time-out counts as the limit, so a ratio is a bound wherever one side ran out."""
    first_name, first = next(iter(runs.items()))
    for name, results in runs.items():
        print(f"{name}: {totals(results)}")
        for model in dict.fromkeys(run.model for run in results):
            print(f"  {model}: {totals([run for run in results if run.model == model])}")
        for verdict in ("sat", "unsat") if name != first_name else ():
            ratios = [other.seconds / own.seconds for own, other in zip(first, results)
                      if verdict in (own.verdict, other.verdict) and own.seconds * other.seconds]
            if ratios:
                print(f"  {verdict}: {statistics.geometric_mean(ratios):.2f}x the time of "
                      f"{first_name} (geometric mean of {len(ratios)})")


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", type=Path)
    parser.add_argument("solver", help="a command; the formula's file is added to it")
    parser.add_argument("--programs", type=lambda text: Path(text).resolve(), default="build/bin")
    parser.add_argument("--encodings", default="auto", help="separated by commas")
    parser.add_argument("--format", default="cnf")
    parser.add_argument("--minisatcs", metavar="COMMAND", help="run it too, on its own format")
    parser.add_argument("--limit", type=float, default=10, help="seconds for each query")
    parser.add_argument("--cpu-time", action="store_true", help="for a machine that is not quiet")
    parser.add_argument("--rows", default=":", help="a slice of the table, such as 0:60 or ::5")
    return parser.parse_args()


def contenders_of(options: argparse.Namespace) -> list[Contender]:
    contenders = [Contender(encoding, ["--encoding", encoding, "--format", options.format],
                            shlex.split(options.solver))
                  for encoding in options.encodings.split(",")]
    if options.minisatcs:
        contenders.append(Contender("MiniSatCS", ["--format", "minisatcs"],
                                    shlex.split(options.minisatcs), has_result_file=True))
    return contenders


def main() -> int:
    options = parse_options()
    with options.table.open(newline="") as table:
        rows = list(csv.DictReader(table))
    rows = rows[slice(*(int(part) if part else None for part in options.rows.split(":")))]
    contenders = contenders_of(options)
    runs: dict[str, list[Run]] = {contender.name: [] for contender in contenders}
    wrong = 0
    with tempfile.TemporaryDirectory() as folder:
        for row in rows:
            for contender in contenders:
                run = run_query(row, contender, options, Path(folder))
                runs[contender.name].append(run)
                known = row.get("answer") or "unknown"
                wrong += run.verdict != known and (
                    run.verdict == "error" or "unknown" not in (known, run.verdict))
                print(f"{shlex.join(query_arguments(row))}\t{contender.name}\t{run.clauses}\t"
                      f"{run.verdict}\t{run.seconds:.3f}\t{known}", flush=True)
    print_summary(runs)
    print(f"contradictions and errors: {wrong}")
    return 1 if wrong else 0


if __name__ == "__main__":
    sys.exit(main())
