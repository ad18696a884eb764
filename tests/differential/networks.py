"""Draws small networks whose thresholds and ties lie where rounding decides.

A new kind of layer is a function on a Builder, listed in HIDDEN_LAYERS or STEPS.
"""
import itertools
import math
from dataclasses import dataclass, replace
from random import Random
from typing import Any, Callable

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

# An input's shape, and how many values it takes: few enough to run every point.
DOMAINS = [((2,), 8), ((3,), 6), ((3,), 4), ((4,), 4), ((5,), 3), ((7,), 2),
           ((1, 2, 2), 4), ((2, 1, 2), 4), ((2, 2, 2), 2), ((1, 3, 3), 2), ((3, 1, 2), 2)]
SCALES = [0.1, 1 / 3, 0.37, 0.7, 0.013, 1.1]
LOGITS = "logits"


@dataclass(frozen=True)
class Domain:
    shape: tuple[int, ...]
    low: int
    high: int
    divide: int = 1
    mean: float = 0
    std: tuple[float, ...] = (1,)  # one, or one for each input
    is_uint8: bool = False  # the type of the graph's input, which is otherwise float32

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    def points(self) -> np.ndarray:
        return product([range(self.low, self.high + 1)] * self.size)

    def index_of(self, points: np.ndarray) -> np.ndarray:
        return (points - self.low) @ (self.high - self.low + 1) ** np.arange(self.size)[::-1]

    def seen(self, points: np.ndarray) -> np.ndarray:
        """What the network gets for flat integer points."""
        std = np.array(self.std, np.float32)
        return (points.astype(np.float32) / np.float32(self.divide) - np.float32(self.mean)) / std

    def options(self) -> list[str]:
        return [f"--range={self.low}:{self.high}", f"--divide={self.divide}",
                f"--mean={self.mean}", "--std=" + ",".join(map(str, self.std))]


@dataclass(frozen=True)
class Network:
    model: Any
    domain: Domain
    plain: bool  # all arithmetic is exact or far from its threshold, so every answer is definite
    raw: bool  # a sum comes first
    input_thresholds: np.ndarray  # none if raw
    head: str  # an operator, or ""
    last_wins: bool  # the highest class wins a tie


def product(axes: list[Any]) -> np.ndarray:
    return np.array(list(itertools.product(*axes)))


class Builder:
    """Appends nodes, and follows every point's values closely enough to aim thresholds."""

    def __init__(self, random: Random, domain: Domain, plain: bool) -> None:
        self.random = random
        self.plain = plain
        self.nodes: list[Any] = []
        self.constants: list[Any] = []
        self.tip = "input"
        self.values = domain.seen(domain.points()).astype(float).reshape(-1, *domain.shape)

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def array(self, shape: tuple[int, ...], draw: Callable[[], float]) -> np.ndarray:
        return np.array([draw() for _ in range(math.prod(shape))], float).reshape(shape)

    def scale(self) -> float:
        return 1 if self.plain else self.random.choice([*SCALES, self.random.uniform(0.05, 2)])

    def constant(self, value: Any, kind: str = "constant", dtype: Any = np.float32) -> str:
        name = f"{kind}{len(self.constants)}"
        self.constants.append(numpy_helper.from_array(np.asarray(value, dtype), name))
        return name

    def node(self, operator: str, inputs: list[str], **attributes: Any) -> str:
        name = f"{operator}{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, inputs, [name], name, **attributes))
        return name

    def apply(self, operator: str, *operands: Any, **attributes: Any) -> None:
        names = [item if isinstance(item, str) else self.constant(item) for item in operands]
        self.tip = self.node(operator, [self.tip, *names], **attributes)

    def per_channel(self, vector: np.ndarray) -> np.ndarray:
        return vector.reshape(-1, *[1] * (self.values.ndim - 2))

    def reachable(self) -> np.ndarray:
        """For each channel, a value that it takes."""
        rows = np.moveaxis(self.values, 1, 0).reshape(self.values.shape[1], -1)
        return np.array([row[self.random.randrange(len(row))] for row in rows])

    def weights(self, shape: tuple[int, ...], transposed: bool = False) -> tuple[str, np.ndarray]:
        """Real ones, or one scale for each neuron, or for all, times integers of 1 to 4 bits."""
        stored: Any = np.transpose if transposed else np.asarray
        if not self.plain and self.chance(0.25):
            weights = self.array(shape, lambda: self.random.gauss(0, 1)).astype(np.float32)
            return self.constant(stored(weights), "weights"), weights
        top = self.random.choice([1, 1, 1, 2, 3, 7])
        levels = [-1, 1] if top == 1 and self.chance(0.7) else list(range(-top, top + 1))
        integers = self.array(shape, lambda: self.random.choice(levels))
        scales = self.array((self.random.choice([1, shape[0]]), *[1] * (len(shape) - 1)),
                            self.scale if self.chance(0.75) else lambda: 1).astype(np.float32)
        weights = integers.astype(np.float32) * scales
        if not self.plain and self.chance(0.2):
            cast = self.node("Cast", [self.constant(stored(integers), "weights", np.int8)],
                             to=TensorProto.FLOAT)
            return self.node("Mul", [cast, self.constant(stored(scales))]), weights
        return self.constant(stored(weights), "weights"), weights

    def add(self, bias: np.ndarray) -> None:
        last = self.nodes[-1] if self.nodes else None
        if last and last.op_type in ("Gemm", "Conv") and len(last.input) == 2 and self.chance(0.8):
            last.input.append(self.constant(bias))
        else:
            self.apply("Add", self.per_channel(bias))
        self.values = self.values + self.per_channel(bias)

    def multiply(self, factor: Any) -> None:
        self.apply("Mul", factor)
        self.values = self.values * factor

    def flatten(self) -> None:
        if self.values.ndim > 2:
            self.apply("Flatten")
            self.values = self.values.reshape(len(self.values), -1)


