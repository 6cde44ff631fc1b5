"""The first stage: beam search for static content plans (Eq. 5), under the rules of `rules`."""

from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import logsigmoid

from decoders.ndp.beam import AVOID, NEVER, Found, beam_search
from decoders.ndp.rules import Roles, Steps
from neural.batches import BREAK, END, MARKS, Plan, Table
from neural.decoder import lstm_step
from neural.encoder import Encoded
from neural.layers import pick
from neural.planner import Planner, Progress
from neural.settings import NeuralSettings


class Limits(NamedTuple):
    """Bounds on each example's plan."""

    least: Tensor  # [B] items
    most: Tensor  # [B]
    costs: Tensor  # [B, N] the characters that each cell would add to the text
    budget: Tensor  # [B] characters


class Given(NamedTuple):
    table: Table[Tensor]
    encoded: Encoded
    roles: Roles[Tensor]
    steps: Steps[Tensor]
    bias: Tensor  # [B, N] added to each cell's score
    fixed: Tensor  # [B] the input has a plan
    limits: Limits


class _State(NamedTuple):
    h: Tensor  # [B, W, 1, D]
    c: Tensor
    last: Plan[Tensor]  # [B, W]
    progress: Progress
    said: Tensor  # [B, W, N] the cell is in this sentence
    focus: Tensor  # [B, W, N] its entity is under discussion
    informs: Tensor  # [B, W] this sentence holds a fact
    step: Tensor  # [B, W] of the input's plan
    spent: Tensor  # [B, W] characters


class PlanSearch:
    """The trail holds each item's cell, and whether it is only alluded to."""

    def __init__(self, planner: Planner, settings: NeuralSettings) -> None:
        self.planner, self.settings = planner, settings

    def run(self, given: Given, margin: float) -> list[list[Found]]:
        start = given.encoded.summary[:, None, None]
        zero = torch.zeros(len(start), 1, dtype=torch.long)
        none = torch.zeros_like(given.encoded.present)[:, None]
        state = _State(
            start, start, Plan(zero + END, zero), Progress(none, none, zero), none, none, zero.bool(), zero, zero * 0.0
        )
        trail = torch.zeros(len(start), 1, 0, 2, dtype=torch.int32)
        return beam_search(self, given, state, trail, self.settings.beam, margin)

    def expand(self, given: Given, state: _State, trail: Tensor) -> tuple[Tensor, _State]:
        h, c = lstm_step(self.planner.lstm, self.planner.inputs(given.encoded, state.last), state.h, state.c)
        scores = self.planner.point(given.encoded, given.table, h[:, :, 0], state.progress) + given.bias[:, None]
        roles, limits, used = given.roles, given.limits, state.progress.used
        takes = pick(given.steps.takes, state.step)
        asked = takes & given.fixed[:, None, None]
        allowed = (takes | pick(given.steps.stays, state.step)) & given.encoded.present[:, None]
        over = trail.shape[2] >= limits.most[:, None, None]
        allowed &= takes | ~over
        if self.settings.delexicalise:
            again = used & (state.said | ~roles.repeats[:, None]) if self.settings.follow else used
            allowed &= asked | ~again
        if self.settings.follow:
            scores = scores + AVOID * self._misleading(given, state, given.fixed[:, None, None])
        free = ~given.fixed[:, None]
        dear = (state.spent[..., None] + limits.costs[:, None] > limits.budget[:, None, None]) & ~asked
        scores = scores + 3 * AVOID * (dear & ~roles.required[:, None])
        missing = (~used * (roles.due + 8.0 * roles.required)[:, None] / 2).sum(2)
        scores[..., END] += AVOID * free * (missing + (trail.shape[2] < limits.least)[:, None])
        return scores.masked_fill(~allowed, NEVER), state._replace(h=h, c=c)

    def advance(self, given: Given, state: _State, actions: Tensor) -> tuple[Tensor, _State, Tensor]:
        rows, roles = given.table.rows, given.roles
        is_cell = actions >= MARKS
        logits = self.planner.alludes(given.encoded, state.h[:, :, 0], actions)
        takes = pick(given.steps.takes, state.step).gather(2, actions[..., None])[..., 0]
        may_allude = is_cell & self.settings.follow
        alluded = may_allude & (logits > 0) & ~pick(roles.required | roles.names, actions)
        extra = logsigmoid(torch.where(alluded, logits, -logits)) * may_allude
        chosen = (torch.arange(rows.shape[1]) == actions[..., None]) & is_cell[..., None]
        latest = torch.where(is_cell, actions, state.progress.latest)
        in_row = (rows[:, None] == pick(rows, latest)[..., None]) & (latest >= MARKS)[..., None]
        names, breaks = pick(roles.names, actions)[..., None], (actions == BREAK)[..., None]
        displaced = names & pick(roles.crowded, actions)[..., None] & roles.crowded[:, None]
        focus = torch.where(breaks, in_row & state.focus & state.said.any(2, keepdim=True), state.focus & ~displaced)
        new = _State(
            state.h,
            state.c,
            Plan(actions, alluded.long()),
            Progress(state.progress.used | chosen, state.progress.touched | in_row, latest),
            said=(state.said | chosen) & ~breaks,
            focus=focus | (in_row & names),
            informs=(state.informs | pick(roles.facts, actions)) & ~breaks[..., 0],
            step=(state.step + (takes & (actions != END))),
            spent=state.spent + pick(given.limits.costs, actions),
        )
        return extra, new, torch.stack(new.last, 2)

    def _misleading(self, given: Given, state: _State, fixed: Tensor) -> Tensor:
        """Items [B, W, N] that a reader would give to the wrong entity, or that end a sentence without a fact."""
        roles, crowded = given.roles, given.roles.crowded[:, None]
        crowd = roles.names[:, None] & crowded
        own = state.said & crowded & state.focus  # what this sentence has said of the one under discussion
        named, told = (own & crowd).any(2, keepdim=True), (own & ~crowd).any(2, keepdim=True)
        # After "Smith and Jones", a number could be either's or their sum.
        listed = named & ~state.focus & ~told
        # One of a crowd is named only at first in a sentence, and is not taken up again once it is left.
        again = torch.where(state.focus, named | told, state.progress.touched)
        misleading = (roles.bound[:, None] & ~state.focus) | (crowd & (listed | again) & ~fixed)
        misleading[..., :MARKS] = ~state.informs[..., None] & ~fixed
        return misleading
