"""Hashed features of cutting a span of units in two. They see words and lengths only: no tags, syntax or case."""

import zlib
from collections.abc import Iterable
from functools import lru_cache

import numpy as np
from numba import njit

from c2t.tokens import key
from grammars.discourse.trees import Edu

SPLIT_FEATURES, LABEL_FEATURES = 28, 52

_OPENING = 8  # words kept from the start of a unit; they fill the first columns of its row
_LAST, _BEFORE_LAST, _SUFFIX, _SECOND_SUFFIX, _LENGTH, _CONTENT, ENDS = range(_OPENING, _OPENING + 7)


def encode(units: Iterable[Edu]) -> np.ndarray:
    """int64 [units, columns]: all that the features read."""
    return np.array([_row(tuple(words), ends) for words, ends in units], dtype=np.int64).reshape(-1, ENDS + 1)


@lru_cache(maxsize=1 << 16)
def _row(tokens: tuple[str, ...], ends: bool) -> tuple[int, ...]:
    words = ["0" if token[0].isdigit() else key(token) for token in tokens]
    opening, closing = (words + [""] * _OPENING)[:_OPENING], ["", "", *words]
    pieces = [*opening, closing[-1], closing[-2], opening[0][-2:], opening[1][-2:]]
    content = sum({1 << zlib.crc32(word[:5].encode()) % 63 for word in words if len(word) > 4})  # a set, as bits
    return *(zlib.crc32(piece.encode()) for piece in pieces), len(words), content, ends


@njit(cache=True, nogil=True)
def _octave(count: int) -> int:
    return count if count < 3 else 3 if count < 5 else 4 if count < 9 else 5 if count < 20 else 6


@njit(cache=True, nogil=True)
def _shared(left: int, right: int) -> int:
    both, count = left & right, 0
    while both:
        both, count = both & (both - 1), count + 1
    return min(count, 4)


@njit(cache=True, nogil=True)
def extract(units: np.ndarray, start: int, split: int, end: int, across: bool, buckets: int, out: np.ndarray) -> None:
    """Fill `out` with the first `len(out)` features; `across` says that the span holds several sentences."""
    first, before, after, last = units[start], units[split - 1], units[split], units[end - 1]
    left, right = _octave(split - start), _octave(end - split)
    edges = (split - start == 1) + 2 * (end - split == 1)
    left_sentences = right_sentences = 0
    for i in range(max(start, split - 20), split):
        left_sentences += units[i, ENDS]
    for i in range(split, min(end, split + 20)):
        right_sentences += units[i, ENDS]
    whole = (start == 0 or units[start - 1, ENDS] == 1) + 2 * last[ENDS]
    shape = 7 * _octave(left_sentences) + _octave(right_sentences)
    pairs = (
        (left, right),
        (shape, 0),
        (edges, whole),
        (8 * (split - start) // (end - start), _octave(end - start)),
        (min(start, 1), 0),
        (after[0], 0),
        (after[0], after[1]),
        (after[1], 0),
        (after[0], edges),
        (after[0], before[_LAST]),
        (after[0], first[0]),
        (after[_SUFFIX], 0),
        (after[_SUFFIX], before[_LAST]),
        (after[_SECOND_SUFFIX], after[0]),
        (before[_LAST], 0),
        (before[_LAST], edges),
        (before[_LAST], whole),
        (before[_BEFORE_LAST], before[_LAST]),
        (before[0], 0),
        (before[0], edges),
        (before[0], before[_LAST]),
        (first[0], edges),
        (first[0], before[_LAST]),
        (_octave(before[_LENGTH]), edges),
        (_octave(after[_LENGTH]), edges),
        (_shared(before[_CONTENT], after[_CONTENT]), _shared(first[_CONTENT], after[_CONTENT])),
        (np.int64(after[0] == first[0]), np.int64(after[0] == before[0])),
        (after[_LAST], edges),
        (first[0], 0),
        (first[0], first[1]),
        (first[_SUFFIX], first[_SECOND_SUFFIX]),
        (after[_SECOND_SUFFIX], 0),
        (last[_LAST], 0),
        (before[_BEFORE_LAST], 0),
        (_octave(first[_LENGTH]), _octave(after[_LENGTH])),
        (0, 0),
    )
    for i in range(len(out)):
        if i < len(pairs):
            template, one, other = i, int(pairs[i][0]), int(pairs[i][1])
        else:  # a bag of the opening words of each side
            side, column = divmod(i - len(pairs), _OPENING)
            template, one, other = len(pairs) + side, units[split if side else start, column], 0
        mixed = (2 * template + across + 1) * 1_000_003
        mixed = ((mixed + one) * 48_271 % 2_147_483_647 + other) * 69_621 % 2_147_483_647
        out[i] = mixed % buckets
