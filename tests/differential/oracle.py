"""Runs a network on every point in ONNX Runtime. Axis 0 of each result is the runtime."""
from functools import cached_property
from typing import Any

import numpy as np
import onnx
import onnxruntime

from networks import LOGITS, Network

RUNTIMES = {"optimizations off": onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL,
            "optimizations on": onnxruntime.GraphOptimizationLevel.ORT_ENABLE_ALL}


def open_sessions(model: Any) -> list[Any]:
    sessions = []
    for level in RUNTIMES.values():
        options = onnxruntime.SessionOptions()
        options.graph_optimization_level = level
        options.intra_op_num_threads = 1
        options.log_severity_level = 3
        sessions.append(onnxruntime.InferenceSession(
            model.SerializeToString(), options, ["CPUExecutionProvider"]))
    return sessions


def can_batch(model: Any) -> bool:
    """Whether a batch gets the arithmetic of single points.

    ONNX Runtime has another kernel for one row times weights that it has not packed, and it packs
    only stored ones.
    """
    stored = {tensor.name for tensor in model.graph.initializer}
    return all(node.input[1] in stored for node in model.graph.node
               if node.op_type in ("Gemm", "MatMul"))


class Oracle:
    def __init__(self, network: Network) -> None:
        self.network = network
        self.points = network.domain.points()
        inputs = network.domain.seen(self.points)
        self.output_names = [output.name for output in network.model.graph.output]
        logits = (self.outputs(LOGITS, inputs) if LOGITS in self.output_names
                  else self.scores(inputs))
        if logits.shape[-1] == 1:  # a single score means class 1 where it is positive
            logits = np.concatenate([np.zeros_like(logits), logits], axis=-1)
        self.logits = logits
        self.class_count = logits.shape[-1]
        self.classes = (self.class_count - 1 - logits[..., ::-1].argmax(-1) if network.last_wins
                        else logits.argmax(-1))

    @cached_property
    def sessions(self) -> list[Any]:
        return open_sessions(self.network.model)

    def run(self, sessions: list[Any], name: str, inputs: np.ndarray) -> np.ndarray:
        domain = self.network.domain
        shaped = inputs.astype(np.uint8 if domain.is_uint8 else np.float32)
        batches = shaped.reshape(1 if can_batch(self.network.model) else len(inputs), -1,
                                 *domain.shape)
        return np.stack([
            np.concatenate([session.run([name], {"input": batch})[0] for batch in batches])
            for session in sessions]).astype(float)

    def outputs(self, name: str, inputs: np.ndarray) -> np.ndarray:
        return self.run(self.sessions, name, inputs)

    def scores(self, inputs: np.ndarray) -> np.ndarray:
        """What the head takes. A graph output can block a fusion, so an exact Neg stands in."""
        model = onnx.ModelProto()
        model.CopyFrom(self.network.model)
        model.graph.node[-1].CopyFrom(onnx.helper.make_node("Neg", [LOGITS], ["negated"]))
        model.graph.output[0].CopyFrom(
            onnx.helper.make_tensor_value_info("negated", onnx.TensorProto.FLOAT, None))
        return -self.run(open_sessions(model), "negated", inputs)

    def possible_classes(self, ties: str) -> np.ndarray:
        """[runtime, point, class]: whether the tie rule lets the point have the class."""
        if ties == "violate":
            return self.logits == self.logits.max(-1, keepdims=True)
        return self.classes[..., None] == np.arange(self.class_count)

    def leads(self) -> np.ndarray:
        """[runtime, point]: how far the top logit is above the next."""
        ordered = np.sort(self.logits, -1)
        return ordered[..., -1] - ordered[..., -2]
