"""The arrays that the models read, one example at a time and padded into batches."""

from collections.abc import Sequence
from typing import Generic, NamedTuple, TypeVar

import numpy as np
import torch
from torch import Tensor

A = TypeVar("A", np.ndarray, Tensor)

BREAK, END = 0, 1
"""The first two cells of every table, and the first two words of every vocabulary. END also starts a sequence."""
UNKNOWN = 2
"""The word that stands for rare words. It is never written."""
MARKS = 2
ELEMENTS, GROUP = 4, 3
"""The first four features of a cell are the paper's type, entity, value and group (home or away)."""
PAD = -1


class Table(NamedTuple, Generic[A]):
    """The cells of one input. Row 0 holds the two marks, and row i + 1 the cells of record i."""

    features: A  # [N, F] ids in one shared space
    rows: A  # [N]
    arguments: A  # [N, 2] for a derived cell, two of the cells that it was computed from; else PAD
    amounts: A  # [N] the result of a numeric operation, else 0


class Plan(NamedTuple, Generic[A]):
    """A static content plan, which ends with END."""

    cells: A  # [K]
    alluded: A  # [K] 1 where the text is about the cell without spelling out its value


class Text(NamedTuple, Generic[A]):
    """A text as the decoder's actions, which end with END. Positions count in the plan, or without one in the table."""

    words: A  # [T] a word; for a delexicalised copy, the vocabulary's size plus the id of its form
    copies: A  # [T] the position that is copied, else PAD
    dynamic: A  # [T] the gold dynamic plan of section 4.2
    cursors: A  # [T] in a followed plan the next position to be written; else the one after the last copied
    spelled: A  # [K] the word that copying each position would write, if it is in the vocabulary; else PAD


class Item(NamedTuple, Generic[A]):
    """What is learnt from one text; with tensors, from a batch of them."""

    table: Table[A]
    plan: Plan[A]
    text: Text[A]
    outline: Plan[A]  # what the planner learns: the plan before unsupported words were left out of the text


Batch = Item[Tensor]


def pad(arrays: Sequence[np.ndarray], device: torch.device, fill: int = PAD) -> Tensor:
    """Stack arrays that differ in their first dimension. Integers become int64."""
    first = arrays[0]
    dtype = np.int64 if first.dtype.kind == "i" else first.dtype
    padded = np.full((len(arrays), max(map(len, arrays)), *first.shape[1:]), fill, dtype)
    for row, array in zip(padded, arrays, strict=True):
        row[: len(array)] = array
    return torch.from_numpy(padded).to(device)


def stack_tables(tables: Sequence[Table[np.ndarray]], device: torch.device) -> Table[Tensor]:
    return Table(*(pad(column, device) for column in zip(*tables, strict=True)))


def stack_plans(plans: Sequence[Plan[np.ndarray]], device: torch.device) -> Plan[Tensor]:
    return Plan(*(pad(column, device) for column in zip(*plans, strict=True)))


def stack_texts(texts: Sequence[Text[np.ndarray]], device: torch.device) -> Text[Tensor]:
    return Text(*(pad(column, device) for column in zip(*texts, strict=True)))


def collate(items: Sequence[Item[np.ndarray]], device: torch.device) -> Batch:
    """One batch, padded with PAD."""
    tables, plans, texts, outlines = zip(*items, strict=True)
    plan, outline = stack_plans(plans, device), stack_plans(outlines, device)
    return Item(stack_tables(tables, device), plan, stack_texts(texts, device), outline)


def sorted_batches(lengths: np.ndarray, rng: np.random.Generator, tokens: int, texts: int = 0) -> list[np.ndarray]:
    """One epoch's batches in random order, each of texts of about one length: `texts` of them, else about `tokens`."""
    # The jitter mixes neighbouring lengths, or a batch would always be the same few texts, or one kind of text.
    order = np.argsort(lengths * rng.uniform(0.88, 1.12, len(lengths)), kind="stable")
    filled = np.arange(len(order)) // texts if texts else np.cumsum(lengths[order]) // tokens
    batches = np.split(order, np.flatnonzero(np.diff(filled)) + 1)
    return [batches[i] for i in rng.permutation(len(batches))]
