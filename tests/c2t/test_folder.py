import pickle
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import count

import numpy as np
import pytest
import safetensors.numpy
from msgspec import structs

import c2t
from c2t import folder
from c2t.errors import C2TError
from c2t.schema import Schema
from c2t.systems import State
from c2t.tokens import Tokeniser

DESCRIPTION = folder.Description("retrieval", {}, 0, "", Schema({"t": {"z": "number", "a": "string"}}), Tokeniser())

# Saves part "new" as part "a", and is killed at the nth thing that it does to the folder; for n = 0, within the write.
KILLED_SAVE = """
import os, resource, signal, sys
from pathlib import Path
from c2t import folder

path, left = Path(sys.argv[1]), int(sys.argv[2])
part = folder.read_part(path, "new")

def watch(event, arguments):
    global left
    if event in ("open", "os.rename", "os.remove") and str(path) in str(arguments[0]):
        left -= 1
        if left == 0:
            os.kill(os.getpid(), signal.SIGKILL)

if left == 0:
    signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    resource.setrlimit(resource.RLIMIT_FSIZE, (500, 500))
sys.addaudithook(watch)
folder.write_part(path, "a", *part)
"""


def save(path, name="a", value=1):
    folder.write_part(path, name, DESCRIPTION, State({"value": value}, {"weights": np.full(100, value)}))


def value(path, name="a"):
    state = folder.read_part(path, name)[1]
    assert (state.arrays["weights"] == state.data["value"]).all()
    return state.data["value"]


def test_a_part_comes_back_as_it_was_saved(tmp_path):
    arrays = {"transposed": np.arange(6.0).reshape(2, 3).T, "empty": np.zeros((0, 2), np.int32), "one": np.array(True)}
    folder.write_part(tmp_path / "new" / "model", "a", DESCRIPTION, State.of(inner=State({"é": [1]}, arrays)))
    description, state = folder.read_part(tmp_path / "new" / "model", "a")
    assert description == DESCRIPTION
    assert list(description.schema.types["t"]) == ["z", "a"]
    assert state.part("inner").data == {"é": [1]}
    for name, array in arrays.items():
        np.testing.assert_array_equal(state.part("inner").arrays[name], array, strict=True)


def test_a_kill_at_any_step_of_a_save_leaves_the_old_part_or_the_new(tmp_path):
    save(tmp_path)
    save(tmp_path, "new", 2)
    found = []
    for step in count():
        status = subprocess.run([sys.executable, "-B", "-c", KILLED_SAVE, tmp_path, str(step)]).returncode
        assert folder.part_names(tmp_path) == ["a", "new"]
        found.append(value(tmp_path))
        if status == 0:
            break
        assert status == -(signal.SIGKILL if step else signal.SIGXFSZ)
    assert found == sorted(found)
    assert found.count(1) > 2
    assert found[-1] == 2


def test_saves_at_the_same_time_keep_every_part_whole(tmp_path):
    names = ["a", "b", "c"] * 8
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(save, [tmp_path / "m"] * len(names), names, count()))
    assert [names[value(tmp_path / "m", name)] for name in "abc"] == ["a", "b", "c"]
    assert len(list((tmp_path / "m").iterdir())) == 4


def test_damage_anywhere_in_a_part_is_found(tmp_path):
    save(tmp_path)
    path = tmp_path / "a.safetensors"
    whole = path.read_bytes()
    flipped = [whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1 :] for at in range(0, len(whole), 7)]
    for damaged in [*flipped, whole[:-1], whole[:20], b"", whole.replace(b'"I64"', b'"F64"')]:
        path.write_bytes(damaged)
        with pytest.raises(C2TError, match=r"a\.safetensors is damaged"):
            folder.read_part(tmp_path, "a")


@pytest.mark.parametrize(
    ("marker", "message"),
    [
        (f'{{"format": {folder.FORMAT + 1}}}', "upgrade c2t"),
        ('{"format": 0}', "train it again"),
        ("{", "model.json is damaged"),
        ('{"layers": 3}', "model.json is damaged"),
    ],
)
def test_a_folder_of_another_format_is_neither_read_nor_written(tmp_path, marker, message):
    (tmp_path / "model.json").write_text(marker)
    for use in (c2t.load, save):
        with pytest.raises(C2TError, match=message):
            use(tmp_path)
    assert [path.read_text() for path in tmp_path.iterdir()] == [marker]


def test_what_is_no_model_folder_says_why(tmp_path):
    (tmp_path / "file").touch()
    for name, cause in ((".", "no model.json"), ("file", "it is a file"), ("absent", "not there")):
        with pytest.raises(C2TError, match=cause):
            c2t.load(tmp_path / name)
    with pytest.raises(C2TError, match="is a file, not a folder"):
        save(tmp_path / "file" / "model")


def test_the_twins_that_macos_leaves_are_no_parts(tmp_path):
    save(tmp_path)
    (tmp_path / "._a.safetensors").write_bytes(b"\0\5\26\7")
    assert list(c2t.load(tmp_path).descriptions) == ["a"]


@pytest.mark.parametrize("content", [pickle.dumps({"a": 1}), safetensors.numpy.save({"w": np.ones(2)})])
def test_a_pickle_or_another_programs_weights_are_refused(tmp_path, content):
    save(tmp_path)
    (tmp_path / "a.safetensors").write_bytes(content)
    with pytest.raises(C2TError, match="damaged"):
        c2t.load(tmp_path)


def test_a_whole_file_that_lacks_what_its_system_needs_is_refused(tmp_path):
    save(tmp_path)
    with pytest.raises(C2TError, match="the saved retrieval system is damaged"):
        c2t.load(tmp_path).part("a")


@pytest.mark.parametrize("system", ["stranger", "stranger:System"])
def test_a_folder_cannot_name_code_to_run(tmp_path, monkeypatch, system):
    (tmp_path / "stranger.py").write_text("class System: ...")
    monkeypatch.syspath_prepend(tmp_path)
    folder.write_part(tmp_path, "a", structs.replace(DESCRIPTION, system=system), State())
    with pytest.raises(C2TError, match="unknown system"):
        c2t.load(tmp_path).part("a")
    assert "stranger" not in sys.modules


@pytest.mark.parametrize("name", ["../a", "a/b", ".hidden", "", "a\n", "a" * 101])
def test_a_name_that_is_no_plain_file_name_is_refused(name):
    with pytest.raises(C2TError, match="cannot name a system"):
        folder.check_name(name)
