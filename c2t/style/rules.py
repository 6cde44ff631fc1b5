"""The rules of a style file."""

from collections.abc import Iterable
from functools import lru_cache
from os import PathLike
from pathlib import Path
from typing import Annotated, Self

import msgspec
import regex
from msgspec import Meta, Struct

from c2t.errors import C2TError, suggestion
from c2t.generation import Generation
from c2t.records import Example
from c2t.schema import Schema, folded
from c2t.settings import read_toml
from c2t.tokens import UNSPACED, Tokeniser, key

Phrase = Annotated[str, Meta(pattern=r"\S")]
Place = tuple[int, str | None]
"""A record's index with one of its fields, or with None for the record as a whole."""

_WORD_CHARACTER = rf"[\w--[{UNSPACED}]]"
_WORD_EDGE = rf"(?:(?<!{_WORD_CHARACTER})|(?!{_WORD_CHARACTER}))"


class Style(Struct, frozen=True, omit_defaults=True):
    """What texts must and must not say. A name is a `field`, a `type.field` or a record `type`, in any letter case."""

    ban: tuple[Phrase, ...] = ()
    replace: dict[Phrase, str] = {}
    require: tuple[Phrase, ...] = ()
    hide: tuple[Phrase, ...] = ()
    max_characters: Annotated[int, Meta(gt=0)] | None = None

    @classmethod
    def load(cls, path: str | PathLike[str]) -> Self:
        """The style in a TOML file."""
        table = read_toml(Path(path))
        rules = cls.__struct_fields__
        for name in table:
            if name not in rules:
                raise C2TError(f"{path}: unknown rule {name!r}{suggestion(name, rules)}; rules: {', '.join(rules)}")
        if isinstance(table.get("replace"), dict) and (misplaced := sorted({*rules} & {*table["replace"]})):
            raise C2TError(f"{path}: {misplaced[0]!r} stands under [replace]; move it above that line")
        try:
            return msgspec.convert(table, cls)
        except msgspec.ValidationError as error:
            cause = str(error).replace("`$.", "`").replace(r"`str` matching regex '\\S'", "some words")
            raise C2TError(f"{path}: {cause}") from None

    def __bool__(self) -> bool:
        return bool(self.ban or self.replace or self.require or self.hide or self.max_characters)

    def check(self, schema: Schema) -> None:
        """Refuse a name that a system does not know, and rules that contradict each other."""
        fields = [(t, name) for t, kinds in schema.types.items() for name in (None, *kinds)]
        known = {spelling for field in fields for spelling in _spellings(*field)}
        for rule, names in (("require", self.require), ("hide", self.hide)):
            for name in names:
                if folded(name) not in known:
                    hint = suggestion(folded(name), known)
                    raise C2TError(f"the style's {rule} names {name!r}, which the training data did not have{hint}")
        for record_type, field in fields:
            if _names(self.require, record_type, field) and self.hides(record_type, field):
                raise C2TError(f"the style both requires and hides {field or record_type!r}")
        for replacement in self.replace.values():
            if phrase := self.banned_in(replacement):
                raise C2TError(f"the style bans {phrase!r}, which is in its replacement {replacement!r}")

    def hides(self, record_type: str, field: str | None) -> bool:
        """Whether a field, or with None a whole record, is kept from the systems."""
        return _names(self.hide, record_type, None) or _names(self.hide, record_type, field)

    def required(self, example: Example) -> list[Place]:
        """What a text about this example must state: each required record, and each required field that is filled."""
        return [
            (index, field)
            for index, record in enumerate(example.records if self.require else ())
            for field in (None, *record.fields)
            if _names(self.require, record.type, field)
        ]

    def banned_keys(self, tokeniser: Tokeniser) -> list[tuple[str, ...]]:
        """The banned phrases as sequences of token keys, for a search to leave out."""
        return [tuple(map(key, tokeniser.pieces(phrase))) for phrase in self.ban]

    def banned_in(self, text: str) -> str | None:
        """The first banned phrase that a text holds."""
        match = finder(self.ban).search(text)
        return match[0] if match else None

    def faults(self, example: Example, generation: Generation) -> list[str]:
        """Each rule that a text breaks, in words."""
        found = []
        if phrase := self.banned_in(generation.text):
            found.append(f"holds the banned {phrase!r}")
        if required := self.required(example):
            said = stated(generation)
            found += [f"lacks the required {f or example.records[i].type!r}" for i, f in required if (i, f) not in said]
        if self.max_characters and len(generation.text) > self.max_characters:
            found.append(f"has {len(generation.text)} characters, and the most is {self.max_characters}")
        return found


def stated(generation: Generation) -> set[Place]:
    """The records and fields that a text's spans point to. A part of a date states the date."""
    places: set[Place] = set()
    for span in generation.spans:
        places.update([(span.record, None), (span.record, span.field), *span.sources[: len(span.sources) == 1]])
    return places


@lru_cache(maxsize=256)
def finder(phrases: tuple[str, ...]) -> regex.Pattern[str]:
    """Finds whole words in any case and spacing, longest first. The group `p0` is the first phrase."""
    order = sorted(range(len(phrases)), key=lambda i: -len(phrases[i]))
    groups = "|".join(f"(?P<p{i}>{_pattern(phrases[i])})" for i in order) or "(?!)"
    return regex.compile(f"{_WORD_EDGE}(?:{groups}){_WORD_EDGE}", regex.V1 | regex.IGNORECASE)


def _pattern(phrase: str) -> str:
    return regex.sub("['’]", "['’]", r"\s+".join(map(regex.escape, phrase.split())))


def _spellings(record_type: str, field: str | None) -> Iterable[str]:
    return map(folded, [record_type] if field is None else [field, f"{record_type}.{field}"])


@lru_cache(maxsize=1 << 14)
def _names(names: tuple[str, ...], record_type: str, field: str | None) -> bool:
    return not {*map(folded, names)}.isdisjoint(_spellings(record_type, field))
