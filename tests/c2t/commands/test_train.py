import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

import c2t
from c2t import sample
from c2t.readers import native

C2T = [sys.executable, "-B", "-m", "c2t"]
LINES = b"".join(map(native.encode, sample.examples(20)))


@pytest.fixture
def data(tmp_path):
    (tmp_path / "data.jsonl").write_bytes(LINES)
    return tmp_path / "data.jsonl"


@pytest.fixture
def out(tmp_path):
    """A folder with an earlier model."""
    c2t.train(sample.examples(2), "retrieval").save(tmp_path / "model")
    return tmp_path / "model"


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_set_overrides_the_config_file_and_other_systems_are_kept(cli, data, out, tmp_path):
    before = contents(out)
    (tmp_path / "c.toml").write_text("neighbours = 2")
    options = "--system", "retrieval", "--out", out, "--config", tmp_path / "c.toml"
    done = cli("train", data, data, *options, "--name", "filed", "--seed", 7)
    cli("train", data, *options, "--name", "set", "--set", "neighbours=3")
    assert done.stdout == ""
    assert "40 examples" in done.stderr
    described = c2t.load(out).descriptions
    assert [described[name].settings["neighbours"] for name in ("filed", "set")] == [2, 3]
    assert described["filed"].seed == 7
    assert before.items() < contents(out).items()


def test_a_place_that_cannot_hold_a_model_is_refused_before_the_data_is_read(cli, data, tmp_path):
    done = cli("train", tmp_path / "absent.jsonl", "--out", data / "model", status=1)
    assert done.stderr == f"error: {data} is a file, not a folder\n"


def test_a_failed_training_makes_no_folder(cli, data, tmp_path):
    done = cli("train", data, "--system", "retrieval", "--dmv", "--out", tmp_path / "model", status=1)
    assert "unknown setting 'dmv'" in done.stderr
    assert not (tmp_path / "model").exists()


def test_a_full_disk_leaves_the_earlier_model(data, out):
    before = contents(out)
    limited = ["sh", "-c", 'ulimit -f 2; exec "$@"', "sh"]  # writes fail after a kilobyte or two
    command = [*limited, *C2T, "train", data, "--system", "retrieval", "--out", out]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 1
    assert done.stderr == f"error: {out / 'retrieval.safetensors'} could not be written: File too large\n"
    assert contents(out) == before


def test_ctrl_c_ends_quietly_and_leaves_the_earlier_model(out):
    before = contents(out)
    with subprocess.Popen(
        [*C2T, "train", "-", "--system", "retrieval", "--out", out],
        stdin=subprocess.PIPE,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a background job inherits it ignored
    ) as process:
        process.stdin.write(LINES * 20)  # more than a pipe holds, so the command is under way when this returns
        process.send_signal(signal.SIGINT)
        assert process.communicate()[1].strip() == b""
    assert process.returncode == 130
    assert contents(out) == before


def test_trainings_at_the_same_time_share_a_new_folder(cli, data, tmp_path):
    def train(name):
        cli("train", data, "--system", "retrieval", "--name", name, "--out", tmp_path / "new")

    with ThreadPoolExecutor(3) as pool:
        list(pool.map(train, "aab"))
    loaded = c2t.load(tmp_path / "new")
    assert loaded.generate(sample.examples(2), "a") == loaded.generate(sample.examples(2), "b")
    assert sorted(contents(tmp_path / "new")) == ["a.safetensors", "b.safetensors", "model.json"]


@pytest.mark.parametrize("options", ["--system hypergraph", "--preset paper"])
def test_the_same_seed_gives_the_same_bytes_whatever_the_threads_and_string_hashes(data, tmp_path, options):
    for run in "12":
        command = [*C2T, "train", data, "--out", tmp_path / run, "--seed", "3", *options.split()]
        subprocess.run(command, env=os.environ | {"PYTHONHASHSEED": run, "C2T_THREADS": run}, check=True)
    assert contents(tmp_path / "1") == contents(tmp_path / "2")
