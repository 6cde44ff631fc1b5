"""The record encoder with its content-selection gate (Eq. 1 and 2), and OpAtt's operation encoder."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from neural.batches import ELEMENTS, Table
from neural.layers import HIDDEN, Dropout, hide, masked_mean, pick

_SCORING_WIDTH = 64
_BINS = 5
_FORGOTTEN = 0.4  # times the dropout rate: the share of features hidden in training, so that unseen values work


class Encoded(NamedTuple):
    """A table as vectors."""

    cells: Tensor  # [B, N, D] r^cs
    present: Tensor  # [B, N]
    summary: Tensor  # [B, D]
    aside: Tensor  # [B, M, D] what the decoder attends to beside its plan: rows, or operations; M may be 0
    aside_present: Tensor  # [B, M]


class ContentSelection(nn.Module):
    """c_j, the attention of each vector over the others, which the gate of Eq. 2 reads."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.narrow = nn.Linear(width, _SCORING_WIDTH)
        self.bilinear = nn.Linear(_SCORING_WIDTH, _SCORING_WIDTH, bias=False)

    def forward(self, vectors: Tensor, present: Tensor) -> Tensor:
        """[B, N, D] to [B, N, D]."""
        keys = nn.functional.elu(self.narrow(vectors))
        itself = torch.eye(vectors.shape[1], device=vectors.device) * (HIDDEN / 2)
        return (self.bilinear(keys) @ keys.mT + hide(present) + itself).softmax(2) @ vectors


class RecordEncoder(nn.Module):
    """As published: four embeddings side by side, and every cell attends to every other."""

    def __init__(self, features: int, width: int, dropout: float) -> None:
        super().__init__()
        self.embedding = nn.Embedding(features, width)
        self.merge = nn.Linear(ELEMENTS * width, width)
        self.selection = ContentSelection(width)
        self.gate = nn.Linear(2 * width, width, bias=False)
        self.dropout = Dropout(dropout, shared=False)

    def forward(self, table: Table[Tensor]) -> Encoded:
        present = table.rows >= 0
        elements = self.embedding(table.features[..., :ELEMENTS].clamp(min=0))
        records = self.dropout(self.merge(elements.flatten(2)).relu())
        cells = self.gate(torch.cat([records, self.selection(records, present)], 2)).sigmoid() * records
        return Encoded(cells, present, masked_mean(cells, present), cells[:, :0], present[:, :0])


class RowEncoder(nn.Module):
    """The fast form: embeddings are summed, a cell reads its own row, and only rows attend to each other."""

    def __init__(self, features: int, width: int, dropout: float) -> None:
        super().__init__()
        self.embedding = nn.EmbeddingBag(features, width, mode="sum")
        nn.init.normal_(self.embedding.weight, std=0.3)
        self.row = nn.Sequential(nn.Linear(width, width), nn.ReLU(), nn.Linear(width, width), nn.LayerNorm(width))
        self.selection = ContentSelection(width)
        self.to_cells = nn.Linear(2 * width, width)
        self.gate = nn.Linear(2 * width, width)
        self.summary = nn.Sequential(nn.Linear(2 * width, width), nn.Tanh())
        self.dropout = Dropout(dropout, shared=True)

    def forward(self, table: Table[Tensor]) -> Encoded:
        present = table.rows >= 0
        own = self._embed(table.features.clamp(min=0))
        members = table.rows[:, None] == torch.arange(int(table.rows.max()) + 1, device=own.device)[:, None]
        sizes = members.sum(2, keepdim=True)
        filled = sizes[..., 0] > 0
        rows = self.row((members * sizes.clamp(min=1).rsqrt()) @ own)
        context = torch.cat([rows, self.selection(rows, filled)], 2)
        cells = (own + pick(self.to_cells(context), table.rows)).relu() * pick(self.gate(context).sigmoid(), table.rows)
        summary = self.summary(torch.cat([masked_mean(rows, filled), (rows + hide(filled).mT).amax(1)], 1))
        return Encoded(self.dropout(cells), present, summary, rows, filled)

    def _embed(self, features: Tensor) -> Tensor:
        if self.training:
            kept = torch.rand(features.shape, device=features.device) >= _FORGOTTEN * self.dropout.rate
            kept[..., 0] = True
            features = features * kept
        return self.embedding(features.flatten(0, 1)).unflatten(0, features.shape[:2])


class Operations(nn.Module):
    """OpAtt (Nie et al. 2018): each operation from its name, its arguments and its softly quantised result."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.quantise = nn.Sequential(nn.Linear(1, _BINS), nn.Softmax(2), nn.Linear(_BINS, width, bias=False))
        self.merge = nn.Linear(4 * width, width)

    def forward(self, table: Table[Tensor], encoded: Encoded) -> Encoded:
        """`encoded` with the operations as what the decoder attends to beside the records."""
        derived = table.arguments[..., 0] >= 0
        derived[:, 0] = True  # a table without operations has this mark to attend to
        order = derived.byte().argsort(dim=1, descending=True, stable=True)[:, : int(derived.sum(1).max())]
        arguments = [pick(encoded.cells, positions) for positions in pick(table.arguments, order).unbind(2)]
        result = self.quantise(pick(table.amounts, order)[..., None])
        vectors = self.merge(torch.cat([pick(encoded.cells, order), *arguments, result], 2)).tanh()
        return encoded._replace(aside=vectors, aside_present=pick(derived, order))
