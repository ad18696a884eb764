"""Draws patches, weight flips, tolerances, monotonicity, feature tables and related inputs."""
import math
from dataclasses import replace
from typing import Any, Callable, Optional

import numpy as np
import onnx
from onnx import numpy_helper

import assertions
from networks import Network, product
from oracle import Oracle
from properties import MOST_POINTS_FOR_PAIRS, Draft, moved
from query import Case, Query

MOST_FLIPPED_WEIGHTS = 40


def picture_places(shape: tuple[int, ...]) -> Optional[np.ndarray]:
    """[row or column, input], where the shape leaves no doubt about them."""
    if len(shape) == 3 and shape[0] == 1 and min(shape[1:]) > 1:
        return np.indices(shape)[1:].reshape(2, -1)
    if len(shape) == 1:
        side = math.isqrt(shape[0])
        return np.indices((side, side) if side ** 2 == shape[0] else (1, *shape)).reshape(2, -1)
    return None


def patch(case: Case) -> Optional[Query]:
    points = case.oracle.points
    places = picture_places(case.oracle.network.domain.shape)
    if places is None:
        return None
    draft = Draft(case, "robustness")
    image = draft.around_image()
    labels = draft.labels(image)
    size = [case.random.randint(1, max(int(line.max()), 1)) for line in places]
    draft.options.append(f"--patch={size[0]}x{size[1]}")
    changed = points != points[image]
    for line, length in zip(places, size):
        first, last = np.where(changed, line, 99).min(1), np.where(changed, line, 0).max(1)
        draft.inside = draft.inside & (last - first < length)
    return draft.finish(points, moved(draft.possible, int(labels[0]), draft.targets(0.3, labels)))


def binary_weights(network: Network) -> list[tuple[str, int, int, str, int]]:
    """Node, output, input, tensor and place in it, for layers with one size in each row."""
    graph = network.model.graph
    stored = {tensor.name: numpy_helper.to_array(tensor) for tensor in graph.initializer}
    source = {node.output[0]: node.input[0] for node in graph.node}
    found = []
    for node in (node for node in graph.node if node.op_type in ("Gemm", "MatMul", "Conv")):
        name = node.input[1]
        while name not in stored:
            name = source[name]
        places = np.arange(stored[name].size).reshape(stored[name].shape)
        places = places.T if node.op_type == "MatMul" else places.reshape(len(places), -1)
        rows = np.abs(stored[name].ravel()[places])
        if all(len(set(row) - {0}) <= 1 for row in rows):
            found += [(node.name, int(row), int(column), name, int(places[row, column]))
                      for row, column in np.argwhere(rows)]
    return found


def with_flip(network: Network, name: str, place: int) -> Network:
    model = onnx.ModelProto()
    model.CopyFrom(network.model)
    [tensor] = [item for item in model.graph.initializer if item.name == name]
    weights = numpy_helper.to_array(tensor).copy()
    weights.flat[place] *= -1
    tensor.CopyFrom(numpy_helper.from_array(weights, name))
    return replace(network, model=model)


def weight_flips(case: Case) -> Optional[Query]:
    network, points = case.oracle.network, case.oracle.points
    weights = binary_weights(network)
    if not 0 < len(weights) <= MOST_FLIPPED_WEIGHTS:
        return None
    draft = Draft(case, "robustness")
    labels = draft.labels(draft.around_image())
    targets = draft.targets(0.3, labels)
    draft.options.append("--weight-flips=1")
    oracles = [case.oracle, *(Oracle(with_flip(network, *weight[3:])) for weight in weights)]
    goal = np.hstack([moved(oracle.possible_classes(draft.ties), int(labels[0]), targets)
                      for oracle in oracles])
    assert draft.costs is not None
    draft.inside = np.tile(np.broadcast_to(draft.inside, len(points)), len(oracles))
    draft.costs = np.tile(draft.costs, len(oracles))
    candidates = np.column_stack([np.tile(points, (len(oracles), 1)),
                                  np.repeat(np.arange(len(oracles)), len(points))])
    numbers = {weight[:3]: number + 1 for number, weight in enumerate(weights)}
    query = draft.finish(candidates, goal)
    query.refusal = "weight-flips"
    query.beyond_file = lambda answer: [numbers[flip["node"], flip["output"], flip["input"]]
                                        for flip in answer["flips"]] or [0]
    return query


def output_draft(case: Case, name: str) -> Draft:
    draft = Draft(case, name)
    draft.options.remove(f"--ties={draft.ties}")
    return draft


def graph_outputs(oracle: Oracle) -> np.ndarray:
    """[runtime, point, output]"""
    return oracle.outputs(oracle.output_names[0], oracle.network.domain.seen(oracle.points))


def draw_tolerance(draft: Draft, moves: np.ndarray) -> float:
    """Often just the largest move, where one last bit decides."""
    inside = np.broadcast_to(draft.inside, moves.shape[1])
    largest = float(moves[0][inside].max(initial=0))
    chosen = draft.random.choice([largest, largest, largest / 2, 0])
    draft.options.append(f"--tolerance={chosen!r}")
    return chosen


def tolerance(case: Case) -> Optional[Query]:
    if case.oracle.network.head not in ("", "Sigmoid"):
        return None
    draft = output_draft(case, "robustness")
    outputs = graph_outputs(case.oracle)
    moves = np.abs(outputs - outputs[:, draft.around_image()]).max(-1)
    query = draft.finish(case.oracle.points, moves > draw_tolerance(draft, moves))
    query.definite &= not case.oracle.network.head
    return query


