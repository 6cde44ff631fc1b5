"""What a system must offer, and how systems are found: by name, among the `c2t.systems` entry points."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from importlib.metadata import entry_points
from pathlib import Path
from typing import Any, ClassVar, NamedTuple, Protocol, Self, runtime_checkable

import numpy as np

from c2t.errors import C2TError, suggestion
from c2t.generation import Generation
from c2t.records import Example, Plan
from c2t.schema import Schema
from c2t.style import Style
from c2t.tokens import Tokeniser

_HELD_OUT_MOST = 500


@dataclass(frozen=True)
class Training:
    """Everything that a system is given to learn from. Every example has a text."""

    examples: Sequence[Example]
    dev: Sequence[Example]  # the user's development data; may be empty
    schema: Schema
    tokeniser: Tokeniser
    seed: int = 0
    max_minutes: float | None = None
    checkpoints: Path | None = None  # a folder, not yet made, for what lets an interrupted run resume
    trained: Callable[[str], Iterator[Any]] = lambda system: iter(())  # the folder's systems of a kind, from this data

    def held_out(self) -> tuple[Sequence[Example], Sequence[Example]]:
        """Examples to fit and examples to tune on: the user's development data, else a tenth of the rest."""
        if self.dev:
            return self.examples, self.dev
        order = np.random.default_rng(self.seed).permutation(len(self.examples))
        held = set(order[: min(len(order) // 10, _HELD_OUT_MOST)].tolist())
        return [x for i, x in enumerate(self.examples) if i not in held], [self.examples[i] for i in sorted(held)]


@dataclass(frozen=True)
class Request:
    """How to decode."""

    n_best: int = 1
    style: Style = field(default_factory=Style)  # a search should obey `ban`, `require` and `max_characters`


@dataclass(frozen=True)
class State:
    """A trained model as plain data: anything that msgspec writes as JSON, and arrays."""

    data: dict[str, Any] = field(default_factory=dict)
    arrays: dict[str, np.ndarray] = field(default_factory=dict)

    @classmethod
    def of(cls, **parts: "State") -> "State":
        """One state that holds several, by name."""
        arrays = {f"{name}/{key}": array for name, part in parts.items() for key, array in part.arrays.items()}
        return cls({name: part.data for name, part in parts.items()}, arrays)

    def part(self, name: str) -> "State":
        """One of the states given to `of`."""
        prefix = f"{name}/"
        return State(
            self.data[name], {k.removeprefix(prefix): a for k, a in self.arrays.items() if k.startswith(prefix)}
        )


class Stored(NamedTuple):
    """A system as the model folder keeps it."""

    state: State
    settings: Any
    schema: Schema
    tokeniser: Tokeniser


class System(Protocol):
    """Something that `c2t train --system` can train and a model folder can keep."""

    Settings: ClassVar[type]  # a frozen dataclass of `c2t.settings.option` fields
    presets: ClassVar[Mapping[str, Mapping[str, Any]]]

    @classmethod
    def train(cls, training: Training, settings: Any) -> Self: ...

    @classmethod
    def restore(cls, stored: Stored) -> Self: ...

    def state(self) -> State: ...


@runtime_checkable
class Generator(Protocol):
    """A system that writes texts. Several threads may call it at once."""

    def generate(self, examples: Sequence[Example], request: Request) -> list[list[Generation]]:
        """For each example, from one to `request.n_best` texts, best first. The examples have no texts."""


@runtime_checkable
class Planner(Protocol):
    """Something that decides what to say. Any generator that follows `Example.plan` can be its realiser."""

    def plan(self, examples: Sequence[Example]) -> list[Plan]:
        """For each example, the records or fields of each sentence. The examples have no texts."""


@runtime_checkable
class Aligner(Protocol):
    """A system that can trace existing texts to their records."""

    def align(self, examples: Sequence[Example]) -> list[Generation]:
        """The spans and plan of each example's first reference."""


def find(name: str) -> type[System]:
    """The class of a system."""
    known = entry_points(group="c2t.systems")
    if name not in known.names:
        listing = ", ".join(sorted(known.names))
        raise C2TError(f"unknown system {name!r}{suggestion(name, known.names)}; the systems are {listing}")
    return known[name].load()
