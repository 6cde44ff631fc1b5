import csv
from pathlib import Path

import pytest
from openpyxl import load_workbook

import c2t
from c2t import Example, Generation, Record, Style, spreadsheets
from c2t.generation import Span
from c2t.readers.options import Reading
from c2t.review import sheet
from c2t.review.reasons import Reviewer

LISTINGS = Path(__file__).parents[3] / "data" / "listings.csv"
INPUTS = {
    "no texts": "ID;Zip;Size\n007;01234;2,5\n008;90210;-3\n",
    "old texts": "ID,Name,Description\n007,=1+1,Old.\n008,'@x,Older.\n",
    "groups": "id,record type,low,text\nd1,temp,9,Old.\nd1,wind,3,Old.\nd2,temp,1,Older.\n",
    "records": '{"id": "a", "records": [{"type": "t", "entity": "Al", "fields": {"n": 1, "tags": ["x", "y"]}},'
    ' {"type": "u", "fields": {"ok": true}}]}\n{"id": "b", "records": [{"type": "t", "fields": {"n": 2.5}}]}\n',
}


def review(source, target, texts):
    examples = c2t.read(source)
    entries = [sheet.Entry(x, [text, "Another."], ["a reason"]) for x, text in zip(examples, texts, strict=True)]
    sheet.write(target, entries, str(source), Reading())
    return examples


@pytest.mark.parametrize("suffix", spreadsheets.SUFFIXES)
@pytest.mark.parametrize("form", INPUTS)
def test_a_sheet_reads_back_as_the_same_records_with_the_new_texts(tmp_path, form, suffix):
    (tmp_path / "input").write_text(INPUTS[form])
    examples = review(tmp_path / "input", tmp_path / f"first{suffix}", ["=New, é.", "-Newer."])
    review(tmp_path / f"first{suffix}", tmp_path / f"second{suffix}", ["One.", "Two."])
    for name, texts in (("first", ["=New, é.", "-Newer."]), ("second", ["One.", "Two."])):
        found = c2t.read(tmp_path / f"{name}{suffix}", text_column="description")
        assert [(x.id, x.records) for x in found] == [(x.id, x.records) for x in examples]
        assert [x.text for x in found] == [[text] for text in texts]


def test_the_input_columns_are_kept_and_no_cell_is_a_formula(tmp_path):
    (tmp_path / "input").write_text(INPUTS["old texts"])
    for name in ("out.xlsx", "out.csv"):
        review(tmp_path / "input", tmp_path / name, ["=SUM(A1)", "+1 for it"])
    header, first, _ = load_workbook(tmp_path / "out.xlsx").active.iter_rows()
    assert [c.value for c in header] == [
        "ID",
        "Name",
        "Description",
        "c2t text (description)",
        "c2t review",
        "c2t option 2",
    ]
    assert [cell.value for cell in first] == ["007", "=1+1", "Old.", "=SUM(A1)", "a reason", "Another."]
    assert {cell.data_type for cell in first} == {"s"}
    _, first, second = csv.reader((tmp_path / "out.csv").read_text(encoding="utf-8-sig").splitlines())
    assert (first[1], first[3], second[1], second[3]) == ("'=1+1", "'=SUM(A1)", "'@x", "'+1 for it")


def test_the_reasons_name_what_is_unusual_and_nothing_else():
    homes = c2t.read(LISTINGS)[:150]
    part = c2t.train(homes, "retrieval").part()
    fields = homes[2].records[0].fields | {"postcode": "ZZ1 1ZZ"}
    said = Generation(
        "x", "", [[0]], [Span(0, 1, 0, name) for name in fields.keys() - {"postcode", "garden", "features"}]
    )
    assert Reviewer(part, Style()).reasons(Example("x", [Record("row", fields)]), said) == []
    odd = Example(
        "x", [Record("row", fields | {"type": "castle", "price": 1, "features": ["home office"], "moat": True})]
    )
    del odd.records[0].fields["town"]
    unknown, empty, unseen, extreme, omitted = Reviewer(part, Style()).reasons(odd, said)
    assert unknown.startswith("field 'moat' was not")
    assert (unseen, omitted) == ("type 'castle' was not in the training data", "omits features (home office)")
    assert empty.startswith("town is empty")
    assert extreme.startswith("price 1 is outside the training range")
    assert Reviewer(part, Style(hide=("features", "type", "town"))).reasons(odd, said) == [unknown, extreme]
