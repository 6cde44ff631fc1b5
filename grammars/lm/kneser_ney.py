"""Interpolated modified Kneser-Ney estimation (Chen and Goodman 1998), written as a back-off model."""

from typing import NamedTuple

import numpy as np

from grammars.lm.tables import BEGIN, END, WORD_BITS, Ngrams, split_keys

NEVER = -99 * np.log(10)
"""The log probability that ARPA files give to `<s>`."""
_SMALL_DATA_DISCOUNTS = np.array([0.0, 0.5, 1.0, 1.5])


class _Counted(NamedTuple):
    keys: np.ndarray
    counts: np.ndarray
    suffixes: np.ndarray  # the n-gram without its first word


def estimate(words: np.ndarray, vocabulary_size: int, order: int) -> Ngrams:
    """The model of `words`: sentences back to back, each between BEGIN and END."""
    counted = _count(words, vocabulary_size, order)
    # An n-gram counts the different words before it, unless it has none: it is of the highest order or starts a text.
    continuations = np.bincount(counted.suffixes, minlength=len(counted.keys))
    counts = np.where(continuations > 0, continuations, counted.counts)
    counts[BEGIN + 1] = 0
    p = np.full(len(counts), 1 / (vocabulary_size - 1))
    left_over = np.ones(len(counts))
    for start, end in Ngrams(counted.keys, p, left_over).levels():
        contexts, _ = split_keys(counted.keys[start:end])
        level = counts[start:end]
        discounts = _discounts(level)[np.minimum(level, 3)]
        totals = np.bincount(contexts, level)[contexts]
        left_over[contexts] = np.bincount(contexts, discounts)[contexts] / totals
        p[start:end] = (level - discounts) / totals + left_over[contexts] * p[counted.suffixes[start:end]]
    log_p = np.log(p)
    log_p[BEGIN + 1] = NEVER
    return Ngrams(counted.keys, log_p.astype(np.float32), np.log(left_over).astype(np.float32))


def _count(words: np.ndarray, vocabulary_size: int, order: int) -> _Counted:
    keys = [np.arange(-1, vocabulary_size)]
    counts = [np.bincount(words + 1, minlength=vocabulary_size + 1)]
    suffixes = [np.zeros(vocabulary_size + 1, np.int64)]
    ends = np.arange(len(words))  # where an n-gram of the current order ends
    numbers = words.astype(np.int64) + 1  # and, at those places, which one
    for _ in range(order - 1):
        ends = ends[words[ends] != END] + 1
        level, inverse, seen = np.unique(
            (numbers[ends - 1] << WORD_BITS) + words[ends], return_inverse=True, return_counts=True
        )
        suffixes.append(np.empty(len(level), np.int64))
        suffixes[-1][inverse] = numbers[ends]
        numbers[ends] = inverse + sum(map(len, keys))
        keys.append(level)
        counts.append(seen)
    return _Counted(np.concatenate(keys), np.concatenate(counts), np.concatenate(suffixes))


def _discounts(counts: np.ndarray) -> np.ndarray:
    """What is taken from counts of 0, 1, 2 and 3 or more. On little data the closed form leaves its range."""
    n = np.bincount(np.minimum(counts, 5), minlength=6)[1:5]
    if not n.all():
        return _SMALL_DATA_DISCOUNTS
    c = np.arange(1, 4)
    discounts = c - (c + 1) * n[0] / (n[0] + 2 * n[1]) * n[1:] / n[:-1]
    return np.concatenate([[0.0], discounts]) if (discounts > 0).all() else _SMALL_DATA_DISCOUNTS
