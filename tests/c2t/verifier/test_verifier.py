import json

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

import c2t
from c2t.records import Example, Record
from c2t.verifier.holdings import EXACT, fits

FIELDS = {"town": "Brill", "rooms": 5, "baths": 2, "price": 450_000, "area": 1234, "garden": "no"}
HOUSE = Example("h", [Record("row", FIELDS | {"extras": ["loft", "porch"]})])
FLAT = Example("f", [Record("row", {"zimmer": 3, "miete": 1250.5, "balkon": "ja", "aufzug": 0, "heizung": "Gas"})])
MATCH = Example(
    "m",
    [
        Record("player", {"goals": 12, "fouls": 3}, "Ann Reed"),
        Record("player", {"goals": 7, "fouls": 12}, "Zoe Quill"),
        Record("player", {"goals": 1, "fouls": 0}, "Dee Holt"),
    ],
)


def read(model, example, text):
    return [(text[c.start : c.end], c.field, c.true) for c in c2t.verify([text], [example], model)[0]]


@pytest.mark.parametrize(
    ("text", "claims"),
    [
        ("It has 5 rooms and 2 baths.", [("5", "rooms", True), ("2", "baths", True)]),
        ("It has 2 rooms and 5 baths.", [("2", "rooms", False), ("5", "baths", False)]),
        ("It has five rooms.", [("five", "rooms", True)]),
        ("The shops are 5 minutes away.", []),
        ("The price is £450,000.", [("450,000", "price", True)]),
        ("The price is £451,000.", [("451,000", "price", False)]),
        ("The price is £450 000.", [("450 000", "price", True)]),
        ("It covers about 1200 square feet.", [("1200", "area", True)]),
        ("It covers about 1300 square feet.", [("1300", "area", False)]),
        ("This house is in Brill.", [("Brill", "town", True)]),
        ("This house is in East Meon.", [("East Meon", "town", False)]),
        ("This house is in Nether Wallop.", [("Nether Wallop", "town", False)]),
        ("Extras: porch and sauna.", [("porch", "extras", True), ("sauna", "extras", False)]),
        ("It has a garden.", [("garden", "garden", False)]),
        ("It has no garden.", [("garden", "garden", True)]),
        ("It doesn't have a garden.", [("garden", "garden", True)]),
        ("It has 2-baths and 5-rooms.", [("2", "baths", True), ("5", "rooms", True)]),
        ("Baths: 5", [("5", "baths", False)]),
        ("It has no sauna.", []),
        ("", []),
    ],
)
def test_a_flat_row_is_read_as_the_text_words_it(houses, text, claims):
    assert read(houses, HOUSE, text) == claims


def test_twenty_examples_are_enough_for_plain_statements(few_houses):
    text = "This house is in Brill. It has 4 rooms and 2 baths. The price is £450,000."
    assert [true for *_, true in read(few_houses, HOUSE, text)] == [True, False, True, True]


def test_unseen_value_of_the_input_is_true(houses):
    example = Example("h", [Record("row", FIELDS | {"town": "Stow on the Wold"})])
    assert read(houses, example, "This house is in Stow on the Wold.") == [("Stow on the Wold", "town", True)]


def test_claim_about_an_empty_field_is_false(houses):
    [[claim]] = c2t.verify(["It has 5 rooms."], [Example("h", [Record("row", {"town": "Dent"})])], houses)
    assert (claim.true, claim.stated, claim.actual, claim.record) == (False, 5, None, 0)


@given(st.integers(1, 9), st.integers(1, 9))
def test_the_records_never_change_what_is_read(houses, rooms, baths):
    example = Example("h", [Record("row", FIELDS | {"rooms": rooms, "baths": baths})])
    assert read(houses, example, "It has 3 rooms.") == [("3", "rooms", rooms == 3)]


@given(st.text("ab A5,.-£ ￭é中\n", max_size=30))
def test_any_text_gives_claims_inside_it(houses, matches, text):
    for model, example in ((houses, HOUSE), (matches, MATCH)):
        assert all(0 <= c.start < c.end <= len(text) for c in c2t.verify([text], [example], model)[0])


