"""Writing spreadsheets in which every text stays a text: none is run as a formula."""

import csv
import io
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from c2t.errors import C2TError
from c2t.folder import write_aside
from c2t.readers.numbers import read_number
from c2t.readers.sheets import FORMULA
from c2t.records import Scalar

if TYPE_CHECKING:
    from openpyxl.worksheet.worksheet import Worksheet

Rows = Sequence[Sequence[Scalar]]
"""A header, and the rows below it."""

SUFFIXES = (".xlsx", ".csv", ".tsv")
CELL_LIMIT = 32_767  # characters; spreadsheet programs cut what is longer
_ROW_LIMIT, _COLUMN_LIMIT = 1_048_576, 16_384
_WIDEST = 80


def write(path: Path, rows: Rows, delimiter: str = ",") -> None:
    """Write the kind of file that the suffix names, whole or not at all."""
    suffix = path.suffix.lower()
    content = _workbook(path, rows) if suffix == ".xlsx" else _delimited(rows, "\t" if suffix == ".tsv" else delimiter)
    write_aside(path, content)


def fill(sheet: "Worksheet", rows: Rows, widths: Sequence[int]) -> None:
    """Put rows into a worksheet, under a header that stays in view."""
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE
    from openpyxl.styles import Alignment, Font

    wrapped = Alignment(wrap_text=True, vertical="top")
    for line, row in enumerate(rows, 1):
        for column, value in enumerate(row, 1):
            cell = sheet.cell(line, column)
            cell.alignment = wrapped
            if not isinstance(value, str):
                cell.value = value
            elif value:
                cell.value = ILLEGAL_CHARACTERS_RE.sub(" ", value)
                cell.data_type, cell.number_format = "s", "@"  # "=1+1" and "007" stay as they are, also when edited
    for cell, width in zip(sheet[1], widths, strict=True):
        cell.font = Font(bold=True)
        sheet.column_dimensions[cell.column_letter].width = width
    sheet.freeze_panes = "A2"


def _workbook(path: Path, rows: Rows) -> bytes:
    from openpyxl import Workbook

    longest = [max(len(str(cell)) for cell in column) for column in zip(*rows, strict=True)]
    if len(rows) > _ROW_LIMIT or len(longest) > _COLUMN_LIMIT or max(longest) > CELL_LIMIT:
        limits = f"{_ROW_LIMIT:,} rows, {_COLUMN_LIMIT:,} columns and {CELL_LIMIT:,} characters in a cell"
        raise C2TError(f"{path}: a workbook holds at most {limits}; write a .csv file instead")
    book, file = Workbook(), io.BytesIO()
    sheet = book.worksheets[0]
    fill(sheet, rows, [min(size + 4, _WIDEST) for size in longest])
    sheet.auto_filter.ref = sheet.dimensions
    book.save(file)
    return file.getvalue()


def _delimited(rows: Rows, delimiter: str) -> bytes:
    file = io.StringIO()
    csv.writer(file, delimiter=delimiter).writerows(map(_guarded, row) for row in rows)
    return file.getvalue().encode("utf-8-sig")  # without the mark, Excel misreads accents


def _guarded(cell: Scalar) -> Scalar:
    return f"'{cell}" if isinstance(cell, str) and FORMULA.match(cell) and not read_number(cell) else cell
