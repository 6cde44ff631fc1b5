"""Fixed shards of work on a pool of threads, for kernels that release the GIL.

Shards depend on the data alone, so results do not depend on the number of threads.
"""

import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

Shard = TypeVar("Shard")
Result = TypeVar("Result")


def threads() -> int:
    """How many threads to run: `C2T_THREADS`, else the cores that this process may use."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return int(os.environ.get("C2T_THREADS") or cores or 1)


def ranges(count: int, size: int) -> list[tuple[int, int]]:
    """`start, end` pairs that cut `count` items into shards of at most `size`."""
    return [(start, min(start + size, count)) for start in range(0, count, size)]


def map_shards(work: Callable[[Shard], Result], shards: Iterable[Shard]) -> Iterator[Result]:
    """`work` of each shard, in order."""
    shards = list(shards)
    if len(shards) < 2 or threads() == 1:
        yield from map(work, shards)
        return
    with ThreadPoolExecutor(threads()) as pool:
        yield from pool.map(work, shards)
