"""The numbers that a phrase about one of several named records needs.

"En route to a triple - double" needs three numbers at once, and is too rare for any one range to rule it out. So a
phrase is written only beside a record whose telling numbers are as extreme as those that it was seen with.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

import numpy as np
from msgspec import Struct

from c2t.facts.cells import is_number
from c2t.records import Example, Record
from c2t.tokens import key
from grammars.phrases.derivations import Derivation
from grammars.phrases.filler import Words
from grammars.phrases.inputs import Batch
from grammars.phrases.support import LEFT, RIGHT, is_content
from grammars.phrases.traits import CROWD

_LEAST_USES = 3
_USUAL = 0.2  # of the steps beside a slot
_SLIPS = 0.03  # the share of a phrase's uses that may lie beyond its bound
_BEYOND = 0.15  # the least share of the stated records that lie beyond it
_SURE = 5.0  # the surprise, in nats, of so many uses staying within it


class Bound(Struct, array_like=True):
    """A bridge needs `sign` times a field of the record on one side of it to be `least` or more."""

    bridge: int
    side: int
    type: str
    field: str
    sign: int
    least: float


def find_bounds(
    examples: Sequence[Example], derivations: Sequence[Derivation], batch: Batch, bridges: Sequence[Words]
) -> list[Bound]:
    """The bounds of the bridges that have content words. A slot's usual ones have none: any value needs a phrase."""
    steps = list(_neighbours(examples, derivations, batch))
    slots, own = Counter(slot for _, _, slot, _ in steps), Counter((words, slot) for words, _, slot, _ in steps)
    usual = {words for (words, slot), count in own.items() if count >= _USUAL * slots[slot]}
    numbers = {w: index for index, w in enumerate(bridges) if w not in usual and any(map(is_content, map(key, w)))}
    records: dict[str, list[Record]] = defaultdict(list)
    uses: dict[str, dict[tuple[int, int], list[int]]] = defaultdict(lambda: defaultdict(list))
    for words, side, _, record in steps:
        if words in numbers:
            uses[record.type][numbers[words], side].append(len(records[record.type]))
        records[record.type].append(record)
    bounds = []
    for record_type, stated in records.items():
        for field in dict.fromkeys(name for one in stated for name, value in one.fields.items() if is_number(value)):
            column = np.array([one.fields[field] if is_number(one.fields.get(field)) else np.nan for one in stated])
            for sign in (1, -1):
                found = _least(sign * column, uses[record_type])
                bounds += [Bound(*place, record_type, field, sign, least) for place, least in found]
    return bounds


def _neighbours(
    examples: Sequence[Example], derivations: Sequence[Derivation], batch: Batch
) -> Iterator[tuple[Words, int, tuple[int, int], Record]]:
    """Each step's words with the side, slot and record of the crowd's cell that they follow, or else lead to."""
    slots = batch.inputs.cells["slot"]
    for derivation in derivations:
        records, modes = examples[derivation.example].records, batch.descriptions[derivation.example].modes
        for sentence in derivation.sentences if CROWD in modes else ():
            for at, step in enumerate(sentence):
                side, cell = (LEFT, sentence[at - 1].cell) if at else (RIGHT, step.cell)
                if cell >= 0 and modes[batch.cells[cell].record] == CROWD:
                    yield step.words, side, (side, slots[cell]), records[batch.cells[cell].record]


def _least(column: np.ndarray, uses: dict[tuple[int, int], list[int]]) -> Iterator[tuple[tuple[int, int], float]]:
    ordered = np.sort(column[~np.isnan(column)])
    for place, rows in uses.items():
        if len(rows) >= _LEAST_USES and not np.isnan(least := np.sort(column[rows])[int(_SLIPS * len(rows))]):
            beyond = np.searchsorted(ordered, least) / len(ordered)
            if beyond >= _BEYOND and -len(rows) * np.log1p(-beyond) > _SURE:
                yield place, float(least)
