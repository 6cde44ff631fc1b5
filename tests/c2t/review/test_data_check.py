import json

import pytest
from msgspec import structs

from c2t import Example, Record, sample
from c2t.review.data import check


@pytest.fixture(scope="module")
def report():
    train = sample.examples(120)
    for number, example in enumerate(train, 1):
        example.origin = f"train:{number}"
        example.records[0].fields["warden"] = f"w{number % 3}"
    train[3].text = [train[3].text[0] + " It was built in 1887."]
    train[4].records[0].fields["km"] = "far"
    train[5].records[0].fields["grade"] = "EASY"
    train[6].text = []
    train.append(structs.replace(train[0], origin="train:121"))
    test = [
        structs.replace(train[1], origin="test:1"),
        Example("new", [Record("route", {"kms": 3})], ["Short."], origin="test:2"),
        Example("empty", [], ["Nothing."], origin="test:3"),
    ]
    return check({"train": train, "test": test})


@pytest.mark.parametrize(
    ("title", "case"),
    [
        ("Examples without a text", "train:7"),
        ("Words among numbers", "train:5: route.km is 'far'"),
        ("Values that differ only in letter case", "'EASY' (1)"),
        ("Names that the first file lacks", "test:2: field 'kms' of 'route'"),
        ("Repeated ids", "train:121 repeats train:1"),
        ("Repeated inputs", "train:121 repeats train:1"),
        ("Repeated texts", "train:121 repeats train:1"),
        ("Overlap between files: inputs", "test:1 repeats train:2"),
        ("Overlap between files: texts", "test:1 repeats train:2"),
        ("Fields never mentioned", "route.warden"),
    ],
)
def test_each_planted_problem_is_found_and_no_other(report, title, case):
    [found] = report.findings[title]
    assert case in found


def test_a_number_that_no_record_holds_is_found(report):
    assert "train:4: was built in [1887]." in report.findings["Text that no record supports"]


def test_sizes_and_fields_are_summed_up(report):
    assert [(size.examples, size.texts) for size in report.sizes] == [(121, 120), (3, 3)]
    fields = {field.field: field for field in report.fields}
    assert (fields["route.name"].mentioned, fields["route.warden"].distinct) == (1.0, 3)
    assert report.refused == ["test:3: the example has no records"]


def test_the_command_reports_and_then_fails_on_a_row_without_records(cli, tmp_path):
    (tmp_path / "a.csv").write_text("id,name,text\n1,[b]Zoë,Zoë is here.\n2,,Nobody.\n", encoding="utf-8")
    done = cli("data", "check", tmp_path / "a.csv", status=1)
    assert "[b]Zoë" in done.stdout
    assert "a.csv:3: the example has no records" in done.stderr
    assert json.loads(cli("data", "check", tmp_path / "a.csv", "--json", status=1).stdout)["sizes"][0]["examples"] == 2
