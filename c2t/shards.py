"""Fixed shards of work on a pool of threads, for kernels that release the GIL, or on a cluster.

Shards depend on the data alone, so results do not depend on the number of threads or workers.
"""

import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from c2t import cluster
from c2t.errors import C2TError

Shard = TypeVar("Shard")
Result = TypeVar("Result")


def threads() -> int:
    """How many threads to run: `C2T_THREADS`, else the cores that this process may use."""
    if wanted := os.environ.get("C2T_THREADS"):
        if not wanted.isdecimal() or int(wanted) < 1:
            raise C2TError(f"C2T_THREADS must be a whole number from 1, not {wanted!r}")
        return int(wanted)
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def ranges(count: int, size: int) -> list[tuple[int, int]]:
    """`start, end` pairs that cut `count` items into shards of at most `size`."""
    return [(start, min(start + size, count)) for start in range(0, count, size)]


def map_threads(work: Callable[[Shard], Result], shards: Iterable[Shard]) -> Iterator[Result]:
    """`work` of each shard, in order, within this process."""
    shards = list(shards)
    if len(shards) < 2 or threads() == 1:
        yield from map(work, shards)
        return
    with ThreadPoolExecutor(threads()) as pool:
        yield from pool.map(work, shards)


def map_shards(work: Callable[[Shard], Result], shards: Iterable[Shard]) -> Iterator[Result]:
    """The same, but on the cluster if one is connected: so `work` is picklable, and changes nothing."""
    if connected := cluster.current.get():
        return connected.map(connected.share(work), list(shards))
    return map_threads(work, shards)
