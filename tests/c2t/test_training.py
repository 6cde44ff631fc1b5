from dataclasses import dataclass
from typing import ClassVar

import pytest
from msgspec import structs

import c2t
from c2t import C2TError, Example, Generation, Record, systems
from c2t.settings import option
from c2t.systems import State
from c2t.training import data_hash


class Spy:
    """A system that keeps what it is given."""

    @dataclass(frozen=True)
    class Settings:
        a: int = option(0, "")
        b: int = option(0, "")
        c: int = option(0, "")

    presets: ClassVar = {"paper": {"b": 1, "c": 1}}

    @classmethod
    def train(cls, training, settings):
        spy = cls()
        spy.training, spy.settings = training, settings
        return spy

    def state(self):
        return State()

    def generate(self, examples, request):
        self.inputs = examples
        return [[Generation(example.id, "text", [], [])] for example in examples]


@pytest.fixture
def spy(monkeypatch):
    monkeypatch.setattr(systems, "find", lambda name: Spy)
    return lambda *arguments, **options: c2t.train(*arguments, **options).part().system


def examples(count=3):
    return [Example(str(i), [Record("sky", {"cover": i})], [f"Cover of {i}."]) for i in range(count)]


def test_settings_override_the_preset_which_overrides_the_defaults(spy):
    assert spy(examples(), preset="paper", settings={"c": 2}).settings == Spy.Settings(0, 1, 2)


def test_default_settings_are_kept_too_since_a_later_version_may_change_them(spy):
    assert c2t.train(examples(), settings={"c": 2}).part().description.settings == {"a": 0, "b": 0, "c": 2}


def test_blank_texts_are_not_learnt_from(spy, caplog):
    data = examples()
    data[0].text, data[1].text = [" "], ["", "Kept."]
    assert [example.text for example in spy(iter(data)).training.examples] == [["Kept."], ["Cover of 2."]]
    assert "example 0" in caplog.text
    assert data[1].text == ["", "Kept."]


def test_a_tenth_is_held_out_by_the_seed(spy):
    (fit, held), again, other = (spy(examples(50), seed=seed).training.held_out() for seed in (1, 1, 2))
    assert len(held) == 5
    assert sorted(fit + held, key=lambda example: int(example.id)) == examples(50)
    assert again == (fit, held) != other


def test_the_users_development_data_is_used_whole(spy):
    assert spy(examples(50), dev=examples(2)).training.held_out() == (examples(50), examples(2))


def test_a_decoder_never_sees_a_reference(spy):
    model = c2t.train(examples())
    model.generate([structs.replace(examples()[0], alignment=[[0]], tags=["N", "P", "D"])])
    assert [(x.text, x.alignment, x.tags) for x in model.part().system.inputs] == [([], None, None)]


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        ([], {}, "nothing to learn from"),
        ([Example("a", [], ["Text."])], {}, "example a: .*no records"),
        (examples(), {"preset": "fast"}, "no preset 'fast'; it has default, paper"),
        (examples(), {"seed": -1}, "seed"),
        (examples(), {"max_minutes": float("nan")}, "minutes"),
        (examples(), {"name": "a/b"}, "cannot name"),
    ],
)
def test_a_bad_request_is_refused(spy, data, options, message):
    with pytest.raises(C2TError, match=message):
        spy(data, **options)


def test_an_unknown_system_gets_a_suggestion():
    with pytest.raises(C2TError, match="did you mean 'retrieval'"):
        c2t.train(examples(), "retreival")


def test_the_data_hash_follows_records_and_texts_but_not_their_origin():
    [one] = examples(1)
    assert data_hash([one]) == data_hash([structs.replace(one, id="x", origin="f:1")])
    assert data_hash([one]) != data_hash([structs.replace(one, text=["Other."])])
    assert data_hash([one]) != data_hash([structs.replace(one, records=[Record("sky", {"cover": 7})])])
