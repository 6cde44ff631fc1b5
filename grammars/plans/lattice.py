"""Whole plans over an input's own records, packed into the smallest acyclic automaton."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np


class Lattice(NamedTuple):
    """A path from state 0 is a plan. Every arc leads to a later state."""

    first_arc: np.ndarray  # int32[states + 1]: the arcs out of state s are first_arc[s]:first_arc[s + 1]
    record: np.ndarray  # int32[arcs]
    target: np.ndarray  # int32[arcs]
    log_p: np.ndarray  # float64[arcs]
    closes: np.ndarray  # bool[arcs]: the record's words end a sentence
    words: np.ndarray  # float64[arcs]: the likeliest length of those words, strings apart
    stiffness: np.ndarray  # float64[arcs]: times the square of the distance from it, the cost of another length
    final: np.ndarray  # float64[states]: the log weight of stopping there


class Slot(NamedTuple):
    """A place in a plan, with the records that may fill it and their log weights."""

    records: tuple[tuple[int, float], ...]
    closes: bool
    words: float = 0.0
    stiffness: float = 0.0


_State = tuple[float, tuple[tuple[Slot, float, int], ...]]  # the final weight, and each arc's slot, weight and target


def pack(plans: Sequence[tuple[Sequence[Slot], float]]) -> Lattice:
    """Plans share their beginnings and their ends. Weights are pushed forward, so that pruning sees them early."""
    states: dict[_State, int] = {}

    def build(group: Sequence[tuple[Sequence[Slot], float]], depth: int, best: float) -> int:
        branches = defaultdict(list)
        for plan in group:
            if len(plan[0]) > depth:
                branches[plan[0][depth]].append(plan)
        arcs = []
        for slot, branch in branches.items():
            top = max(weight for _, weight in branch)
            arcs.append((slot, top - best, build(branch, depth + 1, top)))
        final = max((weight - best for slots, weight in group if len(slots) == depth), default=-np.inf)
        return states.setdefault((final, tuple(arcs)), len(states))

    last = build(plans, 0, 0.0)
    outgoing = [
        [(record, last - to, weight + own, *slot[1:]) for slot, weight, to in arcs for record, own in slot.records]
        for _, arcs in reversed(states)
    ]
    records, targets, weights, closes, words, stiffness = zip(*(arc for arcs in outgoing for arc in arcs), strict=True)
    return Lattice(
        np.cumsum([0, *map(len, outgoing)], dtype=np.int32),
        np.array(records, np.int32),
        np.array(targets, np.int32),
        np.array(weights, np.float64),
        np.array(closes, np.bool_),
        np.array(words, np.float64),
        np.array(stiffness, np.float64),
        np.array([final for final, _ in reversed(states)], np.float64),
    )