def all_pairs(points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    return np.repeat(points, len(points), 0), np.tile(points, (len(points), 1))


def monotonicity(case: Case) -> Optional[Query]:
    oracle, head = case.oracle, case.oracle.network.head
    if len(oracle.points) > MOST_POINTS_FOR_PAIRS:
        return None
    draft = output_draft(case, "monotonicity")
    first, second = all_pairs(oracle.points)
    signs = np.zeros(draft.domain.size, int)
    for index in case.random.sample(range(len(signs)), case.random.randint(1, 2)):
        signs[index] = case.random.choice([1, -1])
    for sign, word in ((1, "rising"), (-1, "falling")):
        if sign in signs:
            draft.options.append(f"--{word}=" + ",".join(map(str, np.flatnonzero(signs == sign))))
    draft.inside = ((second == first) | ((second - first) * signs > 0)).all(1)
    if case.chance(0.6):
        as_in_image = first == oracle.points[draft.images(1)]
        draft.inside = draft.inside & as_in_image[:, signs == 0].all(1)
    draft.costs = np.abs(second - first).max(1)
    has_one_score = head in ("", "Sigmoid") and graph_outputs(oracle).shape[-1] == 1
    values = graph_outputs(oracle)[..., 0] if has_one_score else oracle.classes
    falls = (values[:, :, None] - values[:, None, :]).reshape(len(values), -1)
    limit = draw_tolerance(draft, falls) if has_one_score and case.chance(0.5) else 0
    query = draft.finish(np.hstack([first, second]), falls > limit)
    query.definite &= not (has_one_score and head)
    return query


def features(case: Case) -> Optional[Query]:
    """The domain as a table in the network's own units, with a radius for each feature."""
    oracle, domain = case.oracle, case.oracle.network.domain
    if domain.mean != 0:
        return None
    draft = Draft(case, "robustness")
    draft.options = [option for option in draft.options if option not in domain.options()]
    seen = domain.seen(oracle.points)
    image = case.random.randrange(len(seen))
    row = ",".join(repr(float(value)) for value in seen[image])
    header = ",".join(f"f{index}" for index in range(domain.size))
    draft.options.append("--image=" + case.write(".csv", f"{header}\n{row}\n".encode()))
    radii = np.array([case.random.randint(0, 2) for _ in range(domain.size)])
    low, high, step = (value / domain.divide for value in (domain.low, domain.high, 1))
    table = ["name,low,high,step,epsilon,group"] + [
        f"f{index},{low!r},{high!r},{step!r},{float(radius * step)!r},"
        for index, radius in enumerate(radii)]
    draft.options.append("--features=" + case.write(".csv", "\n".join(table).encode()))
    changes = np.abs(oracle.points - oracle.points[image])
    draft.inside, draft.costs = (changes <= radii).all(1), changes.max(1)
    labels = draft.labels(np.array([image]))
    return draft.finish(seen, moved(draft.possible, int(labels[0]), draft.targets(0.3, labels)))


def related_inputs(case: Case) -> Optional[Query]:
    """VNN-LIB on two values of each input: a bound on their sum, or an order between networks."""
    oracle, network = case.oracle, case.oracle.network
    if network.head or network.domain.is_uint8 or network.domain.size > 6:
        return None
    low, high = map(np.float32, case.random.choice([(0.0, 1.0), (-1.0, 1.0), (0.5, 2.0)]))
    points = product([[low, high]] * network.domain.size)
    outputs = oracle.outputs(oracle.output_names[0], points)
    count, pair = outputs.shape[-1], case.chance(0.5)
    lines = ["(vnnlib-version <2.0>)"]
    for side in range(1 + pair):
        lines += [f"(declare-network N{side} {'(equal-to N0)' * side}",
                  f"(declare-input X{side} Real [{network.domain.size}])",
                  f"(declare-output Y{side} Real [{count}]))"]
        lines += [f"(assert (or (= X{side}[{index}] {low}) (= X{side}[{index}] {high})))"
                  for index in range(network.domain.size)]
    relation = case.random.choice(list(assertions.RELATIONS))
    meets: Any = assertions.RELATIONS[relation]
    if pair:
        first, second = all_pairs(points)
        lines += [f"(assert ({relation if index == 0 else '='} X0[{index}] X1[{index}]))"
                  for index in range(network.domain.size)] + ["(assert (> Y0[0] Y1[0]))"]
        inside = meets(first[:, 0], second[:, 0]) & (first == second)[:, 1:].all(1)
        holds = (outputs[:, :, None, 0] > outputs[:, None, :, 0]).reshape(len(outputs), -1) & inside
        points = np.hstack([first, second])
    else:
        signs = [case.random.choice([1, 1, -1]) for _ in range(network.domain.size)]
        terms = " ".join(f"(* {sign} X0[{index}])" for index, sign in enumerate(signs))
        sums = points @ signs
        total = float(case.random.choice(list(sums)))
        inside = meets(sums, total) & (sums >= total - 1)
        least = float(outputs[0, inside, 0].max(initial=-9)) + case.random.choice([-0.01, 0.01])
        lines += [f"(assert ({relation} (+ {terms}) {total}))",
                  f"(assert (>= (+ {terms}) {total - 1}))", f"(assert (>= Y0[0] {least:.9f}))"]
        holds = (outputs[..., 0] >= float(f"{least:.9f}")) & inside

    def replay(witness: np.ndarray) -> tuple[np.ndarray, Optional[int]]:
        return holds[:, (points == witness).all(1)].any(1), None

    return Query([case.write(".vnnlib", "\n".join(lines).encode())], holds, replay,
                 definite=network.plain and not network.raw)


VARIANTS: list[Callable[[Case], Optional[Query]]] = [
    patch, weight_flips, tolerance, monotonicity, features]
