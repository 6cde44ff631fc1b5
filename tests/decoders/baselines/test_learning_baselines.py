"""What `retrieval` and `angeli` share, and where they differ."""

from itertools import pairwise
from random import Random

import pytest
from msgspec import structs

import c2t
from c2t.errors import C2TError
from c2t.records import Example, Record
from c2t.style import Style

CITIES = ["Oslo", "Lima", "Cairo", "Perth", "Quito", "Dakar", "Hanoi", "Turin", "Leeds", "Kyoto"]
BOTH = ["retrieval", "angeli"]


def trip(origin, destination, fare=None, delay=None):
    records = [Record("flight", {"from": origin, "to": destination})]
    text = f"Today a flight leaves {origin} for {destination}."
    if fare is not None:
        records.append(Record("fare", {"price": fare}))
        text += f" Seats cost {fare} euros, all told."
    if delay is not None:
        records.append(Record("delay", {"minutes": delay}))
        text += f" It runs {delay} minutes late." * (delay > 50)
    return Example(f"{origin}-{destination}", records, [text])


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    rng = Random(0)
    examples = [
        trip(*rng.sample(CITIES, 2), rng.choice([None, rng.randrange(100, 900)]), rng.choice([None, rng.randrange(99)]))
        for _ in range(200)
    ]
    folder = tmp_path_factory.mktemp("model")
    for system in BOTH:
        c2t.train(examples, system).save(folder)
    return c2t.load(folder)


@pytest.mark.parametrize("system", BOTH)
def test_unseen_values_are_copied_into_their_roles(model, system):
    examples = [trip("Zagreb", "Accra", 951), trip("Accra", "Zagreb")]
    assert [one.text for one in model.generate(examples, system)] == [example.text[0] for example in examples]


@pytest.mark.parametrize("system", BOTH)
def test_spans_and_plan_name_the_cells(model, system):
    [one] = model.generate([trip("Zagreb", "Accra", 951)], system)
    traced = {(span.record, span.field): one.text[span.start : span.end] for span in one.spans}
    assert traced == {(0, "from"): "Zagreb", (0, "to"): "Accra", (1, "price"): "951"}
    assert one.plan == [[0], [1]]


@pytest.mark.parametrize("system", BOTH)
def test_a_plan_limits_what_is_said(model, system):
    [one] = model.generate([structs.replace(trip("Oslo", "Lima", 951), plan=[[0]])], system)
    assert one.text == "Today a flight leaves Oslo for Lima."


def test_angeli_follows_the_order_of_a_plan(model):
    [one] = model.generate([structs.replace(trip("Oslo", "Lima", 951), plan=[[1], [0]])], "angeli")
    assert one.plan == [[1], [0]]


def test_angeli_chooses_records_by_their_values(model):
    slight, long = model.generate([trip("Oslo", "Lima", delay=8), trip("Oslo", "Lima", delay=93)], "angeli")
    assert "late" not in slight.text
    assert long.text.endswith("It runs 93 minutes late.")


def test_angeli_says_what_a_style_requires(model):
    [one] = model.generate([trip("Oslo", "Lima", delay=8)], "angeli", style=Style(require=("minutes",)))
    assert one.text.endswith("It runs 8 minutes late.")


def test_angeli_warns_of_records_that_no_phrase_fits(model, caplog):
    [one] = model.generate([Example("odd", [Record("ferry", {"deck": 2})])], "angeli")
    assert one.text == ""
    assert "no learnt phrase fits" in caplog.text


def test_angeli_refuses_texts_that_state_nothing():
    with pytest.raises(C2TError, match="no sentence states"):
        c2t.train([Example("1", [Record("a", {"b": 7})], ["nothing to see"])], "angeli")


def test_retrieval_gives_different_texts_for_n_best():
    examples = [Example(str(n), [Record("a", {"b": n})], [f"it is {n}", f"we saw {n}"]) for n in range(10, 30)]
    [texts] = c2t.train(examples, "retrieval").n_best([Example("new", [Record("a", {"b": 77})])], 3)
    assert [one.text for one in texts] == ["it is 77", "we saw 77"]


def test_retrieval_leaves_what_it_cannot_replace_untraced():
    model = c2t.train([trip(a, b, 100 + i) for i, (a, b) in enumerate(pairwise(CITIES))], "retrieval")
    [one] = model.generate([trip("Zagreb", "Accra")])
    assert "euros" in one.text
    assert {span.field for span in one.spans} == {"from", "to"}


@pytest.mark.parametrize(("system", "setting"), [("retrieval", "neighbours"), ("angeli", "penalty")])
def test_a_setting_of_zero_is_refused(system, setting):
    with pytest.raises(C2TError, match=setting):
        c2t.train([trip("Oslo", "Lima")], system, settings={setting: 0})
