"""CSV, TSV and xlsx files as a header and rows of cells, still as they were written."""

import csv
import io
import re
import warnings
import zipfile
from collections import Counter
from collections.abc import Iterator
from datetime import date, datetime, time
from itertools import chain, islice
from statistics import median_high
from typing import Any, NamedTuple

from c2t.errors import C2TError, suggestion
from c2t.readers import limits
from c2t.readers.numbers import plain_number
from c2t.readers.options import Reading
from c2t.readers.roles import column_name
from c2t.readers.source import Line, Source
from c2t.records import Scalar

ZIP = b"PK\x03\x04"
_DELIMITERS = ",;\t|"
_SAMPLE = 30  # lines among which the delimiter and the header are looked for
FORMULA = re.compile(r"'*[=+\-@\t\r]")
"""The start of a CSV cell that an apostrophe is put before, to keep it from being run as a formula."""


class Row(NamedTuple):
    """An empty cell is ""."""

    line: int
    cells: list[Scalar]


class Sheet(NamedTuple):
    """Every row has a cell for each name in the header."""

    header: list[str]
    line: int  # of the header
    first: list[Scalar]  # the cells of the first of `rows`, if there is one
    rows: Iterator[Row]
    delimiter: str  # "" for a workbook


def read(source: Source, reading: Reading, workbook: bool) -> Sheet:
    """The table in a file, without its empty rows and any title above it."""
    delimiter, rows = ("", _workbook_rows(source, reading.sheet)) if workbook else _delimited_rows(source)
    rows = (row for row in rows if any(cell != "" for cell in row.cells))
    sample = list(islice(rows, 1 if source.live and not workbook else _SAMPLE))
    if not sample:
        raise source.error(1, "the table has neither a header nor rows")
    at = _header_position(sample, reading)
    if at:
        source.note(sample[at].line, "taking this row as the header, and what stands above it as a title")
    header = [str(cell) for cell in sample[at].cells]
    for name, count in Counter(map(column_name, filter(None, header))).items():
        if count > 1:
            raise source.error(sample[at].line, f"{count} columns are headed {name!r}")
    body = _fitted(source, header, chain(sample[at + 1 :], rows), delimiter)
    first = list(islice(body, 1))
    return Sheet(header, sample[at].line, first[0].cells if first else [], chain(first, body), delimiter)


def _header_position(rows: list[Row], reading: Reading) -> int:
    """The first row that names the text column or is as full as rows usually are. An index column has no name."""
    filled = [sum(cell != "" for cell in row.cells) for row in rows]
    usual = median_high([count for count in filled if count > 1] or [1])
    named = {"id", "text", column_name(reading.text_column or "description")}

    def heads(row: Row, count: int) -> bool:
        names = {column_name(str(cell)) for cell in row.cells}
        return count >= usual or (count > 1 and (count + (row.cells[0] == "") >= usual or bool(names & named)))

    return next(i for i, row in enumerate(rows) if heads(row, filled[i]))


def _fitted(source: Source, header: list[str], rows: Iterator[Row], delimiter: str) -> Iterator[Row]:
    width, headings = len(header), [name for name in header if name]
    for line, cells in rows:
        if len(cells) > width and any(cell != "" for cell in cells[width:]):
            hint = f"; put quotes round a cell that holds {delimiter!r}" if delimiter else ""
            raise source.error(line, f"the row has {len(cells)} cells, but the header has {width}{hint}")
        if delimiter and len(cells) < len(headings):
            source.warn(line, f"a row has fewer cells than the header's {width}; the last are taken as empty")
        if cells[:width] == header:
            source.warn(line, "a row that repeats the header is left out")
        else:
            yield Row(line, cells if len(cells) == width else [*cells, *[""] * width][:width])


def _delimited_rows(source: Source) -> tuple[str, Iterator[Row]]:
    csv.field_size_limit(limits.LINE)
    lines = source.lines()
    sample = list(islice(lines, 1 if source.live else _SAMPLE))
    if "\0" in sample[0][1]:
        raise source.error(sample[0][0], "this is not text, or it needs --encoding (such as utf-16)")
    if declared := re.fullmatch(r'"?sep=([^\w"])"?\n', sample[0][1]):  # Excel's own note
        return declared[1], _split(source, chain(sample[1:], lines), declared[1], sample[0][0])
    candidates = "\t" + _DELIMITERS if source.suffix == ".tsv" else _DELIMITERS
    delimiter = max(candidates, key=lambda candidate: _evenness(sample, candidate))
    return delimiter, _split(source, chain(sample, lines), delimiter, sample[0][0] - 1)