@pytest.mark.parametrize(
    ("text", "field", "true"),
    [
        ("Die Wohnung hat drei Zimmer.", "zimmer", True),
        ("Die Wohnung hat vier Zimmer.", "zimmer", False),
        ("Die Miete beträgt 1.250,50 Euro.", "miete", True),
        ("Die Miete beträgt 1.520,50 Euro.", "miete", False),
        ("Geheizt wird mit Öl.", "heizung", False),
        ("Es gibt einen Balkon.", "balkon", True),
        ("Es gibt keinen Balkon.", "balkon", False),
        ("Ein Aufzug ist vorhanden.", "aufzug", False),
        ("Ein Aufzug ist nicht vorhanden.", "aufzug", True),
    ],
)
def test_german_is_learnt_from_its_own_texts(flats, text, field, true):
    assert {claim[1:] for claim in read(flats, FLAT, text)} == {(field, true)}


def test_numbers_go_to_the_record_that_is_named(matches):
    text = "Zoe Quill scored 12 goals, while Reed scored 12 goals. Dee Holt averages 9 goals this season."
    [claims] = c2t.verify([text], [MATCH], matches)
    assert [(c.record, c.field, c.true, c.actual) for c in claims] == [(1, "goals", False, 7), (0, "goals", True, 12)]


def test_pronoun_is_checked_but_not_counted(matches):
    [claims] = c2t.verify(["Ann Reed made 3 fouls. She scored 11 goals."], [MATCH], matches)
    assert [(c.record, c.true, c.direct) for c in claims] == [(0, True, True), (0, False, False)]


def test_player_from_another_match_is_false(matches):
    [[claim]] = c2t.verify(["Gia Pike made 3 fouls."], [MATCH], matches)
    assert (claim.record, claim.entity, claim.true) == (None, "Gia Pike", False)


def test_a_clock_time_is_no_exact_form_of_a_number():
    assert EXACT not in fits(1200).get(12.0, ())


def test_content_scores_count_different_statements(houses):
    example = msgspec.structs.replace(HOUSE, text=["It has 5 rooms and 2 baths. The price is £450,000."])
    output = ["There are 2 baths and five rooms. It has 5 rooms. This house is in Dent. Extras: loft and porch."]
    [scores] = c2t.evaluate(output, [example], houses, resamples=0)
    wanted = {"rg_count": 4, "rg_precision": 80, "cs_precision": 40, "cs_recall": 200 / 3, "co": 20}
    assert {metric: scores[metric] for metric in wanted} == pytest.approx(wanted)


def test_texts_that_state_nothing_are_refused():
    with pytest.raises(c2t.C2TError, match="no text states any value"):
        c2t.train(
            [Example(str(i), [Record("row", {"size": f"size {i}"})], ["Hello there."]) for i in range(5)], "verifier"
        )


def test_command_names_the_right_value_and_can_fail(houses, cli, tmp_path):
    houses.save(tmp_path / "model")
    (tmp_path / "data.jsonl").write_bytes(msgspec.json.encode(HOUSE))
    text = "It has 4 rooms and 2 baths. It has no garden."
    command = ("verify", "-", "--data", tmp_path / "data.jsonl", "--model", tmp_path / "model")
    assert 'FALSE row, rooms: "4", but the record has 5' in cli(*command, "--strict", stdin=text, status=1).stdout
    line = json.loads(cli(*command, "--format", "jsonl", "--fail-under", 60, stdin=text).stdout)
    assert line == {"id": "h", "claims": msgspec.to_builtins(c2t.verify([text], [HOUSE], houses)[0])}
    assert "1 of 3 statements" in cli(*command, "--fail-under", 70, stdin=text, status=1).stderr


def test_model_without_a_verifier_says_how_to_add_one():
    model = c2t.train([msgspec.structs.replace(HOUSE, text=["It has 5 rooms."])], "retrieval")
    with pytest.raises(c2t.C2TError, match="--system verifier"):
        c2t.verify(["It has 5 rooms."], [HOUSE], model)
