"""The DMV's distributions, in arrays that Numba code can read."""

from typing import NamedTuple

import numpy as np
from numba import njit

LEFT, RIGHT = 0, 1


class Tables(NamedTuple):
    """Probabilities over T tags, or their expected counts. Valence is 1 once a head has a dependent on that side."""

    root: np.ndarray  # [T]
    attach: np.ndarray  # [head, direction, dependent]
    stop: np.ndarray  # [head, direction, valence]
    go: np.ndarray  # [head, direction, valence]: the head takes one more dependent


def filled(tags: int, value: float) -> Tables:
    """Tables with one value everywhere."""
    return Tables(*(np.full(shape, value) for shape in (tags, (tags, 2, tags), (tags, 2, 2), (tags, 2, 2))))


def no_tables() -> Tables:
    """What a kernel is given when there is no DMV: it has the same Numba type, so nothing is compiled twice."""
    return filled(0, 0.0)


def normalised(counts: Tables, smoothing: float) -> Tables:
    """The M-step."""
    root, attach, stop, go = (table + smoothing for table in counts)
    return Tables(root / root.sum(), attach / attach.sum(2, keepdims=True), stop / (stop + go), go / (stop + go))


@njit(cache=True, nogil=True)
def join(tables: Tables, left: int, right: int, adjacent: bool) -> tuple[float, bool]:
    """P_dep of joining two hypotheses whose heads have these tags, and whether the left head governs.

    P_dep = p(continue | h, dir, adj) p(a | h, dir) p(stop | h, dir, adj), for the likelier choice of governor h.
    """
    valence = 0 if adjacent else 1
    rightward = tables.go[left, RIGHT, valence] * tables.attach[left, RIGHT, right] * tables.stop[left, RIGHT, valence]
    leftward = tables.go[right, LEFT, valence] * tables.attach[right, LEFT, left] * tables.stop[right, LEFT, valence]
    return max(rightward, leftward), rightward >= leftward
