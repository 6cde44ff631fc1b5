"""An input as the networks see it: its cells, each with a few discrete features."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from c2t.facts.cells import RANK, Cell, CellValue, Field, derived_cells, is_number, number_columns, ranks
from c2t.facts.lexicon import Lexicon
from c2t.facts.usage import value_key
from c2t.records import Example
from c2t.schema import Schema
from neural.batches import MARKS, PAD, Table
from neural.settings import NeuralSettings

FIELD, FIELD_VALUE = 0, 4
"""The columns of `Table.features` that name a cell's field, and its field with its value."""
RESERVED = ["", "break", "end"]
"""The first feature names. Id 0 is for what is absent, or too rare to learn."""

CROWD = 4
"""Among more records of a type than this, only a name tells which is meant."""

_COLUMNS = 9
_LAST_RANK = 7
_GROUP_VALUES = 16
_DERIVED_STATED = 0.02  # a derived field that texts state less often than this is not worth its cells


class Sheet(NamedTuple):
    """An input with its arrays. Cell i stands at position i + MARKS of the table."""

    example: Example
    cells: list[Cell]
    table: Table[np.ndarray]

    def cell(self, position: int) -> Cell:
        return self.cells[position - MARKS]

    def field(self, cell: Cell) -> Field:
        return self.example.records[cell.record].type, cell.field

    def positions(self) -> dict[tuple[int, str], int]:
        """The position of each record's field."""
        return {(cell.record, cell.field): position for position, cell in enumerate(self.cells, MARKS)}


class Tables:
    """Makes sheets. Without `names` it numbers every feature that it meets."""

    def __init__(self, schema: Schema, lexicon: Lexicon, settings: NeuralSettings, names: Sequence[str] = ()) -> None:
        self.schema, self.lexicon, self.settings = schema, lexicon, settings
        self.ids = {name: index for index, name in enumerate(names or RESERVED)}
        self._growing = not names
        self._group = _group_field(schema, lexicon)
        self._of_cell = lru_cache(maxsize=1 << 17, typed=True)(self._cell_features)

    def sheet(self, example: Example) -> Sheet:
        records, cells = example.records, self._cells(example)
        groups = [str(record.fields.get(self._group, "")) for record in records]
        overall = _ranks(example, [record.type for record in records])
        in_group = _ranks(example, [(r.type, group) for r, group in zip(records, groups, strict=True)])
        seen: Counter[str] = Counter()
        of_rows = []
        for record, group in zip(records, groups, strict=True):
            entity = self._id(f"entity {record.entity}") if record.entity else 0
            place = self._id(f"place {record.type} {min(seen[record.type], _LAST_RANK)}")
            of_rows.append((entity, self._id(f"group {group}") if group else 0, place))
            seen[record.type] += 1
        features = np.zeros((MARKS + len(cells), _COLUMNS), np.int32)
        features[:MARKS, FIELD] = 1, 2
        rows = np.array([0] * MARKS + [cell.record + 1 for cell in cells], np.int32)
        if cells:
            features[MARKS:, [1, 3, 8]] = np.array(of_rows)[rows[MARKS:] - 1]
            features[MARKS:, [FIELD, 2, FIELD_VALUE, 5, 6, 7]] = [
                self._of_cell(records[r].type, name, value, overall.get((r, name), 0), in_group.get((r, name), 0))
                for r, name, value, _ in cells
            ]
        features = features if self.settings.layers == "fast" else features[:, : FIELD_VALUE + 1]
        table = Table(features, rows, np.full((len(rows), 2), PAD, np.int32), np.zeros(len(rows), np.float32))
        sheet = Sheet(example, cells, table)
        if self.settings.operations:
            _add_operations(sheet)
        return sheet

    def _cells(self, example: Example) -> list[Cell]:
        """Cells of fields that training knew; of the derived ones, those that texts state, or OpAtt's operations."""
        records, cells = example.records, []
        for cell in self.lexicon.cells(example):
            record = records[cell.record]
            known = self.schema.types.get(record.type)
            if cell.sources:
                if self.settings.delexicalise and self.lexicon.field(record.type, cell.field).stated >= _DERIVED_STATED:
                    cells.append(cell)
            elif known is not None and (cell.field in known or cell.field not in record.fields):
                cells.append(cell)
        if self.settings.operations:
            held = {cell[:2] for cell in cells}
            results = (c for c in derived_cells(example) if c.value == 1 or not c.field.endswith(RANK))
            cells += [cell for cell in results if cell[:2] not in held]
        return cells

    def _id(self, name: str) -> int:
        return self.ids.setdefault(name, len(self.ids)) if self._growing else self.ids.get(name, 0)

    def _cell_features(self, record_type: str, name: str, value: CellValue, rank: int, in_group: int) -> list[int]:
        field, text = f"{record_type}\t{name}", value_key(value)
        if isinstance(value, tuple):
            shape = f"items {min(len(value), 4)}"
        elif is_number(value) and math.isfinite(number := float(value)):
            shape = f"size {field} {math.copysign(round(4 * math.log2(1 + abs(number))), number)}"
        else:
            shape = f"last {text.split()[-1]}" if " " in text else ""
        names = [f"field {field}", f"value {text}", f"cell {field} {text}", shape]
        names += [f"rank {field} {rank}" if rank else "", f"group rank {field} {in_group}" if in_group else ""]
        return [self._id(name) for name in names]


def naming_cells(sheet: Sheet, lexicon: Lexicon) -> set[int]:
    """The positions that name their record's entity: it, its parts and, outside a crowd, strings such as its city."""
    records, naming = sheet.example.records, set()
    peers = Counter(record.type for record in records)
    for position, cell in enumerate(sheet.cells, MARKS):
        if type(cell.value) is str and not cell.sources and (entity := records[cell.record].entity):
            field = sheet.field(cell)
            if f" {cell.value} " in f" {entity} " or (
                peers[field[0]] <= CROWD and not lexicon.field(*field).few_valued
            ):
                naming.add(position)
    return naming


def _group_field(schema: Schema, lexicon: Lexicon) -> str:
    """The paper's home or away: a field with few values that several types of record share. It may be empty."""
    holders: dict[str, list[bool]] = defaultdict(list)
    for record_type, fields in schema.types.items():
        for name, kind in fields.items():
            holders[name].append(kind != "number" and lexicon.field(record_type, name).values <= _GROUP_VALUES)
    shared = {name: len(few) for name, few in holders.items() if len(few) > 1 and all(few)}
    return max(shared, key=shared.__getitem__, default="")


def _ranks(example: Example, classes: Sequence[object]) -> dict[tuple[int, str], int]:
    """The rank of each number among the records of the same class."""
    members: dict[object, list[int]] = defaultdict(list)
    for index, name in enumerate(classes):
        members[name].append(index)
    return {
        (index, name): min(rank, _LAST_RANK)
        for indices in members.values()
        if len(indices) > 1
        for name, column in number_columns(example.records, indices).items()
        for index, rank in ranks(column).items()
    }


def _add_operations(sheet: Sheet) -> None:
    """The arguments of a derived cell are its own record's source and one other."""
    positions = sheet.positions()
    for position, cell in enumerate(sheet.cells, MARKS):
        sources = sorted((source for source in cell.sources if source in positions), key=lambda s: s[0] != cell.record)
        if sources:
            sheet.table.arguments[position] = positions[sources[0]], positions[sources[-1]]
            sheet.table.amounts[position] = math.log1p(abs(float(cell.value))) if is_number(cell.value) else 0  # type: ignore[arg-type]
