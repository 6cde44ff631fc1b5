"""The forest of all texts about an input, as a hypergraph.

The grammar is right-linear, so its rules can be binarised to the left, and every item is a beginning of the text:

    W(r, f)        the words that field f of record r can write: a leaf, shared by all positions
    FS(a, f, n)    n words, the last of them from field f of the record on arc a of the record automaton
    R(q, n)        n words, which end a record and leave the automaton in state q
    F(a, f, n)     n words, after which field f writes the next

So the language model always has its left context, and all the items of n words can be pruned against each other.
"""

import math
from typing import NamedTuple

import numpy as np

from decoders.published import features
from decoders.published.features import Weights
from decoders.published.leaves import COPY, FULL_STOP, GROUPS, PAUSE, PLAIN, Leaves
from decoders.published.records import CLOSED, NO_RECORD, NO_RULE, OPEN, Automaton
from grammars.alignment.chart import CONTINUED, NEW_FIELD, NEW_RECORD
from grammars.alignment.encoding import NO_COLUMN, Inputs, Values
from grammars.alignment.parameters import STOP, first_field_row
from grammars.engine.hypergraph import NO_TAIL, Hypergraph, add_edge, add_node
from grammars.engine.jit import helper, inlined, int64, kernel

CLOSING, LEAF, BEGINNING, ENDING = range(NEW_RECORD + 1, NEW_RECORD + 5)
"""Kinds of edge, beside CONTINUED, NEW_FIELD and NEW_RECORD. CLOSING ends a record, and the last two the text."""
NO_LEVEL = -1

LABEL = np.dtype([("kind", np.int32), ("slot", np.int32), ("item", np.int32), ("words", np.int32)])
"""A LEAF writes so many `words` of `Leaves.leaves`, from number `item`. The `item` of a NEW_RECORD is its arc."""

SLOT = np.dtype(
    [
        ("bit", np.int64),  # marks its value as used
        ("stop", np.float64),  # the weight of ending the record after it
        ("start", np.float64),  # and of beginning the record with it
        ("field", np.int32),
        ("type", np.int32),
        ("worded", np.bool_),  # its value is used up by opening the field, and not by a number or a copy
        ("copied", np.int32),  # the tokens of its string
        ("leaves", np.int32, (GROUPS,)),  # W for each group
    ],
    align=True,
)


class Source(NamedTuple):
    """What the forests of some inputs are built from."""

    log_rules: np.ndarray
    first_field: np.ndarray
    values: Values
    inputs: Inputs
    leaves: Leaves


class Lengths(NamedTuple):
    """How many words a text may have."""

    shortest: int
    longest: int


class Forest(NamedTuple):
    """A hypergraph with labelled edges, and the tables in which its items are looked up while it is built."""

    graph: Hypergraph
    labels: np.ndarray  # [edges] of LABEL
    levels: np.ndarray  # [nodes]: 3n, 3n + 1 and 3n + 2 for FS, R and F; NO_LEVEL for a leaf or the goal
    slots: np.ndarray  # [the input's slots] of SLOT
    phrases: np.ndarray  # [arcs, 2]: the likeliest length of each arc's phrase, and the stiffness that holds it there
    size: np.ndarray  # [1]: the nodes so far, the last of which is still open
    written: np.ndarray  # [slots of all arcs]: FS, for the current n
    states: np.ndarray  # [states]: R, for the current n
    writing: np.ndarray  # [n, slots of all arcs]: F
    texts: np.ndarray  # [n]: R of the last state


@inlined
def _edge(forest: Forest, left: int, right: int, weight: float, kind: int, slot: int) -> None:
    if left != NO_TAIL and weight > -math.inf:
        label = forest.labels[add_edge(forest.graph, forest.size[0], int64(left), int64(right), weight)]
        label.kind, label.slot = kind, slot


@helper
def _leaf(forest: Forest, weight: float, label: tuple[int, int, int, int]) -> None:
    new = forest.labels[add_edge(forest.graph, forest.size[0], int64(NO_TAIL), int64(NO_TAIL), weight)]
    new.kind, new.slot, new.item, new.words = label


@inlined
def _node(forest: Forest, level: int) -> int:
    """Close the open node and give its number, or NO_TAIL if it has no edge."""
    node = forest.size[0] - 1
    if forest.graph.first_edge[node] == forest.graph.first_edge[node + 1]:
        return NO_TAIL
    forest.levels[node] = level
    forest.size[0] = add_node(forest.graph, node + 1)
    return node


@inlined
def _rule(source: Source, weights: Weights, row: int, column: int) -> float:
    return source.log_rules[row, column] + features.rule(weights, 0.0, row, column)


