"""How gradients change the weights: Adam with a running average of the weights, or the paper's Adagrad."""

import torch
from torch import Tensor

from neural.checkpoints import Tensors
from neural.network import Network

_WARM_UP = 20
_STEADY = 400  # steps before Adam's rate starts to fall
_AVERAGED = 12  # the average leans on about the last 1/12 of the steps
_DECAY, _DECAY_FROM = 0.97, 3  # Adagrad's rate, by epoch
_GRADIENT_NORM = 5.0


class Optimiser:
    """No rate depends on how long the run will be, so a run can end at any step, and its step count repeats it."""

    def __init__(self, network: Network) -> None:
        self.settings = network.settings
        self.weights = dict(network.named_parameters())
        self.average = {name: weight.detach().clone() for name, weight in self.weights.items()}
        self.inner: torch.optim.Optimizer
        if self.settings.optimiser == "adam":
            self.inner = torch.optim.AdamW(self.weights.values(), betas=(0.9, 0.98), weight_decay=0.05, fused=True)
        else:
            self.inner = torch.optim.Adagrad(self.weights.values(), initial_accumulator_value=0.1)

    def gradients(self, loss: Tensor) -> list[Tensor]:
        """The gradient of each weight that the loss depends on."""
        self.inner.zero_grad()
        loss.backward()
        return [weight.grad for weight in self.weights.values() if weight.grad is not None]

    def step(self, step: int, epoch: int, stalls: int) -> None:
        """Apply the gradients as step number `step`, from 0. `stalls` counts the development scores with no gain."""
        torch.nn.utils.clip_grad_norm_(self.weights.values(), _GRADIENT_NORM, foreach=True)
        if self.settings.optimiser == "adam":
            factor = min((step + 1) / _WARM_UP, 1, (_STEADY / (step + 1)) ** 0.5) * 0.7**stalls
            share = _AVERAGED / (step + _AVERAGED)
        else:
            factor, share = _DECAY ** max(epoch + 1 - _DECAY_FROM, 0), 1.0
        self.inner.param_groups[0]["lr"] = self.settings.rate * factor
        self.inner.step()
        for name, weight in self.weights.items():
            self.average[name].lerp_(weight.detach(), share)

    def moments(self) -> Tensors:
        """The inner optimiser's state, flat."""
        return {f"{i}/{key}": t for i, state in self.inner.state_dict()["state"].items() for key, t in state.items()}

    def restore(self, moments: Tensors, average: Tensors) -> None:
        state: dict[int, Tensors] = {}
        for name, tensor in moments.items():
            index, _, key = name.partition("/")
            state.setdefault(int(index), {})[key] = tensor
        self.inner.load_state_dict(self.inner.state_dict() | {"state": state})
        for name, tensor in average.items():
            self.average[name].copy_(tensor)
