"""Prints a .bnn or .minisatcs file as OPB. It fails on any line outside that format's grammar."""
import re
import sys
from pathlib import Path

LITERAL = r"-?[1-9]\d*"
LITERALS = rf"((?:{LITERAL} )+)"
CARDINALITY = {".bnn": rf"b {LITERALS}0 (\d+) ({LITERAL}) 0",
               ".minisatcs": rf"{LITERALS}>= (\d+) # ({LITERAL})"}


def groups(pattern: str, line: str) -> tuple[str, ...]:
    match = re.fullmatch(pattern, line)
    assert match, line
    return match.groups()


def main() -> None:
    path = Path(sys.argv[1])
    header, *lines = [line for line in path.read_text().splitlines() if not line.startswith("c ")]
    variables, constraints = map(int, groups(r"p cnf (\d+) (\d+)", header))
    assert constraints == len(lines)
    rows = []

    def at_least(bound: int, literals: list[int], unless: list[int]) -> None:
        terms = [(1, literal) for literal in literals] + [(bound, literal) for literal in unless]
        assert all(abs(literal) <= variables for _, literal in terms)
        if bound > 0:
            rows.append(" ".join(f"+{weight} {'~' * (literal < 0)}x{abs(literal)}"
                                 for weight, literal in terms) + f" >= {bound} ;")

    for line in lines:
        if re.fullmatch(rf"{LITERALS}0", line):
            at_least(1, [int(word) for word in line.split()[:-1]], [])
            continue
        words, bound, out = groups(CARDINALITY[path.suffix], line)
        inputs = [int(word) for word in words.split()]
        at_least(int(bound), inputs, [-int(out)])
        at_least(len(inputs) - int(bound) + 1, [-literal for literal in inputs], [int(out)])
    print(f"* #variable= {variables} #constraint= {len(rows)}", *rows, sep="\n")


if __name__ == "__main__":
    main()
