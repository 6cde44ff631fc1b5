"""Batched beam search, for plans and for texts. Shapes: B examples, W hypotheses, A actions, T steps so far."""

from collections.abc import Callable
from typing import Any, NamedTuple, Protocol, TypeVar

import numpy as np
import torch
from torch import Tensor

from neural.batches import END

NEVER = -1e9
"""The score of what is forbidden. Sums of it stay finite, so that no NaN arises."""
AVOID = -30.0
"""The cost of breaking a rule that may yield where nothing else is possible."""

Given = TypeVar("Given", contravariant=True)
State = TypeVar("State")
Tree = TypeVar("Tree")


class Found(NamedTuple):
    """A finished hypothesis."""

    score: float
    trail: np.ndarray  # [T, ...] what `advance` noted at each step, to the END


class Search(Protocol[Given, State]):
    """`Given` is a tuple of tensors [B, ...] and `State` one of tensors [B, W, ...]; both may nest."""

    def expand(self, given: Given, state: State, trail: Tensor) -> tuple[Tensor, State]:
        """The score of each action [B, W, A]. The action END finishes a hypothesis, and must come in the end."""

    def advance(self, given: Given, state: State, actions: Tensor) -> tuple[Tensor, State, Tensor]:
        """Take actions [B, W]: a further score [B, W], the new state, and notes for the trail [B, W, C]."""


def beam_search(
    search: Search[Given, State], given: Given, state: State, trail: Tensor, width: int, margin: float
) -> list[list[Found]]:
    """For each example its finished hypotheses, best first. It starts from one hypothesis, with a trail [B, 1, 0, C].

    An example is done when no open hypothesis is within `margin` of its best finished one. It then leaves the batch.
    """
    found: list[list[Found]] = [[] for _ in trail]
    owners = torch.arange(len(trail))
    totals, best = torch.zeros(len(trail), 1), torch.full((len(trail),), NEVER / 2)
    while len(owners):
        scores, state = search.expand(given, state, trail)
        count = scores.shape[2]
        totals, chosen = (scores + totals[..., None]).flatten(1).topk(min(width, scores[0].numel()))
        parents = (chosen // count + torch.arange(len(owners))[:, None] * scores.shape[1]).flatten()
        state, trail = _select((state, trail), parents, chosen.shape)
        extra, state, notes = search.advance(given, state, chosen % count)
        totals, trail = totals + extra, torch.cat([trail, notes[:, :, None].to(trail.dtype)], 2)
        ended = (chosen % count == END) & (totals > NEVER / 2)
        for row, column in ended.nonzero().tolist():
            found[owners[row]].append(Found(float(totals[row, column]), trail[row, column].numpy().copy()))
        best = torch.maximum(best, totals.masked_fill(~ended, NEVER).amax(1))
        totals = totals.masked_fill(ended, NEVER)
        going = totals.amax(1) > (best - margin).clamp(min=NEVER / 2)
        totals = totals.masked_fill(~going[:, None], NEVER)
        if going.sum() <= 0.85 * len(going):  # copying everything is dear, so examples leave in groups
            rows = going.nonzero()[:, 0]
            given, state, trail, totals, best, owners = take((given, state, trail, totals, best, owners), rows)
    return [sorted(one, key=lambda hypothesis: -hypothesis.score) for one in found]


def take(tree: Tree, rows: Tensor) -> Tree:
    """Some examples of every tensor in nested tuples."""
    return _mapped(tree, lambda tensor: tensor.index_select(0, rows))


def _select(tree: Tree, parents: Tensor, shape: torch.Size) -> Tree:
    return _mapped(tree, lambda tensor: tensor.flatten(0, 1).index_select(0, parents).unflatten(0, shape))


def _mapped(tree: Any, change: Callable[[Tensor], Tensor]) -> Any:
    if isinstance(tree, Tensor):
        return change(tree)
    parts = [_mapped(part, change) for part in tree]
    return type(tree)(*parts) if hasattr(tree, "_fields") else tuple(parts)
