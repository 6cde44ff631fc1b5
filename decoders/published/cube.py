"""Cube pruning (Chiang 2007): the k best hypotheses of each node of a forest, under non-local scores."""

import math
from typing import NamedTuple

import numpy as np

from decoders.published import hypotheses
from decoders.published.features import mix
from decoders.published.forest import INNER, WORD, Forest
from decoders.published.hypotheses import NOTHING, Scorer
from grammars.alignment.chart import CONTINUED, NEW_FIELD, NEW_RECORD
from grammars.engine.heap import pop, push
from grammars.engine.hypergraph import NO_TAIL
from grammars.engine.inside_outside import fill_inside, fill_outside
from grammars.engine.jit import helper, kernel
from grammars.engine.semirings import TROPICAL

POPS = 2
"""Times k: the most candidates tried at a node, since some clash and some are recombined."""
CANDIDATE = np.dtype([("edge", np.int32), ("left", np.int32), ("right", np.int32)])
"""An edge, with a rank in each of its tails."""
STEP = np.dtype([("slot", np.int32), ("opens", np.int32), ("leaf", np.int32)])
"""A word of a derivation, and whether a field or a record begins with it."""


class Pruning(NamedTuple):
    """How much is kept."""

    k: int
    beam: float  # below the best hypothesis of the node
    level_beam: float  # below the best that has written as many words, with what the forest promises for the rest
    recombine: bool  # else only equal texts are merged, so that the goal has many different ones


class Chart(NamedTuple):
    """Room for the search."""

    kept: np.ndarray  # [nodes * k + 1] of HYPOTHESIS, node after node
    ranked: np.ndarray  # the same range: each node's places in `kept`, best first
    first: np.ndarray  # [nodes + 1]: where each node's begin
    signatures: np.ndarray  # [k]
    candidates: np.ndarray  # [most edges of a node + 2 * POPS * k] of CANDIDATE
    heap: np.ndarray
    inside: np.ndarray  # [nodes]: Viterbi scores without the non-local models
    outside: np.ndarray
    level_best: np.ndarray  # [words + 1]
    window: np.ndarray


@helper
def _offer(scorer: Scorer, forest: Forest, leaves: np.ndarray, chart: Chart, size: int, made: int, floor: float) -> int:
    """Put candidate `made` on the heap if its tails have those ranks. Returns the heap's size."""
    candidate = chart.candidates[made]
    edge = np.int64(candidate.edge)
    left, right = forest.graph.tails[edge, 0], forest.graph.tails[edge, 1]
    if left == NO_TAIL:
        if candidate.left or candidate.right:
            return size
        spare = chart.kept[-1]
        spare.edge = edge
        hypotheses.start(scorer, forest, leaves, spare)
        score = spare.score
    else:
        if candidate.left >= chart.first[left + 1] - chart.first[left]:
            return size
        if candidate.right >= (1 if right == NO_TAIL else chart.first[right + 1] - chart.first[right]):
            return size
        a = np.int64(chart.ranked[chart.first[left] + candidate.left])
        b = np.int64(NOTHING if right == NO_TAIL else chart.ranked[chart.first[right] + candidate.right])
        score = hypotheses.weigh(scorer, forest, chart.kept, edge, a, b, chart.window)
    return push(chart.heap, size, score, made) if score > floor else size


@helper
def _make(scorer: Scorer, forest: Forest, leaves: np.ndarray, chart: Chart, candidate: np.void, place: int) -> bool:
    """Write a candidate's hypothesis at `place`, unless it would use a value twice."""
    edge = np.int64(candidate.edge)
    left, right = forest.graph.tails[edge, 0], forest.graph.tails[edge, 1]
    if left == NO_TAIL:
        new = chart.kept[place]
        new.edge, new.left, new.right = edge, NOTHING, NOTHING
        hypotheses.start(scorer, forest, leaves, new)
        return True
    a = np.int64(chart.ranked[chart.first[left] + candidate.left])
    b = np.int64(NOTHING if right == NO_TAIL else chart.ranked[chart.first[right] + candidate.right])
    if chart.kept[a].covers & (forest.labels[edge].covers | (0 if b == NOTHING else chart.kept[b].covers)):
        return False
    hypotheses.join(scorer, forest, chart.kept, place, edge, a, b)
    return True


