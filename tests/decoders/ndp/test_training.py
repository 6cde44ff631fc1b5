import subprocess
import sys

import numpy as np
import pytest
from msgspec import structs

import c2t
from c2t import C2TError, Example, Record
from c2t.readers import native
from neural import training

FREE = {"follow": False, "delexicalise": False}
FOUR = [
    Example(str(i), [Record("team", {"goals": a}, "Ajax"), Record("team", {"goals": b}, "Lyon")], [text])
    for i, (a, b, text) in enumerate(
        [
            (3, 1, "Ajax won with 3 goals ."),
            (2, 4, "Lyon hit 4 , and Ajax 2 ."),
            (5, 6, "Only Ajax made 5 ."),
            (8, 7, "Lyon lost despite 7 goals ."),
        ]
    )
]


def weights(model):
    return {name: array for name, array in model.part().system.state().arrays.items() if name.startswith("network")}


def distance(one, other):
    return max(np.abs(array - weights(other)[name]).max() for name, array in weights(one).items())


@pytest.mark.parametrize(
    ("system", "settings"),
    [
        ("ndp", {"reconstruct": True}),
        ("ncp", FREE | {"copy": "joint"}),
        ("ed", {"operations": True}),
        ("ed", FREE | {"copy": "joint"}),
        ("ndp", {"preset": "paper", "optimiser": "muon", "rate": 0.02, "steps": "110,40", "truncation": 5}),
    ],
)
def test_a_tiny_model_memorises_a_tiny_corpus(tiny, system, settings):
    model = tiny(FOUR, system, **{"steps": 40, "dropout": 0, "plans": 1} | settings)
    assert [generation.text for generation in model.generate(FOUR)] == [example.text[0] for example in FOUR]


@pytest.mark.parametrize("settings", [{"steps": 6}, {"preset": "paper", "reconstruct": True, "steps": "2,2,2"}])
def test_an_interrupted_run_resumes_to_the_weights_of_an_unbroken_one(tiny, matches, tmp_path, monkeypatch, settings):
    whole = tiny(matches[:20], **settings)
    step, taken = training.Trainer._step, []

    def interrupted(self, *arguments):
        taken.append(sum(self.run.steps))
        if len(taken) == 4:
            raise KeyboardInterrupt
        step(self, *arguments)

    monkeypatch.setattr(training, "_SAVE_SECONDS", 0)
    monkeypatch.setattr(training.Trainer, "_step", interrupted)
    with pytest.raises(KeyboardInterrupt):
        tiny(matches[:20], checkpoints=tmp_path, **settings)
    assert distance(tiny(matches[:20], checkpoints=tmp_path, **settings), whole) == 0
    assert taken == [0, 1, 2, 3, 3, 4, 5]


def test_a_run_that_time_ended_is_repeated_by_its_steps(matches):
    settings = {"width": 16, "align": False, "tune": False}
    timed = c2t.train(matches[:20], "ndp", settings=settings, max_minutes=0.004)
    [steps] = timed.part().system.run.steps
    assert distance(c2t.train(matches[:20], "ndp", settings=settings | {"steps": steps}), timed) == 0


def test_training_stops_when_the_development_loss_stops_falling(monkeypatch):
    monkeypatch.setattr(training, "_SCORE_EVERY", (5, 5))
    dev = [structs.replace(example, text=["despite only and lost hit ."]) for example in FOUR]
    model = c2t.train(FOUR, "ed", dev=dev, settings={"width": 16, "patience": 2, "steps": 200, "tune": False})
    assert model.part().system.run.steps[0] < 60


def test_two_processes_under_torchrun_learn_what_one_does(tiny, matches, tmp_path):
    (tmp_path / "train.jsonl").write_bytes(b"".join(map(native.encode, matches[:23])))
    settings = {"width": 32, "align": False, "tune": False, "batch": 10, "dropout": 0, "steps": 6}
    command = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node=2", "--local-addr=127.0.0.1"]
    command += ["--rdzv-backend=c10d", "--rdzv-endpoint=127.0.0.1:0", "-m", "c2t", "train", "--system=ndp"]
    command += [f"--set={name}={value}" for name, value in settings.items()]
    done = subprocess.run([*command, "train.jsonl", "--out=model"], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert done.stderr.count("in 2 processes") == 1
    alone = tiny(matches[:23], **settings)
    assert (
        distance(c2t.load(tmp_path / "model"), alone)
        < distance(tiny(matches[:23], **settings | {"steps": 5}), alone) / 5
    )


def test_a_corpus_with_nothing_supported_is_refused(tiny):
    examples = [structs.replace(example, text=[f"a crowd of {900 + i} came ."]) for i, example in enumerate(FOUR)]
    with pytest.raises(C2TError, match="nothing to learn"):
        tiny(examples)


def test_a_system_without_a_planner_refuses_a_plan(tiny):
    with pytest.raises(C2TError, match="cannot follow a plan"):
        tiny(FOUR, "ed", steps=1).generate([structs.replace(FOUR[0], plan=[[0]])])
