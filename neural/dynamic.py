"""The dynamic content planner (Eq. 7 and 8): at each word, which of the plan's records is being written about."""

import torch
from torch import Tensor, nn

_BEHIND, _AHEAD = 3, 4


class DynamicPlanner(nn.Module):
    """Eq. 7 as written is a term for the step plus a term for the record, so no state can change the records' order.

    With `interact` it gains a bilinear term, and a term for each record's distance from the last one copied.
    """

    def __init__(self, width: int, interact: bool) -> None:
        super().__init__()
        self.of_state = nn.Linear(width, 1, bias=interact)
        self.of_record = nn.Linear(width, 1, bias=False)
        self.interaction = nn.Linear(width, width + _BEHIND + 1 + _AHEAD) if interact else None

    def forward(self, states: Tensor, records: Tensor, cursors: Tensor) -> Tensor:
        """The logits of Eq. 7 [B, T, K], for D_i [B, T, D], h^s [B, K, D] and the cursors [B, T]."""
        logits = self.of_state(states) + self.of_record(records).mT
        if self.interaction is None:
            return logits.float()
        query, by_distance = self.interaction(states).tensor_split([states.shape[2]], 2)
        distances = torch.arange(records.shape[1], device=states.device) - cursors[..., None]
        near = by_distance.gather(2, distances.clamp_(-_BEHIND, _AHEAD) + _BEHIND)
        return (torch.baddbmm(logits, query, records.mT, alpha=query.shape[2] ** -0.5) + near).float()


def log_tau(logits: Tensor, hidden: Tensor) -> Tensor:
    """Eq. 8: the probabilities of Eq. 7 normalised over the plan, as logarithms. `hidden` is from `layers.hide`."""
    return (nn.functional.logsigmoid(logits) + hidden).log_softmax(2)