@helper
def _fill(
    scorer: Scorer, forest: Forest, leaves: np.ndarray, pruning: Pruning, chart: Chart, node: int, floor: float
) -> int:
    """Pop a node's candidates, and keep the best of each signature. Returns how many are kept."""
    base, goal = np.int64(chart.first[node]), node == len(chart.inside) - 1
    size = made = count = np.int64(0)
    # A leaf's word has no context yet, so its score says too little to prune by.
    beam = math.inf if forest.graph.tails[forest.graph.first_edge[node], 0] == NO_TAIL else pruning.beam
    for edge in range(forest.graph.first_edge[node], forest.graph.first_edge[node + 1]):
        corner = chart.candidates[made]
        corner.edge, corner.left, corner.right = edge, 0, 0
        size = _offer(scorer, forest, leaves, chart, size, made, floor)
        made += 1
    for _ in range(POPS * pruning.k):
        if size == 0 or count == pruning.k or chart.heap[0].score < floor:
            break
        score, top = chart.heap[0].score, chart.candidates[chart.heap[0].item]
        size = pop(chart.heap, size)
        if _make(scorer, forest, leaves, chart, top, base + count):
            new = chart.kept[base + count]
            new.score, floor = score, max(floor, score - beam)
            code = np.int64(new.text) if goal else mix(np.int64(new.text), new.covers)
            chart.signatures[count] = hypotheses.signature(scorer, new) if pruning.recombine else code
            same = 0
            while chart.signatures[same] != chart.signatures[count]:
                same += 1
            if same == count:
                count += 1
            elif chart.kept[base + same].score < score:
                chart.kept[base + same] = new
        # Each pair of ranks has one predecessor, so none is offered twice.
        for side in range(1 if top.right else 2):
            following = chart.candidates[made]
            following.edge, following.left, following.right = top.edge, top.left + side, top.right + 1 - side
            size = _offer(scorer, forest, leaves, chart, size, made, floor)
            made += 1
    return count


@kernel
def prune(scorer: Scorer, forest: Forest, leaves: np.ndarray, pruning: Pruning, chart: Chart) -> int:
    """Fill the chart for the first `len(chart.inside)` nodes. Returns the number of the goal's hypotheses."""
    fill_inside(forest.graph, np.int64(TROPICAL), chart.inside)
    fill_outside(forest.graph, np.int64(TROPICAL), chart.inside, chart.outside)
    for level in range(len(chart.level_best)):
        chart.level_best[level] = -math.inf
    count = 0
    for node in range(len(chart.inside)):
        base, level, rest, count = chart.first[node], forest.levels[node], chart.outside[node], 0
        if rest > -math.inf:
            floor = -math.inf if level == INNER else chart.level_best[level] - pruning.level_beam - rest
            count = _fill(scorer, forest, leaves, pruning, chart, node, floor)
        for i in range(base, base + count):
            place = i
            while place > base and chart.kept[chart.ranked[place - 1]].score < chart.kept[i].score:
                chart.ranked[place] = chart.ranked[place - 1]
                place -= 1
            chart.ranked[place] = i
        chart.first[node + 1] = base + count
        if count and level != INNER:
            chart.level_best[level] = max(chart.level_best[level], chart.kept[chart.ranked[base]].score + rest)
    return count


@kernel
def unfold(forest: Forest, kept: np.ndarray, root: int, steps: np.ndarray) -> None:
    """Write the derivation of a hypothesis of the goal, with a step for each word between `<s>` and `</s>`."""
    for position in range(len(steps)):
        step, place, offset = steps[position], root, position + 1
        step.opens = CONTINUED
        while forest.labels[kept[place].edge].kind != WORD:
            h, label = kept[place], forest.labels[kept[place].edge]
            place = np.int64(h.left)
            rightwards = h.right != NOTHING and offset >= kept[h.left].length
            if rightwards:
                place, offset = np.int64(h.right), offset - kept[h.left].length
            if offset == 0 and rightwards and label.kind in (NEW_FIELD, NEW_RECORD):
                step.opens = label.kind
        step.slot, step.leaf = forest.labels[kept[place].edge].slot, forest.labels[kept[place].edge].item
