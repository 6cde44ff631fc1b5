"""The processes that train together under `torchrun`. A process on its own is a team of one."""

import logging
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple, TypeVar

import torch
from torch import Tensor, distributed

from c2t.errors import C2TError
from c2t.progress import log

T = TypeVar("T")


class Workers(NamedTuple):
    """Each takes a share of every batch, and all apply the summed gradient, so their weights stay the same."""

    rank: int
    size: int
    device: torch.device

    def __str__(self) -> str:
        return self.device.type + (f", in {self.size} processes" if self.size > 1 else "")

    def add_up(self, tensors: Iterable[Tensor]) -> None:
        """Replace each tensor by its sum over the workers, in one message."""
        if self.size > 1:
            tensors = list(tensors)
            flat = torch.cat([tensor.flatten() for tensor in tensors])
            with _reporting():
                distributed.all_reduce(flat)
            for tensor, total in zip(tensors, flat.split([tensor.numel() for tensor in tensors]), strict=True):
                tensor.copy_(total.view_as(tensor))

    def agree(self, value: T) -> T:
        """The first worker's value, which all then act on: its clock, or its checkpoint."""
        box: list[Any] = [value]
        if self.size > 1:
            with _reporting():
                distributed.broadcast_object_list(box)
        return box[0]


@contextmanager
def join(device_name: str) -> Iterator[Workers]:
    """Meet the other workers that `torchrun` has started, if any. Only the first reports progress."""
    if device_name == "cuda" and not torch.cuda.is_available():
        raise C2TError("device=cuda was asked for, but torch finds no CUDA device")
    cuda = device_name != "cpu" and torch.cuda.is_available()
    device = torch.device("cuda", int(os.environ.get("LOCAL_RANK", 0))) if cuda else torch.device("cpu")
    if cuda:
        torch.cuda.set_device(device)
    if not distributed.is_torchelastic_launched():
        yield Workers(0, 1, device)
        return
    with _reporting():
        distributed.init_process_group("nccl" if cuda else "gloo")
    level = log.level
    log.setLevel(logging.WARNING if distributed.get_rank() else level)
    try:
        yield Workers(distributed.get_rank(), distributed.get_world_size(), device)
    finally:
        log.setLevel(level)
        distributed.destroy_process_group()


@contextmanager
def _reporting() -> Iterator[None]:
    try:
        yield
    except RuntimeError as error:
        raise C2TError(f"another training process was lost ({error}); run the command again to resume") from None
