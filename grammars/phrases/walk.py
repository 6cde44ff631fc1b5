"""A derivation is a path of steps, each a rule's words and then a cell or a full stop. This says which may come next.

What holds by construction is here: a fact is stated once; a named record's facts follow its own name; one name of a
crowd gets a fact before the next is named; and every sentence that states anything states something new.
"""

from typing import NamedTuple

import numpy as np

from grammars.engine.jit import helper, inlined, kernel
from grammars.phrases.inputs import FACT, NAME, Inputs
from grammars.phrases.traits import CROWD, NAMED, SEVERAL

STOP, END = -1, -2
"""In place of a cell: the end of a sentence, and of the text."""
MISQUOTED = -2
"""In place of a wording: a number near the cell's. Training texts have these, and none is written."""
START, BOUNDARY, FIRST_SLOT = range(3)
"""What a rule follows: the start of the text, that of a later sentence, or a slot, counted from `FIRST_SLOT`."""
OTHER, SAME, EARLIER, CARRIED, ALLY, RIVAL = range(6)
"""How a cell's record stands to those that the text has come to."""
RELATIONS = 6
BARRED = -1
NONE = -1

STEP = np.dtype([(name, np.int32) for name in ("cell", "wording", "style", "rule", "bridge")])
_POSITION = np.dtype(
    [
        (name, np.int32)
        for name in (
            *("first_cell", "first_record", "left", "record", "subject", "member", "waiting"),
            *("fresh", "sentence", "opening", "steps", "facts"),
        )
    ]
)


class Walk(NamedTuple):
    """Where a path has come to. Sentences count from 1."""

    said: np.ndarray  # for each cell of the example, the last sentence that states it, or 0
    named: np.ndarray  # the same for each record
    at: np.ndarray  # one row of _POSITION


def new_walk(inputs: Inputs) -> Walk:
    """Room for any example of a batch."""
    cells, records = (int(np.diff(inputs.examples[name]).max()) for name in ("cell", "record"))
    return Walk(np.zeros(cells, np.int32), np.zeros(records, np.int32), np.zeros(1, _POSITION))


@inlined
def right_label(slot: int, relation: int) -> int:
    """What a rule leads to; 0 is a full stop."""
    return 1 + slot * RELATIONS + relation


@helper
def begin(walk: Walk, inputs: Inputs, example: int) -> None:
    """Go to the start of an example's text."""
    at = walk.at[0]
    at.first_cell, at.first_record = inputs.examples[example].cell, inputs.examples[example].record
    for i in range(inputs.examples[example + 1].cell - at.first_cell):
        walk.said[i] = 0
    for i in range(inputs.examples[example + 1].record - at.first_record):
        walk.named[i] = 0
    at.left, at.record, at.subject, at.member, at.waiting = START, NONE, NONE, NONE, NONE
    at.fresh, at.sentence, at.opening, at.steps, at.facts = 0, 1, 0, 0, 0


@helper
def take(walk: Walk, inputs: Inputs, index: int) -> None:
    """Step to a cell or a full stop."""
    at = walk.at[0]
    at.steps += 1
    if index == STOP:
        at.left, at.member, at.waiting, at.fresh = BOUNDARY, NONE, NONE, 0
        at.sentence += 1
        at.opening = at.steps
        return
    cell = inputs.cells[index]
    if cell.kind == NAME:
        if inputs.records[cell.record].mode == CROWD and at.member != cell.record:
            at.member, at.waiting = cell.record, cell.record
        at.subject = cell.record
    elif walk.said[index - at.first_cell] == 0:
        at.fresh = 1
        at.facts += 1
        if at.waiting == cell.record:
            at.waiting = NONE
    if cell.kind == NAME or inputs.records[cell.record].mode < NAMED:
        walk.named[cell.record - at.first_record] = at.sentence
    walk.said[index - at.first_cell] = at.sentence
    at.left, at.record = FIRST_SLOT + cell.slot, cell.record


@inlined
def may_stop(walk: Walk) -> bool:
    """Whether the sentence may end here. One that states no cell must be a single rule."""
    at = walk.at[0]
    return at.left < FIRST_SLOT or (at.fresh == 1 and at.waiting == NONE)


@helper
def relation_of(walk: Walk, inputs: Inputs, index: int) -> int:
    """How a cell would stand to the text so far; `BARRED` if it may not come next."""
    at, cell = walk.at[0], inputs.cells[index]
    said, record = walk.said[index - at.first_cell], inputs.records[cell.record]
    if said == at.sentence or (said > 0 and cell.kind == FACT):
        return BARRED
    if record.mode < NAMED:
        return SAME if record.mode == SEVERAL and cell.record == at.record else OTHER
    here = walk.named[cell.record - at.first_record] == at.sentence
    if cell.record == at.subject:
        return SAME if here else CARRIED
    if here:
        return EARLIER if record.mode != CROWD or at.member == cell.record else BARRED
    if cell.kind != NAME or (record.mode == CROWD and at.waiting != NONE):
        return BARRED
    if at.subject == NONE or record.group < 0:
        return OTHER
    return ALLY if record.group == inputs.records[at.subject].group else RIVAL


@kernel
def label_paths(
    walk: Walk, inputs: Inputs, owners: np.ndarray, starts: np.ndarray, cells: np.ndarray, labels: np.ndarray
) -> None:
    """Give each step of some paths its right label, or `BARRED` throughout a sentence that breaks the rules above.

    A sentence whose first label is `BARRED` on entry is passed over.
    """
    for path in range(len(owners)):
        opening = starts[path]
        while opening < starts[path + 1]:
            begin(walk, inputs, owners[path])
            for step in range(starts[path], opening):
                if labels[step] != BARRED:
                    take(walk, inputs, cells[step])
            step, sound = opening, labels[opening] != BARRED
            while cells[step] != STOP:
                relation = relation_of(walk, inputs, cells[step])
                sound = sound and relation != BARRED
                labels[step] = right_label(inputs.cells[cells[step]].slot, relation)
                take(walk, inputs, cells[step])
                step += 1
            labels[step] = 0
            if not (sound and may_stop(walk)):
                for barred in range(opening, step + 1):
                    labels[barred] = BARRED
            opening = step + 1
