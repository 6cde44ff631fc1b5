import contextlib
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

import c2t
from c2t.errors import C2TError
from c2t.records import Example, Record
from c2t.style import Style
from decoders.baselines.slots import fill, parse

HOUSE = Record("house", {"price": 450000, "beds": 1, "acres": 8.0, "garden": False, "near": ["park", "shop"]}, "Elm")
STREET = Example(
    "street",
    [HOUSE, Record("house", {"price": 90, "beds": 3}, "Oak"), Record("house", {"price": 700, "beds": 3}, "Ash")],
    ["Three houses, all for sale."],
)


def filled(text):
    pieces = fill(parse(text), {"h": 0}, {0: HOUSE})
    return pieces and "".join(piece.text for piece in pieces)


def trained(tmp_path, source):
    (tmp_path / "mine.toml").write_text(source)
    return c2t.train([STREET], "template", settings={"file": str(tmp_path / "mine.toml")})


@pytest.mark.parametrize(
    ("text", "written"),
    [
        ("{h} costs £{h.price:,}", "Elm costs £450,000"),
        ("{h.acres} or {h.acres:.1f}", "8 or 8.0"),
        ("{h.beds} bedroom[{h.beds>1}s]", "1 bedroom"),
        ("[{h.garden=yes}a garden|{h.garden=no}no garden]", "no garden"),
        ("[{h.pool=yes}a pool|{h.pool=no}no pool]!", "!"),
        (r"\[{h.near}\]", "[park, shop]"),
        ("built in {h.year}", None),
        ("{h.__class__}", None),
    ],
)
def test_slots_tests_and_choices(text, written):
    assert filled(text) == written


@given(st.text("[]|{}\\h.:,=<1f beds", max_size=20))
def test_any_text_is_refused_or_can_be_filled(text):
    parts = None
    with contextlib.suppress(ValueError):
        parts = parse(text)
    assert parts is None or isinstance(fill(parts, {"h": 0}, {0: HOUSE}) or [], list)


@given(st.text(min_size=1))
def test_escaped_text_comes_out_as_it_is(text):
    assert filled("".join(f"\\{character}" for character in text)) == text


def test_roles_filter_and_rank_records_and_the_model_keeps_the_file(tmp_path):
    source = """
        roles.big = { type = "house", where = { beds = 3 }, highest = "price" }
        sentences = [{ each = "big", text = "{big}: {big.price}." }]
    """
    trained(tmp_path, source).save(tmp_path / "model")
    (tmp_path / "mine.toml").unlink()
    [one] = c2t.load(tmp_path / "model").generate([STREET])
    assert one.text == "Ash: 700. Oak: 90."
    assert one.plan == [[2], [1]]
    assert [one.text[span.start : span.end] for span in one.spans] == ["Ash", "700", "Oak", "90"]


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ('sentences = [{ text = "{house.prise}" }]', "no field 'prise'.*price"),
        ('sentences = [{ text = "{flat.price}" }]', "no record type 'flat'"),
        ('sentences = [{ text = "fine" }, { text = "[open" }]', "sentence 2: .*never closed"),
        ('sentences = [{ text = "{house.price:>999999}" }]', "not of the form"),
        ('sentences = [{ txt = "a" }]', "txt"),
        ("sentences = = 1", "line 1"),
    ],
)
def test_a_faulty_file_is_refused_with_its_cause(tmp_path, source, message):
    with pytest.raises(C2TError, match=f"mine.toml.*{message}"):
        trained(tmp_path, source)


def test_without_a_file_each_record_gets_a_sentence():
    [one] = c2t.train([STREET], "template").generate([Example("new", STREET.records[1:])])
    assert one.text == "Oak: price 90, beds 3. Ash: price 700, beds 3."


def test_plain_text_drops_its_last_spare_fields_to_fit_a_style():
    style = Style(max_characters=20, require=("beds",))
    [one] = c2t.train([STREET], "template").generate([Example("new", STREET.records[1:2])], style=style)
    assert one.text == "Oak: beds 3."


def test_templ_writes_the_released_output_but_for_ties(corpora):
    def without_ties(text):
        opening, *players, close = " ".join(text.split()).split(" . ")
        points = [re.search(r"scored (\d+)", sentence)[1] for sentence in players]
        return opening, points, {one for one in players if f"scored {points[-1]} " not in one}, close

    games = c2t.read(corpora / "rotowire" / "test.json.gz")
    released = (corpora / "rotowire" / "outputs" / "test.template.txt").read_text().splitlines()
    written = c2t.train(games[:20], "template").generate(games)
    assert [without_ties(one.text) for one in written] == list(map(without_ties, released))
