"""Draws VNN-LIB 1.0 and 2.0 queries, and reads them on the graph's real outputs.

A box holds too many floats to run. The candidates are its ends, the values that the domain's
integers give, and the floats at and beside an input threshold. A witness is run on its own.
"""
import operator
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, Callable, Optional

import numpy as np

from networks import LOGITS, product
from query import Case, Query

RELATIONS = {"<=": operator.le, "<": operator.lt, ">=": operator.ge, ">": operator.gt}
MOST_FREE_INPUTS = 3


@dataclass
class Formula:
    text: str
    holds: Callable[[np.ndarray], np.ndarray]  # of outputs [..., output]


def join(word: str, parts: list[Formula]) -> Formula:
    if len(parts) == 1:
        return parts[0]
    reduce: Any = np.all if word == "and" else np.any
    return Formula(f"({word} {' '.join(part.text for part in parts)})",
                   lambda outputs: reduce([part.holds(outputs) for part in parts], axis=0))


def beside(value: Any) -> list[Any]:
    return [np.nextafter(value, np.float32(-np.inf)), value,
            np.nextafter(value, np.float32(np.inf))]


class Draft:
    def __init__(self, case: Case) -> None:
        self.case = case
        self.random = case.random
        self.network = case.oracle.network
        self.version = 1 if self.network.domain.is_uint8 else case.random.choice([1, 2])
        self.named = self.version == 2 and case.chance(0.5)
        names = case.oracle.output_names
        self.output = case.random.choice(names) if self.named else names[0]
        self.head = "" if self.output == LOGITS else self.network.head
        self.typed = self.version == 2 and case.chance(0.6)
        self.definite = self.network.plain and not self.network.raw  # raw inputs get a grid

    def constant(self, value: Any) -> tuple[str, float]:
        """A float32's shortest or its exact decimal, and what that text means in this query."""
        text = (np.format_float_positional(np.float32(value), trim="0") if self.case.chance(0.7)
                else format(Decimal(float(value)), "f"))
        text += "" if "." in text else ".0"
        return text, float(value) if self.typed else float(text)

    def name(self, letter: str, index: int) -> str:
        if self.version == 1:
            return f"{letter}_{index}"
        place = np.unravel_index(index, self.network.domain.shape) if letter == "X" else [index]
        return f"{letter}[0,{','.join(map(str, place))}]"

    def declarations(self, output_count: int) -> list[str]:
        domain = self.network.domain
        if self.version == 1:
            return [f"(declare-const {self.name(letter, index)} Real)"
                    for letter, count in (("X", domain.size), ("Y", output_count))
                    for index in range(count)]
        kind = "float32" if self.typed else "Real"
        name = f' "{self.output}"' if self.named else ""
        return ["(vnnlib-version <2.0>)", "(declare-network N",
                f"  (declare-input X {kind} [1,{','.join(map(str, domain.shape))}])",
                f"  (declare-output Y {kind} [1,{output_count}]{name}))"]

    def interval(self, index: int, values: np.ndarray,
                 free: bool) -> tuple[list[str], np.ndarray, tuple[float, float]]:
        """An input's assertions, its candidates, and the least and most that a witness may be."""
        ends = list(np.unique(values))
        candidates = list(ends)
        first = self.random.choice(ends)
        if not self.network.raw and not self.network.domain.is_uint8:
            threshold = np.float32(self.network.input_thresholds[index])
            candidates += beside(threshold)
            first = self.random.choice([first, threshold])
        second = self.random.choice([end for end in ends if end != first]) if free else first
        low, high = sorted([first, second])
        inside, lines, limits = np.unique(np.array(candidates, np.float32)), [], []
        # Equal ends share one text: with two, the real interval could be empty.
        constants = {end: self.constant(end) for end in (low, high)}
        for end, relation, inward in ((low, ">", 2), (high, "<", 0)):
            # Two strict bounds on neighbouring floats would leave nothing.
            strict = (beside(low)[2] < beside(high)[0] and not self.network.domain.is_uint8
                      and self.case.chance(0.4))
            text, meaning = constants[end]
            lines.append(f"(assert ({relation}{'' if strict else '='} "
                         f"{self.name('X', index)} {text}))")
            next_float = beside(end)[inward]
            # Reals inside the box round to `end`, so a witness may lie there. It has to be
            # covered by `unsat` unless the bound excludes that very number.
            covered = next_float if strict and meaning == float(end) else end
            limits.append(float(next_float if strict and self.typed else end))
            inside = np.append(inside[RELATIONS[relation](inside, covered)], covered)
        return lines, inside, (limits[0], limits[1])

    def order(self, left: int, relation: str, right: int) -> Formula:
        return Formula(f"({relation} {self.name('Y', left)} {self.name('Y', right)})",
                       lambda outputs: RELATIONS[relation](outputs[..., left], outputs[..., right]))

    def top_class(self, count: int) -> Formula:
        chosen = self.random.randrange(count)
        word, relation = self.random.choice([("or", ">="), ("or", ">"), ("and", "<="),
                                             ("and", "<")])
        return join(word, [self.order(other, relation, chosen)
                           for other in range(count) if other != chosen])

    def comparison(self, outputs: np.ndarray) -> Formula:
        count = outputs.shape[-1]
        relation = self.random.choice(list(RELATIONS))
        if count > 1 and ("Softmax" in self.head or self.case.chance(0.4)):
            left, right = self.random.sample(range(count), 2)
            return self.order(left, relation, right)
        index = self.random.randrange(count)
        reached = outputs[..., index].ravel()
        # At an extreme, one last bit decides the verdict.
        extreme = reached.max() if ">" in relation else reached.min()
        text, meaning = self.constant(
            extreme if self.case.chance(0.7) else reached[self.random.randrange(len(reached))])
        return Formula(f"({relation} {self.name('Y', index)} {text})",
                       lambda outputs: RELATIONS[relation](outputs[..., index], meaning))

    def violation(self, outputs: np.ndarray) -> Formula:
        """Of a few formulas, one with the fewest witnesses: there a lost point shows."""
        count = outputs.shape[-1]
        if count > 1 and self.case.chance(0.8 if self.head else 0.3):
            self.definite &= self.head != "Sigmoid"
            formulas = [self.top_class(count) for _ in range(3)]
        else:
            self.definite &= not self.head  # what a head computes is not exact
            formulas = [join(self.random.choice(["and", "or"]),
                             [self.comparison(outputs) for _ in range(size)]) for size in (1, 1, 2)]
        if self.case.chance(0.4):
            return formulas[0]
        return min(formulas, key=lambda formula: formula.holds(outputs).sum() or np.inf)


def vnnlib(case: Case) -> Optional[Query]:
    oracle, domain = case.oracle, case.oracle.network.domain
    if oracle.network.head == "ArgMax":
        return None
    draft = Draft(case)
    free = case.random.sample(range(domain.size),
                              case.random.randint(0, min(domain.size, MOST_FREE_INPUTS)))
    bounds, axes, limits = zip(*(draft.interval(index, values, index in free)
                                 for index, values in enumerate(domain.seen(oracle.points).T)))
    outputs = oracle.outputs(draft.output, product(list(axes)))
    violation = draft.violation(outputs)
    lines = [*draft.declarations(outputs.shape[-1]), *(line for pair in bounds for line in pair),
             f"(assert {violation.text})", ""]
    least, most = np.array(limits).T

    def replay(witness: np.ndarray) -> tuple[np.ndarray, Optional[int]]:
        inside = ((least <= witness) & (witness <= most)).all()
        inside &= not domain.is_uint8 or (witness % 1 == 0).all()
        return violation.holds(oracle.outputs(draft.output, witness[None]))[:, 0] & inside, None

    return Query([case.write(".vnnlib", "\n".join(lines).encode())],
                 violation.holds(outputs), replay, definite=draft.definite)
