"""Examples in batches of bounded size, so that any number of them can be decoded in flat memory."""

import sys
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from queue import Queue
from threading import Thread

from c2t.readers import stream
from c2t.readers.options import Reading
from c2t.records import Example

_SIZE = 1024


def batches(path: str, reading: Reading) -> Iterator[list[Example]]:
    """From a pipe, a batch is what has arrived so far: its writer may be waiting for the answer."""
    examples = stream(path, reading)
    if (not sys.stdin.seekable()) if path == "-" else Path(path).is_fifo():
        return _arrived(examples)
    return iter(lambda: list(islice(examples, _SIZE)), [])


def _arrived(examples: Iterator[Example]) -> Iterator[list[Example]]:
    queue: Queue[Example | Exception | None] = Queue(_SIZE)

    def read() -> None:
        try:
            for example in examples:
                queue.put(example)
        except Exception as error:
            queue.put(error)
        else:
            queue.put(None)

    Thread(target=read, daemon=True).start()
    while True:
        items = [queue.get(), *(queue.get() for _ in range(queue.qsize()))]
        if batch := [item for item in items if isinstance(item, Example)]:
            yield batch
        if isinstance(items[-1], Exception):
            raise items[-1]
        if items[-1] is None:
            return
