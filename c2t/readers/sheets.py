"""CSV, TSV and xlsx files as a header and rows of cells, still as they were written."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain, islice, starmap
from statistics import median_high
from typing import NamedTuple

from c2t.readers import limits, workbooks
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
    delimiter, rows = ("", starmap(Row, workbooks.rows(source, reading.sheet))) if workbook else _delimited_rows(source)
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


def _evenness(sample: list[Line], delimiter: str) -> tuple[float, int]:
    """The share of rows that a delimiter splits into one number of cells, and that number.

    A share, not a count: the wrong delimiter makes a row of each line of a quoted text.

    `csv.Sniffer` gives up on a title row, and takes decimal commas for the delimiter.
    """
    widths = Counter(len(cells) for cells in csv.reader((line for _, line in sample), delimiter=delimiter))
    rows = widths.total() - widths[0]
    return max(((count / rows, width) for width, count in widths.items() if width > 1), default=(0, 0))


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
