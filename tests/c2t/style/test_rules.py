from itertools import product

import pytest

from c2t import C2TError, Example, Generation, Model, Record, Style
from c2t.folder import Description
from c2t.generation import Span
from c2t.model import Part
from c2t.schema import Schema
from c2t.style.variety import varied
from c2t.tokens import Tokeniser

HOME = Example(
    "h1", [Record("agent", {"name": "Ann"}), Record("home", {"type": "flat", "price": 90})], origin="homes.csv:2"
)


class Lister:
    """Knows nothing of styles. Its texts have one of three openings, and only the later ones give the price."""

    def generate(self, examples, request):
        return [list(self.texts(example))[: request.n_best] for example in examples]

    def texts(self, example):
        for priced, opening in product([False, True], ["A charming", "A", "Here is a"]):
            text, spans = opening, []
            for index, record in sorted(enumerate(example.records), key=lambda pair: pair[1].type != "home"):
                for name, value in record.fields.items():
                    if priced or name != "price":
                        text += {"type": " ", "price": " It costs ", "name": " Call "}[name]
                        spans.append(Span(len(text), len(text) + len(str(value)), index, name))
                        text += f"{value}."
            yield Generation(example.id, text, [[span.record] for span in spans], spans)


@pytest.fixture(scope="module")
def model():
    description = Description("lister", {}, 0, "", Schema.infer([HOME]), Tokeniser(natural=True, english=True))
    return Model({"lister": Part(description, Lister())})


@pytest.mark.parametrize(
    ("style", "text"),
    [
        (Style(), "A charming flat. Call Ann."),
        (Style(ban=("CHARMING",), replace={"flat": "apartment"}), "An apartment. Call Ann."),
        (Style(require=("Home.Price",)), "A charming flat. It costs 90. Call Ann."),
        (Style(hide=("name",)), "A charming flat."),
        (Style(max_characters=17), "A flat. Call Ann."),
        (Style(max_characters=20, require=("price",)), "A flat. It costs 90."),
        (Style(ban=("call",)), "A charming flat."),
        (Style(max_characters=17, replace={"flat": "apartment"}), "An apartment."),
    ],
)
def test_a_system_that_knows_no_style_still_obeys_it(model, style, text):
    assert model.generate([HOME], style=style)[0].text == text


def test_spans_and_plans_count_hidden_records(model):
    [generation] = model.generate([HOME], style=Style(hide=("agent",)))
    assert (generation.plan, generation.spans) == ([[1]], [Span(11, 15, 1, "type")])


def test_a_required_field_that_is_empty_asks_for_nothing(model):
    unpriced = Example("h2", [Record("home", {"type": "flat"})])
    assert model.generate([unpriced], style=Style(require=("price",)))[0].text == "A charming flat."


@pytest.mark.parametrize(
    ("style", "message"),
    [
        (Style(ban=("flat",)), "homes.csv:2: no text for id 'h1' meets the style: the nearest holds the banned 'flat'"),
        (Style(max_characters=19, require=("price",)), "homes.csv:2: .*lacks the required 'price'"),
        (Style(hide=("home", "agent")), "homes.csv:2: the style hides all"),
        (Style(require=("prise",)), r"require names 'prise'.*did you mean 'price'"),
        (Style(require=("price",), hide=("home",)), "both requires and hides 'price'"),
        (Style(ban=("cosy",), replace={"flat": "cosy home"}), "bans 'cosy', which is in its replacement"),
    ],
)
def test_a_rule_that_cannot_be_met_is_an_error(model, style, message):
    with pytest.raises(C2TError, match=message):
        model.generate([HOME], style=style)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('bans = ["x"]', "unknown rule 'bans' .did you mean 'ban'"),
        ('ban = "x"', "Expected `array`, got `str` - at `ban`"),
        ('ban = [" "]', "Expected some words"),
        ("max_characters = 0", "max_characters"),
        ('[replace]\na = "b"\nmax_characters = 5', r"'max_characters' stands under \[replace\]"),
        ("ban = [", "style.toml: "),
    ],
)
def test_a_fault_in_the_file_is_named(tmp_path, content, message):
    (tmp_path / "style.toml").write_text(content)
    with pytest.raises(C2TError, match=message):
        Style.load(tmp_path / "style.toml")


def test_variety_depends_on_the_id_alone_and_obeys_the_style(model):
    homes = [Example(f"h{i}", HOME.records) for i in range(30)]
    style = Style(ban=("charming",), require=("price",))
    texts = [generation.text for generation in model.generate(homes, style=style, vary=True)]
    assert set(texts) == {"A flat. It costs 90. Call Ann.", "Here is a flat. It costs 90. Call Ann."}
    assert [model.generate([home], style=style, vary=True)[0].text for home in homes] == texts


def test_variety_never_draws_a_text_that_says_less_or_scores_badly():
    def drawn(example_id):
        spans = [Span(0, 1, 0, "price")]
        texts = [("Best", spans, 0), ("Good", spans, -2), ("Less", [], -1), ("Bad", spans, -9)]
        return varied([Generation(example_id, text, [], said, score) for text, said, score in texts])[0].text

    assert {drawn(str(number)) for number in range(30)} == {"Best", "Good"}
