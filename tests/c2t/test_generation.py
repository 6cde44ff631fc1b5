from c2t.generation import TokenSpan, trace
from c2t.tokens import Tokeniser

TOKENISER = Tokeniser(natural=True, capitalises=True)
TEXT = "Rooms cost £20.  Sorry!   Wind (gusts) of 9 km/h."
SPANS = [TokenSpan(2, 4, 1, "price"), TokenSpan(7, 8, 2, None), TokenSpan(12, 13, 0, "gust", ((2, "max"),))]


def test_spans_count_the_characters_of_the_joined_text():
    traced = trace("a", TOKENISER.split(TEXT), SPANS, TOKENISER)
    assert traced.text == " ".join(TEXT.split())
    assert [traced.text[span.start : span.end] for span in traced.spans] == ["£20", "Wind", "9"]
    assert traced.spans[2].sources == ((2, "max"),)


def test_spans_count_the_characters_of_a_given_text():
    traced = trace("a", TOKENISER.split(TEXT), SPANS, TOKENISER, TEXT)
    assert traced.text == TEXT
    assert [TEXT[span.start : span.end] for span in traced.spans] == ["£20", "Wind", "9"]


def test_the_plan_lists_each_sentences_records_once_and_skips_sentences_without_any():
    spans = [*SPANS, TokenSpan(13, 14, 2, None)]
    assert trace("a", TOKENISER.split(TEXT), spans, TOKENISER).plan == [[1], [2, 0]]


def test_no_tokens_give_an_empty_text():
    traced = trace("a", [], [], TOKENISER)
    assert (traced.text, traced.plan, traced.spans) == ("", [], [])
