import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from c2t.generation import Generation, Span
from c2t.style.editing import replaced, shortenings
from c2t.tokens import Tokeniser


def marked(text):
    """A generation with a span for each [bracket], of the records 0, 1, ..."""
    places = [match.span() for match in re.finditer(r"\[.*?\]", text)]
    spans = [Span(start - 2 * i, end - 2 * i - 2, i, "f") for i, (start, end) in enumerate(places)]
    return Generation("x", re.sub(r"[][]", "", text), [[i] for i in range(len(spans))], spans)


@pytest.mark.parametrize(
    ("before", "rules", "after"),
    [
        ("A [flat] in [Ulm].", {"flat": "apartment"}, "An [apartment] in [Ulm]."),
        ("It is an [old mill].", {"old": "historic"}, "It is a [historic mill]."),
        ("Flats and a flat. Flat [3].", {"flat": "home"}, "Flats and a home. Home [3]."),
        ("Grade A flat.", {"flat": "apartment"}, "Grade A apartment."),
        ("A charming [old] mill.", {"charming": ""}, "An [old] mill."),
        ("Sadly, it is [small], sadly.", {"sadly": ""}, "It is [small]."),
        ("It is [big]. Call us today.", {"call us today": ""}, "It is [big]."),
        ("In [New  York] or [York].", {"york": "Leeds", "New York": "NYC"}, "In [NYC] or [Leeds]."),
        ("[cat] and [dog]", {"cat": "dog", "dog": "cat"}, "[dog] and [cat]"),
        ("这是[公寓]。", {"公寓": "大房子"}, "这是[大房子]。"),
    ],
)
def test_a_replacement_keeps_case_articles_and_spans_right(before, rules, after):
    assert replaced(marked(before), rules, agree=True) == marked(after)


def test_articles_are_left_alone_in_other_languages():
    assert replaced(marked("Veja a casa."), {"casa": "ilha"}, agree=False).text == "Veja a ilha."


@given(
    st.lists(st.sampled_from(["a", "An", "old", "old.", "[Ulm]", "[7],", "mill"]), max_size=9),
    st.text("ax ", max_size=5),
)
def test_spans_beside_replacements_still_cover_their_words(words, replacement):
    before = marked(" ".join(words))
    after = replaced(before, {"old": replacement}, agree=True)
    assert "old" not in after.text
    assert [after.text[s.start : s.end] for s in after.spans] == [before.text[s.start : s.end] for s in before.spans]


def test_a_shorter_text_keeps_its_first_sentence_and_loses_the_rest_of_its_plan():
    last, middle = shortenings(marked("It is [1.5] km. It has [2]. Go [now]!"), Tokeniser(natural=True))
    assert last == marked("It is [1.5] km. It has [2].")
    assert (middle.text, middle.plan, middle.spans[1]) == ("It is 1.5 km. Go now!", [[0], [2]], Span(17, 20, 2, "f"))
