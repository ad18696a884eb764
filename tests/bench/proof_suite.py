#!/usr/bin/env python3
"""Solves, archives and checks the robust rows of a folder of the corpus, in processor time.

Exits with 1 if a row that is decided in time has no archive that checks.
"""
import argparse
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

from corpus_answers import flags, table

UNSAT = 20


def timed(command: list[str | Path], folder: Path) -> tuple[int, float]:
    def used() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    start = used()
    result = subprocess.run(command, cwd=folder, stdout=subprocess.DEVNULL)
    return result.returncode, used() - start


def measure(row: dict[str, str], options: argparse.Namespace, archive: Path) -> bool:
    query = flags(row, "image", "index", "label", "epsilon", "divide")
    solve = [options.bin.resolve() / "bnnsolve", *query, "--threads=1"]
    status, solving = timed([*solve, f"--time-limit={options.time_limit}"], options.folder)
    if status != UNSAT:
        return True
    status, packing = timed([*solve, "--archive", archive], options.folder)
    if status != UNSAT:
        return False
    status, checking = timed([options.bin.resolve() / "bnnproof", "check", archive], options.folder)
    print(f"{row['model']},{row.get('index', Path(row['image']).stem)},{row['epsilon']},"
          f"{archive.stat().st_size / 1e6:.2f},{solving:.2f},{packing - solving:.2f},"
          f"{checking:.2f}", flush=True)
    return status == 0


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="with robustness.csv or queries.csv")
    parser.add_argument("--bin", type=Path, default=Path("build/bin"))
    parser.add_argument("--most-bits", type=int, default=23, help="where the rows state them")
    parser.add_argument("--every", type=int, default=1, help="take only every so many rows")
    parser.add_argument("--time-limit", type=float, default=10, help="for solving")
    options = parser.parse_args()
    name = "robustness.csv" if options.folder.name == "aaai18" else "queries.csv"
    rows = [row for row in table(options.folder / name)
            if row["answer"] in ("unsat", "unknown")
            and int(row.get("free_bits", 0)) <= options.most_bits]
    print("model,image,epsilon,megabytes,solve_s,archive_s,check_s")
    with tempfile.TemporaryDirectory() as work:
        archive = Path(work, "claim.tar.zst")
        holds = [measure(row, options, archive) for row in rows[::options.every]]
    sys.exit(0 if all(holds) else 1)


if __name__ == "__main__":
    main()
