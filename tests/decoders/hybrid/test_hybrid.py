import json
import os
import subprocess
import sys
from dataclasses import replace

import msgspec
import pytest

import c2t
from c2t import sample
from c2t.errors import C2TError
from c2t.records import Example
from c2t.style import Style
from c2t.systems import Request
from decoders.hybrid.system import Hybrid

PLANNER = """
from dataclasses import dataclass

from c2t.systems import State


@dataclass(frozen=True)
class Settings:
    pass


class FirstRecord:
    Settings, presets = Settings, {}

    @classmethod
    def train(cls, training, settings):
        return cls()

    @classmethod
    def restore(cls, stored):
        return cls()

    def state(self):
        return State()

    def plan(self, examples):
        return [[[0]] for example in examples]
"""


@pytest.fixture(scope="module")
def examples():
    return list(sample.examples(90))


@pytest.fixture(scope="module")
def folder(examples, tmp_path_factory):
    path = tmp_path_factory.mktemp("hybrid")
    c2t.train(examples[:80]).save(path)
    c2t.train(examples[:80], "ndp", settings={"steps": 25, "width": 32, "tune": False}).save(path)
    c2t.train(examples[:80], "hybrid", parts=path).save(path)
    return path


def stated(generation):
    return [(span.record, span.field) for span in generation.spans]


def test_it_reuses_the_parents_in_the_folder(folder):
    model = c2t.load(folder)
    hybrid, neural = model.part("hybrid").system.writer, model.part("ndp").system
    assert hybrid.neural.run.steps == neural.run.steps == [25]
    assert (hybrid.grammar.grammar.weights == model.part("hypergraph").system.writer.grammar.weights).all()


@pytest.mark.parametrize("is_long", [False, True])
def test_every_digit_comes_from_a_cell_and_no_sentence_repeats(folder, examples, is_long):
    system = Hybrid(c2t.load(folder).part("hybrid").system.writer, is_long)
    for (generation,) in system.generate([Example(x.id, x.records) for x in examples[80:]], Request()):
        digits = [at for at, character in enumerate(generation.text) if character.isdigit()]
        assert digits and all(any(span.start <= at < span.end for span in generation.spans) for at in digits)
        sentences = generation.text.rstrip(".").split(". ")
        assert len(set(sentences)) == len(sentences) > 1


def test_the_neural_decoder_changes_the_choice(folder, examples):
    writer = c2t.load(folder).part("hybrid").system.writer
    pools = writer.pools([Example(x.id, x.records) for x in examples[80:]], Style())
    chosen = [
        [
            pool.ranked(msgspec.structs.replace(writer.mixture, fluency=weight, agreement=0.0))[0].text.text
            for pool in pools
        ]
        for weight in (0.0, 5.0)
    ]
    assert chosen[0] != chosen[1]
    assert not any(
        c.log_p for pool in replace(writer, rescores=False).pools(examples[80:], Style()) for c in pool.candidates
    )


def test_a_plan_in_the_input_is_followed(folder, examples):
    texts = c2t.load(folder).generate([Example(x.id, x.records, plan=[[0]]) for x in examples[80:]], "hybrid")
    assert {record for text in texts for record, _ in stated(text)} == {0}


def test_the_neural_planner_serves_the_grammar(folder, examples):
    model = c2t.load(folder)
    planned = model.planned(examples[80:], "ndp")
    for example, text in zip(planned, model.generate(planned, "hypergraph"), strict=True):
        wanted = {record for sentence in example.plan for record, _ in sentence}
        assert {record for record, _ in stated(text)} & wanted
    with pytest.raises(C2TError, match="does not plan"):
        model.planned(examples[80:], "hypergraph")


def test_a_planner_from_another_package_drives_either_realiser(folder, examples, tmp_path):
    (tmp_path / "outside.py").write_text(PLANNER)
    (metadata := tmp_path / "outside-1.0.dist-info").mkdir()
    (metadata / "METADATA").write_text("Metadata-Version: 2.1\nName: outside\nVersion: 1.0\n")
    (metadata / "entry_points.txt").write_text("[c2t.systems]\nfirst = outside:FirstRecord\n")
    (data := tmp_path / "data.jsonl").write_bytes(b"\n".join(map(msgspec.json.encode, examples[80:])))

    def run(*arguments):
        command, path = [sys.executable, "-m", "c2t", *map(str, arguments)], {"PYTHONPATH": str(tmp_path)}
        return subprocess.run(command, env=os.environ | path, capture_output=True, text=True, check=True).stdout

    run("train", "--system", "first", data, "--out", folder)
    assert "first" not in c2t.load(folder).generators
    for realiser in ("hypergraph", "ndp"):
        lines = run("decode", "--model", folder, "--system", realiser, "--planner", "first", "--format", "jsonl", data)
        assert [{span["record"] for span in json.loads(line)["spans"]} for line in lines.splitlines()] == [{0}] * 10
