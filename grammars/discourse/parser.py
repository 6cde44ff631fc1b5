"""A top-down RST parser for given units: one linear model picks each cut, and another names the relation."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import chain, pairwise
from pathlib import Path
from typing import Self

import numpy as np
import safetensors.numpy
from numba import njit
from safetensors import safe_open

from c2t.folder import write_aside
from grammars.discourse.features import ENDS, LABEL_FEATURES, SPLIT_FEATURES, encode, extract
from grammars.discourse.trees import Edu, Node, Tree

WEIGHTS = Path(__file__).with_name("weights.safetensors")


@dataclass(frozen=True)
class Parser:
    """The weights of the two models."""

    cuts: np.ndarray  # float32 [buckets]
    naming: np.ndarray  # float32 [buckets, labels]
    labels: list[tuple[str, str]]  # relation, nuclearity

    @classmethod
    def load(cls, path: Path) -> Self:
        """Weights written by `save`."""
        with safe_open(path, "numpy") as file:
            labels = [(label[:-3], label[-2:]) for label in file.metadata()["labels"].split()]
            return cls(file.get_tensor("cuts").astype(np.float32), file.get_tensor("naming").astype(np.float32), labels)

    def save(self, path: Path) -> None:
        """Half precision is enough, and halves the file."""
        arrays = {"cuts": self.cuts.astype(np.float16), "naming": self.naming.astype(np.float16)}
        write_aside(path, safetensors.numpy.save(arrays, {"labels": " ".join(map("-".join, self.labels))}))

    def parse(self, texts: Sequence[Sequence[Edu]]) -> list[Tree]:
        """A tree for each text, in which every sentence is a subtree."""
        starts = np.cumsum([0, *map(len, texts)])
        rows = _parse(encode(chain.from_iterable(texts)), starts, self.cuts, self.naming).tolist()
        return [
            [Node(start, split, end, *self.labels[label]) for start, split, end, label in rows[first:last] if end]
            for first, last in pairwise(starts.tolist())
        ]


@cache
def packaged() -> Parser:
    """The parser that comes with c2t, trained on GUM: see CREDITS.md beside this file."""
    return Parser.load(WEIGHTS)


@njit(cache=True, nogil=True)
def crosses(units: np.ndarray, start: int, end: int) -> bool:
    """Whether a span holds a sentence boundary, so that it may only be cut at one."""
    for i in range(start, end - 1):  # noqa: SIM110 (Numba has no generator expressions)
        if units[i, ENDS]:
            return True
    return False


@njit(cache=True, nogil=True)
def _parse(encoded: np.ndarray, starts: np.ndarray, cuts: np.ndarray, naming: np.ndarray) -> np.ndarray:
    """[units, 4]: start, split, end and label of each text's nodes in pre-order, and then one row of zeros."""
    rows = np.zeros((len(encoded), 4), dtype=np.int64)
    features = np.empty(LABEL_FEATURES, dtype=np.int64)
    for text in range(len(starts) - 1):
        units, nodes = encoded[starts[text] : starts[text + 1]], rows[starts[text] : starts[text + 1]]
        if len(units) > 1:
            nodes[0, 2] = len(units)
        for i in range(len(units) - 1):
            start, end = nodes[i, 0], nodes[i, 2]
            across, split, best = crosses(units, start, end), 0, -np.inf
            for k in range(start + 1, end):
                if units[k - 1, ENDS] or not across:
                    extract(units, start, k, end, across, len(cuts), features[:SPLIT_FEATURES])
                    score = 0.0
                    for feature in features[:SPLIT_FEATURES]:
                        score += cuts[feature]
                    if score > best:
                        split, best = k, score
            extract(units, start, split, end, across, len(naming), features)
            nodes[i, 1], best = split, -np.inf
            for label in range(naming.shape[1]):
                score = 0.0
                for feature in features:
                    score += naming[feature, label]
                if score > best:
                    nodes[i, 3], best = label, score
            if split - start > 1:
                nodes[i + 1, 0], nodes[i + 1, 2] = start, split
            if end - split > 1:  # the left child's nodes come first
                nodes[i + split - start, 0], nodes[i + split - start, 2] = split, end
    return rows
