"""A template file: roles that pick records, and sentences about them."""

import tomllib
from collections.abc import Iterator, Mapping
from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from c2t.errors import C2TError, suggestion
from c2t.facts.cells import ENTITY
from c2t.records import Record, Scalar
from c2t.schema import Schema
from decoders.baselines.slots import Part, Piece, fill, holds, parse, slots, written

LONGEST = 100_000  # characters


class Role(Struct, forbid_unknown_fields=True):
    """The records of a type that match `where`, in the input's order or by one field, cut by `skip` and `count`."""

    type: str
    where: dict[str, Scalar] = {}
    highest: str | None = None
    lowest: str | None = None
    skip: Annotated[int, Meta(ge=0)] = 0
    count: Annotated[int, Meta(ge=1)] | None = None

    def __post_init__(self) -> None:
        if self.highest and self.lowest:
            raise ValueError("a role takes `highest` or `lowest`, not both")

    @property
    def fields(self) -> list[str]:
        """The fields that a record needs to take this role."""
        return [*self.where, *filter(None, (self.highest, self.lowest))]

    def pick(self, records: Mapping[int, Record]) -> list[int]:
        """The indices of the records in this role."""
        needed = set(self.fields)
        picked = [
            index
            for index, record in records.items()
            if record.type == self.type
            and needed <= record.fields.keys()
            and all(holds(record.fields[name], "=", written(value)) for name, value in self.where.items())
        ]
        if field := self.highest or self.lowest:
            values = {index: records[index].fields[field] for index in picked}
            numbers = {index: value for index, value in values.items() if isinstance(value, int | float)}
            words = {index: written(value) for index, value in values.items() if index not in numbers}
            picked = sorted(numbers, key=numbers.__getitem__, reverse=bool(self.highest))
            picked += sorted(words, key=words.__getitem__, reverse=bool(self.highest))
        return picked[self.skip :][: self.count]


class Sentence(Struct, forbid_unknown_fields=True):
    """Said once, about the first record of each role; or, with `each`, once for every record of that role."""

    text: str
    each: str | None = None


class _Layout(Struct, forbid_unknown_fields=True):
    sentences: Annotated[list[Sentence], Meta(min_length=1)]
    roles: dict[str, Role] = {}


class TemplateFile:
    """A parsed template. A name that is not declared as a role stands for all the records of that type."""

    def __init__(self, source: str, name: str) -> None:
        if len(source) > LONGEST:
            raise C2TError(f"{name}: a template may have {LONGEST:,} characters at most")
        try:
            layout = msgspec.convert(tomllib.loads(source), _Layout)
        except (tomllib.TOMLDecodeError, msgspec.ValidationError, RecursionError) as error:
            raise C2TError(f"{name}: {str(error).replace('`$.', '`')}") from None
        self.source = source
        self.name = name
        self._sentences = [(s.each, self._parse(s.text, number)) for number, s in enumerate(layout.sentences, 1)]
        self._slots = [slot for _, parts in self._sentences for slot in slots(parts)]
        named = [slot.role for slot in self._slots] + [each for each, _ in self._sentences if each]
        self._roles = {role: Role(role) for role in named} | layout.roles

    def misfits(self, schema: Schema) -> Iterator[str]:
        """A message for each record type and field that the template uses and the schema lacks."""
        for name, role in self._roles.items():
            if role.type not in schema.types:
                near = suggestion(role.type, {*schema.types, *self._roles} - {role.type})
                yield f"the data has no record type {role.type!r}{near}; it has {', '.join(schema.types)}"
                continue
            known = schema.types[role.type]
            for field in [*role.fields, *(slot.field for slot in self._slots if slot.role == name)]:
                if field != ENTITY and field not in known:
                    yield f"the data's {role.type!r} records have no field {field!r}{suggestion(field, known)}"

    def render(self, records: Mapping[int, Record]) -> Iterator[list[Piece]]:
        """The sentences whose slots the records fill and whose tests they pass."""
        picked = {name: role.pick(records) for name, role in self._roles.items()}
        firsts = {name: indices[0] for name, indices in picked.items() if indices}
        for each, parts in self._sentences:
            for cast in [firsts | {each: index} for index in picked[each]] if each else [firsts]:
                if pieces := fill(parts, cast, records):
                    yield pieces

    def _parse(self, text: str, number: int) -> list[Part]:
        try:
            return parse(text)
        except ValueError as error:
            raise C2TError(f"{self.name}: sentence {number}: {error}") from None
