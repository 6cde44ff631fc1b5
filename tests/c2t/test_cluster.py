"""A real scheduler and real workers, each a process on loopback."""

import json
import os
import signal
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest

import c2t
from c2t import C2TError, cluster, folder, sample
from c2t.readers import native
from c2t.shards import map_shards

distributed = pytest.importorskip("distributed")

EXAMPLES = sample.examples(80)


def wait_for(condition):
    for _ in range(1200):
        if condition():
            return
        time.sleep(0.1)
    raise TimeoutError


class Dask:
    """A scheduler with one worker at a time."""

    def __init__(self, folder):
        self.folder, self.processes = folder, []

    def start(self):
        file = self.folder / "scheduler.json"
        self._start("scheduler", "--port", "0", "--scheduler-file", file)
        wait_for(lambda: file.exists() and file.read_text().endswith("}"))
        self.address = json.loads(file.read_text())["address"]
        self.add_worker()

    def add_worker(self):
        self._start("worker", self.address, "--no-nanny", "--nthreads", "1")

    def replace_worker_once_it_has_work(self):
        try:
            with distributed.Client(self.address, set_as_default=False) as client:
                wait_for(lambda: any(client.processing().values()))
        finally:
            self.processes[-1].kill()
            self.add_worker()

    def _start(self, role, *options):
        loopback = "--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"
        command = [sys.executable, "-m", "dask", role, *loopback, *options]
        self.processes.append(subprocess.Popen(command, env=os.environ | {"DASK_TEMPORARY_DIRECTORY": self.folder}))


@pytest.fixture(scope="module")
def dask(tmp_path_factory):
    started = Dask(tmp_path_factory.mktemp("dask"))
    try:
        started.start()
        yield started
    finally:
        for process in started.processes:
            process.kill()
            process.wait()


@pytest.fixture
def address(dask):
    return dask.address


@pytest.fixture(scope="module")
def model():
    return c2t.train(EXAMPLES[:40])


@pytest.mark.parametrize(
    "options", [{"preset": "paper"}, {"dev": EXAMPLES[40:], "settings": {"dmv": True}}], ids=["alignment", "dmv"]
)
def test_em_on_a_cluster_gives_the_same_model(address, tmp_path, options):
    train = partial(c2t.train, EXAMPLES[:20], **options)
    train().save(tmp_path / "here")
    client = distributed.Client(address, set_as_default=False)
    with client, distributed.get_task_stream(client) as ran, cluster.connect(address):
        train().save(tmp_path / "there")
    assert ran.data
    assert len({path.read_bytes() for path in tmp_path.glob("*/hypergraph.safetensors")}) == 1


def test_the_command_decodes_the_same_on_a_cluster(cli, address, model, tmp_path):
    model.save(tmp_path)
    (tmp_path / "data.jsonl").write_bytes(b"".join(map(native.encode, EXAMPLES[40:])))
    command = "decode", "--model", tmp_path, tmp_path / "data.jsonl", "--format", "jsonl", "--n-best", 2
    assert cli(*command, "--scheduler", address).stdout == cli(*command).stdout


def test_alignments_are_the_same_on_a_cluster(address, model):
    with cluster.connect(address):
        aligned = model.align(EXAMPLES[40:])
    assert aligned == model.align(EXAMPLES[40:])


def test_texts_are_the_same_when_the_worker_is_killed(dask, model):
    with cluster.connect(dask.address), ThreadPoolExecutor(1) as pool:
        before = model.generate(EXAMPLES[40:])
        dask.processes[-1].send_signal(signal.SIGSTOP)  # so that it dies with the model and unfinished shards
        killing = pool.submit(dask.replace_worker_once_it_has_work)
        after = model.generate(EXAMPLES[40:])
        killing.result()
    assert before == after == model.generate(EXAMPLES[40:])


def test_shards_run_in_another_process_and_come_back_in_order(address):
    with cluster.connect(address):
        results = list(map_shards(lambda shard: (shard, os.getpid()), [(1, 2), ("x", [3]), None]))
    assert [shard for shard, _ in results] == [(1, 2), ("x", [3]), None]
    assert os.getpid() not in {process for _, process in results}
    assert list(map_shards(lambda shard: os.getpid(), [1, 2])) == [os.getpid()] * 2


def test_a_workers_error_reaches_the_caller(address):
    with cluster.connect(address), pytest.raises(C2TError, match="cannot name"):
        list(map_shards(folder.check_name, ["a", "a/b"]))


def test_a_scheduler_that_does_not_answer_is_one_message(monkeypatch):
    monkeypatch.setattr(cluster, "_CONNECT_SECONDS", 0.2)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        with pytest.raises(C2TError, match="no Dask scheduler answers"):
            cluster.connect(f"tcp://127.0.0.1:{deaf.getsockname()[1]}").__enter__()


def test_without_dask_the_message_says_what_to_install(monkeypatch, address):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(C2TError, match="pip install distributed"):
        cluster.connect(address).__enter__()
