"""Whether words and facts go together more than by chance."""

import math
from collections.abc import Collection, Sequence
from typing import Any

import numpy as np


def significance(both: np.ndarray, first: np.ndarray, second: np.ndarray, total: float | np.ndarray) -> np.ndarray:
    """The G statistic of two events, from their counts among `total` cases; 0 where they avoid each other."""

    def entropy(*counts: np.ndarray | float) -> np.ndarray:
        return np.sum([np.maximum(n, 0) * np.log(np.maximum(n, 1e-9)) for n in np.broadcast_arrays(*counts)], axis=0)

    cells = entropy(both, first - both, second - both, total - first - second + both)
    statistic = 2 * (cells - entropy(first, total - first) - entropy(second, total - second) + entropy(total))
    return np.where(both * total > first * second, statistic, 0.0)


def threshold(tests: int) -> float:
    """The G statistic that about one of so many tests passes by chance."""
    return 2 * math.log(max(tests, 100))


def incidence(rows: Sequence[Collection[int]], width: int) -> Any:
    """A sparse matrix of ones, from the columns of each row."""
    from scipy.sparse import csr_array

    columns = np.array([column for row in rows for column in row], dtype=np.int64)
    starts = np.cumsum([0, *map(len, rows)])
    return csr_array((np.ones(len(columns), dtype=np.int32), columns, starts), shape=(len(rows), width))
