"""The numbering of record types, fields, category values and words."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import chain
from typing import NamedTuple, Self

import numpy as np

from c2t.facts.cells import ENTITY
from c2t.records import Example, Kind, Record, Value
from c2t.schema import Schema

UNSEEN = 0
"""The id of any word that the training texts lack."""
LARGEST_TABLE = 4_000_000
"""Entries of a table over words. The category values that do not fit are the rarest, and are copied as strings are."""


class Field(NamedTuple):
    """A field of a record type. The null field, which comes first in each type, has no name and no kind."""

    type: int
    name: str | None
    kind: Kind | None


class Inventory:
    """The null record, if there is one, is the last type: it has only its null field."""

    def __init__(
        self, kinds: list[tuple[str | None, dict[str, Kind]]], words: list[str], values: list[tuple[int, str]]
    ) -> None:
        self.kinds, self.words, self.values = kinds, words, values
        self.type_ids = {name: t for t, (name, _) in enumerate(kinds)}
        self.fields = [
            Field(t, name, kind)
            for t, (_, fields) in enumerate(kinds)
            for name, kind in ((None, None), *fields.items())
        ]
        self.field_ids = {(field.type, field.name): f for f, field in enumerate(self.fields)}
        self.first_field = np.array([self.field_ids[t, None] for t in range(len(kinds))] + [len(self.fields)], np.int32)
        self.word_ids = {word: i for i, word in enumerate(words) if i != UNSEEN}
        self.value_ids = {value: len(kinds) + i for i, value in enumerate(values)}
        """The column of each category value in the table of words; those before are the types' null fields."""

    @classmethod
    def learn(
        cls, examples: Sequence[Example], texts: Iterable[Sequence[str]], schema: Schema, null_record: bool
    ) -> Self:
        """Number what some examples and their tokenised texts hold."""
        named = {r.type for x in examples for r in x.records if r.entity and ENTITY in cells(r)}
        entity: dict[str, Kind] = {ENTITY: "string"}
        kinds: list[tuple[str | None, dict[str, Kind]]] = [
            (name, entity | fields if name in named else fields) for name, fields in schema.types.items()
        ]
        kinds += [(None, {})] * null_record
        words = ["", *dict.fromkeys(chain.from_iterable(texts))]
        bare = cls(kinds, words, [])
        categories = {
            name: {key: bare.field_ids[t, key] for key, kind in fields.items() if kind == "category"}
            for t, (name, fields) in enumerate(kinds)
        }
        seen = Counter(
            (f, value if type(value) is str else spelling(value))
            for example in examples
            for record in example.records
            for name, f in categories[record.type].items()
            if (value := record.fields.get(name)) is not None
        )
        return cls(kinds, words, [value for value, _ in seen.most_common(LARGEST_TABLE // len(words))])


def cells(record: Record) -> dict[str, Value]:
    """A record's values. Its entity is one of them unless a field repeats it."""
    if record.entity and record.entity not in record.fields.values():
        return {ENTITY: record.entity} | record.fields
    return record.fields


def spelling(value: Value) -> str:
    """A value as text."""
    if isinstance(value, list):
        return " , ".join(map(spelling, value))
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)
