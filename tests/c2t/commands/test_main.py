import os
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

import pytest

from c2t import sample
from c2t.readers import native


def convert_into(output, count):
    command = [sys.executable, "-m", "c2t", "data", "convert", "-"]
    lines = b"".join(map(native.encode, sample.examples(count)))
    return subprocess.run(command, input=lines, stdout=output, stderr=subprocess.PIPE)


def test_help_imports_nothing_heavy():
    done = subprocess.run([sys.executable, "-X", "importtime", "-m", "c2t", "--help"], capture_output=True, text=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "train" in done.stdout
    assert "typer" in imported
    assert not imported & {"distributed", "nltk", "numba", "numpy", "regex", "rich", "sacrebleu", "scipy", "torch"}


def test_version(cli):
    assert cli("--version").stdout == f"c2t {version('c2t')}\n"


def test_bad_usage_has_status_2_and_a_missing_file_status_1(cli, tmp_path):
    assert "Missing" in cli("train", status=2).stderr
    [message] = cli("data", "convert", tmp_path / "absent.jsonl", status=1).stderr.splitlines()
    assert message.startswith(f"error: {tmp_path / 'absent.jsonl'}")


@pytest.mark.parametrize("count", [1, 100])
def test_a_closed_pipe_ends_quietly(count):
    reader, writer = os.pipe()
    os.close(reader)
    done = convert_into(writer, count)
    os.close(writer)
    assert (done.returncode, done.stderr) == (1, b"")


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="this system has no device that is always full")
def test_output_to_a_full_disk_is_one_message():
    with Path("/dev/full").open("wb") as full:
        done = convert_into(full, 1)
    assert (done.returncode, done.stderr) == (1, b"error: No space left on device\n")
