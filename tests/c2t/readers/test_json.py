import gzip
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec import structs

from c2t import C2TError, Example, Record
from c2t.readers import limits, native

LINE = '{"id": 1, "records": [{"type": "t", "fields": {"a": 1, "b": null, "c": ""}}], "text": "One."}\n'
SHOP = {
    "ID": "007",
    "Name": "Café Zoë",
    "address": {"zip": "01234", "city": "Ulm"},
    "price": "1,250.50",
    "tags": ["tea", "cake"],
    "rooms": [{"name": "Hall", "seats": 40}],
    "Description": "A café.",
}

names = st.text(min_size=1, max_size=6)
scalars = names | st.integers(-(10**12), 10**12) | st.floats(allow_nan=False, allow_infinity=False) | st.booleans()
fields = st.dictionaries(names, scalars | st.lists(scalars, min_size=1, max_size=3), max_size=3)
records = st.lists(st.builds(Record, names, fields, st.none() | names), max_size=3)
plans = st.none() | st.lists(st.lists(st.integers(0, 2) | st.tuples(st.integers(0, 2), names), max_size=2), max_size=2)
examples = st.builds(Example, names, records, st.lists(names.filter(str.strip), max_size=2), plans, plans)


@given(st.lists(examples, min_size=1, max_size=3))
def test_any_examples_survive_json_lines(read, written):
    found = read("any.jsonl", b"".join(map(native.encode, written)))
    assert [structs.replace(example, origin="") for example in found] == written


def test_null_and_empty_fields_are_absent(read):
    [example] = read("a.jsonl", f"\ufeff\n{LINE}")
    assert (example.id, example.records, example.text) == ("1", [Record("t", {"a": 1})], ["One."])
    assert example.origin.endswith("a.jsonl:2")


def test_a_misspelt_key_is_named(read, caplog):
    read("a.jsonl", LINE.replace("text", "txet"))
    assert "a.jsonl:1: the key 'txet' is not read (did you mean 'text'?)" in caplog.text


@pytest.mark.parametrize(
    "content",
    [json.dumps(SHOP), json.dumps([SHOP]), json.dumps(SHOP, indent=1), json.dumps({"shops": [SHOP]}, indent=2)],
)
def test_a_plain_object_is_a_row_and_its_lists_of_objects_are_records(read, content):
    [example] = read("shops.json", content)
    assert (example.id, example.text) == ("007", ["A café."])
    own = {"name": "Café Zoë", "address.zip": "01234", "address.city": "Ulm", "price": 1250.5, "tags": ["tea", "cake"]}
    assert example.records == [Record("row", own), Record("rooms", {"seats": 40}, "Hall")]


def test_each_object_of_a_document_knows_its_line(read):
    found = read("two.json", json.dumps([{"a": 1}, {"a": 1}], indent=1))
    assert [example.origin.rpartition(":")[2] for example in found] == ["2", "5"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (LINE + LINE[:40], ":2: the JSON is cut short"),
        (LINE + LINE.replace("null", "NaN"), ":2: JSON is malformed: invalid character, near .*NaN"),
        (LINE.replace('"type": "t", ', ""), ":1: record 0: .*missing required field `type`"),
        (LINE.replace("fields", "feilds"), ":1: record 0: .*unknown field `feilds`"),
        ('[\n{"a": 1},\n{"a": oops}]', ":3: JSON is malformed"),
        ('{"a": [[1]]}', ":1: 'a' is a list of lists"),
        ('{"a": 1, "A": 2}', ":1: some keys differ only in case"),
        ('{"a":' * 30 + "1" + "}" * 30, ":1: objects are nested deeper than the limit"),
        (gzip.compress(LINE.encode(), mtime=0)[:-9], "the gzip file is damaged"),
        (LINE.replace("One", "Zoë").encode("cp1252"), ":1: this is not utf-8 text; .* --encoding"),
    ],
)
def test_a_fault_is_named_with_its_line(read, content, message):
    with pytest.raises(C2TError, match=message):
        read("bad.json", content)


@pytest.mark.parametrize(
    ("item", "message"),
    [
        ({"records": [{"type": "t"}] * (limits.RECORDS + 1)}, "5,001 records; the limit is 5,000"),
        ({"records": [], "text": "a" * (limits.TEXT + 1)}, "characters in a text; the limit is 50,000"),
        ({"records": [], "text": "a" * limits.LINE}, "the line is longer than the limit"),
    ],
    ids=["records", "text", "line"],
)
def test_input_past_a_limit_is_refused(read, item, message):
    with pytest.raises(C2TError, match=f":2: .*{message}"):
        read("large.jsonl", LINE + json.dumps(item))
