import json

import msgspec
import pytest

import c2t
from c2t import Example, Generation, Record
from c2t.evaluation.tables import table

EXAMPLES = [
    Example(
        str(i), [Record("sky", {"low": i, "wind": "north west"})], [f"A low of {i}, with a north-west wind."], [[0]]
    )
    for i in range(20)
]
GOOD = [example.text[0] for example in EXAMPLES]
POOR = ["It will be windy all day. It will be windy all day."] * 20


def test_each_output_is_tested_against_the_first():
    good, poor, again = c2t.evaluate({"good": GOOD, "poor": POOR, "again": GOOD}, EXAMPLES)
    assert good["bleu"] == pytest.approx(100)
    assert good.scores["bleu"].p is None
    assert poor.scores["bleu"].p < 0.01
    assert again.scores["bleu"].p == 1


def test_words_alone_give_values_stated_repeats_sameness_and_length():
    good, poor = c2t.evaluate({"good": GOOD, "poor": POOR}, EXAMPLES)
    assert [poor[metric] for metric in ("stated", "repeats", "alike", "length")] == [0, 50, 100, 14]
    assert [good["stated"], good["repeats"]] == [100, 0]
    assert good["alike"] == pytest.approx(100 * 9 / 12)  # three of twelve trigrams hold the number


def test_one_mention_states_one_of_two_equal_values():
    examples = [Example("1", [Record("sky", {"low": 5, "high": 5.0})])] * 3
    [scores] = c2t.evaluate(["5", "5 5", "15"], examples)
    assert scores.per_example("stated") == [50, 100, 0]


def test_data_without_references_gets_what_needs_none(caplog):
    [scores] = c2t.evaluate(GOOD, [Example(example.id, example.records) for example in EXAMPLES])
    assert list(scores.scores) == ["stated", "repeats", "alike", "length"]
    assert "20 of 20 examples have no reference" in caplog.text


def test_plans_are_scored_when_the_output_has_them():
    planned = [Generation(example.id, "Windy.", [[0, 1]], []) for example in EXAMPLES]
    plain, scores = c2t.evaluate({"plain": GOOD, "planned": planned}, EXAMPLES)
    assert "plan_recall" not in plain.scores
    assert [scores["plan_precision"], scores["plan_recall"]] == [50, 100]


@pytest.mark.parametrize(
    ("style", "row"),
    [("table", "BLEU     100.00"), ("markdown", r"| a\_\|% | 100.00 |"), ("latex", r"a\_\textbar{}\% & 100.00 &")],
)
def test_tables_keep_names_as_text(style, row):
    assert row in table(c2t.evaluate({"a_|%": GOOD}, EXAMPLES, resamples=0), style)


def test_command_gives_one_json_object_for_each_file(cli, tmp_path):
    (tmp_path / "data.jsonl").write_bytes(msgspec.json.Encoder().encode_lines(EXAMPLES))
    (tmp_path / "lower.txt").write_text("\n".join(GOOD).lower())
    lines = [{"id": example.id, "text": example.text[0]} for example in reversed(EXAMPLES)]
    (tmp_path / "joined.jsonl").write_bytes(msgspec.json.Encoder().encode_lines(lines))
    files = [tmp_path / "lower.txt", tmp_path / "joined.jsonl"]
    lower, joined = json.loads(
        cli("evaluate", *files, "--data", tmp_path / "data.jsonl", "--json", "--paper-bleu").stdout
    )
    assert lower["bleu"] < joined["bleu"] == pytest.approx(100)
    assert joined["p_values"]["bleu"] < 0.01
    assert "case:mixed" in joined["signatures"]["bleu"]
