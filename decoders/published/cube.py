"""Cube pruning (Chiang 2007): the k best hypotheses of each node of a forest, under non-local scores.

A cell of a cube waits on the heap with its local score. The LM and the DMV can only lower that, so a node is done when
the heap's best falls below what it keeps, and a word that fits its context is not hidden behind one that does not.
"""

import math
from typing import NamedTuple

import numpy as np

from decoders.published import hypotheses
from decoders.published.features import mix
from decoders.published.forest import BEGINNING, ENDING, NO_LEVEL, Forest
from decoders.published.hypotheses import NOTHING, Scorer
from grammars.alignment.chart import CONTINUED, NEW_FIELD, NEW_RECORD
from grammars.engine.heap import pop, push
from grammars.engine.hypergraph import NO_TAIL
from grammars.engine.inside_outside import fill_outside
from grammars.engine.jit import helper, inlined, int64, kernel
from grammars.engine.semirings import TROPICAL

POPS = 2
"""Times k: the most rows tried at a node, since some clash and some are recombined."""
STEP = np.dtype([("slot", np.int32), ("opens", np.int32), ("leaf", np.int32)])
"""A word of a derivation, and whether a field or a record begins with it."""


class Pruning(NamedTuple):
    """How much is kept."""

    k: int
    beam: float  # below the best hypothesis of as many words, each with what the forest promises for the rest
    recombine: bool  # else only equal texts are merged, so that the goal has many different ones


class Chart(NamedTuple):
    """Room for the search."""

    kept: np.ndarray  # [nodes * k + 2] of HYPOTHESIS, node after node and best first; the last is spare
    first: np.ndarray  # [nodes + 1]: where each node's begin
    heap: np.ndarray  # [most edges of a node + 1]: rows, each an edge and a hypothesis of its left tail
    free: np.ndarray  # [nodes] of 0: the inside scores of a forest whose words cost nothing
    outside: np.ndarray  # [nodes]: in that forest, the best score of the rules that must still follow


@inlined
def _corner(forest: Forest, chart: Chart, edge: int) -> float:
    """The local score of an edge with the best hypothesis of each of its tails."""
    score = forest.graph.weights[edge]
    for tail in (forest.graph.tails[edge, 0], forest.graph.tails[edge, 1]):
        if tail != NO_TAIL:
            if chart.first[tail] == chart.first[tail + 1]:
                return -math.inf
            score += chart.kept[chart.first[tail]].score
    return score


@inlined
def _keep(kept: np.ndarray, base: int, count: int, k: int) -> int:
    """Rank the spare hypothesis among a node's `count`, over any worse one of its signature. Returns their number."""
    new, place = kept[len(kept) - 1], base
    while place < base + count and kept[place].signature != new.signature:
        place += 1
    if place == base + k:
        place -= 1
    if place < base + count and kept[place].score >= new.score:
        return count
    count += place == base + count
    while place > base and kept[place - 1].score < new.score:
        kept[place] = kept[place - 1]
        place -= 1
    kept[place] = new
    return count


@helper
def _fill(
    scorer: Scorer,
    forest: Forest,
    leaves: np.ndarray,
    pruning: Pruning,
    chart: Chart,
    size: int,
    base: int,
    floor: float,
) -> int:
    """Keep at `base` the best hypotheses above `floor` of the `size` cubes on the heap. Returns their number."""
    tails, kept, count = forest.graph.tails, chart.kept, int64(0)
    for _ in range(POPS * pruning.k):
        if size == 0 or chart.heap[0].score < floor:
            break
        score, edge, left = chart.heap[0].score, chart.heap[0].item >> 32, chart.heap[0].item & 0xFFFFFFFF
        size, new, words = pop(chart.heap, size), kept[len(kept) - 1], tails[edge, 1]
        if tails[edge, 0] == NO_TAIL:
            hypotheses.begin(scorer, new)
            new.score, new.edge, new.left, new.leaf, new.signature = score, edge, NOTHING, NOTHING, edge
            count = _keep(kept, base, count, pruning.k)
            continue
        if left + 1 < chart.first[tails[edge, 0] + 1]:
            size = push(chart.heap, size, score - kept[left].score + kept[left + 1].score, (edge << 32) + left + 1)
        for right in range(1) if words == NO_TAIL else range(chart.first[words], chart.first[words + 1]):
            local = forest.graph.weights[edge] + kept[left].score + (0.0 if words == NO_TAIL else kept[right].score)
            if local < floor:
                break
            kept[len(kept) - 1] = kept[left]
            new.score, new.edge, new.left, new.leaf = (
                local,
                edge,
                left,
                NOTHING if words == NO_TAIL else kept[right].edge,
            )
            if not hypotheses.extend(scorer, forest, leaves, new) or new.score < floor:
                continue
            if forest.labels[edge].kind == ENDING:  # texts of different lengths are compared later
                new.signature = edge if pruning.recombine else new.text
            else:
                new.signature = hypotheses.signature(scorer, new) if pruning.recombine else mix(new.text, new.covers)
                floor = max(floor, new.score - pruning.beam)
            count = _keep(kept, base, count, pruning.k)
            if count == pruning.k:
                floor = max(floor, kept[base + count - 1].score)
    return count