def maybe_scale(net: Builder) -> None:
    if not net.plain and net.chance(0.25):
        each = net.per_channel(net.array(net.values.shape[1:2], net.scale))
        net.multiply(each if net.chance(0.5) else net.scale())


def batch_norm(net: Builder, crossing: np.ndarray, level: float) -> None:
    """Takes `crossing` to `level`."""
    gain = net.array(crossing.shape, lambda: net.random.uniform(0.3, 2) * net.random.choice(
        [1, 1, -1]))
    variance = net.array(crossing.shape, lambda: net.random.uniform(0.2, 4))
    slope = gain / np.sqrt(variance + 1e-5)
    mean = crossing + net.array(crossing.shape, lambda: net.random.choice(
        [0, net.random.uniform(-1, 1)]))
    net.apply("BatchNormalization", gain, level - (crossing - mean) * slope, mean, variance)
    net.values = (net.values - net.per_channel(crossing)) * net.per_channel(slope) + level


def place_thresholds(net: Builder, level: float, may_normalize: bool) -> np.ndarray:
    """Takes a reachable value of each channel, or one beside it, to `level`."""
    normalize = may_normalize and net.chance(0.5)
    crossing = net.reachable()
    if net.plain:
        crossing += 1 / 64 if normalize else net.random.choice([0, 0.5])
    elif net.chance(0.3):
        crossing += net.array(crossing.shape, lambda: net.random.gauss(0, 0.3)) * net.values.std()
    if normalize:
        batch_norm(net, crossing, level)
    else:
        net.add(level - crossing)
    return crossing


def sign(net: Builder, may_normalize: bool) -> np.ndarray:
    crossing = place_thresholds(net, 0, may_normalize)
    net.apply("Sign")
    net.values = np.sign(net.values)
    return crossing


def comparison(net: Builder, may_normalize: bool) -> np.ndarray:
    crossing = place_thresholds(net, 0, may_normalize)
    strict = net.chance(0.3)
    net.apply("Greater" if strict else "GreaterOrEqual", 0)
    net.values = (net.values > 0 if strict else net.values >= 0).astype(float)
    if net.chance(0.7):
        net.apply("Where", 1, -1)
        net.values = 2 * net.values - 1
    else:
        net.apply("Cast", to=TensorProto.FLOAT)
    return crossing


