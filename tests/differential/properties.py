"""Draws queries of the named properties, and states each property on the oracle's tables.

A new property is a function from a Case to a Query, listed in PROPERTIES.
"""
import io
import math
from typing import Callable, Optional

import numpy as np

from networks import draw_network, product, with_one_weight_negated
from oracle import RUNTIMES, Oracle
from query import Case, Query

MOST_POINTS_FOR_PAIRS = 256
NORMS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "inf": lambda change: np.abs(change).max(-1),
    "0": lambda change: (change != 0).sum(-1),
    "1": lambda change: np.abs(change).sum(-1),
    "2": lambda change: (change * change).sum(-1)}


def npy(array: np.ndarray) -> bytes:
    content = io.BytesIO()
    np.save(content, array.astype(np.int32))
    return content.getvalue()


class Draft:
    """Draws a query's options one by one."""

    def __init__(self, case: Case, name: str, *others: Oracle) -> None:
        self.case = case
        self.random = case.random
        self.oracle = case.oracle
        self.domain = case.oracle.network.domain
        self.options = [f"--property={name}", *self.domain.options()]
        picks = any(oracle.network.head == "ArgMax" for oracle in (case.oracle, *others))
        self.ties = "violate" if not picks and case.chance(0.25) else "first"
        self.options.append(f"--ties={self.ties}")
        self.possible = self.oracle.possible_classes(self.ties)
        self.inside: np.ndarray = np.array(True)
        self.costs: Optional[np.ndarray] = None
        self.wrong_default_label = False

    def images(self, count: int) -> np.ndarray:
        """Indices of points, often of those that the runtimes find closest to a tie."""
        classes, leads = self.oracle.classes, self.oracle.leads().min(0)
        close = np.flatnonzero((leads < 1e-5) | (classes != classes[0]).any(0))
        pool = close if len(close) and self.case.chance(0.4) else np.arange(len(leads))
        chosen = np.array([pool[self.random.randrange(len(pool))] for _ in range(count)])
        content = npy(self.oracle.points[chosen].reshape(-1, *self.domain.shape))
        self.options.append("--image=" + self.case.write(".npy", content))
        return chosen

    def labels(self, images: np.ndarray) -> np.ndarray:
        classes = self.oracle.classes[:, images]
        if self.case.chance(0.5):
            labels = self.case.predicted[images]
            self.wrong_default_label = bool((classes != labels).any())
            return labels
        labels = classes[self.random.randrange(len(classes))]
        if self.case.chance(0.1):
            labels = (labels + 1) % self.oracle.class_count
        self.options.append(f"--label={labels[0]}" if len(labels) == 1
                            else "--labels=" + self.case.write(".npy", npy(labels)))
        return labels

    def targets(self, probability: float, labels: Optional[np.ndarray] = None) -> np.ndarray:
        """[class]: whether a witness may have it."""
        classes = np.arange(self.oracle.class_count)
        free = [int(item) for item in classes if labels is None or item not in labels]
        if not free or not self.case.chance(probability):
            return classes >= 0
        target = self.random.choice(free)
        self.options.append(f"--target={target}")
        return classes == target

    def region(self, changes: np.ndarray) -> None:
        """Draws the norm, radius and mask. `changes` is [candidate, input]."""
        norm = self.random.choice(["inf", *NORMS])
        self.options.append(f"--norm={norm}")
        self.costs = NORMS[norm](changes)
        masked = self.case.chance(0.3)
        if masked:
            mask = sorted(self.random.sample(range(self.domain.size), self.random.randint(1, 2)))
            self.options.append("--mask=" + ",".join(map(str, mask)))
            self.inside = ~np.delete(changes, mask, axis=1).any(1)
        if not masked or self.case.chance(0.6):
            radius = self.random.choice([0, 1, 1, 1, 2, 3] + [1.5, 2.5] * (norm == "2"))
            self.options.append(f"--epsilon={radius}")
            self.inside = self.inside & (self.costs <= (radius ** 2 if norm == "2" else radius))

    def around_image(self) -> np.ndarray:
        image = self.images(1)
        self.region(self.oracle.points - self.oracle.points[image])
        return image

    def finish(self, candidates: np.ndarray, goal: np.ndarray) -> Query:
        """`candidates` is [candidate, value], as in a witness file; `goal` [runtime, candidate]."""
        holds, costs = goal & self.inside, self.costs

        def replay(witness: np.ndarray) -> tuple[np.ndarray, Optional[int]]:
            rows = (np.flatnonzero((candidates == witness).all(1))
                    if witness.shape == candidates.shape[1:] else [])
            if len(rows) == 0:
                return np.zeros(len(RUNTIMES), bool), None
            return holds[:, rows[0]], None if costs is None else int(costs[rows[0]])

        modes = ("--count",) if costs is None else ("--count", "--minimize")
        return Query(self.options, holds, replay, costs, modes, self.oracle.network.plain,
                     wrong_default_label=self.wrong_default_label)


