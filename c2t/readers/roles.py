"""Which columns of a table, or keys of an object, are not fields."""

import re
from collections.abc import Collection
from typing import NamedTuple

from c2t.errors import suggestion
from c2t.readers import meanings
from c2t.readers.cells import tidy
from c2t.readers.options import Reading
from c2t.readers.source import Source

OWN = "c2t "
"""How the columns that a review sheet adds begin. They are no fields."""
REVIEW = f"{OWN}review"
RECORD_TYPE = "record type"
_REWRITTEN = re.compile(rf"{OWN}text(?: \((.*)\))?")  # its texts take the place of those in the column that it names
_TEXT = ("text", "description", "summary")


class Roles(NamedTuple):
    """Column names, as `column_name` spells them."""

    texts: list[str]  # the column of the texts, if there is one, and then any that it replaces
    id: str | None
    type: str | None
    entity: str | None
    meaning: str | None

    def is_field(self, name: str) -> bool:
        """Whether a column has none of the roles."""
        return name not in (*self.texts, self.id, self.type, self.entity, self.meaning) and not name.startswith(OWN)


def column_name(heading: str) -> str:
    """A heading without the case and spacing in which files differ."""
    return " ".join(tidy(heading).split()).lower()


def find(source: Source, line: int, names: Collection[str], reading: Reading, meaning: str | None = None) -> Roles:
    """The roles among some columns: those that `reading` gives, else the usual ones."""

    def column(given: str | None, flag: str, *usual: str) -> str | None:
        if given is None:
            return next((name for name in usual if name in names and name not in reading.fields), None)
        if (name := column_name(given)) not in names:
            raise source.error(line, f"{flag}: there is no column {given!r}{suggestion(name, names)}")
        return name

    usual_texts = [name for name in (*meanings.TEXT_COLUMNS * bool(meaning), *_TEXT) if name not in reading.fields]
    return Roles(
        _texts(source, line, names, reading.text_column, usual_texts),
        column(reading.group_by, "--group-by", "id"),
        column(reading.type_column, "--type-column", RECORD_TYPE, "record_type"),
        column(reading.entity_column, "--entity-column", "entity"),
        meaning,
    )


def _texts(source: Source, line: int, names: Collection[str], given: str | None, usual: list[str]) -> list[str]:
    """A missing text column is no error, since records to decode have none."""
    for name in names:
        if rewritten := _REWRITTEN.fullmatch(name):
            return [name, *({rewritten[1]} & {*names})]
    if REVIEW in names and "text" in names:
        return ["text"]
    if given and column_name(given) in names:
        return [column_name(given)]
    if given:
        source.warn(line, f"there is no column {given!r}{suggestion(column_name(given), names)}, and so no texts")
        return []
    return [name for name in usual if name in names][:1]