def _evenness(sample: list[Line], delimiter: str) -> tuple[int, int]:
    """How many lines a delimiter splits into one number of cells, and that number.

    `csv.Sniffer` gives up on a title row, and takes decimal commas for the delimiter.
    """
    widths = Counter(len(cells) for cells in csv.reader((line for _, line in sample), delimiter=delimiter))
    return max(((count, width) for width, count in widths.items() if width > 1), default=(0, 0))


def _split(source: Source, lines: Iterator[Line], delimiter: str, before: int) -> Iterator[Row]:
    reader = csv.reader((line for _, line in lines), delimiter=delimiter, skipinitialspace=True, strict=True)
    start = before + 1
    try:
        for cells in reader:
            yield Row(
                start, [cell[1:] if cell[:1] == "'" and FORMULA.match(cell) else cell for cell in map(str.strip, cells)]
            )
            start = before + reader.line_num + 1
    except csv.Error as error:
        raise source.error(start, f"a quoted cell does not end as it should ({error})") from None


def _workbook_rows(source: Source, name: str | None) -> Iterator[Row]:
    from openpyxl import load_workbook

    file = io.BytesIO(source.binary.read(limits.DOCUMENT))
    try:
        if sum(member.file_size for member in zipfile.ZipFile(file).infolist()) > limits.DOCUMENT:
            raise C2TError(f"{source.name}: the workbook unpacks to more than the limit of {limits.DOCUMENT:,} bytes")
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions, which do not matter here
            sheet = _chosen(source, load_workbook(file, read_only=True, data_only=True).worksheets, name)
        sheet.reset_dimensions()  # some programs record a wrong size, which would cut the table short
        for line, cells in enumerate(sheet.iter_rows(), 1):
            yield Row(line, [_shown(cell) for cell in cells])
    except C2TError:
        raise
    except Exception as error:  # openpyxl passes on whatever its parsers raise
        raise C2TError(f"{source.name}: this is not a readable xlsx workbook ({error})") from None


def _chosen(source: Source, sheets: list[Any], name: str | None) -> Any:
    titles = {column_name(sheet.title): sheet for sheet in sheets}
    if name is None:
        visible = [sheet for sheet in sheets if sheet.sheet_state == "visible"]
        if len(visible) == 1:
            return visible[0]
        sheet = next(filter(_is_table, visible), visible[0])
        source.note(1, f"reading the sheet {sheet.title!r}; --sheet picks another")
        return sheet
    if column_name(name) not in titles:
        listing = ", ".join(sheet.title for sheet in sheets)
        raise C2TError(f"{source.name} has no sheet {name!r}{suggestion(name, titles)}; it has {listing}")
    return titles[column_name(name)]


def _is_table(sheet: Any) -> bool:
    """A cover or a page of notes is not."""
    rows = islice(sheet.iter_rows(values_only=True), _SAMPLE)
    return sum(len(row) - row.count(None) > 1 for row in rows) > 1


def _shown(cell: Any) -> Scalar:
    """What a cell shows, where its format is part of its meaning: a date, a percentage, leading zeros."""
    value = cell.value
    if value is None or isinstance(value, bool):
        return "" if value is None else value
    if isinstance(value, datetime):
        return value.date().isoformat() if value.time() == time() else value.isoformat(timespec="seconds")
    if isinstance(value, time):
        return value.isoformat("seconds" if value.second else "minutes")
    if isinstance(value, date):
        return value.isoformat()
    if not isinstance(value, int | float):
        return str(value).strip()
    style = cell.number_format or ""
    if isinstance(value, int) and re.fullmatch("00+", style):
        return str(value).zfill(len(style))
    if "%" in style and "%" in re.sub(r'"[^"]*"|\\.', "", style):  # a quoted sign does not scale
        return f"{value * 100:.15g}%"
    return value if isinstance(value, int) else plain_number(float(f"{value:.15g}"))
