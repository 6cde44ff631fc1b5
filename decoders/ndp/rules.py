"""What a plan may and must hold: the rules that keep it true, and the plan that the input asks for."""

from collections import Counter
from typing import Generic, NamedTuple

import numpy as np

from c2t.errors import C2TError, suggestion
from c2t.facts.cells import is_number
from c2t.facts.lexicon import Lexicon
from c2t.style import Style
from decoders.ndp.tables import CROWD, FIELD, FIELD_VALUE, RESERVED, Sheet, naming_cells
from neural.batches import BREAK, END, MARKS, A

# A cell is always planned if texts state its like this often. A single row has no records to choose between.
_DUE, _DUE_IN_ROW = 0.75, 0.5
_REPEATED = 0.25


class Roles(NamedTuple, Generic[A]):
    """What each cell is to a plan: [N]."""

    names: A  # it names the entity of its record
    bound: A  # it can be stated only while that entity is under discussion
    crowded: A  # its record has so many peers that only the one named last is under discussion
    facts: A  # it is enough for a sentence: no name, and in a table with a crowd a number
    repeats: A  # it may be stated again in another sentence
    due: A  # the plan should hold it
    required: A  # the style demands it


class Steps(NamedTuple, Generic[A]):
    """A plan from the input as S steps: [S, N]. An input without one has a step in which every cell stays."""

    takes: A  # the cells that take the step
    stays: A  # the cells that may come before it is taken


def roles(sheet: Sheet, lexicon: Lexicon, stated: np.ndarray, style: Style) -> Roles[np.ndarray]:
    """`stated` is `Corpus.stated`."""
    records, features = sheet.example.records, sheet.table.features
    peers = Counter(record.type for record in records)
    described = [(False,) * 4] * MARKS
    naming = naming_cells(sheet, lexicon)
    shared = Counter((records[cell.record].type, cell.value) for cell in map(sheet.cell, naming))
    for position, cell in enumerate(sheet.cells, MARKS):
        record = records[cell.record]
        crowded = bool(record.entity) and peers[record.type] > CROWD
        distinct = crowded or shared[record.type, cell.value] == 1 or cell.value == record.entity
        names = position in naming and distinct
        introduces = cell.value == record.entity if crowded else names  # a surname comes after the whole name
        bound = bool(record.entity) and peers[record.type] > 1 and not introduces
        described.append((names, bound, crowded, names or lexicon.field(record.type, cell.field).repeated > _REPEATED))
    rates = stated[np.where(features[:, FIELD_VALUE] > 0, features[:, FIELD_VALUE], features[:, FIELD])]
    rates *= features[:, FIELD] >= len(RESERVED)
    required, positions = np.zeros(len(rates), bool), sheet.positions()
    for index, field in style.required(sheet.example):
        own_cells = np.flatnonzero(sheet.table.rows == index + 1)
        if field is None and len(own_cells):
            required[own_cells[rates[own_cells].argmax()]] = True
        elif (index, field) in positions:
            required[positions[index, field]] = True  # type: ignore[index]
    is_name, is_bound, is_crowded, repeats = np.array(described).T
    numbers = np.array([False] * MARKS + [is_number(cell.value) for cell in sheet.cells])
    facts = numbers if (numbers & is_crowded).any() else ~is_name & (sheet.table.rows > 0)
    due = (rates >= (_DUE if len(records) > 1 else _DUE_IN_ROW)) & ~is_crowded
    return Roles(is_name, is_bound, is_crowded, facts, repeats, due, required)


def steps(sheet: Sheet, names: np.ndarray, breaks: bool) -> Steps[np.ndarray]:
    """A record stands for one or more of its cells, which the planner picks. An entity's name may always come first."""
    rows, example = sheet.table.rows, sheet.example
    everything = np.arange(len(rows))
    if example.plan is None:
        return Steps((everything == END)[None], ((everything != BREAK) | breaks)[None])
    positions, stays = sheet.positions(), []
    takes: list[np.ndarray] = []
    opened = np.zeros(len(rows), bool)
    for sentence in filter(None, example.plan):
        if takes and breaks:
            takes.append(everything == BREAK)
            stays.append(opened)
            opened = np.zeros(len(rows), bool)
        for item in sentence:
            own = rows == (item if isinstance(item, int) else item[0]) + 1
            if isinstance(item, int) and not own.any():
                raise C2TError(f"{example.where}: the plan names record {item}, which has no value that can be stated")
            if not isinstance(item, int) and item not in positions:
                hint = suggestion(item[1], [field for record, field in positions if record == item[0]])
                raise C2TError(f"{example.where}: the plan names {item[1]!r}, which record {item[0]} lacks{hint}")
            takes.append(own if isinstance(item, int) else everything == positions[item])
            stays.append(opened | (own & names))
            opened = opened | (own & isinstance(item, int))
    return Steps(np.array([*takes, everything == END]), np.array([*stays, opened]))
