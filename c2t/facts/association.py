"""Whether words and facts go together more than by chance."""

import math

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
