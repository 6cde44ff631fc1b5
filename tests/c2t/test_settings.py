from dataclasses import dataclass
from typing import Literal

import pytest

from c2t.errors import C2TError, extra
from c2t.settings import assignments, build, option, read_toml


@dataclass(frozen=True)
class Settings:
    beam: int = option(5, "A whole number.")
    rate: float = option(0.1, "A fraction.")
    dmv: bool = option(False, "A switch.")
    plan: Literal["markov", "rse"] = option("markov", "A choice.")
    lm: str | None = option(None, "A path.")


def test_the_words_of_a_command_line_take_each_settings_type():
    words = assignments(["beam=3", "rate=1e-2", "dmv=true", "plan=rse", "lm=a=b.arpa"])
    assert build(Settings, words) == Settings(3, 0.01, True, "rse", "a=b.arpa")


def test_a_dash_in_a_name_is_an_underscore():
    assert assignments(["max-words=3"]) == {"max_words": "3"}


@pytest.mark.parametrize(
    ("word", "message"),
    [
        ("beem=3", "unknown setting 'beem' .did you mean 'beam'"),
        ("beam=wide", "Expected `int`.*`beam`"),
        ("plan=tree", "'tree'.*`plan`"),
        ("rate=nan", "`rate` must be a finite number"),
        ("beam", "key=value"),
    ],
)
def test_a_bad_setting_is_named(word, message):
    with pytest.raises(C2TError, match=message):
        build(Settings, assignments([word]))


def test_a_config_file_saved_by_notepad_is_read(tmp_path):
    (tmp_path / "c.toml").write_bytes(b"\xef\xbb\xbfbeam = 2\r\n")
    assert read_toml(tmp_path / "c.toml") == {"beam": 2}


def test_a_bad_config_file_names_its_line(tmp_path):
    (tmp_path / "c.toml").write_text("beam = 2\nplan = rse\n")
    with pytest.raises(C2TError, match=r"c\.toml: .*line 2"):
        read_toml(tmp_path / "c.toml")


def test_a_missing_extra_says_what_to_install():
    with pytest.raises(C2TError, match="flying needs the no_such_wings package: pip install no_such_wings"):
        extra("no_such_wings", "flying")
