"""The paths of training texts, looked up by how alike their inputs' traits are.

The network smooths over writers and regions. The texts of the nearest inputs keep their habits, so they get a vote on
which of the grammar's texts is chosen. They add no word of their own.
"""

from collections import defaultdict
from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple, Self

import numpy as np

from grammars.phrases.filler import Words
from grammars.phrases.fitting import Paths
from grammars.phrases.inputs import Batch
from grammars.phrases.traits import PRESENT, Trait
from grammars.phrases.walk import STOP

_MOST = 30_000
_NEAREST, _TIED = 3, 16  # so many vote, and more if they are equally near
_PRESENCE = 10  # a record or field that only one input has counts as so many other values


class Precedents(NamedTuple):
    """A sample of the training paths, in random order so that ties favour no part of a file."""

    held: np.ndarray  # [word, path] of uint64: a bit for each trait of its input, as `_bits` lays them out
    path_starts: np.ndarray  # [path + 1], into `path_steps`
    path_steps: np.ndarray  # [step, 3]: slot or STOP, style, and bridge or -1
    unsaid: np.ndarray  # [path]: how many of its text's tokens the grammar cannot write

    @classmethod
    def learn(
        cls, paths: Paths, sizes: Sequence[int], batch: Batch, known: Sequence[Trait], bridges: Sequence[Words]
    ) -> Self:
        """`sizes` counts the tokens of each path's text."""
        steps, inputs = paths.steps, batch.inputs
        slots = np.where(steps["cell"] == STOP, STOP, inputs.cells["slot"][steps["cell"]])
        values = np.where(steps["wording"] >= 0, inputs.wordings["words"][steps["wording"].clip(0)], slots != STOP)
        written = np.add.reduceat(np.array([*map(len, bridges), 0])[steps["bridge"]] + values, paths.starts[:-1])
        kept = np.random.default_rng(0).permutation(len(paths.owners))[:_MOST]
        rows = np.concatenate([np.arange(paths.starts[path], paths.starts[path + 1]) for path in kept])
        return cls(
            _bits([batch.descriptions[owner].shared for owner in paths.owners[kept]], known)[0].T.copy(),
            np.cumsum([0, *np.diff(paths.starts)[kept]]),
            np.column_stack([slots, steps["style"], steps["bridge"]])[rows].astype(np.int32),
            (sizes - written).clip(0)[kept].astype(np.int32),
        )

    def texts(self, batch: Batch, known: Sequence[Trait], bridges: Sequence[Words]) -> list[list[list[str]]]:
        """For each example, the nearest paths with its values in them. Empty tokens stand for what they leave out."""
        bits, weights = _bits([description.shared for description in batch.descriptions], known)
        count, texts = min(_NEAREST, len(self.unsaid)), []
        for example, own in enumerate(bits):
            distances = weights @ np.bitwise_count(self.held ^ own[:, None])
            farthest = np.partition(distances, count - 1)[count - 1]
            near = np.flatnonzero(distances <= farthest)
            nearest = near[np.argsort(distances[near], kind="stable")[:_TIED]].tolist()
            texts.append([self._text(path, batch, example, bridges) for path in nearest])
        return texts

    def _text(self, path: int, batch: Batch, example: int, bridges: Sequence[Words]) -> list[str]:
        inputs = batch.inputs
        ways: dict[int, list[range]] = defaultdict(list)
        cells = inputs.cells[slice(*inputs.examples["cell"][example : example + 2])]
        for slot, _, _, _, _, start, end, _ in cells.tolist():
            ways[slot].append(range(start, end))
        styles, tokens = inputs.wordings["style"], [""] * self.unsaid[path]
        for slot, style, bridge in self.path_steps[self.path_starts[path] : self.path_starts[path + 1]].tolist():
            if slot == STOP or ways[slot]:
                tokens += bridges[bridge] if bridge >= 0 else ()
            if ways[slot]:
                own = ways[slot].pop(0) if len(ways[slot]) > 1 else ways[slot][0]
                tokens += batch.wordings[next((index for index in own if styles[index] == style), own[0])].tokens
        return tokens


def _bits(inputs: Sequence[Sequence[int]], known: Sequence[Trait]) -> tuple[np.ndarray, np.ndarray]:
    """[input, word], with the traits of presence in words of their own; and the weight of each word."""
    is_presence = np.array([trait.test == PRESENT for trait in known])
    first, other = (-(-int(kind.sum()) // 64) for kind in (is_presence, ~is_presence))
    places = np.where(is_presence, is_presence.cumsum(), 64 * first + (~is_presence).cumsum()) - 1
    held = places[np.fromiter(chain.from_iterable(inputs), np.int64)]
    rows, words = (
        np.repeat(np.arange(len(inputs)), list(map(len, inputs))),
        np.zeros((len(inputs), first + other), np.uint64),
    )
    np.bitwise_or.at(words, (rows, held // 64), np.uint64(1) << (held % 64).astype(np.uint64))
    return words, np.repeat(np.array([_PRESENCE, 1], np.float32), [first, other])