def quantizer(net: Builder, may_normalize: bool) -> np.ndarray:
    step = net.scale()
    low, high = net.random.choice([(-1, 1), (0, 3), (-2, 1), (0, 7)])
    rounds = net.chance(0.7)
    crossing = place_thresholds(net, step / 2 if rounds else step, may_normalize and not net.plain)
    net.apply("Div", step)
    net.apply("Clip", low, high)
    net.apply("Round" if rounds else "Floor")
    net.values = (np.round if rounds else np.floor)(np.clip(net.values / step, low, high))
    if not net.plain:
        net.multiply(step)
    return crossing


def straight_through(net: Builder, may_normalize: bool) -> np.ndarray:
    """x + (step - x), which can leave last bits of x in the step."""
    crossing = place_thresholds(net, 0, may_normalize and not net.plain)
    x, level = net.tip, net.scale()
    net.apply("Sign")
    net.apply("Mul", level)
    net.apply("Sub", x)
    net.apply("Add", x)
    net.values = np.sign(net.values) * level
    return crossing


# Each returns, for each channel, the value that it put on a threshold.
STEPS = [sign, sign, comparison, comparison, comparison, quantizer, quantizer, straight_through]


def dense_sum(net: Builder, width: int) -> None:
    net.flatten()
    is_gemm = net.chance(0.5)
    name, weights = net.weights((width, net.values.shape[1]), transposed=not is_gemm)
    if is_gemm:
        net.apply("Gemm", name, transB=1)
    else:
        net.apply("MatMul", name)
    net.values = net.values @ weights.T
    maybe_scale(net)


def windows(values: np.ndarray, kernel: list[int]) -> np.ndarray:
    return np.lib.stride_tricks.sliding_window_view(values, kernel, (2, 3))  # type: ignore


def maybe_max_pool(net: Builder) -> None:
    if net.chance(0.25):
        kernel = [min(2, side) for side in net.values.shape[2:]]
        net.apply("MaxPool", kernel_shape=kernel)
        net.values = windows(net.values, kernel).max(axis=(4, 5))


def maybe_normalize(net: Builder) -> None:
    if not net.plain and net.chance(0.5):
        batch_norm(net, net.reachable(), 0)


def maybe_average_pool(net: Builder) -> None:
    if net.chance(0.2):
        maybe_normalize(net)
        kernel = [min(2, side) for side in net.values.shape[2:]]
        net.apply("AveragePool", kernel_shape=kernel)
        net.values = windows(net.values, kernel).mean(axis=(4, 5))


def maybe_shortcut(net: Builder, layer: Callable[[Builder, int], None]) -> None:
    """Around a step and a layer of the same shape, or around that layer alone."""
    if not net.chance(0.25):
        return
    maybe_normalize(net)
    tip, values = net.tip, net.values
    net.apply("Identity")  # keeps the next bias out of the shortcut
    net.random.choice(STEPS)(net, True)
    if net.chance(0.5):
        tip, values = net.tip, net.values
    layer(net, values.shape[1])
    maybe_normalize(net)
    net.apply("Add", tip)
    net.values = net.values + values


def dense(net: Builder) -> None:
    dense_sum(net, net.random.randint(2, 7))
    maybe_shortcut(net, dense_sum)
    if net.chance(0.9):
        net.random.choice(STEPS)(net, True)


def convolution_sum(net: Builder, channels: int, pad: int = 1) -> None:
    padded = np.pad(net.values, [(0, 0), (0, 0), (pad, 0), (0, pad)])
    kernel = [min(2, side) for side in padded.shape[2:]]
    name, weights = net.weights((channels, padded.shape[1], *kernel))
    net.apply("Conv", name, kernel_shape=kernel, pads=[pad, 0, 0, pad])
    net.values = np.einsum("nchwij,ocij->nohw", windows(padded, kernel), weights)
    maybe_scale(net)


def convolution(net: Builder) -> None:
    convolution_sum(net, net.random.randint(1, 3), int(net.chance(0.3)))
    maybe_shortcut(net, convolution_sum)
    maybe_average_pool(net)
    maybe_max_pool(net)
    net.random.choice(STEPS)(net, True)
    maybe_max_pool(net)


def global_mean(net: Builder) -> None:
    net.apply("GlobalAveragePool")
    net.values = net.values.mean(axis=(2, 3), keepdims=True)
    net.flatten()


