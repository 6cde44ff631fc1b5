"""Prefer the phrases that most of a corpus uses over one writer's habit.

Files tend to keep each writer's rows together. So a rule's share is taken in each of several runs of rows, and the
median counts rather than the mean. In a shuffled file the two agree.
"""

from collections.abc import Sequence

import numpy as np

from grammars.phrases.fitting import Paths
from grammars.phrases.tables import RuleSet

_RUNS = 9
_LEAST = 10  # uses of a pair of labels in every run
_MOST = 0.7


def typicality(rules: RuleSet, paths: Paths, is_free: Sequence[bool]) -> np.ndarray:
    """What to add to each rule's log probability. A rule that is not free depends on the values, not the writer."""
    runs = np.repeat(np.arange(len(paths.owners)) * _RUNS // len(paths.owners), np.diff(paths.starts))
    used = paths.steps["rule"] >= 0
    counts = np.zeros((len(rules.left), _RUNS))
    np.add.at(counts, (paths.steps["rule"][used], runs[used]), 1)
    _, pair = np.unique(rules.left.astype(np.int64) << 32 | rules.right, return_inverse=True)
    totals = np.zeros((pair.max() + 1, _RUNS))
    np.add.at(totals, pair, counts)
    sizes = np.maximum(totals[pair], 1)
    mean, median = counts.sum(1) / sizes.sum(1), np.median(counts / sizes, axis=1)
    expected = mean[:, None] * sizes
    is_uneven = ((counts - expected) ** 2 / (expected + 1)).sum(1) > 4 * _RUNS
    shift = np.log((median + 0.01) / (mean + 0.01)).clip(-_MOST, _MOST)
    return (shift * (is_uneven & (sizes.min(1) >= _LEAST) & np.array(is_free))).astype(np.float32)