@inlined
def _offer(forest: Forest, chart: Chart, edge: int, size: int, score: float) -> int:
    """Put the first row of an edge's cube on the heap. Returns the heap's size."""
    tail = forest.graph.tails[edge, 0]
    return push(chart.heap, size, score, (int64(edge) << 32) + (0 if tail == NO_TAIL else chart.first[tail]))


@helper
def _trial(scorer: Scorer, forest: Forest, leaves: np.ndarray, pruning: Pruning, chart: Chart, start: int) -> float:
    """What the most promising edge of the level that begins at node `start` achieves, with its head's outside score."""
    graph, node, best, best_edge, rest = forest.graph, start, -math.inf, int64(0), 0.0
    while forest.levels[node] == forest.levels[start]:
        for edge in range(graph.first_edge[node], graph.first_edge[node + 1]):
            score = _corner(forest, chart, edge) + chart.outside[node] if graph.tails[edge, 0] < start else -math.inf
            if score > best:
                best, best_edge, rest = score, int64(edge), chart.outside[node]
        node += 1
    if best == -math.inf:
        return best
    size, base = _offer(forest, chart, best_edge, int64(0), best - rest), int64(chart.first[start])
    found = _fill(scorer, forest, leaves, Pruning(int64(1), 0.0, pruning.recombine), chart, size, base, -math.inf)
    # The reranker's features can lift a hypothesis above its local score, by which it is offered again.
    return min(chart.kept[base].score + rest, best) if found else -math.inf


@kernel
def prune(scorer: Scorer, forest: Forest, leaves: np.ndarray, pruning: Pruning, chart: Chart) -> int:
    """Fill the chart for the first `len(chart.outside)` nodes. Returns the number of the goal's hypotheses."""
    fill_outside(forest.graph, int64(TROPICAL), chart.free, chart.outside)
    count, floor = 0, -math.inf
    for node in range(len(chart.outside)):
        base = int64(chart.first[node])
        if forest.levels[node] == NO_LEVEL:
            floor = -math.inf
        elif forest.levels[node] != forest.levels[node - 1]:
            floor = _trial(scorer, forest, leaves, pruning, chart, node) - pruning.beam
        rest, size = chart.outside[node], int64(0)
        for edge in range(forest.graph.first_edge[node], forest.graph.first_edge[node + 1]):
            score = _corner(forest, chart, edge)
            if score + rest > floor:
                size = _offer(forest, chart, edge, size, score)
        count = _fill(scorer, forest, leaves, pruning, chart, size, base, floor - rest) if size else 0
        chart.first[node + 1] = base + count
        if count:
            floor = max(floor, chart.kept[base].score + rest - pruning.beam)
    return count


@kernel
def unfold(forest: Forest, kept: np.ndarray, place: int, steps: np.ndarray) -> int:
    """Write the derivation of a hypothesis at the end of `steps`, a step for each word. Returns where it starts."""
    start = len(steps)
    while forest.labels[kept[place].edge].kind != BEGINNING:
        kind = forest.labels[kept[place].edge].kind
        if kind in (NEW_FIELD, NEW_RECORD):
            steps[start].opens = kind
        if kept[place].leaf != NOTHING:
            label = forest.labels[kept[place].leaf]
            start -= label.words
            for i in range(label.words):
                steps[start + i].slot, steps[start + i].opens, steps[start + i].leaf = (
                    label.slot,
                    CONTINUED,
                    label.item + i,
                )
        place = int64(kept[place].left)
    return start
