from itertools import accumulate

import pytest
from hypothesis import given
from hypothesis import strategies as st

from c2t.errors import C2TError
from grammars.discourse.parser import Parser, packaged
from grammars.discourse.reading import parse_brackets, parse_dis
from grammars.discourse.training import Annotated, read_gum, train
from grammars.discourse.trees import Edu, Node, parseval, project, right_branching

DIS = """( Root (span 1 3)
  ( Satellite (leaf 1) (rel2par Condition) (text _!If it rains (hard) ,_!) )
  ( Nucleus (span 2 3) (rel2par span)
    ( Nucleus (leaf 2) (rel2par list) (text _!stay in_!) )
    ( Nucleus (leaf 3) (rel2par list) (text _!and read ._!) ) ) )"""
TREE = [Node(0, 1, 3, "condition", "SN"), Node(1, 2, 3, "list", "NN")]


@st.composite
def trees(draw, start, end):
    if end - start == 1:
        return []
    split = draw(st.integers(start + 1, end - 1))
    node = Node(
        start, split, end, draw(st.sampled_from(["joint", "same-unit"])), draw(st.sampled_from(["NS", "SN", "NN"]))
    )
    return [node, *draw(trees(start, split)), *draw(trees(split, end))]


def bracketed(tree, start, end):
    if end - start == 1:
        return f"(EDU unit {start})"
    node = next(node for node in tree if (node.start, node.end) == (start, end))
    return (
        f"({node.relation}-{node.nuclearity} {bracketed(tree, start, node.split)} {bracketed(tree, node.split, end)})"
    )


def assert_keeps_sentences(tree, sizes):
    spans = {(node.start, node.end) for node in tree} | {(i, i + 1) for i in range(sum(sizes))}
    assert len(tree) == sum(sizes) - 1
    assert all({(node.start, node.split), (node.split, node.end)} <= spans for node in tree)
    assert {(end - size, end) for size, end in zip(sizes, accumulate(sizes), strict=True)} | {(0, sum(sizes))} <= spans


def test_dis_gives_units_relations_and_nuclearity():
    assert parse_dis(DIS, "f") == (["If it rains (hard) ,", "stay in", "and read ."], TREE)


@pytest.mark.parametrize(
    "text",
    [
        "(Condition[S][N] _!a!_ (List[N][N] _!b!_ _!c!_))",
        "(condition-SN (EDU a) (list-NN (EDU b) (EDU c)))",
        "(ROOT (SN:condition (text a) (NN:list (text b) (text c))))",
    ],
)
def test_each_bracketed_form_gives_the_same_tree(text):
    assert parse_brackets(text, "f") == (["a", "b", "c"], TREE)


@given(st.data(), st.integers(1, 9))
def test_a_written_tree_reads_back(data, size):
    tree = data.draw(trees(0, size))
    assert parse_brackets(bracketed(tree, 0, size), "f").tree == tree


@given(st.integers(0, len(DIS)), st.integers(1, 30))
def test_a_damaged_file_reads_or_names_its_line(start, length):
    try:
        units, tree = parse_dis(DIS[:start] + DIS[start + length :], "f.dis")
        assert len(tree) == len(units) - 1
    except C2TError as error:
        assert str(error).split(":")[1].isdigit()


@given(st.lists(st.integers(1, 4), min_size=1, max_size=5), st.randoms(use_true_random=False))
def test_the_parser_keeps_each_sentence_whole(sizes, random):
    words = ["if", "and", "click", "because", "it", "rains", ",", "7", "雨"]
    units = [Edu(random.choices(words, k=random.randrange(4)), i == size - 1) for size in sizes for i in range(size)]
    assert_keeps_sentences(packaged().parse([units, units])[1], sizes)


@given(st.data(), st.lists(st.integers(1, 3), min_size=1, max_size=4))
def test_a_projected_tree_keeps_each_sentence_whole(data, sizes):
    anchors = sorted(data.draw(st.lists(st.integers(0, 5), min_size=sum(sizes), max_size=sum(sizes))))
    ends = [i == size - 1 for size in sizes for i in range(size)]
    assert_keeps_sentences(project(data.draw(trees(0, 6)), anchors, ends), sizes)


@given(trees(0, 6))
def test_projection_onto_the_same_units_changes_nothing(tree):
    assert project(tree, range(6), [False] * 5 + [True]) == tree


def test_parseval_counts_inner_nodes():
    assert parseval([TREE], [right_branching(3, "list", "SN")]) == (100, 50, 50)
    assert parseval([TREE], [[Node(0, 2, 3, "x", "NS"), Node(0, 1, 2, "list", "NN")]]) == (50, 0, 0)


def test_a_trained_parser_learns_its_cues_and_saves(tmp_path):
    first = Annotated([Edu(["if", "so", ","], False), Edu(["go"], False), Edu(["and", "see"], True)], TREE)
    tree = [Node(0, 2, 3, "cause", "NS"), Node(0, 1, 2, "list", "NN")]
    second = Annotated([Edu(["go"], False), Edu(["and", "see"], False), Edu(["because", "so"], True)], tree)
    train([first, second] * 5).save(tmp_path / "weights")
    assert Parser.load(tmp_path / "weights").parse([first.units, second.units]) == [TREE, tree]


def test_the_packaged_parser_beats_right_branching_on_an_unseen_genre(corpora):
    guides = read_gum(corpora / "gum", ["whow"])
    gold = [tree for _, tree in guides]
    baseline = parseval(gold, [right_branching(len(units), "elaboration", "NS") for units, _ in guides])
    assert parseval(gold, packaged().parse([units for units, _ in guides])).relation > baseline.relation + 20
