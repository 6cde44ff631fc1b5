"""Inputs as arrays: their cells, the wordings of those, their traits, and what a plan demands."""

import math
import zlib
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from c2t.facts.cells import Cell, CellValue
from c2t.facts.lexicon import Lexicon, Wording
from c2t.facts.usage import value_key
from c2t.records import Example, Plan, record_of
from grammars.phrases.slots import Slots, is_name
from grammars.phrases.traits import NAMED, Description, Traits

FACT, REFERENCE, NAME = range(3)
"""A fact is stated once. A reference, such as a restaurant's name, may recur. A name says whose facts follow."""
ANY = -1

_I, _F = np.int32, np.float32
EXAMPLE = np.dtype([(name, _I) for name in ("cell", "record", "trait", "traits_end", "item")])
RECORD = np.dtype([(name, _I) for name in ("trait", "traits_end", "mode", "group")])
CELL = np.dtype(
    [(name, _I) for name in ("slot", "record", "kind", "fine", "coarse", "wording", "wordings_end")] + [("rate", _F)]
)
WORDING = np.dtype(
    [(name, _I) for name in ("style", "bit", "words", "characters", "loose", "misquoted")]
    + [("log_p", _F), ("share", _F)]
)
"""`loose` is a hash of a number that texts only approximate, else 0: "between 10 and 10" says one thing twice."""
ITEM = np.dtype([("record", _I), ("cell", _I), ("sentence", _I)])


class Inputs(NamedTuple):
    """Examples for kernels. Numbers run through the whole batch; `examples` has one more row, where the last ends."""

    examples: np.ndarray
    records: np.ndarray
    cells: np.ndarray
    wordings: np.ndarray
    traits: np.ndarray
    items: np.ndarray  # of plans; `cell` is ANY for a record as a whole


class Batch(NamedTuple):
    """`Inputs`, and what their rows stand for."""

    inputs: Inputs
    cells: list[Cell]
    wordings: list[Wording]
    descriptions: list[Description]

    def planned(self, plans: Sequence[Plan | None]) -> "Batch":
        """The batch with a plan for each example, or none."""
        examples = self.inputs.examples.copy()
        items: list[tuple[int, int, int]] = []
        for index, plan in enumerate(plans):
            if plan:
                start, end = examples["cell"][index : index + 2].tolist()
                items += _items(plan, self.cells[start:end], start, int(examples["record"][index]))
            examples["item"][index + 1] = len(items)
        return self._replace(inputs=self.inputs._replace(examples=examples, items=np.array(items, ITEM)))


class Encoder(NamedTuple):
    """What turns examples into arrays."""

    lexicon: Lexicon
    traits: Traits
    slots: Slots

    def encode(self, examples: Sequence[Example]) -> Batch:
        """A batch of the cells that texts can state."""
        rows: list[list] = [[] for _ in Inputs._fields]
        example_rows, record_rows, cell_rows, wording_rows, traits, _ = rows
        cells: list[Cell] = []
        wordings: list[Wording] = []
        descriptions = [self.traits.describe(example) for example in examples]
        listed: dict[tuple[int, type, CellValue], tuple[int, int, float]] = {}
        for example, description in zip(examples, descriptions, strict=True):
            first_cell, first_record = len(cells), len(record_rows)
            ends = (len(traits), len(traits) + len(description.shared))
            example_rows.append((first_cell, first_record, *ends, 0))
            traits += description.shared
            for own, mode, group in zip(description.own, description.modes, description.groups, strict=True):
                record_rows.append((len(traits), len(traits) + len(own), mode, group))
                traits += own
            for cell, slot, kind in self._cells(example, description):
                value = (slot, type(cell.value), cell.value)
                if value not in listed:
                    listed[value] = self._list(slot, cell.value, wordings, wording_rows)
                if listed[value][2] > 0 or example.plan:
                    telling = description.fields[cell.record].get(cell.field, (-1, -1))
                    start, end, rate = listed[value]
                    if cue := self.slots.slots[slot].cue:
                        rate = cue[2] if cue[0] in description.shared else cue[1]
                    cell_rows.append((slot, first_record + cell.record, kind, *telling, start, end, rate))
                    cells.append(cell)
        example_rows.append((len(cells), len(record_rows), len(traits), len(traits), 0))
        types = (EXAMPLE, RECORD, CELL, WORDING, np.dtype(_I), ITEM)
        inputs = Inputs(*(np.array(own, kind) for own, kind in zip(rows, types, strict=True)))
        return Batch(inputs, cells, wordings, descriptions).planned([x.plan for x in examples])

    def _cells(self, example: Example, description: Description) -> list[tuple[Cell, int, int]]:
        """Each cell that has a slot, with that and its kind. A name that two records share names neither."""
        found = []
        for cell in self.lexicon.cells(example):
            record = example.records[cell.record]
            if (slot := self.slots.ids.get((record.type, cell.field))) is None:
                continue
            if description.modes[cell.record] < NAMED:
                found.append((cell, slot, REFERENCE if self.slots.slots[slot].repeats else FACT))
            elif type(cell.value) is not str:
                found.append((cell, slot, FACT))
            elif cell.field != description.group_field:
                repeated = self.lexicon.field(record.type, cell.field).repeated
                found.append((cell, slot, NAME if is_name(cell, record.entity, repeated) else FACT))
        names = Counter((slot, cell.value) for cell, slot, kind in found if kind == NAME)
        return (
            [entry for entry in found if entry[2] != NAME or names[entry[1], entry[0].value] == 1] if names else found
        )

    def _list(self, index: int, value: CellValue, wordings: list[Wording], rows: list) -> tuple[int, int, float]:
        """Add a value's wordings to a batch; returns where they start and end, and how often it is stated."""
        slot, start = self.slots.slots[index], len(wordings)
        use = self.lexicon.field(slot.type, slot.field)
        for wording in self.lexicon.wordings(slot.type, slot.field, value)[:12]:
            bit = slot.style(value, wording.tokens, wording.form)
            style = self.slots.first_style[index] + min(bit, len(slot.styles))
            characters = sum(map(len, wording.tokens)) + len(wording.tokens)
            share = slot.shares[bit] if bit < len(slot.shares) else 0.0
            loose = zlib.crc32(wording.tokens[0].encode()) >> 1 if use.inexact or use.rounding else 0
            log_p = math.log(wording.probability)
            rows.append((style, bit, len(wording.tokens), characters, loose, use.inexact, log_p, share))
            wordings.append(wording)
        return start, len(wordings), slot.rates.get(value_key(value), slot.rate)


def _items(plan: Plan, cells: Sequence[Cell], first_cell: int, first_record: int) -> Iterator[tuple[int, int, int]]:
    """A field without a slot can only show in a rule's words: it stands for its record if that has no slots either."""
    numbers = {(cell.record, cell.field): first_cell + index for index, cell in enumerate(cells)}
    slotted = {cell.record for cell in cells}
    for sentence, items in enumerate(plan):
        for item in items:
            cell = ANY if isinstance(item, int) else numbers.get((item[0], item[1]), ANY)
            if cell != ANY or isinstance(item, int) or item[0] not in slotted:
                yield first_record + record_of(item), cell, sentence
