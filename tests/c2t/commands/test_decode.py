import json
import subprocess
import sys
from itertools import islice

import pytest

import c2t
from c2t import C2TError, sample
from c2t.readers import native
from c2t.readers.batches import batches
from c2t.readers.options import Reading
from c2t.readers.plans import Plans


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("decode")
    examples = sample.examples(40)
    c2t.train(examples[3:], "template").save(folder / "model")
    (folder / "new.jsonl").write_bytes(b"".join(map(native.encode, examples[:3])))
    return folder


def test_each_line_of_an_open_pipe_is_answered_until_a_bad_one(folder):
    lines = (folder / "new.jsonl").read_text().splitlines()
    expected = c2t.load(folder / "model").generate(c2t.read(folder / "new.jsonl"))
    command = [sys.executable, "-m", "c2t", "decode", "--model", folder / "model", "-"]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(command, encoding="utf-8", **pipes) as process:
        for line, generation in zip(lines, expected, strict=True):
            print(line, file=process.stdin, flush=True)
            assert process.stdout.readline() == f"{generation.text}\n"
        print('{"records": []}', file=process.stdin, flush=True)
        assert process.wait(60) == 1
        assert process.stderr.read() == "error: <stdin>:4: the example has no records\n"


def test_a_long_file_is_not_read_before_its_first_batches_are_given(tmp_path):
    (tmp_path / "long.jsonl").write_text('{"records": [{"type": "t"}]}\n' * 3000 + "broken\n")
    found = batches(str(tmp_path / "long.jsonl"), Reading())
    assert [len(batch) for batch in islice(found, 2)] == [1024, 1024]
    with pytest.raises(C2TError, match=":3001:"):
        next(found)


def test_plans_are_joined_by_id_and_followed(folder, cli):
    plans = {"walk-3": [[1]], "walk-1": [[1], [0]], "walk-2": [[0]]}
    (folder / "plans.jsonl").write_text("".join(json.dumps({"id": i, "plan": p}) + "\n" for i, p in plans.items()))
    options = ["--model", folder / "model", "--plans", folder / "plans.jsonl", "--format", "jsonl"]
    lines = map(json.loads, cli("decode", folder / "new.jsonl", *options).stdout.splitlines())
    said = {line["id"]: list(dict.fromkeys(span["record"] for span in line["spans"])) for line in lines}
    assert said == {"walk-1": [1, 0], "walk-2": [0], "walk-3": [1]}
    with pytest.raises(C2TError, match="has no plan with the id 'walk-4'"):
        Plans(str(folder / "plans.jsonl")).planned(sample.examples(4)[3])


def test_the_sheet_never_replaces_its_input(folder, cli):
    (folder / "in.csv").write_text("name\nOtter Edge\n")
    done = cli("decode", folder / "in.csv", "--model", folder / "model", "--out", folder / "in.csv", status=1)
    assert "is an input" in done.stderr
    assert (folder / "in.csv").read_text() == "name\nOtter Edge\n"


def test_a_field_with_the_name_of_a_text_column_stays_a_field(tmp_path, cli):
    (tmp_path / "old.csv").write_text("Summary,Blurb\nsunny,It is sunny.\n")
    (tmp_path / "new.csv").write_text("Summary\nfoggy\n")
    c2t.train(c2t.read(tmp_path / "old.csv", text_column="Blurb"), "template").save(tmp_path / "model")
    assert "foggy" in cli("decode", tmp_path / "new.csv", "--model", tmp_path / "model").stdout
