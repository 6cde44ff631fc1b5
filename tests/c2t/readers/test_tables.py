import csv
import io
import json
from contextlib import suppress
from datetime import date

import hypothesis
import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl import Workbook

from c2t import C2TError, Record

HEADER = ["id", "name", "zip", "price", "weight", "opened", "vegan", "text"]
ROWS = [
    ["007", "Café Zoë", "01234", "1250", "2.5", "2024-03-15", "yes", 'Tea; cake, and "more".'],
    ["008", "The Mill", "90210", "-45", "0.75", "2023-11-02", "no", "Beer."],
]
FIELDS = [
    {"name": "Café Zoë", "zip": "01234", "price": 1250, "weight": 2.5, "opened": "2024-03-15", "vegan": True},
    {"name": "The Mill", "zip": "90210", "price": -45, "weight": 0.75, "opened": "2023-11-02", "vegan": False},
]
EXPECTED = [(row[0], [Record("row", fields)], [row[-1]]) for row, fields in zip(ROWS, FIELDS, strict=True)]


def delimited(rows, delimiter=","):
    file = io.StringIO()
    csv.writer(file, delimiter=delimiter).writerows(rows)
    return file.getvalue()


def workbook(rows, formats=None, cover=False):
    book, file = Workbook(), io.BytesIO()
    sheet = book.create_sheet("Shops") if cover else book.active
    book.active["A1"] = "Notes" if cover else None
    for line, row in enumerate(rows, 1):
        for column, value in enumerate(row, 1):
            sheet.cell(line, column, value)
    for place, style in (formats or {}).items():
        sheet[place].number_format = style
    book.save(file)
    return file.getvalue()


def respelt(**columns):
    given = {HEADER.index(name): cells for name, cells in columns.items()}
    return [
        HEADER,
        *([given[j][i] if j in given else cell for j, cell in enumerate(row)] for i, row in enumerate(ROWS)),
    ]


def contents(examples):
    return [(example.id, example.records, example.text) for example in examples]


FORMATS = {
    "commas.csv": delimited,
    "semicolons.csv": lambda rows: delimited(rows, ";"),
    "marked.csv": lambda rows: "\ufeff" + delimited(rows),
    "tabs.tsv": lambda rows: delimited(rows, "\t"),
    "book.xlsx": workbook,
}
SPELLINGS = {
    "plain": [HEADER, *ROWS],
    "capitals": [[f" {name.upper()}" for name in HEADER], *ROWS],
    "decimal commas": respelt(price=["1.250,00 €", "-45,00 €"], weight=["2,5", "0,75"]),
    "money": respelt(price=["$1,250", "($45)"]),
    "spaced thousands": respelt(price=["1\u00a0250", "45-"], weight=["２．５", ".75"]),
    "day first": respelt(opened=["15/03/2024", "02/11/2023"]),
    "month first": respelt(opened=["3/15/2024", "11/2/2023"]),
    "dotted dates": respelt(opened=["15.03.2024", "2.11.2023"]),
    "named months": respelt(opened=["March 15th, 2024", "2 Nov 2023"]),
    "truths": respelt(vegan=["TRUE", "FALSE"]),
    "decomposed accents": respelt(name=["Cafe\u0301  Zoe\u0308", " The Mill "]),
}
LAYOUTS = {
    "title": [["Shops, spring"], [], HEADER, *ROWS],
    "padded title": [["Shops", *[""] * 7], HEADER, *ROWS],
    "empty rows": [[], HEADER, [""] * 8, ROWS[0], [], ROWS[1], [""] * 8],
    "row numbers": [[number, *row] for number, row in zip(["", "0", "1"], [HEADER, *ROWS], strict=True)],
    "second header": [HEADER, ROWS[0], HEADER, ROWS[1]],
}


@pytest.mark.parametrize("name", FORMATS)
@pytest.mark.parametrize("form", SPELLINGS | LAYOUTS)
def test_each_form_of_each_format_gives_the_same_examples(read, name, form):
    assert contents(read(name, FORMATS[name]((SPELLINGS | LAYOUTS)[form]))) == EXPECTED


@pytest.mark.parametrize("form", SPELLINGS)
def test_each_spelling_in_json_gives_the_same_examples(read, form):
    header, *rows = SPELLINGS[form]
    objects = [dict(zip(header, row, strict=True)) for row in rows]
    assert contents(read("shops.json", "\ufeff" + json.dumps(objects))) == EXPECTED


def test_a_workbook_is_read_as_it_shows(read):
    rows = respelt(id=[7, 8], zip=[1234, 90210], price=[1250.0, -45], weight=[0.025, 0.0075], vegan=[True, False])
    rows[1][5], rows[2][5] = date(2024, 3, 15), date(2023, 11, 2)
    formats = {"A2": "000", "A3": "000", "C2": "00000", "E2": "0.0%", "E3": "0.00%"}
    assert contents(read("shown.xlsx", workbook(rows, formats, cover=True))) == EXPECTED


def test_another_encoding_is_asked_for_and_then_read(read):
    content = delimited([HEADER, *ROWS]).encode("cp1252")
    with pytest.raises(C2TError, match=r"old.csv:2: .*--encoding"):
        read("old.csv", content)
    assert contents(read("old.csv", content, encoding="cp1252")) == EXPECTED


