"""Inside, outside and Viterbi for a text and its records.

The grammar is right-linear, so the chart has one column of items for each position, and every column has the same
edges. They are listed once for each input, in topological order. With S slots and T types, a column's items are:

    0 .. S          the last word came from this slot
    S .. 2S         the next word comes from this slot
    2S .. 2S+T+1    a record of this type has ended (the last is START)
    the next T      a record of this type begins

Each column is rescaled to sum to 1, so the inner loops need no logarithm.
"""

import math
from typing import NamedTuple

import numpy as np

from grammars.alignment import emission
from grammars.alignment.encoding import Inputs, Texts, Values
from grammars.alignment.parameters import STOP, Parameters, first_field_row, type_row
from grammars.engine.jit import helper, int64, kernel

_CONTINUES = -1  # the row of the edge by which a field takes one more word: it weighs 1
_EDGE = np.dtype([("weight", np.float64), ("tail", np.uint32), ("head", np.uint32)])
_RULE = np.dtype([("count", np.float64), ("row", np.int32), ("column", np.int32)])
_NEGLIGIBLE = 1e-12


class Corpus(NamedTuple):
    """Text i describes input i."""

    first_field: np.ndarray
    values: Values
    inputs: Inputs
    texts: Texts


class Chart(NamedTuple):
    """Room for the largest text of a corpus."""

    edges: np.ndarray  # of _EDGE; those inside a record come first
    rules: np.ndarray  # of _RULE: the parameter of each edge
    inside: np.ndarray  # [positions, items]
    scales: np.ndarray  # [positions]
    outside: np.ndarray  # [items]
    records: np.ndarray  # [T + 1]: how many records of each type the input has


def allocate(corpus: Corpus) -> Chart:
    """A chart for each text of a corpus in turn."""
    inputs, types = corpus.inputs, len(corpus.first_field) - 1
    sizes = np.diff(inputs.first_slot).astype(np.int64)
    within = np.diff(np.cumsum(np.append(0, sizes * (sizes + 3)))[inputs.first_record])
    edges = int((within + (np.minimum(np.diff(inputs.first_record), types) + 1) ** 2).max())
    items = 2 * int(np.diff(inputs.first_slot[inputs.first_record]).max()) + 2 * types + 1
    positions = int(np.diff(corpus.texts.first_token).max()) + 1
    floats = np.zeros((positions, items)), np.zeros(positions), np.zeros(items), np.zeros(types + 1)
    return Chart(np.zeros(edges, _EDGE), np.zeros(edges, _RULE), *floats)


@helper
def _add(chart: Chart, n: int, tail: int, head: int, row: int, column: int, weight: float) -> int:
    edge, rule = chart.edges[n], chart.rules[n]
    edge.tail, edge.head, edge.weight, rule.row, rule.column, rule.count = tail, head, weight, row, column, 0.0
    return n + 1


@helper
def _list_edges(p: Parameters, corpus: Corpus, text: int, chart: Chart) -> tuple[int, int]:
    """Returns the number of edges inside records, and of all edges."""
    inputs, first_field, fields = corpus.inputs, corpus.first_field, corpus.values.field
    first, last = inputs.first_record[text], inputs.first_record[text + 1]
    types, base = len(first_field) - 1, int64(inputs.first_slot[first])
    size = inputs.first_slot[last] - base
    ended, begins = 2 * size, 2 * size + types + 1
    n, stop, continues = int64(0), int64(STOP), int64(_CONTINUES)
    for t in range(types + 1):
        chart.records[t] = t == types
    for r in range(first, last):
        start, end = inputs.first_slot[r], inputs.first_slot[r + 1]
        chart.records[inputs.slots[start]] += 1
        for s in range(start, end):
            n = _add(chart, n, s - base, size + s - base, continues, stop, 1.0)
            for other in range(start, end):
                row = int64(fields[inputs.slots[s]])
                column = 1 + fields[inputs.slots[other]] - first_field[inputs.slots[start]]
                if p.rules[row, column] > 0:
                    n = _add(chart, n, s - base, size + other - base, row, column, p.rules[row, column])
    inner = n
    for r in range(first, last):
        for s in range(inputs.first_slot[r], inputs.first_slot[r + 1]):
            row = int64(fields[inputs.slots[s]])
            n = _add(chart, n, s - base, ended + inputs.slots[inputs.first_slot[r]], row, stop, p.rules[row, STOP])
    for previous in range(types + 1):
        for t in range(types if chart.records[previous] else 0):
            row = type_row(first_field, previous)
            if chart.records[t]:
                n = _add(chart, n, ended + previous, begins + t, row, 1 + t, p.rules[row, 1 + t] / chart.records[t])
    for r in range(first, last):
        t = int64(inputs.slots[inputs.first_slot[r]])
        for s in range(inputs.first_slot[r], inputs.first_slot[r + 1]):
            row, column = first_field_row(first_field, t), 1 + fields[inputs.slots[s]] - first_field[t]
            n = _add(chart, n, begins + t, size + s - base, row, column, p.rules[row, column])
    return inner, n


