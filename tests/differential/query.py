"""A query with its brute-force answer, and what it is drawn from."""
from dataclasses import dataclass, field
from pathlib import Path
from random import Random
from typing import Any, Callable, Optional

import numpy as np

from oracle import Oracle


@dataclass
class Query:
    options: list[str]
    holds: np.ndarray  # [runtime, candidate]: whether the candidate is a witness
    # For a witness file's flat values: whether each runtime accepts it, and its cost.
    replay: Callable[[np.ndarray], tuple[np.ndarray, Optional[int]]]
    costs: Optional[np.ndarray] = None  # [candidate], where witnesses have a cost
    modes: tuple[str, ...] = ()  # which of --minimize and --count it takes
    definite: bool = False  # a complete engine has no excuse for `unknown` or for bounds
    refusal: Optional[str] = None  # part of the one error that may stand for an answer
    # From the answer: further values of the witness, to follow those of its file.
    beyond_file: Callable[[Any], list[int]] = lambda answer: []
    wrong_default_label: bool = False  # some runtime gives the image another class


@dataclass
class Case:
    """One network, saved as net.onnx in `folder`, where its queries put their files too."""
    random: Random
    folder: Path
    oracle: Oracle
    predicted: np.ndarray  # bnninfo's class for each point, which is the default label
    files: list[str] = field(default_factory=list)

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def write(self, ending: str, content: bytes) -> str:
        self.files.append(f"file{len(self.files)}{ending}")
        (self.folder / self.files[-1]).write_bytes(content)
        return self.files[-1]
