"""The paper's four losses. Each takes log probabilities or logits with a mask, and gives one value an example: [B]."""

import torch
from torch import Tensor
from torch.nn.functional import softplus

from neural.batches import Text
from neural.decoder import Choices
from neural.layers import HIDDEN, masked_mean

EPSILON = 1e-3
"""Keeps the regularisers finite where a probability equals the mean."""


def static_plan_loss(pointers: Tensor, cells: Tensor) -> Tensor:
    """Eq. 4, for log probabilities [B, K, N] and the gold plan [B, K]."""
    return -(_at(pointers, cells) * (cells >= 0)).sum(1)


def dynamic_plan_loss(logits: Tensor, gold: Tensor, planned: Tensor) -> Tensor:
    """Eq. 10 and 11, for the logits of Eq. 7 [B, T, K], the gold positions [B, T] and the plan's mask [B, K]."""
    # -log(1 - sigmoid(x)) is softplus(x), and -log(sigmoid(x)) is softplus(x) - x.
    steps = (softplus(logits) * planned[:, None]).sum(2) - _at(logits, gold)
    return masked_mean(steps, gold >= 0)


def text_loss(log_p: Tensor, present: Tensor, gamma: float) -> Tensor:
    """Eq. 16, for the log probability of each gold action [B, T]."""
    if gamma:
        p = log_p.exp()
        log_p = log_p + gamma * _log_distance(p, masked_mean(p, present)[:, None])
    return -masked_mean(log_p, present)


def reconstruction_loss(log_p: Tensor, planned: Tensor, gamma: float) -> Tensor:
    """Eq. 17 to 20, for the log probability of each element of each record [B, K, 4]."""
    if gamma:
        p = log_p.exp()
        log_p = log_p + gamma * _log_distance(p, p.mean(2, keepdim=True))
    return -masked_mean(log_p.mean(2), planned)


def action_log_probabilities(choices: Choices, text: Text[Tensor], sum_alike: bool) -> Tensor:
    """log p of each gold action [B, T].

    Conditional copy is told whether a word was copied. With `sum_alike` (joint copy of words) nothing is told: the
    word and every position that spells it are summed.
    """
    copied = text.copies >= 0
    written = _at(choices.words, text.words.clamp(max=choices.words.shape[2] - 1)) + choices.word_share[..., 0]
    pointed = _at(choices.copies, text.copies.clamp(max=choices.copies.shape[2] - 1))
    if not sum_alike:
        return torch.where(copied, pointed, written)
    alike = text.spelled[:, None] == text.words[..., None]
    summed = torch.logaddexp(written, choices.copies.masked_fill(~alike, HIDDEN).logsumexp(2))
    return torch.where(copied & ~alike.any(2), pointed, summed)


def _at(values: Tensor, positions: Tensor) -> Tensor:
    return values.gather(2, positions.clamp(min=0)[..., None])[..., 0]


def _log_distance(p: Tensor, mean: Tensor) -> Tensor:
    return ((p - mean).abs() + EPSILON).log()
