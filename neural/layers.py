"""Small parts that the modules share."""

import torch
from torch import Tensor, nn

HIDDEN = -1e9
"""The score of padding. It is finite, so that a row with nothing to attend to has no NaN."""


def pick(vectors: Tensor, positions: Tensor) -> Tensor:
    """`vectors[b, positions[b, t]]`: [B, N, ...] and [B, T] give [B, T, ...]. PAD picks the first."""
    starts = torch.arange(len(vectors), device=vectors.device)[:, None] * vectors.shape[1]
    return (
        vectors.flatten(0, 1).index_select(0, (positions.clamp(min=0) + starts).flatten()).unflatten(0, positions.shape)
    )


def hide(present: Tensor) -> Tensor:
    """What to add to scores [B, T, N] so that a softmax passes over padding: [B, N] gives [B, 1, N]."""
    return (~present)[:, None] * HIDDEN


def masked_mean(values: Tensor, present: Tensor) -> Tensor:
    """The mean over dimension 1 of the entries that are present: [B, N] or [B, N, D], with a mask [B, N]."""
    weights = present / present.sum(1, keepdim=True).clamp(min=1)
    return (values * weights).sum(1) if values.dim() == 2 else (weights[:, None] @ values).squeeze(1)


def shift(values: Tensor, first: int) -> Tensor:
    """Each step's predecessor: [B, T]."""
    return nn.functional.pad(values[:, :-1], (1, 0), value=first)


class Dropout(nn.Module):
    """Dropout on [B, T, D]. A mask `shared` by all steps needs few random numbers, which on a CPU cost much."""

    def __init__(self, rate: float, shared: bool) -> None:
        super().__init__()
        self.rate = rate
        self.shared = shared

    def forward(self, vectors: Tensor) -> Tensor:
        if not (self.training and self.rate):
            return vectors
        shape = (len(vectors), 1, vectors.shape[2]) if self.shared else vectors.shape
        return vectors * ((torch.rand(shape, device=vectors.device) >= self.rate) / (1 - self.rate))


class BiLSTM(nn.Module):
    """One bidirectional layer over padded sequences. Packing them instead would leave the CPU's fused kernel."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.forwards = nn.LSTM(width, width // 2, batch_first=True)
        self.backwards = nn.LSTM(width, width // 2, batch_first=True)

    def forward(self, vectors: Tensor, lengths: Tensor) -> tuple[Tensor, Tensor]:
        """The states [B, K, D], and the last state of each direction [B, D]."""
        last = lengths[:, None] - 1
        mirror = last - torch.arange(vectors.shape[1], device=vectors.device)
        ahead = self.forwards(vectors)[0]
        behind = pick(self.backwards(pick(vectors, mirror))[0], mirror)
        return torch.cat([ahead, behind], 2), torch.cat([pick(ahead, last)[:, 0], behind[:, 0]], 1)
