"""The peak memory of `c2t decode` on ever more inputs from a pipe, and the time that one more line takes.

Usage: python benchmarks/streaming.py [--system template] [COUNT...]
"""

import argparse
import os
import subprocess
import sys
import time
from itertools import count, islice
from statistics import median
from tempfile import TemporaryDirectory
from threading import Thread

import c2t
from c2t import sample
from c2t.readers import native

_SINGLE = 50  # lines that are sent one at a time


def measure(model: str, inputs: int) -> str:
    """Every input has a name and a number of its own, so that no cache can hold them all."""
    lines = (
        native.encode(c2t.Example(str(i), [c2t.Record("hut", {"name": f"Hut H{i}", "status": "open", "beds": i + 2})]))
        for i in count()
    )
    command = [sys.executable, "-m", "c2t", "decode", "--model", model, "-"]
    process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    assert process.stdin and process.stdout
    send, waits = process.stdin, []
    for line in islice(lines, _SINGLE):
        started = time.perf_counter()
        send.write(line)
        send.flush()
        process.stdout.readline()
        waits.append(time.perf_counter() - started)

    def feed() -> None:
        with send:
            send.writelines(islice(lines, inputs))

    Thread(target=feed).start()
    texts = sum(1 for _ in process.stdout)
    _, _, usage = os.wait4(process.pid, 0)
    cpu, memory = usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024
    return f"{texts:,} texts: {memory:.0f} MiB, {cpu:.1f} s of CPU, {median(waits) * 1000:.1f} ms for a line"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("counts", nargs="*", type=int, default=[100_000, 1_000_000])
    parser.add_argument("--system", default="template")
    arguments = parser.parse_args()
    with TemporaryDirectory() as model:
        c2t.train(sample.examples(), arguments.system).save(model)
        for inputs in arguments.counts:
            print(measure(model, inputs), flush=True)


if __name__ == "__main__":
    main()
