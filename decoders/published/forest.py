"""The forest of all texts about an input, as a hypergraph.

No words are observed, so an item depends on its length and not on its position, and is built once:

    W(r, f)         a word, a punctuation mark or the copied string of a field
    FS(r, f, l)     l words about record r, the last of them from field f
    R(r, l)         a whole phrase of l words, with a full stop or without
    D(q, n)         the first n words of the text, which leave the record automaton in state q

Rules are binarised to the left, so that every D begins with `<s>` and has its exact language model score.
"""

import math
from typing import NamedTuple

import numpy as np

from decoders.published import features
from decoders.published.features import Weights
from decoders.published.leaves import COPY, FULL_STOP, GROUPS, PAUSE, PLAIN, Leaves
from decoders.published.records import CLOSED, EITHER, NO_RECORD, NO_RULE, OPEN, Automaton
from grammars.alignment.chart import CONTINUED, NEW_FIELD, NEW_RECORD
from grammars.alignment.encoding import NO_COLUMN, Inputs, Values
from grammars.alignment.parameters import STOP, first_field_row
from grammars.engine.hypergraph import NO_TAIL, Hypergraph, add_edge, add_node
from grammars.engine.jit import helper, kernel

WORD, BEGINNING, ENDING, CLOSING = range(NEW_RECORD + 1, NEW_RECORD + 5)
"""Kinds of edge, beside CONTINUED, NEW_FIELD and NEW_RECORD: three leaves, and FS → R."""
INNER = -1
_LENGTH_PENALTY = 1000.0  # for each word by which a text misses its length: it only does so when it must

LABEL = np.dtype(
    [
        ("covers", np.int64),  # the bit of the value that the edge uses up; no derivation has one twice
        ("kind", np.int32),
        ("item", np.int32),  # the leaf of a WORD, the field of a NEW_FIELD, the arc of a NEW_RECORD
        ("slot", np.int32),
        ("type", np.int32),
    ]
)


class Source(NamedTuple):
    """What the forests of some inputs are built from."""

    log_rules: np.ndarray
    first_field: np.ndarray
    values: Values
    inputs: Inputs
    leaves: Leaves


class Limits(NamedTuple):
    """How long a text and its phrases are."""

    length: int
    shortest: int
    longest: int
    phrase: np.ndarray  # [records]: the most words in each record's phrase


class Forest(NamedTuple):
    """A hypergraph with labelled edges, and the tables in which its items are looked up while it is built."""

    graph: Hypergraph
    labels: np.ndarray  # [edges] of LABEL
    levels: np.ndarray  # [nodes]: n for D(q, n), else INNER
    size: np.ndarray  # [1]: the nodes so far, the last of which is still open
    words: np.ndarray  # [slots of a record, GROUPS]: W
    sequences: np.ndarray  # [slots of a record + 1, l]: FS; the last row is that of a closing punctuation mark
    phrases: np.ndarray  # [records, l, OPEN or CLOSED]: R
    prefixes: np.ndarray  # [n, states]: D


@helper
def _edge(forest: Forest, tails: tuple[int, int], weight: float, label: tuple[int, int, int, int, int]) -> None:
    if weight > -math.inf:
        edge = forest.labels[add_edge(forest.graph, forest.size[0], tails[0], tails[1], weight)]
        edge.kind, edge.item, edge.slot, edge.type, edge.covers = label


@helper
def _node(forest: Forest, level: int) -> int:
    """Close the open node and give its number, or NO_TAIL if it has no edge."""
    node = forest.size[0] - 1
    if forest.graph.first_edge[node] == forest.graph.first_edge[node + 1]:
        return NO_TAIL
    forest.levels[node] = level
    forest.size[0] = add_node(forest.graph, node + 1)
    return node


@helper
def _add_words(source: Source, weights: Weights, slot: int, bit: int, forest: Forest, nodes: np.ndarray) -> None:
    """W for each group of a slot's leaves. A number or a copied string uses up its value."""
    value, first = source.inputs.slots[slot], source.leaves.first
    field, zero, none, inner = np.int64(source.values.field[value]), np.int64(0), np.int64(NO_TAIL), np.int64(INNER)
    for group in range(GROUPS):
        copied = none
        for i in range(first[value * GROUPS + group], first[value * GROUPS + group + 1]):
            leaf = source.leaves.leaves[i]
            weight = leaf.log_p + features.emission(weights, 0.0, field, np.int64(leaf.detail), np.int64(leaf.word))
            states = leaf.detail < NO_COLUMN or (group == COPY and copied == NO_TAIL)
            _edge(forest, (none, none), weight, (zero + WORD, i, slot, zero, bit if states else zero))
            if group == COPY:
                token = _node(forest, inner)
                if copied != NO_TAIL:
                    _edge(forest, (copied, token), 0.0, (zero + CONTINUED, zero, slot, zero, zero))
                copied = token if copied == NO_TAIL else _node(forest, inner)
        nodes[group] = copied if group == COPY else _node(forest, inner)


