"""What it costs a path to depart from a plan. Going back in it, or stating a fact outside it, is not allowed."""

import numpy as np

from grammars.engine.jit import helper
from grammars.phrases.inputs import ANY, NAME, Inputs
from grammars.phrases.walk import FIRST_SLOT, STOP, Walk

_SKIPPED = 20.0  # leaving out an item
_RESHAPED = 5.0  # not cutting sentences where the plan does


@helper
def follow_plan(inputs: Inputs, example: int, walk: Walk, index: int, item: int) -> tuple[float, int]:
    """The cost of a step under a plan whose `item` was the last to be met, and the item that it then has come to."""
    items, at = inputs.items, walk.at[0]
    first, last = inputs.examples[example].item, inputs.examples[example + 1].item
    inside = at.left >= FIRST_SLOT
    if index == STOP and inside:
        return -_RESHAPED if first <= item < last - 1 and items[item + 1].sentence == items[
            item
        ].sentence else 0.0, item
    if index == STOP:  # a sentence without cells stands for items that have none
        reached = item
        while reached + 1 < last and not _has_cells(inputs, example, reached + 1):
            if reached > item and items[reached + 1].sentence != items[reached].sentence:
                break
            reached += 1
        return 0.0 if reached > item else -np.inf, reached
    cell, cost = inputs.cells[index], 0.0
    is_name = cell.kind == NAME
    for i in range(item + 1, last):
        if items[i].cell == index or (items[i].cell == ANY and items[i].record == cell.record and not is_name):
            if i > item + 1 and item >= first and items[item].cell == ANY and items[item].record == cell.record:
                break
            crosses = inside and item >= first and items[i].sentence != items[item].sentence and at.fresh == 1
            return cost - _RESHAPED * crosses, i
        if is_name and items[i].record == cell.record and cost == 0:
            return 0.0, item
        cost -= (
            _SKIPPED
            * _has_cells(inputs, example, i)
            * (items[i].cell == ANY or inputs.cells[items[i].cell].kind != NAME)
        )
    if item >= first and items[item].record == cell.record and (items[item].cell == ANY or is_name):
        return 0.0 if inside else -_RESHAPED, item
    if walk.said[index - at.first_cell] > 0 or (is_name and inputs.records[cell.record].group >= 0 and inside):
        return -_RESHAPED, item
    return -np.inf, item


@helper
def _has_cells(inputs: Inputs, example: int, item: int) -> bool:
    for index in range(inputs.examples[example].cell, inputs.examples[example + 1].cell):
        if inputs.cells[index].record == inputs.items[item].record:
            return True
    return False


@helper
def unmet(inputs: Inputs, example: int, item: int) -> float:
    """The cost of ending when `item` was the last to be met."""
    cost = 0.0
    for later in range(item + 1, inputs.examples[example + 1].item):
        cost += _SKIPPED if _has_cells(inputs, example, later) else _RESHAPED
    return cost
