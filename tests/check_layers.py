#!/usr/bin/env python3
"""Checks that includes point one way: a folder reads only itself and those before it."""
import pathlib
import re
import sys

ORDER = {
    "lib": "base synthetic graph network circuit region encode query compile sat search proof",
    "formats": "stream dimacs image onnx vnnlib formula proof solver_output spec map report "
               "archive data_set",
    "tools": "common",  # the programs follow, and none reads another
}
FOLDERS = [f"{top}/{sub}" for top, subs in ORDER.items() for sub in subs.split()]


def folder_of(path: str) -> str:
    return "/".join(path.split("/")[:2])


def faults_of(path: pathlib.Path) -> list[str]:
    own, text = folder_of(path.as_posix()), path.read_text()
    if own not in FOLDERS and not own.startswith("tools/"):
        return [f"{path}: add {own} to the order in {__file__}"]
    allowed = FOLDERS[:FOLDERS.index(own)] if own in FOLDERS else FOLDERS
    faults = [f"{path}: {own} may not include {header}"
              for header in re.findall(r'#include "((?:lib|formats|tools|tests)/.*)"', text)
              if folder_of(header) not in [own, *allowed]]
    if not own.startswith("tools/") and re.search(r"fmt::print|\bf?printf\(|std::c(out|err)", text):
        faults.append(f"{path}: only tools/ may print")
    return faults


if __name__ == "__main__":
    sources = sorted(path for top in ORDER for path in pathlib.Path(top).rglob("*.[ch]pp"))
    sys.exit("\n".join(fault for path in sources for fault in faults_of(path)) or 0)
