from itertools import combinations

import pytest
from hypothesis import given
from hypothesis import strategies as st

import c2t
from c2t import report, sample
from c2t.errors import C2TError
from c2t.evaluation import Score
from c2t.readers import native
from c2t.report import chart
from c2t.report.examples import shown_examples


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder, examples = tmp_path_factory.mktemp("compare"), sample.examples(60)
    for system in ("retrieval", "template"):
        c2t.train(examples[:30], system).save(folder / "model")
    (folder / "test.jsonl").write_bytes(b"".join(map(native.encode, examples[30:])))
    (folder / "people.txt").write_text("".join(f"{example.text[0]}\n" for example in examples[30:]))
    return folder


def test_command_scores_every_system_and_outside_file(cli, folder):
    page = folder / "new" / "page.html"
    done = cli("compare", "--model", folder / "model", folder / "test.jsonl", folder / "people.txt", "--out", page)
    names, bleu = (line.split() for line in done.stdout.splitlines()[:2])
    assert names == ["retrieval", "template", "people"]
    assert bleu[-2] == "100.00"
    assert "a verifier learnt from these 30 examples" in done.stdout
    assert "Fluency against truth" in page.read_text(encoding="utf-8")


def test_command_does_not_write_over_its_input(cli, folder):
    done = cli("compare", folder / "test.jsonl", folder / "people.txt", "--out", folder / "people.txt", status=1)
    assert "is an input" in done.stderr


@pytest.mark.parametrize(
    ("systems", "outputs", "message"),
    [
        (["retreival"], {}, "no system 'retreival'"),
        ([], {"template": ["a"] * 30}, "both a system and an output"),
        ([], {"short": ["a"]}, "short has 1 texts, but the data has 30"),
    ],
)
def test_faults_are_refused(folder, systems, outputs, message):
    with pytest.raises(C2TError, match=message):
        report.compare(c2t.read(folder / "test.jsonl"), c2t.load(folder / "model"), systems, outputs)


def test_only_the_named_systems_run(folder):
    bare = [c2t.Example(example.id, example.records) for example in c2t.read(folder / "test.jsonl")]
    assert list(report.compare(bare, c2t.load(folder / "model"), ["template"]).speeds) == ["template"]


def test_faults_are_counted_for_each_system(comparison):
    rows = [shown.row for shown in shown_examples(comparison)]
    assert [rows[150][fault] for fault in ("false", "omitted", "repeated")] == [[0, 1], [0, 1], [0, 1]]
    assert rows[3]["omitted"] == [0, 2]
    assert rows[0]["disagreement"] == 0 < rows[150]["disagreement"] < rows[3]["disagreement"] <= 1


@given(st.lists(st.tuples(st.floats(0, 100), st.floats(0, 100)), min_size=1, max_size=8))
def test_chart_keeps_dots_inside_and_labels_apart(places):
    drawn = chart.chart({f"system {i}": (Score(x), Score(y)) for i, (x, y) in enumerate(places)}).points.values()
    assert all(chart.LEFT <= point.x <= chart.RIGHT and chart.TOP <= point.y <= chart.BOTTOM for point in drawn)
    assert not any(one.box.meets(other.box) for one, other in combinations(drawn, 2))
