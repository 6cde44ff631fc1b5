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
