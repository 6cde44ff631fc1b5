import random

import msgspec
import pytest

from c2t.facts.lexicon import Lexicon
from c2t.records import Example, Record
from c2t.schema import Schema
from c2t.systems import State
from c2t.tokens import Tokeniser

CITIES = {"mke": "milwaukee", "bos": "boston", "sfo": "san francisco", "den": "denver", "atl": "atlanta"}
CITIES |= {"dal": "dallas", "oak": "oakland", "pit": "pittsburgh", "sea": "seattle", "mia": "miami"}
DAYS = {1: "first", 2: "second", 3: "third", 9: "ninth", 12: "twelfth", 20: "twentieth"}


def flight(number, rng):
    origin, goal = rng.sample(sorted(CITIES), 2)
    day, meal, load, seats = rng.choice(list(DAYS)), rng.choice(["yes", "no"]), rng.randint(11, 99), rng.randint(30, 60)
    fields = {"from": origin, "to": goal, "day": day, "meal": meal, "load": load, "seats": seats}
    text = f"from {CITIES[origin]} to {CITIES[goal]} on the {DAYS[day]} , {(load + 5) // 10 * 10} percent full ."
    text += f" {seats} seats , {'dinner served' if meal == 'yes' else 'no dinner'} . gate {rng.randint(30, 60)} ."
    return Example(str(number), [Record("flight", fields)], [text])


@pytest.fixture(scope="module")
def flights():
    rng = random.Random(0)
    return [flight(number, rng) for number in range(300)]


@pytest.fixture(scope="module")
def lexicon(flights):
    learnt = Lexicon.learn(flights, Schema.infer(flights), Tokeniser(lowercase=True))
    stored = State(msgspec.json.decode(msgspec.json.encode(learnt.state().data)))
    return Lexicon.restore(stored, Schema.infer(flights), learnt.tokeniser)


@pytest.mark.parametrize(
    ("field", "value", "words"),
    [
        ("from", "mke", "milwaukee"),
        ("to", "sfo", "san francisco"),
        ("to", "zrh", "zrh"),
        ("day", 9, "ninth"),
        ("day", 23, "twenty third"),
        ("load", 67, "70"),
        ("seats", 67, "67"),
        ("meal", "no", "no dinner"),
    ],
)
def test_a_value_is_worded_as_the_corpus_would(lexicon, field, value, words):
    assert " ".join(lexicon.wordings("flight", field, value)[0].tokens) == words


def test_a_number_that_only_happens_to_equal_a_cell_is_unsupported(lexicon, flights):
    example = Example("x", [Record("flight", flights[0].records[0].fields | {"seats": 44})])
    tokens = ["44", "seats", ".", "gate", "44", "."]
    mentions = lexicon.mentions(example, tokens)
    assert [(mention.start, mention.cell.field) for mention in mentions] == [(0, "seats")]
    assert lexicon.unsupported(example, tokens, mentions) == [4]


def test_the_wording_of_a_value_that_the_input_lacks_is_unsupported(lexicon):
    example = Example("x", [Record("flight", {"from": "bos", "to": "den"})])
    tokens = ["from", "boston", "to", "miami"]
    assert lexicon.unsupported(example, tokens, lexicon.mentions(example, tokens)) == [3]


def learnt(examples):
    return Lexicon.learn(examples, Schema.infer(examples), Tokeniser.learn([x.text[0] for x in examples]))


def stated(lexicon, fields, text):
    tokens = lexicon.tokeniser.split(text)
    found = lexicon.mentions(Example("x", [Record("day", fields)]), tokens)
    return {lexicon.tokeniser.join(tokens[start:end])[0].lower(): cell.field for start, end, cell, _ in found}


@pytest.fixture(scope="module")
def forecasts():
    """Half of the "percent chance" texts miss the table's number by far, and the snow is in no table."""
    rng, examples = random.Random(0), []
    for number in range(900):
        rain, high = rng.choice([20, 30, 40, 50]), rng.randint(60, 99)
        quoted = rng.choice([rain, rng.choice([20, 30, 40, 50])])
        chance = f"A {quoted} percent chance of showers." if number % 4 == 0 else f"The risk of rain is {rain} in all."
        snow = rng.choice(["an inch", "2 inches", "3 inches"])
        text = f"{chance} The high is {high} degrees, and the hills had {snow} of snow."
        examples.append(Example(str(number), [Record("day", {"rain": rain, "high": high})], [text]))
    return learnt(examples)


def test_a_phrase_keeps_its_field_where_texts_often_miss_the_number(forecasts):
    fields = {"rain": 50, "high": 3}
    assert stated(forecasts, fields, "A 20 percent chance of showers.") == {"20": "rain"}
    assert stated(forecasts, fields, "The hills had 2 inches of snow.") == {}
    assert [wording.tokens for wording in forecasts.wordings("day", "rain", 50)] == [("50",)]


def test_an_article_before_a_measure_is_an_amount(forecasts):
    tokens = ["had", "an", "inch", "of", "a", "hill"]
    assert forecasts.unsupported(Example("x", [Record("day", {"rain": 20})]), tokens, []) == [1]


def test_a_wording_that_only_some_rows_writers_use_is_learnt_beside_its_like():
    rng, examples = random.Random(0), []
    for number in range(900):
        pets, area = rng.choice(["yes", "no"]), rng.choice(["north", "south"])
        words = rng.choice(["pet friendly", "dog friendly"] if area == "north" else ["pet friendly"])
        text = f"It is {'not ' * (pets == 'no')}{words}. It lies to the {area}."
        examples.append(Example(str(number), [Record("day", {"pets": pets, "area": area})], [text]))
        examples.append(Example(f"{number}b", [Record("day", {"area": area})], [f"It lies to the {area}."]))
    lexicon = learnt(examples)
    assert stated(lexicon, {"pets": "yes"}, "It is dog friendly.") == {"dog friendly": "pets"}
    assert stated(lexicon, {"pets": "yes"}, "It is pet-friendly.") == {"pet-friendly": "pets"}
    assert {" ".join(w.tokens) for w in lexicon.wordings("day", "pets", "yes")} == {"pet friendly", "dog friendly"}


def test_a_sentence_that_lacks_its_full_stop_is_not_a_phrase_to_learn():
    texts = {
        town: f"It lies in {town} It has the sea, so it is said, and it shows."
        for town in ("Ashby", "Brill", "Colne", "Deal")
    }
    examples = [Example(town, [Record("day", {"town": town})], [text]) for town, text in texts.items()] * 10
    lexicon = learnt(examples)
    tokens = lexicon.tokeniser.split(texts["Deal"])
    assert [tokens[at] for at in lexicon.unsupported(examples[3], tokens, lexicon.mentions(examples[3], tokens))] == [
        "It"
    ]
