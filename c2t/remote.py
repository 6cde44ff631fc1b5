"""A trained system, run on the workers of a cluster."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any, TypeVar, cast

import msgspec

from c2t import cluster, folder
from c2t.generation import Generation
from c2t.records import Example
from c2t.shards import ranges
from c2t.systems import Request, State, System

S = TypeVar("S")

_SHARD = 32  # examples


def placed(description: folder.Description, system: S) -> S:
    """The system itself, or inside `cluster.connect` its stand-in on the cluster."""
    connected = cluster.current.get()
    if connected is None:
        return system
    shared = connected.keep(system, lambda: _Shipped(description, cast(System, system).state()))
    return cast(S, _Remote(connected, shared))


class _Remote:
    """Cuts each call into shards."""

    def __init__(self, connected: cluster.Cluster, shared: Any) -> None:
        self._cluster, self._shared = connected, shared

    def generate(self, examples: Sequence[Example], request: Request) -> list[list[Generation]]:
        return self._call("generate", examples, request)

    def align(self, examples: Sequence[Example]) -> list[Generation]:
        return self._call("align", examples)

    def _call(self, method: str, examples: Sequence[Example], *arguments: object) -> list[Any]:
        calls = [(method, examples[start:end], *arguments) for start, end in ranges(len(examples), _SHARD)]
        return [result for results in self._cluster.map(self._shared, calls) for result in results]


class _Shipped:
    """A system travels as the model folder would keep it, and each worker restores it once."""

    def __init__(self, description: folder.Description, state: State) -> None:
        self._description, self._data, self._arrays = description, msgspec.json.encode(state.data), state.arrays

    @cached_property
    def _system(self) -> System:
        return folder.restore(self._description, State(msgspec.json.decode(self._data), self._arrays))

    def __call__(self, call: tuple[Any, ...]) -> list[Any]:
        method, *arguments = call
        return getattr(self._system, method)(*arguments)
