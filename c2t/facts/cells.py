"""The values of an input: those given, and those derived from them."""

import re
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Container, Iterator, Sequence
from datetime import date
from functools import lru_cache
from typing import NamedTuple

from c2t.facts import english
from c2t.records import Example, Record, Scalar

ENTITY = "entity"
"""The field of the cell that holds a record's entity."""
TYPE = "type"
"""The field of the one cell of a record without fields: its value is the record's type."""
RANK, DIFFERENCE = ".rank", ".difference"
"""Endings of derived fields: `PTS.rank` is 1 for the highest `PTS` among the records of a type."""

CellValue = Scalar | tuple[Scalar, ...]
Field = tuple[str, str]
"""A record type and one of its fields."""

_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d")


class Cell(NamedTuple):
    """One value of an input. A derived one has `sources`: the record and field of each cell that it comes from."""

    record: int
    field: str
    value: CellValue
    sources: tuple[tuple[int, str], ...] = ()


def is_number(value: object) -> bool:
    """A bool is no number here."""
    return type(value) in (int, float)


@lru_cache(maxsize=1 << 14)
def as_date(value: str) -> date | None:
    """The day that an ISO string names."""
    try:
        return date.fromisoformat(value) if _ISO_DATE.fullmatch(value) else None
    except ValueError:
        return None


def items_of(value: str) -> tuple[str, ...]:
    """The items of a list that is written as one string."""
    return tuple(filter(None, re.split(r"\s*[;|]\s*|,\s+", value))) or (value,)


def sole_numbers(example: Example) -> list[Cell]:
    """The whole numbers of the records that are alone of their type. Only these can be told from a misquoted number."""
    peers = Counter(record.type for record in example.records)
    alone = ((index, record) for index, record in enumerate(example.records) if peers[record.type] == 1)
    return [Cell(index, name, value) for index, r in alone for name, value in r.fields.items() if type(value) is int]


def given_cells(example: Example) -> list[Cell]:
    """The cells that the records hold. An entity gets one unless a field repeats it."""
    cells = []
    for index, record in enumerate(example.records):
        if record.entity and record.entity not in record.fields.values():
            cells.append(Cell(index, ENTITY, record.entity))
        elif not record.fields:
            cells.append(Cell(index, TYPE, record.type))
        for name, value in record.fields.items():
            if isinstance(value, list):
                cells.extend([Cell(index, name, tuple(value))] if value else [])
            elif value != "":
                cells.append(Cell(index, name, value))
    return cells


def derived_cells(example: Example, wanted: Container[Field] | None = None) -> list[Cell]:
    """Ranks within a column, differences between two like records, and the parts of dates; all, or those `wanted`."""
    cells: list[Cell] = []
    peers: dict[str, list[int]] = defaultdict(list)
    for index, record in enumerate(example.records):
        peers[record.type].append(index)
        for name, value in record.fields.items():
            if type(value) is str and len(value) == 10 and (day := as_date(value)):
                cells.extend(_date_parts(index, name, day))
    for record_type, indices in peers.items():
        if len(indices) > 1:
            for name, column in number_columns(example.records, indices).items():
                if wanted is None or (record_type, name + RANK) in wanted or (record_type, name + DIFFERENCE) in wanted:
                    cells.extend(_comparisons(name, column))
    return [cell for cell in cells if wanted is None or (example.records[cell.record].type, cell.field) in wanted]


def number_columns(records: Sequence[Record], indices: Sequence[int]) -> dict[str, dict[int, float]]:
    """For each field in which two or more of these records hold a number, each record's number."""
    columns: dict[str, dict[int, float]] = defaultdict(dict)
    for index in indices:
        for name, value in records[index].fields.items():
            if type(value) is int or type(value) is float:
                columns[name][index] = value
    return {name: column for name, column in columns.items() if len(column) > 1}


def ranks(column: dict[int, float]) -> dict[int, int]:
    """Each record's rank, from 1 for the highest number. Equal numbers share a rank."""
    ordered = sorted(column.values())
    return {index: len(ordered) - bisect_right(ordered, value) + 1 for index, value in column.items()}


def _comparisons(name: str, column: dict[int, float]) -> Iterator[Cell]:
    sources = tuple((index, name) for index in column)
    if len(column) > 2:
        yield from (Cell(index, name + RANK, rank, sources) for index, rank in ranks(column).items())
    else:
        low, high = sorted(column, key=column.__getitem__)
        if difference := round(column[high] - column[low], 9):
            yield Cell(high, name + DIFFERENCE, difference, sources)


def _date_parts(index: int, name: str, day: date) -> Iterator[Cell]:
    weekday, month = english.WEEKDAYS[day.weekday()], english.MONTHS[day.month - 1]
    parts: dict[str, Scalar] = {"weekday": weekday, "day": day.day, "month": month, "year": day.year}
    for part, value in parts.items():
        yield Cell(index, f"{name}.{part}", value, ((index, name),))
