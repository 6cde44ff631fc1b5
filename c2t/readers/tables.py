"""The rows of a table as examples: one for each row, or one for each id."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import NamedTuple

from c2t.readers import cells, columns, meanings, roles
from c2t.readers.options import Reading
from c2t.readers.roles import Roles, column_name
from c2t.readers.sheets import Sheet
from c2t.readers.source import Source
from c2t.records import Example, Record, Scalar

_TOTAL = re.compile(r"(?:grand |sub)?totals?:?|sum:?", re.IGNORECASE)


class _Row(NamedTuple):
    line: int
    id: str
    text: str
    record: Record


def read(source: Source, sheet: Sheet, reading: Reading) -> Iterator[Example]:
    """The examples of a table. Each has the origin of its first row."""
    lookahead = 1 if source.live and sheet.delimiter else columns.LOOKAHEAD
    found = find_roles(source, sheet, reading)
    rows = _rows(source, sheet, found)
    first = list(islice(rows, lookahead))
    if not first:
        source.warn(sheet.line, "the table has no rows below its header")
    rows = chain(first, rows)
    if found.meaning:
        return _grouped(source, rows, by_id=bool(found.id)) if found.texts else _single(source, rows)
    if _continues(first):
        first = list(_filled_down(first))
        rows = _filled_down(rows)
    ids = [row.id for row in first if row.id]
    if reading.group_by or found.type or len(set(ids)) < len(ids):
        if (
            not found.type
            and "type" not in reading.fields
            and len(set(ids)) <= len(ids) * 2 / 3
            and _several_records(first)
        ):
            rows = map(_typed_by_field, rows)
        drafts = _grouped(source, rows, by_id=True) if found.id else _single(source, rows)
    else:
        drafts = _single(source, rows)
    return columns.typed(drafts, reading, lookahead, semicolons=sheet.delimiter == ";")


def find_roles(source: Source, sheet: Sheet, reading: Reading) -> Roles:
    """The roles of a table's columns."""
    names = list(map(column_name, sheet.header))
    meaning = next((name for name in meanings.COLUMNS if name in names), None)
    if meaning and not (sheet.first and "[" in str(sheet.first[names.index(meaning)])):
        meaning = meaning if len(names) <= 2 else None  # else it is a field that happens to have this name
    return roles.find(source, sheet.line, names, reading, meaning)


def _rows(source: Source, sheet: Sheet, found: Roles) -> Iterator[_Row]:
    names = [column_name(heading) or f"column {i}" for i, heading in enumerate(sheet.header, 1)]
    numbered = not sheet.header[0]  # pandas and R write row numbers under an empty heading
    fields = [name for name in names[numbered:] if found.is_field(name)]
    if found.meaning and fields:
        source.warn(sheet.line, f"beside {found.meaning!r}, these columns are not read: {', '.join(fields)}")
    for line, given in sheet.rows:
        row: dict[str | None, Scalar] = dict(zip(names, given, strict=True))
        text = _words(row[found.texts[0]]) if found.texts else ""
        if not text and _TOTAL.fullmatch(str(next(cell for cell in given if cell != ""))):
            source.warn(line, "this looks like a row of totals; it is read like any other, so delete it if it is one")
        if found.meaning:
            record = meanings.record(source, line, str(row[found.meaning]))
        else:
            record = Record(
                _words(row.get(found.type, "")) or cells.ROW,
                {name: row[name] for name in fields if row[name] != ""},
                _words(row.get(found.entity, "")) or None,
            )
        yield _Row(line, _words(row.get(found.id, "")), text, record)


def _words(cell: Scalar) -> str:
    text = cells.tidy(str(cell)).replace("\n", " ") if cell != "" else ""
    return "" if cells.is_blank(text) else text


def _continues(rows: list[_Row]) -> bool:
    """Whether ids and texts stand only in the first row of each example, as when cells are merged."""
    unnamed = [row for row in rows if not row.id]
    return bool(rows and rows[0].id) and len(unnamed) > len(rows) / 3 and not any(row.text for row in unnamed)


def _filled_down(rows: Iterable[_Row]) -> Iterator[_Row]:
    last = ""
    for row in rows:
        last = row.id or last
        yield row._replace(id=last)


def _several_records(rows: list[_Row]) -> bool:
    """Rows may also share an id just to give one record several texts."""
    first: dict[str, Record] = {}
    return any(first.setdefault(row.id, row.record) != row.record for row in rows if row.id)


def _typed_by_field(row: _Row) -> _Row:
    row.record.type = _words(str(row.record.fields.pop("type", ""))) or cells.ROW
    return row


def _single(source: Source, rows: Iterable[_Row]) -> Iterator[Example]:
    last = ""
    for index, row in enumerate(rows):
        if row.id and row.id == last:
            source.warn(row.line, "rows share an id, but are read one by one; --group-by makes them one example")
        last = row.id
        records = [row.record] if _says_something(row.record) else []
        yield Example(row.id or str(index), records, [row.text] if row.text else [], origin=source.at(row.line))


def _grouped(source: Source, rows: Iterable[_Row], by_id: bool) -> Iterator[Example]:
    """Rows that agree in their id, or else in their record, need not be neighbours; so all are read first."""
    groups: dict[str | int, list[_Row]] = {}
    for row in rows:
        groups.setdefault((row.id or row.line) if by_id else repr(row.record), []).append(row)
    if by_id and (shared := next((group for group in groups.values() if len(group) > 1), None)):
        count = sum(map(len, groups.values()))
        source.note(shared[1].line, f"rows share the id {shared[0].id!r}; {count} rows make {len(groups)} examples")
    for index, group in enumerate(groups.values()):
        records = [row.record for row in group if _says_something(row.record)]
        texts = [row.text for row in group if row.text]
        if all(record == records[0] for record in records):
            del records[1:]
        texts = list(dict.fromkeys(texts)) if by_id else texts
        yield Example(group[0].id or str(index), records, texts, origin=source.at(group[0].line))


def _says_something(record: Record) -> bool:
    return bool(record.fields or record.entity) or record.type != cells.ROW
