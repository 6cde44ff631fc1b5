"""A model: trained systems by name, with the ways to use them."""

import threading
from collections.abc import Iterable, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import NamedTuple

from msgspec import structs

from c2t import folder
from c2t.errors import C2TError, suggestion
from c2t.folder import Description
from c2t.generation import Generation
from c2t.readers.cells import ROW
from c2t.readers.options import Reading
from c2t.records import Example
from c2t.remote import placed
from c2t.style import Style, variety
from c2t.style.search import obeying
from c2t.systems import Aligner, Generator, Planner, Request, System


class Part(NamedTuple):
    """One trained system."""

    description: Description
    system: System


class Model:
    """Trained systems by name. Those in a folder are loaded on first use. Several threads may share one model."""

    def __init__(self, parts: dict[str, Part], source: Path | None = None) -> None:
        self._parts = parts
        self._source = source
        self._lock = threading.Lock()
        self._warned: set[str] = set()
        stored = {name: folder.read_description(source, name) for name in folder.part_names(source)} if source else {}
        self.descriptions = stored | {name: part.description for name, part in parts.items()}

    @property
    def generators(self) -> list[str]:
        """The names of the systems that write texts."""
        return [name for name, description in self.descriptions.items() if description.writes]

    def part(self, name: str | None = None) -> Part:
        """The system of that name; without a name, the only one that writes texts."""
        name = name or self._default()
        if name not in self.descriptions:
            held = ", ".join(self.descriptions) or "nothing"
            place = self._source or "the model"
            raise C2TError(f"{place} has no system {name!r}{suggestion(name, self.descriptions)}; it holds {held}")
        with self._lock:
            if name not in self._parts and self._source:
                description, state = folder.read_part(self._source, name)
                self._parts[name] = Part(description, folder.restore(description, state))
            return self._parts[name]

    def generate(
        self, examples: Iterable[Example], system: str | None = None, *, style: Style | None = None, vary: bool = False
    ) -> list[Generation]:
        """The best text for each example that obeys `style`; with `vary`, a good one that is drawn by its id."""
        return [best for best, *_ in self.n_best(examples, 1, system, style=style, vary=vary)]

    def n_best(
        self,
        examples: Iterable[Example],
        n: int,
        system: str | None = None,
        *,
        style: Style | None = None,
        vary: bool = False,
    ) -> list[list[Generation]]:
        """Up to `n` different texts for each example, starting with the one that `generate` gives."""
        if n < 1:
            raise C2TError(f"the number of texts must be 1 or more, not {n}")
        description, trained = self.part(system)
        if not isinstance(trained, Generator):
            raise C2TError(f"the system {description.system!r} does not write texts")
        if style:
            style.check(description.schema)
        inputs = [structs.replace(x, text=[], alignment=None, tags=None) for x in self.conform(examples, system)]
        if not inputs:
            return []
        generator = placed(description, trained)
        request = Request(max(n, variety.CANDIDATES) if vary else n, style or Style())
        lists = (
            obeying(generator, inputs, request, description.tokeniser) if style else generator.generate(inputs, request)
        )
        return [variety.varied(texts)[:n] for texts in lists] if vary else lists

    def planned(self, examples: Iterable[Example], planner: str | Planner) -> list[Example]:
        """The examples with the plans of a planner: one of this model's by name, or any object with `plan`."""
        examples = list(self.conform(examples, planner) if isinstance(planner, str) else examples)
        chosen = self.part(planner).system if isinstance(planner, str) else planner
        if not isinstance(chosen, Planner):
            raise C2TError(f"{planner!r} does not plan")
        plans = chosen.plan([Example(x.id, x.records, origin=x.origin) for x in examples]) if examples else []
        if len(plans) != len(examples):
            raise C2TError(f"the planner gave {len(plans)} plans for {len(examples)} examples")
        return [structs.replace(x, plan=x.plan or plan) for x, plan in zip(examples, plans, strict=True)]

    def align(self, examples: Iterable[Example], system: str | None = None) -> list[Generation]:
        """Trace each example's first reference to its records."""
        part = self.part(system)
        if not isinstance(part.system, Aligner):
            raise C2TError(f"the system {part.description.system!r} cannot align; use a hypergraph system")
        inputs = self.conform(examples, system)
        for example in inputs:
            if not example.text:
                raise C2TError(f"{example.where}: the example has no text to align")
        return placed(part.description, part.system).align(inputs) if inputs else []

    def conform(self, examples: Iterable[Example], system: str | None = None) -> Sequence[Example]:
        """Examples in the spelling of a system's schema; see `Schema.conform`."""
        schema = self.part(system).description.schema
        return [schema.conform(example, self._warned) for example in examples]

    def reading(self, given: Reading) -> Reading:
        """How to read this model's inputs: a column that was a field in training is one now, even "summary"."""
        rows = (description.schema.types.get(ROW, {}) for description in self.descriptions.values())
        return replace(given, fields=frozenset().union(*rows))

    def save(self, path: str | PathLike[str]) -> None:
        """Add this model's systems to a folder, beside those of other names that it already holds."""
        for name in self.descriptions:
            description, system = self.part(name)
            folder.write_part(Path(path), name, description, system.state())

    def _default(self) -> str:
        names = self.generators or list(self.descriptions)
        if len(names) == 1:
            return names[0]
        if "hypergraph" in names:
            return "hypergraph"
        raise C2TError(f"name a system: {self._source or 'the model'} holds {', '.join(names) or 'none'}")


def load(path: str | PathLike[str]) -> Model:
    """Open a model folder."""
    return Model({}, Path(path))