@helper
def _inside(
    p: Parameters, corpus: Corpus, text: int, chart: Chart, segments: bool, best: bool
) -> tuple[float, int, int]:
    """Fill the chart with sums, or with the `best` derivations. Returns the text's weight over the columns' scales."""
    inner, edges = _list_edges(p, corpus, text, chart)
    texts, inputs, types = corpus.texts, corpus.inputs, len(corpus.first_field) - 1
    base, first = inputs.first_slot[inputs.first_record[text]], texts.first_token[text]
    size, length = inputs.first_slot[inputs.first_record[text + 1]] - base, texts.first_token[text + 1] - first
    for item in range(size):
        chart.inside[0, item] = 0.0
    for i in range(length + 1):
        column = chart.inside[i]
        for item in range(size, 2 * size + 2 * types + 1):
            column[item] = 0.0
        column[2 * size + types] = i == 0
        for e in range(0 if i > 0 and segments and not texts.pauses[first + i - 1] else inner, edges):
            edge = chart.edges[np.uint64(e)]
            term = column[edge.tail] * edge.weight
            column[edge.head] = max(column[edge.head], term) if best else column[edge.head] + term
        if i < length:
            after, scale = chart.inside[i + 1], 0.0
            for s in range(size):
                after[s] = column[size + s] * emission.probability(
                    p, corpus.values, inputs.slots[base + s], texts, first + i
                )
                scale += after[s]
            if not scale > 1e-300:
                return 0.0, inner, edges
            chart.scales[i], inverse = scale, 1 / scale
            for s in range(size):
                after[s] *= inverse
    total = 0.0
    for t in range(types):
        term = chart.inside[length, 2 * size + t] * p.rules[type_row(corpus.first_field, t), STOP]
        total = max(total, term) if best else total + term
    return total, inner, edges


@kernel
def expect(p: Parameters, corpus: Corpus, chart: Chart, segments: bool, counts: Parameters) -> float:
    """The E-step: add the texts' expected counts, and return their log-likelihood.

    Without `segments`, each word draws its own record. A text with no derivation is passed over.
    """
    texts, inputs, types, outside = corpus.texts, corpus.inputs, len(corpus.first_field) - 1, chart.outside
    log_likelihood = 0.0
    for text in range(len(texts.first_token) - 1):
        total, inner, edges = _inside(p, corpus, text, chart, segments, np.bool_(False))
        if not total > 1e-300:
            continue
        base, first = inputs.first_slot[inputs.first_record[text]], texts.first_token[text]
        size, length = inputs.first_slot[inputs.first_record[text + 1]] - base, texts.first_token[text + 1] - first
        log_likelihood += math.log(total)
        for item in range(len(outside)):
            outside[item] = 0.0
        for t in range(types):
            row = type_row(corpus.first_field, t)
            outside[2 * size + t] = p.rules[row, STOP] / total
            counts.rules[row, STOP] += outside[2 * size + t] * chart.inside[length, 2 * size + t]
        for i in range(length, -1, -1):
            column = chart.inside[i]
            lowest = 0 if i > 0 and segments and not texts.pauses[first + i - 1] else inner
            for e in range(edges - 1, lowest - 1, -1):
                edge = chart.edges[np.uint64(e)]
                above = outside[edge.head] * edge.weight
                outside[edge.tail] += above
                chart.rules[np.uint64(e)].count += above * column[edge.tail]
            if i > 0:
                log_likelihood += math.log(chart.scales[i - 1])
                for s in range(size):
                    times = outside[s] * column[s]
                    # The word's weight over its scale is the ratio of the inside scores on its two sides.
                    outside[size + s] = times / chart.inside[i - 1, size + s] if times > 1e-200 else 0.0
                    outside[s] = 0.0
                    if times > _NEGLIGIBLE:
                        emission.count(p, corpus.values, inputs.slots[base + s], texts, first + i - 1, times, counts)
                for item in range(2 * size, len(outside)):
                    outside[item] = 0.0
        for e in range(edges):
            rule = chart.rules[e]
            if rule.row != _CONTINUES:
                counts.rules[rule.row, rule.column] += rule.count
    return log_likelihood


CONTINUED, NEW_FIELD, NEW_RECORD = range(3)
STEP = np.dtype([("slot", np.int32), ("opens", np.int32)])
"""A derivation has a step for each word: its slot among all the `Inputs`, and what begins with it."""


@kernel
def viterbi(p: Parameters, corpus: Corpus, chart: Chart, steps: np.ndarray) -> None:
    """Write each text's best derivation into `steps`, where it has one."""
    texts, inputs, types = corpus.texts, corpus.inputs, len(corpus.first_field) - 1
    for text in range(len(texts.first_token) - 1):
        total, inner, edges = _inside(p, corpus, text, chart, np.bool_(True), np.bool_(True))
        if not total > 1e-300:
            continue
        base, first = inputs.first_slot[inputs.first_record[text]], texts.first_token[text]
        size, length = inputs.first_slot[inputs.first_record[text + 1]] - base, texts.first_token[text + 1] - first
        item = int64(0)
        for t in range(types):
            if chart.inside[length, 2 * size + t] * p.rules[type_row(corpus.first_field, t), STOP] == total:
                item = 2 * size + t
        for i in range(length, -1, -1):
            column, opens = chart.inside[i], NEW_RECORD
            lowest = 0 if i > 0 and not texts.pauses[first + i - 1] else inner
            for e in range(edges - 1, lowest - 1, -1):
                edge = chart.edges[e]
                if edge.head == item and column[edge.tail] * edge.weight == column[item]:
                    item = int64(edge.tail)
                    if e < inner:
                        opens = CONTINUED if chart.rules[e].row == _CONTINUES else NEW_FIELD
            if i < length:
                steps[first + i].opens = opens
            if i > 0:
                steps[first + i - 1].slot = base + item
                item += size
