"""Counts for each example with a formula over their sums, and the resampling that this makes cheap."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

_BLOCK = 1 << 22  # resamples x examples held at once


class Tally(NamedTuple):
    """A metric on one output."""

    counts: np.ndarray  # (examples, k)
    formula: Callable[[np.ndarray], np.ndarray]  # (..., k) sums -> (...) scores
    independent: bool = True  # an example's counts do not depend on the others, so examples may be resampled

    def score(self) -> float:
        """The score of the whole output."""
        return float(self.formula(self.counts.sum(axis=0)))


class Score(NamedTuple):
    """A metric's value, with its 95% interval and the p-value of its difference from the first output's."""

    value: float
    interval: tuple[float, float] | None = None
    p: float | None = None


def divide(top: np.ndarray, bottom: np.ndarray) -> np.ndarray:
    """`top / bottom`, and 0 where there is nothing to divide by."""
    return top / np.where(bottom > 0, bottom, np.inf)


def percent(pairs: Sequence[tuple[float, float]] | np.ndarray) -> Tally:
    """The pooled share of (part, whole) pairs."""
    return Tally(np.array(pairs, dtype=float), lambda sums: 100 * divide(sums[..., 0], sums[..., 1]))


def ratio(pairs: np.ndarray) -> Tally:
    """The sum of the first column over the sum of the second."""
    return Tally(pairs, lambda sums: divide(sums[..., 0], sums[..., 1]))


def mean(values: Sequence[float]) -> Tally:
    """The mean over examples."""
    return ratio(np.column_stack([values, np.ones(len(values))]))


def summarise(tally: Tally, first: Tally | None, resamples: int, seed: int) -> Score:
    """A tally's score and interval, tested against the `first` output's tally if there is one."""
    if resamples < 1 or not tally.independent:
        return Score(tally.score())
    p = p_value(first, tally, resamples, seed) if first else None
    return Score(tally.score(), interval(tally, resamples, seed), p)


def interval(tally: Tally, resamples: int, seed: int) -> tuple[float, float]:
    """The 95% percentile bootstrap interval over examples (Koehn 2004)."""
    rng, size = np.random.default_rng(seed), len(tally.counts)
    scores = []
    for rows in _blocks(resamples, size):
        drawn = rng.integers(size, size=(rows, size)) + size * np.arange(rows)[:, None]
        times = np.bincount(drawn.ravel(), minlength=rows * size).reshape(rows, size)
        scores.append(tally.formula(times @ tally.counts))
    low, high = np.percentile(np.concatenate(scores), [2.5, 97.5])
    return float(low), float(high)


def p_value(one: Tally, other: Tally, resamples: int, seed: int) -> float:
    """Two-sided paired approximate randomisation (Riezler and Maxwell 2005).

    How often the scores lie this far apart when the two outputs trade texts on a random half of the examples.
    """
    rng, size = np.random.default_rng(seed), len(one.counts)
    observed = abs(one.score() - other.score())
    as_far = 0
    for rows in _blocks(resamples, size):
        traded = rng.integers(2, size=(rows, size), dtype=bool) @ (other.counts - one.counts)
        apart = one.formula(one.counts.sum(axis=0) + traded) - one.formula(other.counts.sum(axis=0) - traded)
        as_far += int((np.abs(apart) >= observed - 1e-9).sum())
    return (as_far + 1) / (resamples + 1)


def _blocks(resamples: int, size: int) -> Iterator[int]:
    rows = max(_BLOCK // size, 1)
    return (min(rows, resamples - start) for start in range(0, resamples, rows))
