"""The cells of an xlsx workbook, as it shows them."""

import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from datetime import date, datetime, time
from itertools import islice
from typing import Any

from c2t.errors import C2TError, suggestion
from c2t.readers import limits
from c2t.readers.numbers import plain_number
from c2t.readers.roles import column_name
from c2t.readers.source import Source
from c2t.records import Scalar

_SAMPLE = 30  # rows in which a table is looked for
# openpyxl reads a formula that no program has calculated as an empty cell.
_UNCALCULATED = re.compile(rb'<c r="([A-Z]+(\d+))"(?![^<>]*t="str")[^<>]*><f[^<>]*>[^<]*</f>(?:<v ?/>|<v></v>)?</c>')


def rows(source: Source, name: str | None) -> Iterator[tuple[int, list[Scalar]]]:
    """The number and cells of each row of the sheet of that name, or else of the first with a table."""
    from openpyxl import load_workbook

    file = io.BytesIO(source.binary.read(limits.DOCUMENT))
    try:
        archive = zipfile.ZipFile(file)
        if sum(member.file_size for member in archive.infolist()) > limits.DOCUMENT:
            raise C2TError(f"{source.name}: the workbook unpacks to more than the limit of {limits.DOCUMENT:,} bytes")
        for member in archive.namelist():
            if member.startswith("xl/worksheets/") and (found := _UNCALCULATED.search(archive.read(member))):
                cause = "has no saved result, so such cells are empty; open and save the workbook first"
                source.warn(int(found[2]), f"the formula in {found[1].decode()} {cause}")
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions, which do not matter here
            sheet = _chosen(source, load_workbook(file, read_only=True, data_only=True).worksheets, name)
        sheet.reset_dimensions()  # some programs record a wrong size, which would cut the table short
        for line, cells in enumerate(sheet.iter_rows(), 1):
            yield line, [_shown(cell) for cell in cells]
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
