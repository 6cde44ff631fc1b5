import gzip
import math
import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from c2t.errors import C2TError
from grammars.lm.arpa import read_arpa, write_arpa
from grammars.lm.model import LanguageModel

PRUNED = """\\data\\
ngram 1=5
ngram 2=2
ngram 3=1

\\1-grams:
-99\t<s>\t-0.3
-0.7\t</s>
-0.5\ta\t-0.2
-0.6\tb\t-0.4
-0.9\tc\t-0.1

\\2-grams:
-0.2\t<s> a\t-0.25
-0.3\ta b\t-0.15

\\3-grams:
-0.1\ta b c

\\end\\
"""


def sentences(count, seed=0, words=60):
    rng = random.Random(seed)
    return [[f"w{int(words * rng.random() ** 3)}" for _ in range(rng.randint(0, 9))] for _ in range(count)]


@pytest.mark.parametrize("count", [1, 3, 100, 3000])
@pytest.mark.parametrize("order", [1, 2, 3, 5])
def test_every_context_sums_to_one(count, order):
    model = LanguageModel.train(sentences(count), order)
    for context in [*sentences(4), ["never", "seen"]]:
        total = sum(math.exp(model.log_probabilities([*context, word])[-2]) for word in model.index)
        assert total + math.exp(model.log_probabilities(context)[-1]) == pytest.approx(1, abs=1e-5)


def test_a_word_seen_after_many_words_outranks_an_equally_frequent_one_seen_after_one():
    model = LanguageModel.train([["san", "francisco"]] * 5 + [[first, "glasses"] for first in "abcde"])
    assert model.score(["glasses"], whole=False) > model.score(["francisco"], whole=False)


def test_a_text_cannot_forge_a_boundary():
    model = LanguageModel.train([["a", "</s>", "<s>", "b"]])
    assert model.score(["a", "</s>", "<s>", "b"]) == model.score(["a", "x", "y", "b"])


@pytest.mark.parametrize(("count", "order"), [(100, 2), (100, 3), (5000, 4)])
def test_agrees_with_kenlm_on_its_own_file(tmp_path, count, order):
    kenlm = pytest.importorskip("kenlm")
    model = LanguageModel.train(sentences(count), order)
    write_arpa(model, tmp_path / "lm.arpa")
    oracle, reread = kenlm.Model(str(tmp_path / "lm.arpa")), read_arpa(tmp_path / "lm.arpa")
    for sentence in sentences(200, seed=1, words=70):
        assert model.score(sentence) / math.log(10) == pytest.approx(oracle.score(" ".join(sentence)), abs=1e-4)
        assert reread.score(sentence) == pytest.approx(model.score(sentence), abs=1e-4)


def test_agrees_with_kenlm_on_the_published_model(corpora, tmp_path):
    kenlm = pytest.importorskip("kenlm")
    path = corpora / "atis" / "trigram.arpa"
    (tmp_path / "lm.arpa").write_text("".join(path.read_text().partition("\\data")[1:]))  # KenLM takes no preamble
    oracle, model = kenlm.Model(str(tmp_path / "lm.arpa")), read_arpa(path)
    for line in (corpora / "atis" / "test.txt").read_text().splitlines():
        if line[:1].islower():
            expected = [score for score, _, _ in oracle.full_scores(line)]
            assert model.log_probabilities(line.split()) / math.log(10) == pytest.approx(expected, abs=1e-4)


def test_a_pruned_gzipped_model_backs_off_past_a_missing_suffix(tmp_path):
    (tmp_path / "lm.arpa.gz").write_bytes(gzip.compress(PRUNED.encode()))
    scores = read_arpa(tmp_path / "lm.arpa.gz").log_probabilities(["a", "b", "c"]) / math.log(10)
    assert scores == pytest.approx([-0.2, -0.25 - 0.3, -0.1, -0.1 - 0.7])


def test_state_restores_the_same_scores():
    model = LanguageModel.train(sentences(50))
    assert LanguageModel.restore(model.state()).score(["w1", "w0", "x"]) == model.score(["w1", "w0", "x"])


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("\\data\\", "data", ":1: this is not an ARPA file"),
        ("-0.3\ta b", "x\ta b", ":15: expected a log probability"),
        ("-0.3\ta b", "-0.3\ta z", ":15: 'z' is not among the unigrams"),
        ("-0.3\ta b", "-0.3\t<s> a", ":15: the n-gram is listed twice"),
        ("a b c", "b b c", ":18: the n-gram's context is not listed"),
        ("ngram 2=2", "ngram 2=3", "declares 3 2-grams, but the file lists 2"),
        ("\\end\\", "", "ends before"),
    ],
)
def test_a_malformed_file_is_refused_with_line_and_cause(tmp_path, old, new, message):
    (tmp_path / "lm.arpa").write_text(PRUNED.replace(old, new))
    with pytest.raises(C2TError, match=message):
        read_arpa(tmp_path / "lm.arpa")


@given(st.integers(0, len(PRUNED)), st.integers(0, 12), st.binary(max_size=6))
def test_a_damaged_file_is_refused_or_gives_finite_scores(tmp_path_factory, place, cut, inserted):
    path = tmp_path_factory.mktemp("arpa") / "lm.arpa"
    path.write_bytes(PRUNED[:place].encode() + inserted + PRUNED[place + cut :].encode())
    try:
        model = read_arpa(path)
    except C2TError as error:
        assert str(path) in str(error)
    else:
        assert np.isfinite(model.score(["a", "b", "c", "z"]))
