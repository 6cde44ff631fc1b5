"""The review sheet: the input's columns, each text, and the reasons to look at it. It reads back as training data."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from c2t import spreadsheets
from c2t.generation import Generation
from c2t.model import Model
from c2t.progress import log
from c2t.readers import formats, roles, sheets, tables
from c2t.readers.cells import ROW, spelling
from c2t.readers.options import Reading
from c2t.readers.source import opened
from c2t.records import Example, Scalar
from c2t.review.reasons import Reviewer
from c2t.style import Style


class Entry(NamedTuple):
    """What is added to the first row of an example."""

    example: Example
    texts: list[str]
    reasons: list[str]


class _Table(NamedTuple):
    header: list[str]
    rows: list[tuple[Entry | None, list[Scalar]]]
    text_column: str
    delimiter: str = ","


def entries(
    decoded: Iterable[tuple[Example, list[Generation]]], model: Model, system: str | None, style: Style
) -> list[Entry]:
    """The texts that a system wrote for each example, with the reasons to look at the first."""
    reviewer = Reviewer(model.part(system), style)
    return [
        Entry(example, [one.text for one in texts], reviewer.reasons(model.conform([example], system)[0], texts[0]))
        for example, texts in decoded
    ]


def write(path: Path, entries: Sequence[Entry], file: str, reading: Reading) -> None:
    """Write the sheet for the examples of `file`."""
    table = _own_table(entries, file, reading) or _laid_out(entries)
    most = max((len(entry.texts) for entry in entries), default=1)
    options = [f"{roles.OWN}option {number}" for number in range(2, most + 1)]
    rows: list[list[Scalar]] = [[*table.header, table.text_column, roles.REVIEW, *options]]
    for entry, cells in table.rows:
        added = [entry.texts[0], "; ".join(entry.reasons), *entry.texts[1:]] if entry else []
        rows.append([*cells, *added, *[""] * (most + 1 - len(added))])
    spreadsheets.write(path, rows, table.delimiter)
    flagged = sum(bool(entry.reasons) for entry in entries)
    log.info(
        "wrote %d texts to %s; %d have a reason to look in the column %r", len(entries), path, flagged, roles.REVIEW
    )


def _own_table(entries: Iterable[Entry], file: str, reading: Reading) -> _Table | None:
    """The input as it was written, if it is a table that can be read again; less the columns of an earlier review."""
    if not Path(file).is_file():
        return None
    with opened(file, reading.encoding, quiet=True) as source:
        if (found := formats.format_of(source)) not in ("workbook", "delimited"):
            return None
        sheet = sheets.read(source, reading, found == "workbook")
        names = list(map(roles.column_name, sheet.header))
        old = tables.find_roles(source, sheet, reading).texts
        earlier = old[:1] if roles.REVIEW in names else []
        kept = [i for i, name in enumerate(names) if name not in earlier and not name.startswith(roles.OWN)]
        first = {entry.example.origin: entry for entry in entries}
        rows = [(first.get(source.at(line)), [cells[i] for i in kept]) for line, cells in sheet.rows]
    column = _text_column([names[i] for i in kept], old)
    return _Table([sheet.header[i] for i in kept], rows, column, ";" if sheet.delimiter == ";" else ",")


def _laid_out(entries: Sequence[Entry]) -> _Table:
    """A row for each record. Records that have types get the columns by which they are read back."""
    records = [record for entry in entries for record in entry.example.records]
    header = ["id"]
    header += [roles.RECORD_TYPE] * any(record.type != ROW for record in records)
    header += ["entity"] * any(record.entity for record in records)
    own = len(header)
    header += dict.fromkeys(name for record in records for name in record.fields)
    rows: list[tuple[Entry | None, list[Scalar]]] = []
    for entry in entries:
        for index, record in enumerate(entry.example.records):
            about = {"id": entry.example.id, roles.RECORD_TYPE: record.type, "entity": record.entity or ""}
            cells: list[Scalar] = [about[name] for name in header[:own]]
            cells += [spelling(record.fields.get(name, "")) for name in header[own:]]
            rows.append((None if index else entry, cells))
    header[own:] = [f"{name} (field)" if roles.column_name(name) in header[:own] else name for name in header[own:]]
    return _Table(header, rows, _text_column(list(map(roles.column_name, header)), []))


def _text_column(names: Sequence[str], old: Sequence[str]) -> str:
    """Simply `text`, unless the input has texts of its own or that name is taken."""
    replaced = next((name for name in old if name in names), None)
    return f"{roles.OWN}text ({replaced})" if replaced else f"{roles.OWN}text" if "text" in names else "text"
