import msgspec
import networkx
import nltk
import pytest
from typer.testing import CliRunner

import c2t
from c2t import sample
from c2t.errors import C2TError
from decoders.grammar_command import app


def grammar(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


def write(path, examples):
    path.write_bytes(msgspec.json.Encoder().encode_lines(examples))
    return path


@pytest.fixture(scope="module")
def induced(tmp_path_factory):
    folder = tmp_path_factory.mktemp("grammar")
    corpus = write(folder / "train.jsonl", sample.examples(60, aligned=True))
    dev = write(folder / "new.jsonl", sample.examples(7, seed=1, aligned=True))
    return folder, grammar("induce", corpus, "--plan", "rst", "--dev", dev, "--out", folder).stdout


def test_induce_reports_held_out_coverage_and_likelihood(induced):
    row = next(line.split() for line in induced[1].splitlines() if line.startswith("new.jsonl"))
    assert row[1] == "7" and row[2].endswith("%") and float(row[3]) < 0


def test_show_lists_plans_with_their_texts(induced):
    listed = grammar("show", induced[0], "--top", "2").stdout
    assert any(f"{example.id}: {example.text[0]}\n" in listed for example in sample.examples(60))
    assert "   2. " in listed and "   3. " not in listed


def test_show_exports_by_format_or_suffix(induced, tmp_path):
    rules = nltk.PCFG.fromstring(grammar("show", "--model", induced[0], "--format", "pcfg").stdout).productions()
    grammar("show", induced[0], "--out", tmp_path / "g.graphml")
    kinds = [kind for _, kind in networkx.read_graphml(tmp_path / "g.graphml").nodes(data="kind")]
    assert kinds.count("rule") == len(rules) > 10
    assert grammar("show", induced[0], "--format", "svg").stdout.startswith("<svg")
    with pytest.raises(C2TError, match="no plan 999"):
        grammar("show", induced[0], "--format", "svg", "--number", "999")


def test_a_table_is_planned_by_its_columns(tmp_path):
    rows = [f"Inn{i},{20 + i},Pay {20 + i} a night. Ask for Inn{i}." for i in range(30)]
    (tmp_path / "inns.csv").write_text("\n".join(["name,price,text", *rows]))
    grammar("induce", tmp_path / "inns.csv", "--out", tmp_path)
    assert "100.0%  price | name" in grammar("show", tmp_path).stdout


def test_a_default_model_lists_its_phrases_with_their_rows(tmp_path):
    c2t.train(sample.examples(30)).save(tmp_path)
    assert "from walk-" in grammar("show", tmp_path).stdout


def test_faults_are_named(tmp_path):
    assert grammar("show").exit_code == 2
    c2t.train(sample.examples(10), "retrieval").save(tmp_path)
    with pytest.raises(C2TError, match="no plan grammar"):
        grammar("show", tmp_path)
    (tmp_path / "plans.json").write_text('{"rules": 1}')
    with pytest.raises(C2TError, match="damaged"):
        grammar("show", tmp_path)
