"""The best derivation, and the k best (Huang and Chiang 2005, algorithm 2)."""

from typing import NamedTuple

import numpy as np

from grammars.engine.heap import HEAP, pop, push
from grammars.engine.hypergraph import NO_TAIL, Hypergraph
from grammars.engine.jit import helper, kernel
from grammars.engine.semirings import TROPICAL, VITERBI, one, times, zero

_RANKED = np.dtype([("score", np.float64), ("edge", np.int64), ("left", np.int64), ("right", np.int64)])


class Derivation(NamedTuple):
    """A tree of edges, in preorder."""

    score: float
    edges: list[int]


class _Lists(NamedTuple):
    best: np.ndarray  # [nodes, k] of _RANKED: an edge, and a rank in each of its tails
    sizes: np.ndarray  # [nodes]
    candidates: np.ndarray  # of _RANKED
    heap: np.ndarray


def viterbi(graph: Hypergraph, semiring: int = TROPICAL) -> Derivation | None:
    """The goal's best derivation, if it has any."""
    return next(iter(k_best(graph, 1, semiring)), None)


def k_best(graph: Hypergraph, k: int, semiring: int = TROPICAL) -> list[Derivation]:
    """Up to k derivations of the goal, best first, in TROPICAL or VITERBI."""
    if semiring not in (TROPICAL, VITERBI) or k < 1:
        raise ValueError("derivations are ranked in TROPICAL or VITERBI, and k is 1 or more")
    nodes, room = len(graph.first_edge) - 1, int(np.diff(graph.first_edge).max()) + 2 * k
    lists = _Lists(
        np.empty((nodes, k), _RANKED), np.zeros(nodes, np.int64), np.empty(room, _RANKED), np.empty(room, HEAP)
    )
    _fill(graph, semiring, lists)
    return [_derivation(graph, lists.best, rank) for rank in range(lists.sizes[-1])]


def _derivation(graph: Hypergraph, best: np.ndarray, rank: int) -> Derivation:
    edges, pending = [], [(len(best) - 1, rank)]
    while pending:
        _, edge, *ranks = best[pending.pop()].item()
        edges.append(edge)
        pending += [(tail, r) for tail, r in zip(graph.tails[edge], ranks, strict=True) if tail != NO_TAIL][::-1]
    return Derivation(float(best[-1, rank]["score"]), edges)


@kernel
def _fill(graph: Hypergraph, semiring: int, lists: _Lists) -> None:
    for node in range(len(lists.sizes)):
        made = size = 0
        for edge in range(graph.first_edge[node], graph.first_edge[node + 1]):
            size, made = _offer(graph, semiring, lists, size, made, edge, 0, 0), made + 1
        while size > 0 and lists.sizes[node] < lists.best.shape[1]:
            top = lists.candidates[lists.heap[0].item]
            size = pop(lists.heap, size)
            lists.best[node, lists.sizes[node]] = top
            lists.sizes[node] += 1
            # Each pair of ranks has one predecessor, so none is offered twice.
            size, made = _offer(graph, semiring, lists, size, made, top.edge, top.left, top.right + 1), made + 1
            if top.right == 0:
                size, made = _offer(graph, semiring, lists, size, made, top.edge, top.left + 1, 0), made + 1


@helper
def _offer(
    graph: Hypergraph, semiring: int, lists: _Lists, size: int, slot: int, edge: int, left: int, right: int
) -> int:
    """Put an edge with these ranks on the heap, if its tails have that many derivations; returns the heap's size."""
    score = graph.weights[edge]
    for tail, rank in ((graph.tails[edge, 0], np.int64(left)), (graph.tails[edge, 1], np.int64(right))):
        if rank >= (1 if tail == NO_TAIL else lists.sizes[tail]):
            return size
        score = times(semiring, score, one(semiring) if tail == NO_TAIL else lists.best[tail, rank].score)
    if score == zero(semiring):
        return size
    candidate = lists.candidates[slot]
    candidate.score, candidate.edge, candidate.left, candidate.right = score, edge, left, right
    return push(lists.heap, size, score, slot)
