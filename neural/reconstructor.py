"""Record reconstruction (section 3.3): an LSTM that spells out the plan's records from the decoder's states."""

import torch
from torch import Tensor, nn

from neural.layers import hide, masked_mean, shift


class Reconstructor(nn.Module):
    """It is used in training only."""

    def __init__(self, features: int, width: int) -> None:
        super().__init__()
        self.embedding = nn.Embedding(features, width)
        self.lstm = nn.LSTM(width, width, batch_first=True)
        self.query = nn.Linear(width, width, bias=False)
        self.output = nn.Sequential(nn.Linear(2 * width, width), nn.Tanh(), nn.Linear(width, features))

    def forward(self, states: Tensor, present: Tensor, records: Tensor) -> Tensor:
        """log p_rec [B, K, 4] of the elements of `records` [B, K, 4], from decoder states [B, T, D] and their mask."""
        elements = records.flatten(1).clamp(min=0)
        start = masked_mean(states, present)[None]
        own = self.lstm(self.embedding(shift(elements, 0)), (start, start))[0]
        context = torch.baddbmm(hide(present), self.query(own), states.mT).softmax(2) @ states
        logits = self.output(torch.cat([own, context], 2)).float()
        return logits.log_softmax(2).gather(2, elements[..., None]).view_as(records)