@pytest.mark.parametrize(
    ("cell", "message", "option", "value"),
    [
        ("1.234", "can be 1.234 or 1234; say which with --decimal", {"decimal": "comma"}, 1234),
        ("01/02/2024", "can be 2024-02-01 or 2024-01-02; .*--date-order", {"date_order": "mdy"}, "2024-01-02"),
    ],
)
def test_an_ambiguous_cell_is_named_and_an_option_settles_it(read, cell, message, option, value):
    with pytest.raises(C2TError, match=f":2: '{cell}' in 'x' {message}"):
        read("a.csv", f"x;text\n{cell};One.\n")
    assert read("a.csv", f"x;text\n{cell};One.\n", **option)[0].records[0].fields == {"x": value}


def test_the_text_column_is_named_in_any_case(read):
    [example] = read("a.csv", "Name,Blurb\nZoë,Nice.\n", text_column="BLURB")
    assert (example.records[0].fields, example.text) == ({"name": "Zoë"}, ["Nice."])


def test_lists_are_split_and_addresses_are_not(read):
    found = read("a.csv", 'tags,place\ntea; cake,"1 Mill Lane, Ulm"\nbeer,"2 Elm Road, Bonn"\n')
    assert [example.records[0].fields["tags"] for example in found] == [["tea", "cake"], ["beer"]]
    assert found[0].records[0].fields["place"] == "1 Mill Lane, Ulm"


@pytest.mark.parametrize(
    ("content", "options"),
    [
        ("id,type,low,text\nd1,temp,9,Cold.\nd2,temp,20,Warm.\nd1,wind,3,Cold.\nd2,wind,5,\n", {}),
        ("id,record type,low,text\nd1,temp,9,Cold.\n,wind,3,\nd2,temp,20,Warm.\n,wind,5,\n", {}),
        (
            "Day,What,low,text\nd1,temp,9,Cold.\nd1,wind,3,\nd2,temp,20,Warm.\nd2,wind,5,\n",
            {"group_by": "day", "type_column": "what"},
        ),
    ],
)
def test_rows_that_share_an_id_are_the_records_of_one_example(read, content, options):
    assert contents(read("days.csv", content, **options)) == [
        ("d1", [Record("temp", {"low": 9}), Record("wind", {"low": 3})], ["Cold."]),
        ("d2", [Record("temp", {"low": 20}), Record("wind", {"low": 5})], ["Warm."]),
    ]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a,b\n1,2\n3,4\n5,6,7\n", ":4: the row has 3 cells, but the header has 2"),
        ('a,b\n1,"two\n', ":2: a quoted cell does not end"),
        ("a,A\n1,2\n", ":1: 2 columns are headed 'a'"),
        (b"PK\x03\x04broken", "not a readable xlsx workbook"),
        (b"\xd0\xcf\x11\xe0old", "save it as plain .xlsx"),
    ],
)
def test_a_fault_is_named(read, content, message):
    with pytest.raises(C2TError, match=message):
        read("bad.csv", content)


@pytest.mark.parametrize(
    ("cell", "message"), [("about 5", "holds numbers, but this cell is 'about 5'"), ("#REF!", "shows the error #REF!")]
)
def test_a_stray_cell_among_numbers_gets_a_warning(read, caplog, cell, message):
    read("a.xlsx", workbook([["name", "size"], ["a", 1], ["b", 2], ["c", cell]]))
    assert f"a.xlsx:4: the column 'size' {message}" in caplog.text


@given(st.lists(st.integers(-(10**11), 10**11), min_size=1, max_size=4), st.sampled_from([",.", ".,", " ,", "'."]))
def test_any_amounts_read_back_under_each_convention(read, cents, marks):
    cells = [f"{amount / 100:,.2f}".translate(str.maketrans(",.", marks)) for amount in cents]
    found = read("a.csv", delimited([["name", "x"], *(["n", cell] for cell in cells)], ";"))
    assert [example.records[0].fields["x"] for example in found] == [amount / 100 for amount in cents]


@given(st.dates(date(1900, 1, 1)), st.sampled_from(["%d/%m/%Y", "%d.%m.%Y", "%Y/%m/%d", "%a, %d %b %Y", "%B %d, %Y"]))
def test_any_date_reads_back(read, day, layout):
    [example] = read("a.csv", delimited([["name", "x"], ["n", day.strftime(layout)]]), date_order="dmy")
    assert example.records[0].fields["x"] == day.isoformat()


@hypothesis.example(texts=["\t\n\t;", "\t\n\t;"], delimiter=",")
@given(st.lists(st.text('ab ,;"\t\n|é', max_size=12), min_size=1, max_size=4), st.sampled_from(",;\t"))
def test_any_texts_survive_quoting(read, texts, delimiter):
    found = read("a.csv", delimited([["id", "n", "text"], *([i, 1, t] for i, t in enumerate(texts))], delimiter))
    assert [" ".join(example.text) for example in found] == [" ".join(text.split()) for text in texts]


@given(st.text('ab01,;."\t\n\r -/$%()[]e', max_size=40))
def test_any_characters_are_read_or_refused_plainly(read, content):
    with suppress(C2TError):
        assert all("any.csv:" in example.origin for example in read("any.csv", content))


def test_a_formula_without_a_saved_result_is_named(read, caplog):
    read("a.xlsx", workbook([["name", "size"], ["a", "=1+1"]]))
    assert "a.xlsx:2: the formula in B2 has no saved result" in caplog.text
