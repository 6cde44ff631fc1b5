"""A weighted hypergraph (Klein and Manning 2001) as flat arrays."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from grammars.engine.jit import helper

NO_TAIL = -1


class Hypergraph(NamedTuple):
    """Nodes are numbered in topological order, and the last is the goal. An edge has two tails, one or none."""

    first_edge: np.ndarray  # int32[nodes + 1]: the edges into node v are first_edge[v]:first_edge[v + 1]
    tails: np.ndarray  # int32[edges, 2], filled from the left and padded with NO_TAIL
    weights: np.ndarray  # float64[edges]


def from_edges(nodes: Sequence[Sequence[tuple[Sequence[int], float]]]) -> Hypergraph:
    """The hypergraph in which node v has the incoming edges `nodes[v]`, each a pair of tails and weight."""
    edges = [edge for incoming in nodes for edge in incoming]
    if any(not 0 <= tail < head for head, incoming in enumerate(nodes) for tails, _ in incoming for tail in tails):
        raise ValueError("a tail must come before its head")
    padded = [(*tails, *[NO_TAIL] * (2 - len(tails))) for tails, _ in edges]
    return Hypergraph(
        np.cumsum([0, *map(len, nodes)], dtype=np.int32),
        np.array(padded, np.int32).reshape(len(edges), 2),
        np.array([weight for _, weight in edges], np.float64),
    )


def allocate(nodes: int, edges: int) -> Hypergraph:
    """Room for a kernel to build hypergraphs in, with `add_node` and `add_edge`."""
    return Hypergraph(np.zeros(nodes + 1, np.int32), np.empty((edges, 2), np.int32), np.empty(edges))


@helper
def add_node(graph: Hypergraph, nodes: int) -> int:
    """Open a node after the `nodes` that are built; returns the new number of nodes."""
    graph.first_edge[nodes + 1] = graph.first_edge[nodes]
    return nodes + 1


@helper
def add_edge(graph: Hypergraph, nodes: int, left: int, right: int, weight: float) -> int:
    """Add an edge into the last of the `nodes` that are built; returns the edge's number."""
    edge = graph.first_edge[nodes]
    graph.first_edge[nodes] = edge + 1
    graph.tails[edge, 0], graph.tails[edge, 1], graph.weights[edge] = left, right, weight
    return edge
