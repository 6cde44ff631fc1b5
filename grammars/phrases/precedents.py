"""Training texts with slots for their values, looked up by how alike their inputs' traits are.

The network smooths over writers and regions. The texts of the nearest inputs keep their habits, so they get a vote on
which of the grammar's texts is chosen. They add no word of their own.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain, pairwise
from typing import NamedTuple, Self

import numpy as np

from grammars.phrases.derivations import Derivation
from grammars.phrases.inputs import Batch, Encoder
from grammars.phrases.traits import PRESENT, Trait

_MOST = 30_000
_NEAREST, _TIED = 3, 16  # so many vote, and more if they are equally near
_PRESENCE = 10  # a record or field that only one input has counts as so many other values

Outline = tuple[int, list[str | int]]
"""A text's example, and its words with the number of a style in place of each value."""


def outlines(derivations: Sequence[Derivation], encoder: Encoder, batch: Batch) -> list[Outline]:
    """A sample of whole texts, in random order so that ties favour no part of a file."""
    slots, first_style = batch.inputs.cells["slot"], encoder.slots.first_style

    def pieces(derivation: Derivation) -> Iterator[str | int]:
        for step in chain.from_iterable(derivation.sentences):
            yield from step.words
            if step.cell >= 0:
                yield step.style if step.style >= 0 else first_style[slots[step.cell]]

    kept = (derivations[index] for index in np.random.default_rng(0).permutation(len(derivations))[:_MOST])
    return [(derivation.example, list(pieces(derivation))) for derivation in kept]


class Precedents(NamedTuple):
    """Outlines as arrays. They keep only the words that the grammar's rules have."""

    held: np.ndarray  # [word, text] of uint64: a bit for each trait of its input, as `_bits` lays them out
    text_starts: np.ndarray  # [text + 1], into `symbols`
    symbols: np.ndarray  # a word's number from 1, 0 for any other word, or the complement of a style's number

    @classmethod
    def learn(cls, texts: Sequence[Outline], encoder: Encoder, batch: Batch, words: Sequence[str]) -> Self:
        """`words` are those of the rules."""
        numbers = {word: number for number, word in enumerate(words, 1)}
        symbols = (~piece if isinstance(piece, int) else numbers.get(piece, 0) for _, own in texts for piece in own)
        bits, _ = _bits([batch.descriptions[example].shared for example, _ in texts], encoder.traits.known)
        return cls(bits.T.copy(), np.cumsum([0, *(len(own) for _, own in texts)]), np.fromiter(symbols, np.int32))

    def texts(self, encoder: Encoder, batch: Batch, words: Sequence[str]) -> list[list[list[str]]]:
        """For each example, the nearest texts with its values in them."""
        inputs, spelt, found = batch.inputs, ["", *words], []
        slots = np.repeat(np.arange(len(encoder.slots.slots)), np.diff(encoder.slots.first_style)).tolist()
        styles = inputs.wordings["style"].tolist()

        def filled(text: int, cells: list[tuple[int, int, int]]) -> Iterator[str]:
            ways: dict[int, list[range]] = defaultdict(list)
            for slot, start, end in cells:
                ways[slot].append(range(start, end))
            for symbol in self.symbols[self.text_starts[text] : self.text_starts[text + 1]].tolist():
                if symbol >= 0:
                    yield spelt[symbol]
                elif left := ways[slots[~symbol]]:
                    own = left.pop(0) if len(left) > 1 else left[0]
                    yield from batch.wordings[next((way for way in own if styles[way] == ~symbol), own[0])].tokens

        bits, weights = _bits([description.shared for description in batch.descriptions], encoder.traits.known)
        for own, (first, last) in zip(bits, pairwise(inputs.examples["cell"]), strict=True):
            cells = inputs.cells[first:last][["slot", "wording", "wordings_end"]].tolist()
            found.append([list(filled(text, cells)) for text in self._nearest(own, weights)])
        return found

    def _nearest(self, bits: np.ndarray, weights: np.ndarray) -> list[int]:
        distances = weights @ np.bitwise_count(self.held ^ bits[:, None])
        last = min(_NEAREST, len(distances)) - 1
        near = np.flatnonzero(distances <= np.partition(distances, last)[last])
        return near[np.argsort(distances[near], kind="stable")[:_TIED]].tolist()


def _bits(inputs: Sequence[Sequence[int]], known: Sequence[Trait]) -> tuple[np.ndarray, np.ndarray]:
    """[input, word], with the traits of presence in words of their own; and the weight of each word."""
    is_presence = np.array([trait.test == PRESENT for trait in known])
    first, other = (-(-int(kind.sum()) // 64) for kind in (is_presence, ~is_presence))
    places = np.where(is_presence, is_presence.cumsum(), 64 * first + (~is_presence).cumsum()) - 1
    held = places[np.fromiter(chain.from_iterable(inputs), np.int64)]
    rows = np.repeat(np.arange(len(inputs)), list(map(len, inputs)))
    words = np.zeros((len(inputs), first + other), np.uint64)
    np.bitwise_or.at(words, (rows, held // 64), np.uint64(1) << (held % 64).astype(np.uint64))
    return words, np.repeat(np.array([_PRESENCE, 1], np.float32), [first, other])
