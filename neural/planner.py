"""The static content planner: a pointer network over the cells (Eq. 3)."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from neural.batches import END, GROUP, MARKS, Plan, Table
from neural.encoder import Encoded
from neural.layers import Dropout, hide, pick, shift

_BEHIND, _AHEAD = 2, 3
_OFFSETS = _BEHIND + 1 + _AHEAD


class Progress(NamedTuple):
    """What a plan holds so far, at each of K steps or in each of K hypotheses."""

    used: Tensor  # [B, K, N] the cell is in the plan
    touched: Tensor  # [B, K, N] a cell of its row is
    latest: Tensor  # [B, K] the latest cell, not counting breaks

    @classmethod
    def before(cls, cells: Tensor, rows: Tensor) -> "Progress":
        """The progress before each step of whole plans [B, K], given each cell's row [B, N]."""
        steps = torch.arange(cells.shape[1], device=cells.device).expand_as(cells)
        planned = pick(rows, cells)

        def met(keys: Tensor) -> Tensor:
            never = torch.full((len(rows), max(rows.shape[1], int(rows.max()) + 1)), cells.shape[1], device=rows.device)
            return never.scatter_reduce(1, keys, steps, "amin")

        first_used = met(cells.clamp(min=0))[:, : rows.shape[1]]
        latest = (steps * (cells >= MARKS)).cummax(1).values
        now = steps[..., None]
        return cls(first_used[:, None] < now, pick(met(planned), rows)[:, None] < now, shift(pick(cells, latest), 0))


class Planner(nn.Module):
    """With `relative`, a cell's score also depends on how it stands to the plan so far, which is quick to learn."""

    def __init__(self, width: int, dropout: float, relative: bool) -> None:
        super().__init__()
        self.lstm = nn.LSTM(width, width, batch_first=True)
        self.query = nn.Linear(width, width, bias=False)
        self.allusion = nn.Linear(width, width)
        self.alluded = nn.Embedding(2, width, _weight=torch.zeros(2, width))
        self.relations = nn.Linear(width, 6 * _OFFSETS + 1) if relative else None
        self.dropout = Dropout(dropout, shared=relative)

    def forward(self, encoded: Encoded, table: Table[Tensor], plan: Plan[Tensor]) -> tuple[Tensor, Tensor]:
        """Along whole plans: log P_i(z_i) [B, K, N], and the logit that each chosen cell is only alluded to [B, K]."""
        start = encoded.summary[None]
        inputs = self.inputs(encoded, Plan(shift(plan.cells, END), shift(plan.alluded, 0)))
        states = self.dropout(self.lstm(inputs, (start, start))[0])
        pointers = self.point(encoded, table, states, Progress.before(plan.cells, table.rows))
        return pointers, self.alludes(encoded, states, plan.cells)

    def inputs(self, encoded: Encoded, plan: Plan[Tensor]) -> Tensor:
        """The vectors of plan items: [B, K, D]."""
        vectors = pick(encoded.cells, plan.cells) + self.alluded(plan.alluded.clamp(min=0))
        return vectors if self.relations is None else vectors + encoded.summary[:, None]

    def point(self, encoded: Encoded, table: Table[Tensor], states: Tensor, progress: Progress) -> Tensor:
        """Eq. 3 for states [B, K, D]: log probabilities [B, K, N]."""
        scores = torch.baddbmm(hide(encoded.present), self.query(states), encoded.cells.mT)
        if self.relations is not None:
            scores = scores + self.relations(states).gather(2, _relations(table, progress))
        return scores.float().log_softmax(2)

    def alludes(self, encoded: Encoded, states: Tensor, cells: Tensor) -> Tensor:
        """The logit that the text will not spell out the cells [B, K] chosen in these states."""
        return (self.allusion(states) * pick(encoded.cells, cells)).sum(2).float()


def _relations(table: Table[Tensor], progress: Progress) -> Tensor:
    """A class for each cell [B, K, N]: its row and side beside the latest's, and whether it or its row is used."""
    rows, groups = table.rows.int(), table.features[..., GROUP].int()
    offsets = (rows[:, None] - pick(rows, progress.latest)[..., None]).clamp_(-_BEHIND, _AHEAD) + (_BEHIND + 1)
    allied = groups[:, None] == pick(groups, progress.latest)[..., None]
    classes = offsets + _OFFSETS * (progress.used.byte() + progress.touched + 3 * allied.byte())
    classes[..., :MARKS] = 0
    return classes.long()