def moved(possible: np.ndarray, label: int, targets: np.ndarray) -> np.ndarray:
    return (possible & targets & (np.arange(len(targets)) != label)).any(-1)


def robustness(case: Case) -> Query:
    draft = Draft(case, "robustness")
    labels = draft.labels(draft.around_image())
    goal = moved(draft.possible, int(labels[0]), draft.targets(0.3, labels))
    return draft.finish(case.oracle.points, goal)


def inversion(case: Case) -> Query:
    draft = Draft(case, "inversion")
    if case.chance(0.6):
        draft.around_image()
    return draft.finish(case.oracle.points, (draft.possible & draft.targets(1)).any(-1))


def universal(case: Case) -> Query:
    draft = Draft(case, "universal")
    domain = draft.domain
    images = draft.images(case.random.randint(2, 3))
    labels = draft.labels(images)
    targets = draft.targets(0.2, labels)
    share = case.random.choice([0.25, 0.5, 1])
    draft.options.append(f"--rho={share}")
    span = domain.high - domain.low
    changes = product([range(-span, span + 1)] * domain.size)
    draft.region(changes)
    fooled = np.zeros((len(RUNTIMES), len(changes)), int)
    for image, label in zip(case.oracle.points[images], labels):
        reached = domain.index_of(np.clip(image + changes, domain.low, domain.high))
        fooled += moved(draft.possible, label, targets)[:, reached]
    return draft.finish(changes, fooled >= math.ceil(share * len(images)))


def rivals(possible: np.ndarray) -> np.ndarray:
    """[..., class]: whether some other class is possible."""
    return possible.sum(-1, keepdims=True) - possible > 0


def global_robustness(case: Case) -> Optional[Query]:
    points = case.oracle.points.astype(np.int16)
    if len(points) > MOST_POINTS_FOR_PAIRS:
        return None
    draft = Draft(case, "global-robustness")
    first, second = np.repeat(points, len(points), 0), np.tile(points, (len(points), 1))
    draft.region(second - first)
    leading = draft.possible
    if case.chance(0.4):
        leads = case.oracle.leads()
        margin = case.random.choice([0.5, 2, float(case.random.choice(list(leads[0])))])
        draft.options.append(f"--margin={margin!r}")
        leading = leading & (leads >= margin)[..., None]
    reached = draft.possible & draft.targets(0.3)
    goal = rivals(leading) @ reached.transpose(0, 2, 1)
    return draft.finish(np.hstack([first, second]), goal.reshape(len(RUNTIMES), -1))


def equivalence(case: Case) -> Query:
    network = case.oracle.network
    kind = case.random.choice(["itself", "one weight", "one weight", "another"])
    if kind == "itself":
        other = case.oracle
    elif kind == "one weight":
        other = Oracle(with_one_weight_negated(case.random, network))
    else:
        other = Oracle(draw_network(case.random, network.domain, network.plain,
                                    case.oracle.class_count))
    draft = Draft(case, "equivalence", other)
    draft.options.append("--other=" + case.write(".onnx", other.network.model.SerializeToString()))
    if case.chance(0.5):
        draft.around_image()
    goal = (rivals(draft.possible) & other.possible_classes(draft.ties)).any(-1)
    query = draft.finish(case.oracle.points, goal)
    query.definite |= kind == "itself" and draft.ties == "first"
    return query


PROPERTIES: list[Callable[[Case], Optional[Query]]] = [
    robustness, robustness, robustness, inversion, universal, global_robustness, equivalence]