@helper
def _add_steps(
    source: Source, weights: Weights, slots: tuple[int, int, int, int], group: int, length: int, forest: Forest
) -> None:
    """The edges FS → W and FS → FS W that reach `length` with a group of one slot's words."""
    start, end, slot, bit = slots
    value, record_type = source.inputs.slots[slot], np.int64(source.inputs.slots[start])
    field, word = np.int64(source.values.field[value]), np.int64(forest.words[slot - start, group])
    first = source.leaves.first[value * GROUPS + group :]
    before = length - (first[1] - first[0] if group == COPY else 1)
    if word == NO_TAIL or before < 0:
        return
    column, zero = 1 + field - source.first_field[record_type], np.int64(0)
    covers = bit if slot > start and source.values.column[value] != NO_COLUMN else zero
    opening = (zero + NEW_FIELD, field, slot, record_type, covers)
    # A punctuation mark ends its record at once, so its edges bear the field chain's STOP.
    stop = _rule(source, weights, field, zero + STOP) if group in (PAUSE, FULL_STOP) else 0.0
    if before == 0:
        weight = _rule(source, weights, first_field_row(source.first_field, record_type), column)
        _edge(forest, (word, zero + NO_TAIL), weight + stop, opening)
        return
    for other in range(start, end):
        tail = np.int64(forest.sequences[other - start, before])
        if tail != NO_TAIL and other == slot:
            _edge(forest, (tail, word), stop, (zero + CONTINUED, field, slot, record_type, zero))
        elif tail != NO_TAIL:
            row = np.int64(source.values.field[source.inputs.slots[other]])
            _edge(forest, (tail, word), _rule(source, weights, row, column) + stop, opening)


@helper
def _rule(source: Source, weights: Weights, row: int, column: int) -> float:
    return source.log_rules[row, column] + features.rule(weights, 0.0, row, column)


@helper
def _add_record(
    source: Source, weights: Weights, record: int, first_bit: int, longest: int, forest: Forest, phrases: np.ndarray
) -> None:
    """W, FS and R for one record."""
    start, end = np.int64(source.inputs.first_slot[record]), np.int64(source.inputs.first_slot[record + 1])
    zero, inner = np.int64(0), np.int64(INNER)
    closing = (zero + CLOSING, zero, start, np.int64(source.inputs.slots[start]), zero)
    for slot in range(start, end):
        _add_words(source, weights, slot, 1 << ((first_bit + slot - start) & 63), forest, forest.words[slot - start])
    for length in range(1, longest + 1):
        for slot in range(start, end):
            for group in (zero + PLAIN, zero + COPY):
                _add_steps(
                    source, weights, (start, end, slot, 1 << ((first_bit + slot - start) & 63)), group, length, forest
                )
            forest.sequences[slot - start, length] = _node(forest, inner)
        for ending, group in ((OPEN, zero + PAUSE), (CLOSED, zero + FULL_STOP)):
            for slot in range(start, end):
                _add_steps(
                    source, weights, (start, end, slot, 1 << ((first_bit + slot - start) & 63)), group, length, forest
                )
            marked = _node(forest, inner)
            if marked != NO_TAIL:
                _edge(forest, (marked, zero + NO_TAIL), 0.0, closing)
            for slot in range(start, end if ending == OPEN else start):
                tail = np.int64(forest.sequences[slot - start, length])
                if tail != NO_TAIL:
                    field = np.int64(source.values.field[source.inputs.slots[slot]])
                    _edge(forest, (tail, zero + NO_TAIL), _rule(source, weights, field, zero + STOP), closing)
            phrases[length, ending] = _node(forest, inner)


@helper
def _add_arc(weights: Weights, records: Automaton, number: int, n: int, limits: Limits, forest: Forest) -> None:
    """The edges D → D R, or D → D for an arc with no record, that reach n words."""
    arc, zero = records.arcs[number], np.int64(0)
    label, weight = (zero + NEW_RECORD, number, zero, zero, zero), arc.log_p
    if arc.row != NO_RULE:
        weight += features.rule(weights, 0.0, np.int64(arc.row), np.int64(arc.column))
    if arc.record == NO_RECORD:
        if forest.prefixes[n, arc.source] != NO_TAIL:
            _edge(forest, (np.int64(forest.prefixes[n, arc.source]), zero + NO_TAIL), weight, label)
        return
    for length in range(1, min(n, limits.phrase[arc.record]) + 1):
        for ending in range(2):
            prefix, phrase = forest.prefixes[n - length, arc.source], forest.phrases[arc.record, length, ending]
            if prefix != NO_TAIL and phrase != NO_TAIL and (arc.ending == ending or arc.ending == EITHER):
                _edge(forest, (np.int64(prefix), np.int64(phrase)), weight, label)


@kernel
def build(source: Source, weights: Weights, index: int, records: Automaton, limits: Limits, forest: Forest) -> int:
    """Build the forest of input `index`. Returns its number of nodes, the last being the goal; 0 if it has no text."""
    zero, none, inner = np.int64(0), np.int64(NO_TAIL), np.int64(INNER)
    forest.size[0] = add_node(forest.graph, zero)
    first, bit = source.inputs.first_record[index], zero
    for r in range(len(limits.phrase)):
        _add_record(source, weights, first + r, bit, limits.phrase[r], forest, forest.phrases[r])
        bit += source.inputs.first_slot[first + r + 1] - source.inputs.first_slot[first + r] - 1
    for n in range(limits.longest + 1):
        number = zero
        for state in range(records.states):
            if n == 0 and state == 0:
                _edge(forest, (none, none), 0.0, (zero + BEGINNING, zero, zero, zero, zero))
            while number < len(records.arcs) and records.arcs[number].target == state:
                _add_arc(weights, records, number, n, limits, forest)
                number += 1
            forest.prefixes[n, state] = _node(forest, n)
    _edge(forest, (none, none), 0.0, (zero + ENDING, zero, zero, zero, zero))
    end = _node(forest, inner)
    for n in range(limits.shortest, limits.longest + 1):
        text = np.int64(forest.prefixes[n, records.states - 1])
        if text != NO_TAIL:
            missed = -_LENGTH_PENALTY * abs(n - limits.length)
            _edge(forest, (text, end), missed, (zero + CONTINUED, zero, zero, zero, zero))
    return _node(forest, inner) + 1
