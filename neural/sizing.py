"""The sizes that the settings leave open, from the number of words to learn from and the device."""

import dataclasses

import numpy as np
import torch

from neural.settings import NeuralSettings


def sized(settings: NeuralSettings, tokens: int, device: torch.device) -> NeuralSettings:
    """The settings with a width and a dropout rate."""
    width = 64 if tokens < 30_000 else 256 if device.type == "cuda" and tokens > 200_000 else 96
    dropout = 0.25 if tokens < 200_000 else 0.15
    chosen = settings.dropout if settings.dropout >= 0 else dropout
    return dataclasses.replace(settings, width=settings.width or width, dropout=chosen)


def batch_tokens(tokens: int, device: torch.device) -> int:
    """Large enough to keep the matrix products efficient, and small enough for many steps in an epoch."""
    return int(np.clip(tokens / 40, 400, 6000 if device.type == "cuda" else 1600))
