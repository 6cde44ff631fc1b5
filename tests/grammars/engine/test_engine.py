import math
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from grammars.engine.hypergraph import from_edges
from grammars.engine.inside_outside import expected_counts, inside, outside
from grammars.engine.k_best import k_best, viterbi
from grammars.engine.semirings import LOG, PROBABILITY, TROPICAL, VITERBI


@st.composite
def graphs(draw):
    """Small hypergraphs with log weights; a node may have no derivation."""
    weight = st.floats(-3, 1)
    nodes = [[([], draw(weight)) for _ in range(draw(st.integers(1, 2)))]]
    for head in range(1, draw(st.integers(1, 4))):
        edge = st.tuples(st.lists(st.integers(0, head - 1), max_size=2), weight)
        nodes.append(draw(st.lists(edge, max_size=3 if head < 3 else 2)))
    return from_edges(nodes)


def derivations(graph, node=None):
    """Every derivation of a node, as its edges in preorder."""
    node = len(graph.first_edge) - 2 if node is None else node
    for edge in range(graph.first_edge[node], graph.first_edge[node + 1]):
        for parts in product(*(list(derivations(graph, tail)) for tail in graph.tails[edge] if tail >= 0)):
            yield [edge, *(e for part in parts for e in part)]


def weights(graph, node=None):
    return [math.exp(graph.weights[edges].sum()) for edges in derivations(graph, node)]


@given(graphs())
def test_inside_equals_enumeration_in_every_semiring(graph):
    linear = graph._replace(weights=np.exp(graph.weights))
    found = [weights(graph, node) for node in range(len(graph.first_edge) - 1)]
    sums, maxima = [sum(w) for w in found], [max(w, default=0) for w in found]
    assert inside(linear, PROBABILITY) == pytest.approx(sums)
    assert np.exp(inside(graph, LOG)) == pytest.approx(sums)
    assert inside(linear, VITERBI) == pytest.approx(maxima)
    assert np.exp(inside(graph, TROPICAL)) == pytest.approx(maxima)


@given(graphs())
def test_expected_counts_equal_enumeration(graph):
    total, expected = sum(weights(graph)), np.zeros(len(graph.weights))
    for edges, weight in zip(derivations(graph), weights(graph), strict=True):
        np.add.at(expected, edges, weight / total)
    log_total, counts = expected_counts(graph)
    assert math.exp(log_total) == pytest.approx(total)
    assert counts == pytest.approx(expected)


@given(graphs())
def test_tropical_inside_and_outside_give_the_best_derivation_through_a_node(graph):
    below = inside(graph, TROPICAL)
    through = np.exp(below + outside(graph, below, TROPICAL))
    heads = np.repeat(np.arange(len(below)), np.diff(graph.first_edge))
    scored = list(zip(derivations(graph), weights(graph), strict=True))
    assert through == pytest.approx(
        [max((w for e, w in scored if v in heads[e]), default=0) for v in range(len(below))]
    )


@given(graphs(), st.integers(1, 30))
def test_k_best_lists_equal_enumeration(graph, k):
    found, everything = k_best(graph, k), list(derivations(graph))
    assert [math.exp(d.score) for d in found] == pytest.approx(sorted(weights(graph), reverse=True)[:k])
    assert len({tuple(d.edges) for d in found}) == len(found)
    for derivation in found:
        assert derivation.edges in everything
        assert graph.weights[derivation.edges].sum() == pytest.approx(derivation.score)


def test_viterbi_takes_probabilities_and_finds_nothing_in_an_empty_goal():
    graph = from_edges([[([], 0.2), ([], 0.5)], [([0, 0], 0.1), ([0], 0.01)]])
    assert viterbi(graph, VITERBI) == (pytest.approx(0.025), [2, 1, 1])
    assert viterbi(from_edges([[([], 0.0)], []])) is None


def test_a_tail_after_its_head_is_refused():
    with pytest.raises(ValueError, match="before its head"):
        from_edges([[([1], 0.0)], [([], 0.0)]])