# By the rank of the tensor that they take.
HIDDEN_LAYERS = {2: [dense], 4: [convolution, convolution, convolution, dense]}


def scores(net: Builder, count: int) -> None:
    if net.values.ndim == 2 or net.plain or net.chance(0.6):
        dense_sum(net, count)
    elif net.chance(0.5):
        global_mean(net)
        dense_sum(net, count)
    else:
        convolution_sum(net, count)
        maybe_normalize(net)
        global_mean(net)
    kind = net.random.choice(["no bias", "no bias", "tie", "batch norm"])
    if kind == "tie":
        net.add(-net.values[net.random.randrange(len(net.values))])
    elif kind == "batch norm" and not net.plain:
        batch_norm(net, net.reachable(), 0)
    if net.chance(0.15):
        net.multiply(16)  # saturates a Sigmoid, and underflows a Softmax


def draw_domain(random: Random, plain: bool) -> Domain:
    shape, levels = random.choice(DOMAINS)
    low = random.choice([0, 0, -1])
    domain = Domain(shape, low, low + levels - 1)
    if plain or random.random() < 0.4:
        return replace(domain, is_uint8=low == 0 and random.random() < 0.15)
    low = random.choice([0, 126, 256 - levels])
    domain = Domain(shape, low, low + levels - 1, random.choice([255, 255, 256, 10]))
    if random.random() < 0.5:
        return domain
    std: tuple[float, ...] = (random.choice([0.229, 0.5]),)
    if len(shape) > 1 and random.random() < 0.3:
        std = tuple(np.repeat([0.229, 0.224, 0.225][:shape[0]], math.prod(shape[1:])).tolist())
    return replace(domain, mean=random.choice([0.485, 0.5]), std=std)


def port(name: str, element_type: int, shape: Any) -> Any:
    return helper.make_tensor_value_info(name, element_type, ["batch", *shape])


def draw_network(random: Random, domain: Domain, plain: bool, score_count: int) -> Network:
    net = Builder(random, domain, plain)
    if domain.is_uint8:
        net.apply("Cast", to=TensorProto.FLOAT)
    raw = net.chance(0.45)
    thresholds = np.zeros(0)
    if not raw:
        # Real inputs come arbitrarily near a threshold, so a batch norm here is never plain.
        crossing = random.choice(STEPS)(net, not plain)
        thresholds = np.repeat(crossing, domain.size // len(crossing))
    for _ in range(random.choice([1, 1, 2] if raw else [0, 1, 1, 2])):
        random.choice(HIDDEN_LAYERS[net.values.ndim])(net)
    scores(net, score_count)
    net.nodes[-1].output[0] = net.tip = LOGITS

    head = random.choice(["", "", "Sigmoid"] + ["Softmax", "LogSoftmax", "ArgMax"] * (
        score_count > 1))
    last_wins = head == "ArgMax" and net.chance(0.3)
    outputs = [port(LOGITS, TensorProto.FLOAT, [score_count])]
    if head == "ArgMax":
        net.apply(head, axis=1, select_last_index=int(last_wins))
        outputs = [port(net.tip, TensorProto.INT64, [1])]
    elif head:
        net.apply(head)
        outputs.append(port(net.tip, TensorProto.FLOAT, [score_count]))
        shows_both = head != "Sigmoid" and net.chance(0.25)
        outputs = random.sample(outputs, 2) if shows_both else outputs[1:]
    input_type = TensorProto.UINT8 if domain.is_uint8 else TensorProto.FLOAT
    graph = helper.make_graph(net.nodes, "drawn", [port("input", input_type, domain.shape)],
                              outputs, net.constants)
    model = helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 13)])
    return Network(model, domain, plain, raw, thresholds, head, last_wins)


def with_one_weight_negated(random: Random, network: Network) -> Network:
    model = onnx.ModelProto()
    model.CopyFrom(network.model)
    tensor = random.choice([item for item in model.graph.initializer if "weights" in item.name])
    weights = numpy_helper.to_array(tensor).copy()
    weights.flat[random.randrange(weights.size)] *= -1
    tensor.CopyFrom(numpy_helper.from_array(weights, tensor.name))
    return replace(network, model=model)
