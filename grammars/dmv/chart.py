"""Inside, outside and Viterbi for the DMV, on Eisner's split-head chart.

A chart is [item, direction, head, end]: the head's half of a tree that reaches to `end`. The chart is dense and the
same for every sentence, so it is walked in place: its edges would fill gigabytes as a stored hypergraph.
"""

from typing import NamedTuple

import numpy as np
from numba import njit

from grammars.dmv.tables import LEFT, RIGHT, Tables

LONGEST = 60  # words; the probability of a much longer sentence would underflow

_GROWING = 0  # the half, times the decision to take another dependent
_SEALED = 1  # the half, times the decision to stop
_ARC = 2  # `end` is the head's latest dependent, whose outer half is still missing


class Sentences(NamedTuple):
    """Tag sequences, back to back."""

    tags: np.ndarray  # int32 [words]
    starts: np.ndarray  # int64 [sentences + 1]


@njit(cache=True, nogil=True)
def _inside(tables: Tables, tags: np.ndarray, chart: np.ndarray, viterbi: bool | np.bool_) -> float:
    """Fill the chart. Gives the sentence's probability, or with `viterbi` that of its best tree."""
    n = len(tags)
    attach, stop, go = tables.attach, tables.stop, tables.go
    for head in range(n):
        for side in range(2):
            chart[_GROWING, side, head, head] = go[tags[head], side, 0]
            chart[_SEALED, side, head, head] = stop[tags[head], side, 0]
    for width in range(1, n):
        for start in range(n - width):
            for side in range(2):
                step = 2 * side - 1
                head = start if side == RIGHT else start + width
                end, tag = head + step * width, tags[head]
                arc = half = 0.0
                for k in range(width):
                    split = head + step * k
                    term = chart[_GROWING, side, head, split] * chart[_SEALED, 1 - side, end, split + step]
                    arc = max(arc, term) if viterbi else arc + term
                chart[_ARC, side, head, end] = arc * attach[tag, side, tags[end]]
                for k in range(1, width + 1):
                    dependent = head + step * k
                    term = chart[_ARC, side, head, dependent] * chart[_SEALED, side, dependent, end]
                    half = max(half, term) if viterbi else half + term
                chart[_GROWING, side, head, end] = half * go[tag, side, 1]
                chart[_SEALED, side, head, end] = half * stop[tag, side, 1]
    total = 0.0
    for head in range(n):
        term = tables.root[tags[head]] * chart[_SEALED, LEFT, head, 0] * chart[_SEALED, RIGHT, head, n - 1]
        total = max(total, term) if viterbi else total + term
    return total


@njit(cache=True, nogil=True)
def _outside(
    tables: Tables, tags: np.ndarray, chart: np.ndarray, outer: np.ndarray, weight: float, counts: Tables
) -> None:
    """Run `_inside` backwards, adding expected counts; `weight` is the sentence's frequency over its probability."""
    n = len(tags)
    attach, stop, go = tables.attach, tables.stop, tables.go
    attached, stopped, went = counts.attach, counts.stop, counts.go
    outer[:, :, :n, :n] = 0.0
    for head in range(n):
        root = weight * tables.root[tags[head]]
        outer[_SEALED, LEFT, head, 0] = root * chart[_SEALED, RIGHT, head, n - 1]
        outer[_SEALED, RIGHT, head, n - 1] = root * chart[_SEALED, LEFT, head, 0]
        counts.root[tags[head]] += outer[_SEALED, LEFT, head, 0] * chart[_SEALED, LEFT, head, 0]
    for width in range(n - 1, -1, -1):
        valence = min(width, 1)
        for start in range(n - width):
            for side in range(2):
                step = 2 * side - 1
                head = start if side == RIGHT else start + width
                end, tag = head + step * width, tags[head]
                growing, sealed = outer[_GROWING, side, head, end], outer[_SEALED, side, head, end]
                went[tag, side, valence] += growing * chart[_GROWING, side, head, end]
                stopped[tag, side, valence] += sealed * chart[_SEALED, side, head, end]
                if width == 0:
                    continue
                half = growing * go[tag, side, 1] + sealed * stop[tag, side, 1]
                for k in range(1, width + 1):
                    dependent = head + step * k
                    outer[_ARC, side, head, dependent] += half * chart[_SEALED, side, dependent, end]
                    outer[_SEALED, side, dependent, end] += half * chart[_ARC, side, head, dependent]
                attached[tag, side, tags[end]] += outer[_ARC, side, head, end] * chart[_ARC, side, head, end]
                arc = outer[_ARC, side, head, end] * attach[tag, side, tags[end]]
                for k in range(width):
                    split = head + step * k
                    outer[_GROWING, side, head, split] += arc * chart[_SEALED, 1 - side, end, split + step]
                    outer[_SEALED, 1 - side, end, split + step] += arc * chart[_GROWING, side, head, split]


@njit(cache=True, nogil=True)
def expect(tables: Tables, sentences: Sentences, frequencies: np.ndarray, counts: Tables) -> None:
    """The E-step: add the sentences' expected counts to `counts`."""
    chart, outer = np.empty((3, 2, LONGEST, LONGEST)), np.empty((3, 2, LONGEST, LONGEST))
    for i in range(len(frequencies)):
        tags = sentences.tags[sentences.starts[i] : sentences.starts[i + 1]]
        total = _inside(tables, tags, chart, np.bool_(False))
        if total > 1e-300:
            _outside(tables, tags, chart, outer, frequencies[i] / total, counts)


@njit(cache=True, nogil=True)
def log_probabilities(tables: Tables, sentences: Sentences) -> np.ndarray:
    """log p(tags) of each sentence, summed over its trees."""
    chart = np.empty((3, 2, LONGEST, LONGEST))
    result = np.empty(len(sentences.starts) - 1)
    for i in range(len(result)):
        tags = sentences.tags[sentences.starts[i] : sentences.starts[i + 1]]
        result[i] = np.log(max(_inside(tables, tags, chart, np.bool_(False)), 1e-300))
    return result


def best_heads(tables: Tables, tags: np.ndarray) -> list[int]:
    """Each word's head in the likeliest tree, or -1 for the root."""
    n = len(tags)
    chart = np.zeros((3, 2, n, n))
    _inside(tables, tags, chart, True)
    root = int(np.argmax(tables.root[tags] * chart[_SEALED, LEFT, :, 0] * chart[_SEALED, RIGHT, :, n - 1]))
    heads = [-1] * n
    growing, sealed, arcs = chart.tolist()
    halves = [(LEFT, root, 0), (RIGHT, root, n - 1)]
    while halves:
        side, head, end = halves.pop()
        if head == end:
            continue
        step = 2 * side - 1
        reach = range(head + step, end + step, step)
        _, dependent = max((arcs[side][head][d] * sealed[side][d][end], d) for d in reach)
        inner = range(head, dependent, step)
        _, split = max((growing[side][head][k] * sealed[1 - side][dependent][k + step], k) for k in inner)
        heads[dependent] = head
        halves += [(side, dependent, end), (side, head, split), (1 - side, dependent, split + step)]
    return heads
