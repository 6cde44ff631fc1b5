"""Shards of work on a Dask cluster.

What all shards need (a corpus, a model) is pickled once and kept by the scheduler, so a task whose worker dies is
simply run again on another.
"""

import pickle
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from functools import lru_cache
from importlib.metadata import version
from typing import Any

from c2t.errors import C2TError, extra
from c2t.progress import log

_CONNECT_SECONDS = 10


class Cluster:
    """A connection to a scheduler."""

    def __init__(self, client: Any) -> None:
        self._client = client
        self._kept: dict[int, tuple[object, Any]] = {}

    def share(self, work: Callable[[Any], Any]) -> Any:
        """Send a function, with all that it holds, to the cluster. It stays there while the result is referred to."""
        from distributed.protocol.pickle import dumps

        return self._client.submit(_same_version, version("c2t"), dumps(work), pure=False)

    def keep(self, owner: object, make: Callable[[], Callable[[Any], Any]]) -> Any:
        """`share(make())`, done once for each owner while the connection lasts."""
        if id(owner) not in self._kept:
            self._kept[id(owner)] = owner, self.share(make())
        return self._kept[id(owner)][1]

    def map(self, shared: Any, shards: Sequence[Any]) -> Iterator[Any]:
        """A shared function of each shard, in order."""
        from concurrent.futures import CancelledError

        from distributed import KilledWorker
        from distributed.protocol.pickle import dumps

        # As bytes, since Dask would search lists and tuples for tasks of its own.
        futures = self._client.map(_run, [shared] * len(shards), [dumps(shard) for shard in shards], pure=False)[::-1]
        try:
            while futures:
                yield pickle.loads(futures.pop().result())
        except KilledWorker:
            raise C2TError("several workers died on the same shard: see their logs, and their memory limit") from None
        except CancelledError:
            raise C2TError("the connection to the Dask scheduler was lost") from None


current: ContextVar[Cluster | None] = ContextVar("cluster", default=None)
"""The cluster that this thread's work goes to, if any."""


@contextmanager
def connect(address: str | None) -> Iterator[None]:
    """Within this block, EM and decoding run on the workers of the Dask scheduler at `address`; None stays local."""
    if address is None:
        yield
        return
    distributed = extra("distributed", "a Dask cluster")
    try:
        client = distributed.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise C2TError(f"no Dask scheduler answers at {address}: {error}") from None
    with client:
        if not client.nthreads():
            log.warning("the scheduler at %s has no workers yet; waiting for one", address)
        token = current.set(Cluster(client))
        try:
            yield
        finally:
            current.reset(token)


def _same_version(wanted: str, work: bytes) -> bytes:
    if version("c2t") != wanted:
        raise C2TError(f"a worker has c2t {version('c2t')} and this machine has {wanted}: install the same on both")
    return work


_unpickled = lru_cache(maxsize=2)(pickle.loads)


def _run(work: bytes, shard: bytes) -> bytes:
    return pickle.dumps(_unpickled(work)(pickle.loads(shard)))
