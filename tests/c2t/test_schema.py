import pytest

import c2t
from c2t import C2TError, Example, Record
from c2t.schema import Schema


def example(record_type="shop", plan=None, **fields):
    return Example("x", [Record(record_type, fields)], plan=plan, origin="new.csv:7")


@pytest.fixture(scope="module")
def schema():
    rows = [
        {"name": f"Shop {i}", "zip": f"0{i}", "kind": ("bar", "café")[i % 2], "floor area": 10 + i}
        | {"vegan": i < 5, "tags": ["tea", "cake"], "opened": f"2020-01-{i + 1:02}"}
        for i in range(20)
    ]
    del rows[0]["zip"]
    return Schema.infer([Example(str(i), [Record("shop", row)], [f"Visit Shop {i}."]) for i, row in enumerate(rows)])


def test_kinds_are_inferred_and_fields_keep_their_order(schema):
    assert list(schema.types["shop"].items())[:4] == [
        ("name", "string"),
        ("zip", "category"),
        ("kind", "category"),
        ("floor area", "number"),
    ]


def test_a_declared_kind_is_kept():
    assert Schema.infer([Example("x", [Record("t", {"a": 1}, kinds={"a": "symbol"})])]).types == {"t": {"a": "symbol"}}


def test_one_row_is_read_as_the_training_file_was(schema, caplog):
    given = example("row", opened=45366, Floor_Area="12", zip=90210, KIND="Bar", vegan="Yes", tags="tea, scones")
    [record] = schema.conform(given, set()).records
    assert (record.type, caplog.text) == ("shop", "")
    assert list(record.fields.items()) == [
        *[("zip", "90210"), ("kind", "bar"), ("floor area", 12)],
        *[("vegan", True), ("tags", ["tea", "scones"]), ("opened", "2024-03-15")],
    ]


@pytest.mark.parametrize(
    ("given", "message"),
    [
        (example(nmae="Z"), "field 'nmae' of 'shop' was not in the training data (did you mean 'name'?)"),
        (example("shpo", name="Z"), "record type 'shpo' was not in the training data (did you mean 'shop'?)"),
    ],
)
def test_a_misspelt_name_is_kept_and_named_once(schema, caplog, given, message):
    warned = set()
    assert [schema.conform(given, warned), schema.conform(given, warned)] == [given, given]
    assert caplog.messages == [f"new.csv:7: {message}"]


@pytest.mark.parametrize(
    ("given", "message"),
    [
        (Example("x", [], origin="new.csv:7"), "the example has no records"),
        (example("row", colour="red"), "none of the row's fields was in the training data"),
        (example(plan=[[1]], name="Z"), "the plan names record 1"),
        (example(name="Z", NAME="Y"), "two fields of 'shop' are both 'name'"),
        (example(name="Z" * 10_001), "the field 'name' has 10,001 characters; the limit is 10,000"),
    ],
)
def test_what_cannot_be_decoded_is_refused_with_its_line(schema, given, message):
    with pytest.raises(C2TError, match=f"new.csv:7: {message}"):
        schema.conform(given, set())


@pytest.mark.parametrize(
    ("field", "value", "surprise"),
    [
        ("kind", "bar", None),
        ("kind", "spa", "was not in the training data"),
        ("name", "A new name", None),
        ("floor area", 29, None),
        ("floor area", 30, "is outside the training range, 10 to 29"),
        ("floor area", "large", "is not a number"),
        ("opened", "soon", "is not a date"),
    ],
)
def test_a_new_value_surprises_only_where_new_values_were_rare(schema, field, value, surprise):
    assert schema.seen["shop"][field].surprise(value) == surprise


def test_training_files_may_spell_a_field_in_different_ways():
    examples = [Example("x", [Record("t", {name: "pub"})], ["A pub."]) for name in ("eatType", "eattype", "EATTYPE")]
    assert list(c2t.train(examples, "template").descriptions["template"].schema.types["t"]) == ["eatType"]


def test_a_model_of_rows_takes_any_type_with_its_fields_and_names_the_others(caplog):
    schema = Schema.infer([example("row", name="A")])
    given = Example("x", [Record("shop", {"Name": "B"}), Record("owner", {"age": 50})])
    assert [record.type for record in schema.conform(given, set()).records] == ["row", "owner"]
    assert "record type 'owner' was not in the training data" in caplog.text
