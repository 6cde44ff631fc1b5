import pytest
import sacrebleu
from hypothesis import given
from hypothesis import strategies as st

import c2t
from c2t.evaluation import read_outputs
from c2t.evaluation.overlap import Overlap

texts = st.lists(st.sampled_from(["a", "A", "b", "cd", "e,", "."]), max_size=8).map(" ".join)
corpus = st.lists(st.tuples(texts, st.lists(texts.filter(bool), min_size=1, max_size=3)), min_size=1, max_size=5)


@given(corpus, st.booleans())
def test_bleu_and_chrf_equal_sacrebleus(pairs, paper):
    outputs, references = zip(*pairs, strict=True)
    streams = [[own[i] if i < len(own) else None for own in references] for i in range(3)]
    options = {"tokenize": "none", "smooth_method": "none"} if paper else {"lowercase": True}
    tallies = Overlap(references, paper, None).tallies(outputs)
    assert tallies["bleu"].score() == pytest.approx(sacrebleu.corpus_bleu(outputs, streams, **options).score)
    assert tallies["chrf"].score() == pytest.approx(sacrebleu.corpus_chrf(outputs, streams).score)


def test_example_without_reference_counts_for_nothing():
    tallies = Overlap([["a b c d e"], []], False, None).tallies(["a b c d e", "x y z w"])
    assert tallies["bleu"].score() == pytest.approx(100)


def test_released_template_has_its_published_bleu(corpora):
    references = [example.text for example in c2t.read(corpora / "rotowire" / "test.json.gz")]
    overlap = Overlap(references, True, None)
    texts = read_outputs(corpora / "rotowire" / "outputs" / "test.template.txt")
    assert round(overlap.tallies(texts)["bleu"].score(), 2) == 8.46
    assert "case:mixed|eff:no|tok:none|smooth:none" in overlap.signatures["bleu"]
