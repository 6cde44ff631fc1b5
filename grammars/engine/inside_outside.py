"""Inside and outside scores in any semiring, and the expected counts that they give."""

import numpy as np

from grammars.engine.hypergraph import NO_TAIL, Hypergraph
from grammars.engine.jit import inlined, kernel
from grammars.engine.semirings import LOG, one, plus, times, zero


def inside(graph: Hypergraph, semiring: int = LOG) -> np.ndarray:
    """[nodes]: the sum over each node's derivations."""
    scores = np.empty(len(graph.first_edge) - 1)
    fill_inside(graph, semiring, scores)
    return scores


def outside(graph: Hypergraph, inside_scores: np.ndarray, semiring: int = LOG) -> np.ndarray:
    """[nodes]: the sum over the goal's derivations with one occurrence of the node left underived."""
    scores = np.empty_like(inside_scores)
    fill_outside(graph, semiring, inside_scores, scores)
    return scores


def expected_counts(graph: Hypergraph) -> tuple[float, np.ndarray]:
    """For log weights: the log of the goal's total weight, and how often a derivation uses each edge on average."""
    below = inside(graph)
    if below[-1] == -np.inf:
        return -np.inf, np.zeros(len(graph.weights))
    above = np.repeat(outside(graph, below), np.diff(graph.first_edge))
    tails = np.where(graph.tails == NO_TAIL, 0.0, below[graph.tails]).sum(axis=1)
    return float(below[-1]), np.exp(above + graph.weights + tails - below[-1])


@inlined
def _tail(semiring: int, scores: np.ndarray, node: int) -> float:
    return one(semiring) if node == NO_TAIL else scores[node]


@kernel
def fill_inside(graph: Hypergraph, semiring: int, scores: np.ndarray) -> None:
    """The inside scores of the first `len(scores)` nodes."""
    for node in range(len(scores)):
        total = zero(semiring)
        for edge in range(graph.first_edge[node], graph.first_edge[node + 1]):
            left, right = _tail(semiring, scores, graph.tails[edge, 0]), _tail(semiring, scores, graph.tails[edge, 1])
            total = plus(semiring, total, times(semiring, graph.weights[edge], times(semiring, left, right)))
        scores[node] = total


@kernel
def fill_outside(graph: Hypergraph, semiring: int, inside_scores: np.ndarray, scores: np.ndarray) -> None:
    """The outside scores of the first `len(scores)` nodes, the last of which is the goal."""
    for node in range(len(scores)):
        scores[node] = zero(semiring)
    scores[-1] = one(semiring)
    for node in range(len(scores) - 1, -1, -1):
        for edge in range(graph.first_edge[node], graph.first_edge[node + 1]):
            above = times(semiring, scores[node], graph.weights[edge])
            for side in range(2):
                tail, sibling = graph.tails[edge, side], _tail(semiring, inside_scores, graph.tails[edge, 1 - side])
                if tail != NO_TAIL:
                    scores[tail] = plus(semiring, scores[tail], times(semiring, above, sibling))
