"""The record level of the grammar, as an automaton whose arcs write the phrases of records."""

import math
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from grammars.alignment.model import AlignmentGrammar
from grammars.alignment.parameters import STOP, type_row
from grammars.plans.lattice import Lattice

NO_RECORD = NO_RULE = -1
OPEN, CLOSED, EITHER = range(3)
"""Whether an arc's phrase ends with a full stop."""

ARC = np.dtype(
    [
        ("log_p", np.float64),
        ("words", np.float64),  # the likeliest length of a planned phrase
        ("stiffness", np.float64),  # times the square of the distance from it, the cost of another length
        ("source", np.int32),
        ("target", np.int32),
        ("record", np.int32),  # among the input's encoded records; an arc with NO_RECORD leads to a higher state
        ("ending", np.int32),
        ("row", np.int32),  # the type transition that the reranker weighs, or NO_RULE
        ("column", np.int32),
    ]
)


class Automaton(NamedTuple):
    """State 0 is the start, and the last is the end."""

    states: int
    arcs: np.ndarray  # of ARC, by target


def automaton(states: int, arcs: np.ndarray) -> Automaton:
    """Arcs in any order."""
    return Automaton(states, arcs[np.argsort(arcs["target"], kind="stable")])


def markov(grammar: AlignmentGrammar, types: Sequence[int]) -> Automaton:
    """The rule R(t) → FS(r) R(r.t) for records of these types.

    The step from one record to the next factors through its type: one state follows a type, and one precedes it.
    """
    rules, first_field = grammar.parameters.rules, grammar.inventory.first_field
    counts = Counter(types)
    after = {t: state for state, t in enumerate([len(first_field) - 1, *counts])}
    before = {t: len(after) + i for i, t in enumerate(counts)}
    end = len(after) + len(before)
    arcs = [(-math.log(counts[t]), 0, 0, before[t], after[t], r, EITHER, NO_RULE, 0) for r, t in enumerate(types)]
    for previous, source in after.items():
        row = type_row.py_func(first_field, previous)
        for column, target in ((STOP, end), *((1 + t, state) for t, state in before.items())):
            if rules[row, column] > 0:
                arcs.append((math.log(rules[row, column]), 0, 0, source, target, NO_RECORD, EITHER, row, column))
    return automaton(end + 1, np.array(arcs, ARC))


def sequence(endings: Sequence[int]) -> Automaton:
    """Each record once, in order."""
    arcs = [(0, 0, 0, r, r + 1, r, ending, NO_RULE, 0) for r, ending in enumerate(endings)]
    return automaton(len(arcs) + 1, np.array(arcs, ARC))


def planned(lattice: Lattice, positions: np.ndarray, copied: np.ndarray, full_stops: bool) -> Automaton:
    """A lattice of plans over the records at these `positions` of an example, whose strings have `copied` words."""
    states = len(lattice.final)
    finals = np.flatnonzero(lattice.final > -np.inf)
    known = np.isin(lattice.record, positions)
    arcs = np.zeros(known.sum() + len(finals), ARC)
    arcs["log_p"] = np.append(lattice.log_p[known], lattice.final[finals])
    arcs["source"] = np.append(np.repeat(np.arange(states), np.diff(lattice.first_arc))[known], finals)
    arcs["target"], arcs["record"], arcs["ending"], arcs["row"] = states, NO_RECORD, EITHER, NO_RULE
    phrases = arcs[: known.sum()]
    for name in ("target", "words", "stiffness"):
        phrases[name] = getattr(lattice, name)[known]
    phrases["record"] = (lattice.record[known, None] == positions).argmax(1)
    phrases["words"] += copied[phrases["record"]]
    if full_stops:
        phrases["ending"] = np.where(lattice.closes[known], CLOSED, OPEN)
    return automaton(states + 1, arcs)