@helper
def _add_slots(source: Source, weights: Weights, index: int, forest: Forest) -> None:
    """Describe the input's slots, and add W for each group of their leaves."""
    inputs, first = source.inputs, source.leaves.first
    base, bit = inputs.first_slot[inputs.first_record[index]], 0
    for record in range(inputs.first_record[index], inputs.first_record[index + 1]):
        record_type = int64(inputs.slots[inputs.first_slot[record]])
        for s in range(inputs.first_slot[record] - base, inputs.first_slot[record + 1] - base):
            slot, value = forest.slots[s], inputs.slots[base + s]
            field = int64(source.values.field[value])
            slot.field, slot.type, slot.worded = field, record_type, source.values.column[value] != NO_COLUMN
            slot.bit, bit = (0, bit) if value == record_type else (1 << (bit & 63), bit + 1)
            slot.stop = _rule(source, weights, field, int64(STOP))
            row, column = first_field_row(source.first_field, record_type), 1 + field - source.first_field[record_type]
            slot.start = _rule(source, weights, row, column)
            for group in range(GROUPS):
                start, end, weight = first[value * GROUPS + group], first[value * GROUPS + group + 1], 0.0
                for i in range(start, end):
                    leaf = source.leaves.leaves[i]
                    weight += leaf.log_p + features.emission(weights, 0.0, field, int64(leaf.detail), int64(leaf.word))
                    if group != COPY or i == end - 1:
                        words = end - start if group == COPY else 1
                        _leaf(forest, weight, (int64(LEAF), s, i + 1 - words, words))
                        weight = 0.0
                slot.leaves[group] = _node(forest, int64(NO_LEVEL))
            slot.copied = first[value * GROUPS + COPY + 1] - first[value * GROUPS + COPY]


@inlined
def _slots_of(source: Source, index: int, record: int) -> tuple[int, int]:
    """The range of a record's slots among those of its input."""
    if record == NO_RECORD:
        return 0, 0
    first = source.inputs.first_slot[source.inputs.first_record[index] :]
    return int64(first[record] - first[0]), int64(first[record + 1] - first[0])


@inlined
def _write(forest: Forest, item: int, s: int, group: int, n: int, weight: float, kind: int) -> None:
    """The edge that takes F to n words with a group of its slot's leaves."""
    slot = forest.slots[s]
    before = n - (slot.copied if group == COPY else 1)
    if before >= 0 and slot.leaves[group] != NO_TAIL:
        _edge(forest, int64(forest.writing[before, item]), int64(slot.leaves[group]), weight, kind, s)


@helper
def _add_level(source: Source, weights: Weights, index: int, records: Automaton, n: int, forest: Forest) -> None:
    """FS, R and F for n words. Items are numbered arc by arc, and slot by slot."""
    zero, none = int64(0), int64(NO_TAIL)
    continued, closing = zero + CONTINUED, zero + CLOSING
    item = zero
    for arc in records.arcs:
        for s in range(*_slots_of(source, index, arc.record)):
            for group in (zero + PLAIN, zero + COPY):
                _write(forest, item, s, group, n, 0.0, continued)
            forest.written[item], item = _node(forest, 3 * n), item + 1
    item = number = zero
    for state in range(records.states):
        if n == 0 and state == 0:
            _leaf(forest, 0.0, (zero + BEGINNING, zero, zero, zero))
        while number < len(records.arcs) and records.arcs[number].target == state:
            arc, number = records.arcs[number], number + 1
            if arc.record == NO_RECORD:
                bonus = 0.0 if arc.row == NO_RULE else features.rule(weights, 0.0, int64(arc.row), int64(arc.column))
                _edge(forest, int64(forest.states[arc.source]), none, arc.log_p + bonus, continued, zero)
            for s in range(*_slots_of(source, index, arc.record)):
                # Punctuation can only be a record's last word.
                if arc.ending != CLOSED:
                    _edge(forest, int64(forest.written[item]), none, forest.slots[s].stop, closing, s)
                    _write(forest, item, s, zero + PAUSE, n, forest.slots[s].stop, closing)
                if arc.ending != OPEN:
                    _write(forest, item, s, zero + FULL_STOP, n, forest.slots[s].stop, closing)
                item += 1
        forest.states[state] = _node(forest, 3 * n + 1)
    forest.texts[n], item = forest.states[records.states - 1], zero
    for number, arc in enumerate(records.arcs):
        start, end = _slots_of(source, index, arc.record)
        for s in range(start, end):
            slot = forest.slots[s]
            _edge(forest, int64(forest.states[arc.source]), none, arc.log_p + slot.start, zero + NEW_RECORD, s)
            forest.labels[forest.graph.first_edge[forest.size[0] - 1]].item = number
            for other in range(start, end):
                tail = int64(forest.written[item + other - start])
                if other == s and slot.leaves[PLAIN] != NO_TAIL:
                    _edge(forest, tail, none, 0.0, continued, s)
                elif other != s and tail != NO_TAIL:
                    column = 1 + slot.field - source.first_field[slot.type]
                    weight = _rule(source, weights, int64(forest.slots[other].field), column)
                    _edge(forest, tail, none, weight, zero + NEW_FIELD, s)
            forest.writing[n, item + s - start] = _node(forest, 3 * n + 2)
        item += end - start


@kernel
def build(source: Source, weights: Weights, index: int, records: Automaton, lengths: Lengths, forest: Forest) -> int:
    """Build the forest of input `index`. Returns its number of nodes, the last being the goal; 0 if it has no text."""
    zero = int64(0)
    forest.size[0] = add_node(forest.graph, zero)
    _add_slots(source, weights, index, forest)
    for number, arc in enumerate(records.arcs):
        forest.phrases[number, 0], forest.phrases[number, 1] = arc.words, arc.stiffness
    for n in range(lengths.longest + 1):
        _add_level(source, weights, index, records, n, forest)
    for n in range(lengths.shortest, lengths.longest + 1):
        _edge(forest, int64(forest.texts[n]), zero + NO_TAIL, 0.0, zero + ENDING, zero)
    return _node(forest, zero + NO_LEVEL) + 1
