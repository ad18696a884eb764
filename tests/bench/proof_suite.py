#!/usr/bin/env python3
"""Solves, archives and checks the robust rows of a folder of the corpus, in processor time.

Exits with 1 if a row that is decided in time has no archive that checks, or is over a bound. In the
paper's suite an archive takes under 50 MB and checks in under two minutes. Elsewhere writing and
checking together take at most ten times the solving, or a second.
"""
import argparse
import resource
import subprocess
import sys
import tempfile
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from corpus_answers import flags, table

SAT, UNSAT = 10, 20
WITHIN, UNDECIDED, FAILED = "within the bounds", "not refuted in time", "failed"


@dataclass
class Result:
    outcome: str
    megabytes: float = 0
    solving: float = 0
    writing: float = 0
    checking: float = 0


def timed(command: list[str | Path], folder: Path) -> tuple[int, float]:
    def used() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    start = used()
    result = subprocess.run(command, cwd=folder, stdout=subprocess.DEVNULL)
    return result.returncode, used() - start


def excess(result: Result, is_papers: bool) -> str:
    """The bound that the result is over, if any."""
    if is_papers:
        return "size" if result.megabytes >= 50 else "checking" if result.checking >= 120 else ""
    return "time" if result.writing + result.checking > max(10 * result.solving, 1) else ""


def measure(row: dict[str, str], options: argparse.Namespace, archive: Path) -> Result:
    query = flags(row, "image", "index", "label", "epsilon", "divide")
    solve = [options.bin.resolve() / "bnnsolve", *query, "--threads=1"]
    status, solving = timed([*solve, f"--time-limit={options.time_limit}"], options.folder)
    if status != UNSAT:
        return Result(FAILED if status not in (0, SAT) else UNDECIDED)
    status, packing = timed([*solve, "--archive", archive], options.folder)
    if status != UNSAT:
        return Result(FAILED)
    status, checking = timed([options.bin.resolve() / "bnnproof", "check", archive, "--threads=1"],
                             options.folder)
    result = Result("", archive.stat().st_size / 1e6, solving, packing - solving, checking)
    over = excess(result, options.folder.name == "aaai18")
    result.outcome = FAILED if status != 0 else f"over the bound on {over}" if over else WITHIN
    return result


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="with robustness.csv or queries.csv")
    parser.add_argument("--bin", type=Path, default=Path("build/bin"))
    parser.add_argument("--most-bits", type=int, default=23, help="where the rows state them")
    parser.add_argument("--only", default="", help="take only the models whose names hold this")
    parser.add_argument("--every", type=int, default=1, help="take only every so many rows")
    parser.add_argument("--time-limit", type=float, default=10, help="for solving")
    options = parser.parse_args()
    name = "robustness.csv" if options.folder.name == "aaai18" else "queries.csv"
    rows = [row for row in table(options.folder / name)
            if row["answer"] in ("unsat", "unknown")
            and int(row.get("free_bits", 0)) <= options.most_bits]
    print("model,image,epsilon,megabytes,solve_s,archive_s,check_s,outcome")
    totals: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as work:
        for row in [row for row in rows if options.only in row["model"]][::options.every]:
            result = measure(row, options, Path(work, "claim.tar.zst"))
            totals[result.outcome] += 1
            print(f"{row['model']},{row.get('index', Path(row['image']).stem)},{row['epsilon']},"
                  f"{result.megabytes:.2f},{result.solving:.2f},{result.writing:.2f},"
                  f"{result.checking:.2f},{result.outcome}", flush=True)
    print(f"of {totals.total()} rows, "
          + ", ".join(f"{count} {outcome}" for outcome, count in totals.items()), file=sys.stderr)
    sys.exit(0 if set(totals) <= {WITHIN, UNDECIDED} else 1)


if __name__ == "__main__":
    main()
