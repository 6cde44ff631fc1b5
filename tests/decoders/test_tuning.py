import pytest

from c2t.records import Example
from decoders.tuning import Judge

WORDS = ["the", "wind", "will", "turn", "to", "the", "west", "and", "drop", "by", "night"]


def said(count):
    return " ".join(WORDS[:count])


def test_texts_too_long_for_one_run_do_not_make_up_for_those_too_short_for_another():
    def judge(lengths):
        return Judge([Example(str(i), [], [said(length)]) for i, length in enumerate(lengths)])

    texts = [said(8)] * 120
    assert judge([5] * 60 + [11] * 60).bleu(texts) < judge([5, 11] * 60).bleu(texts) - 5
    assert judge([8] * 120).bleu(texts) == pytest.approx(100)


@pytest.mark.parametrize(("doubt", "expected"), [(1.0, 8), (99.0, 5)])
def test_a_change_is_made_only_if_it_gains_more_than_the_doubt(doubt, expected):
    judge = Judge([Example("", [], [said(8)])])
    assert judge.climb(5, [(lambda _, value: value, (4, 8, 11))], lambda count: [said(count)], doubt) == expected
