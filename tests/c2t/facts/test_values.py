from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from c2t.facts import english
from c2t.facts.cells import Cell, derived_cells
from c2t.facts.forms import is_rounding, listing, renderings
from c2t.facts.numbers import read_numbers
from c2t.records import Example, Record
from c2t.tokens import Tokeniser


@given(st.integers(0, 10**12))
def test_a_whole_number_is_read_back_from_its_exact_forms(number):
    forms = renderings(number)
    for name in {"copy", " [,]", "nth", "words", "hyphenated", "ordinal", "fixed 2"} & forms.keys():
        assert [found.value for found in read_numbers(Tokeniser(natural=True).pieces(forms[name]))] == [number]


@given(st.decimals(-(10**6), 10**6, places=3))
def test_only_a_form_called_rounding_loses_digits(number):
    for name, text in renderings(float(number)).items():
        if not is_rounding(name) and name.startswith(("copy", "fixed")) and "[" not in name:
            assert float(text) == float(number)


@given(st.lists(st.text(min_size=1, max_size=4), max_size=8))
def test_numbers_do_not_overlap_in_any_text(tokens):
    found = read_numbers([*tokens, "twenty", "one", *tokens])
    assert all(first.end <= second.start for first, second in pairwise(found))
    assert 21 in [number.value for number in found]


@pytest.mark.parametrize(
    ("value", "text"),
    [(450000, "450,000"), (1234.5, "1.234,50"), (1730, "5:30pm"), ("09:00", "9 am"), ("2026-03-01", "1st March 2026")],
)
def test_forms(value, text):
    assert text in renderings(value).values()


def test_an_id_keeps_its_zeros():
    assert set(renderings("007").values()) == {"007"}


def test_articles():
    words = ["8", "11", "110", "18,000", "hour", "European", "unit", "umbrella", "MRI", "one"]
    assert [english.article(word) for word in words] == ["an", "an", "a", "an", "an", "a", "a", "an", "an", "a"]


def test_singulars():
    plurals = ["bedrooms", "boxes", "stories", "glass", "has", "campus"]
    assert list(map(english.singular, plurals)) == ["bedroom", "box", "story", "glass", "has", "campus"]


def test_lists():
    joiners = ([","], [",", "and"], ["and"])
    assert [" ".join(listing([[item] for item in items], *joiners)) for items in ("a", "ab", "abc")] == [
        "a",
        "a and b",
        "a , b , and c",
    ]


def test_ranks_differences_and_weekdays_name_their_sources():
    teams = [Record("team", {"goals": goals}) for goals in (1, 4)]
    players = [Record("player", {"shots": shots}) for shots in (2, 7, 7)]
    cells = derived_cells(Example("x", [*teams, *players, Record("game", {"date": "2027-01-04"})]))
    assert Cell(1, "goals.difference", 3, ((0, "goals"), (1, "goals"))) in cells
    assert [cell.value for cell in cells if cell.field == "shots.rank"] == [3, 1, 1]
    assert Cell(5, "date.weekday", "Monday", ((5, "date"),)) in cells
