"""What an answer must satisfy. Each function yields the kinds of mismatch that it finds."""
from typing import Any, Iterator, Optional

import numpy as np

from oracle import Oracle
from query import Query


def prediction_faults(oracle: Oracle, rows: list[Any]) -> Iterator[str]:
    classes = np.array([row["class"] for row in rows])
    doubted = np.array([row.get("doubt", False) for row in rows])
    if ((oracle.classes != classes) & ~doubted).any():
        yield "a runtime has another class, and no doubt is marked"
    if oracle.network.plain and doubted.any():
        yield "needless doubt"


def count_faults(query: Query, answer: Any) -> Iterator[str]:
    counts = [int(count) for count in query.holds.sum(1)]
    exact = answer.get("exact", False)
    if exact and any(count != int(answer["count"]) for count in counts):
        yield "wrong exact count"
    if answer["verdict"] == "sat" and min(counts) == 0:
        yield "false sat"
    if "count_low" not in answer or "count_high" not in answer:
        yield "a count without bounds"
        return
    low, high = int(answer["count_low"]), int(answer["count_high"])
    if not low <= min(counts) <= max(counts) <= high:
        yield "bounds that miss a count"
    if exact != (low == high):
        yield "exact, but not just where the bounds meet"


def witness_faults(query: Query, answer: Any, witness: Optional[np.ndarray]) -> Iterator[str]:
    if witness is None:
        yield "no witness file"
        return
    accepted, cost = query.replay(witness)
    if not accepted.all():
        yield "a witness in one runtime only" if accepted.any() else "a witness in no runtime"
    elif cost is not None and answer.get("cost") != cost:
        yield "wrong cost"


def has_cheaper_witness(query: Query, cost: int) -> bool:
    assert query.costs is not None
    return bool((query.holds & (query.costs < cost)).any())


def is_open(mode: str, answer: Any) -> bool:
    """Whether the answer says less than was asked."""
    return (answer["verdict"] == "unknown" or mode == "--minimize" and answer["verdict"] == "sat"
            or mode == "--count" and not answer.get("exact"))


def answer_faults(query: Query, mode: str, complete: bool, answer: Any,
                  witness: Optional[np.ndarray]) -> Iterator[str]:
    verdict = answer["verdict"]
    if query.wrong_default_label and not answer.get("label_doubt"):
        yield "a runtime has another default label, and no doubt is marked"
    if verdict == "unsat" and query.holds.any():
        yield "false unsat"
    if verdict == "unknown" and not answer.get("note"):
        yield "unknown without a note"
    if query.definite and complete and is_open(mode, answer):
        yield "needlessly left open"
    if mode == "--count":
        yield from count_faults(query, answer)
    elif verdict in ("sat", "optimum"):
        yield from witness_faults(query, answer, witness)
    if verdict == "optimum" and has_cheaper_witness(query, answer["cost"]):
        yield "false optimum"
    if "lower_bound" in answer and has_cheaper_witness(query, answer["lower_bound"]):
        yield "false lower bound"
