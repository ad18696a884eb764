#!/usr/bin/env python3
"""Archives and checks each unsat row of the corpus's robustness.csv, and times both steps."""
import argparse
import csv
import subprocess
import sys
import tempfile
import time
from pathlib import Path


def timed(command: list[str], status: int) -> float:
    start = time.monotonic()
    result = subprocess.run(command, capture_output=True, text=True)
    if result.returncode != status:
        sys.exit(f"{' '.join(command)}: exit code {result.returncode}\n{result.stderr}")
    return time.monotonic() - start


def measure(row: dict[str, str], options: argparse.Namespace, work: Path) -> str:
    query = [str(options.folder / row["model"]), "--image", str(options.folder / row["image"]),
             "--label", row["label"], "--epsilon", row["epsilon"], "--encoding", options.encoding]
    archive = work / f"claim{options.ending}"
    packing = timed([str(options.bin / "bnnsolve"), *query, "--archive", str(archive)], 20)
    checking = timed([str(options.bin / "bnnproof"), "check", str(archive)], 0)
    line = (f"{Path(row['image']).stem},{row['epsilon']},{row['free_bits']},"
            f"{archive.stat().st_size / 1e6:.1f},{packing:.2f},{checking:.2f}")
    if options.solver:
        formula = work / "formula.cnf"
        timed([str(options.bin / "bnn2cnf"), *query, "-o", str(formula)], 0)
        line += f",{timed([options.solver, str(formula)], 20):.2f}"
    return line


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="the folder with robustness.csv")
    parser.add_argument("--bin", type=Path, default=Path("build/bin"))
    parser.add_argument("--least-bits", type=int, default=0)
    parser.add_argument("--most-bits", type=int, default=13)
    parser.add_argument("--encoding", default="auto")
    parser.add_argument("--ending", default=".tar", help="such as .tar.zst")
    parser.add_argument("--solver", help="also time this solver on the same formula")
    options = parser.parse_args()
    print("image,epsilon,free_bits,megabytes,prove_and_pack_s,check_s"
          + (",solver_s" if options.solver else ""))
    with open(options.folder / "robustness.csv") as table, tempfile.TemporaryDirectory() as work:
        for row in csv.DictReader(table):
            bits = int(row["free_bits"])
            if row["answer"] == "unsat" and options.least_bits <= bits <= options.most_bits:
                print(measure(row, options, Path(work)), flush=True)


if __name__ == "__main__":
    main()
