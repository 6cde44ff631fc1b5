import math
from collections import Counter
from itertools import pairwise, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from c2t.errors import C2TError
from c2t.records import Example, Record
from c2t.tokens import Tokeniser
from grammars.dmv import chart
from grammars.dmv.classes import induce_classes
from grammars.dmv.model import DependencyModel, estimate
from grammars.dmv.tables import LEFT, RIGHT, Tables, filled, join, normalised

TAGS = 3
tag_lists = st.lists(st.integers(0, TAGS - 1), min_size=1, max_size=5)


def random_tables(seed):
    rng = np.random.default_rng(seed)
    return normalised(Tables(*(rng.random(table.shape) for table in filled(TAGS, 0.0))), 0.01)


def projective_trees(n):
    def descends(heads, word, ancestor):
        for _ in range(n + 1):
            if word == ancestor:
                return True
            word = heads[word] if word >= 0 else word
        return False

    for heads in product(range(-1, n), repeat=n):
        rooted = heads.count(-1) == 1 and all(descends(heads, word, -1) for word in range(n))
        arcs = [(head, word) for word, head in enumerate(heads) if head >= 0]
        if rooted and all(descends(heads, k, h) for h, w in arcs for k in range(min(h, w), max(h, w))):
            yield heads


def events(tags, heads):
    yield "root", tags[heads.index(-1)]
    for head, tag in enumerate(tags):
        for side, words in ((LEFT, range(head)), (RIGHT, range(head + 1, len(tags)))):
            dependents = [word for word in words if heads[word] == head]
            for i, word in enumerate(dependents):
                yield "go", (tag, side, min(i, 1))
                yield "attach", (tag, side, tags[word])
            yield "stop", (tag, side, min(len(dependents), 1))


def tree_probabilities(tables, tags):
    return {
        heads: math.prod(getattr(tables, name)[index] for name, index in events(tags, heads))
        for heads in projective_trees(len(tags))
    }


def packed(tags):
    return chart.Sentences(np.array(tags, dtype=np.int32), np.array([0, len(tags)]))


def examples(texts, tags=None):
    return [Example(str(i), [Record("r", {})], [text], tags=tags) for i, text in enumerate(texts)]


@given(tag_lists, st.integers(0, 1000))
def test_chart_agrees_with_enumerating_every_tree(tags, seed):
    tables = random_tables(seed)
    trees = tree_probabilities(tables, tags)
    total = sum(trees.values())
    assert chart.log_probabilities(tables, packed(tags))[0] == pytest.approx(math.log(total))
    assert trees[tuple(chart.best_heads(tables, packed(tags).tags))] == pytest.approx(
        max(trees.values()), rel=1e-9, abs=0
    )

    expected, counts = filled(TAGS, 0.0), filled(TAGS, 0.0)
    for heads, probability in trees.items():
        for name, index in events(tags, heads):
            getattr(expected, name)[index] += 2 * probability / total
    chart.expect(tables, packed(tags), np.array([2.0]), counts)
    for found, wanted in zip(counts, expected, strict=True):
        np.testing.assert_allclose(found, wanted, atol=1e-12)


def test_em_raises_the_likelihood():
    sentences = Counter({(0, 1, 2): 50, (0, 1, 2, 0, 1): 30, (1, 2): 20})
    scores = [
        sum(n * chart.log_probabilities(estimate(sentences, TAGS, i), packed(s))[0] for s, n in sentences.items())
        for i in (0, 2, 10)
    ]
    assert all(before < after for before, after in pairwise(scores))


def test_join_takes_the_likelier_governor_and_reads_its_own_side():
    tables = filled(2, 0.5)
    tables.attach[1, LEFT, 0], tables.stop[1, LEFT, 1] = 0.9, 0.8
    assert join(tables, 0, 1, True) == (pytest.approx(0.5 * 0.9 * 0.5), False)
    assert join(tables, 0, 1, False) == (pytest.approx(0.5 * 0.9 * 0.8), False)


def test_words_in_the_same_places_share_a_class():
    groups = [["the", "a"], ["cat", "dog", "owl"], ["sleeps", "eats"]]
    classes = induce_classes(list(product(*groups)), 3)
    assert sorted(len({classes[word] for word in group}) for group in groups) == [1, 1, 1]
    assert len(set(classes.values())) == 3


def test_restored_model_prefers_the_trained_word_order():
    tokeniser = Tokeniser()
    learnt = DependencyModel.learn(examples(["the cat sleeps .", "a dog eats ."] * 5), tokeniser, 10)
    model = DependencyModel.restore(learnt.state(), tokeniser)
    good, bad, empty = model.log_probabilities([["the", "cat", "sleeps", "."], ["sleeps", "cat", "the", "."], []])
    assert bad < good < empty == 0


def test_each_sentence_gets_a_tree_with_the_corpus_tags():
    model = DependencyModel.learn(examples(["cats eat 3 ."], ["N", "V", "CD", "."]), Tokeniser(), 5)
    words = model.dependencies(["cats", "eat", "70", ".", "owls", "eat", "."])
    assert [word["tag"] for word in words[:4]] == ["N", "V", "CD", "."]
    assert [word["head"] for word in words].count(-1) == 2
    assert all(word["head"] in (-1, 4, 5, 6) for word in words[4:])


def test_a_very_long_sentence_is_scored():
    model = DependencyModel.learn(examples(["a b c " * 60]), Tokeniser(), 2)
    assert np.isfinite(model.log_probabilities([["c", "x"] * 200])).all()


def test_tags_that_do_not_fit_the_text_are_refused():
    with pytest.raises(C2TError, match="example 0: the text has 2 words but 1 tags"):
        DependencyModel.learn(examples(["cats eat"], ["N"]), Tokeniser())
