"""How gradients change the weights: Muon and Adam with a running average of the weights, or the paper's Adagrad."""

import torch
from torch import Tensor

from neural.checkpoints import Tensors
from neural.network import Network

_WARM_UP = 20
_STEADY = 200  # steps before the rate starts to fall
_AVERAGED = 10  # the average leans on about the last tenth of the steps
_MOMENTUM, _WEIGHT_DECAY = 0.9, 0.05
_DECAY, _DECAY_FROM = 0.97, 3  # Adagrad's rate, by epoch
_GRADIENT_NORM = 5.0
_LOOKED_UP = ("embedding", "decoder.form", "reconstructor.output.2")  # matrices with a row for each id
_NEWTON_SCHULZ = 3.4445, -4.7750, 2.0315


class Optimiser:
    """No rate depends on how long the run will be, so a run can end at any step, and its step count repeats it."""

    def __init__(self, network: Network) -> None:
        self.settings = network.settings
        self.weights = dict(network.named_parameters())
        self.average = {name: weight.detach().clone() for name, weight in self.weights.items()}
        self.momentum: Tensors = {}  # of the matrices that Muon trains
        self.inner: torch.optim.Optimizer
        if self.settings.optimiser == "muon":
            self.momentum = {name: torch.zeros_like(w) for name, w in self.weights.items() if _is_hidden(name, w)}
            others = [weight for name, weight in self.weights.items() if name not in self.momentum]
            self.inner = torch.optim.AdamW(others, betas=(_MOMENTUM, 0.98), weight_decay=_WEIGHT_DECAY, fused=True)
        else:
            self.inner = torch.optim.Adagrad(self.weights.values(), initial_accumulator_value=0.1)

    def gradients(self, loss: Tensor) -> list[Tensor]:
        """The gradient of each weight that the loss depends on."""
        for weight in self.weights.values():
            weight.grad = None
        loss.backward()
        return [weight.grad for weight in self.weights.values() if weight.grad is not None]

    @torch.no_grad()
    def step(self, step: int, epoch: int, stalls: int) -> None:
        """Apply the gradients as step number `step`, from 0. `stalls` counts the development scores with no gain."""
        torch.nn.utils.clip_grad_norm_(self.weights.values(), _GRADIENT_NORM, foreach=True)
        if self.settings.optimiser == "muon":
            factor = min((step + 1) / _WARM_UP, 1, (_STEADY / (step + 1)) ** 0.5) * 0.7**stalls
            share = _AVERAGED / (step + _AVERAGED)
        else:
            factor, share = _DECAY ** max(epoch + 1 - _DECAY_FROM, 0), 1.0
        rate = self.inner.param_groups[0]["lr"] = self.settings.rate * factor
        self.inner.step()
        for name, momentum in self.momentum.items():
            weight = self.weights[name]
            if weight.grad is not None:
                direction = _orthogonalised(weight.grad.lerp(momentum.lerp_(weight.grad, 1 - _MOMENTUM), _MOMENTUM))
                # This scale gives the update the size that Adam's would have, so that one rate serves both.
                weight.mul_(1 - rate * _WEIGHT_DECAY).sub_(direction, alpha=rate * 0.2 * max(weight.shape) ** 0.5)
        for name, weight in self.weights.items():
            self.average[name].lerp_(weight, share)

    def state(self) -> dict[str, Tensors]:
        """What `restore` needs."""
        inner = self.inner.state_dict()["state"]
        moments = {f"{index}/{key}": tensor for index, state in inner.items() for key, tensor in state.items()}
        return {"average": self.average, "momentum": self.momentum, "moments": moments}

    def restore(self, saved: dict[str, Tensors]) -> None:
        state: dict[int, Tensors] = {}
        for name, tensor in saved["moments"].items():
            index, _, key = name.partition("/")
            state.setdefault(int(index), {})[key] = tensor
        self.inner.load_state_dict(self.inner.state_dict() | {"state": state})
        for group, tensors in (("average", self.average), ("momentum", self.momentum)):
            for name, tensor in tensors.items():
                tensor.copy_(saved[group][name])


def _is_hidden(name: str, weight: Tensor) -> bool:
    return weight.dim() == 2 and min(weight.shape) >= 16 and not any(part in name for part in _LOOKED_UP)


def _orthogonalised(matrix: Tensor) -> Tensor:
    """Muon (Jordan et al. 2024): the matrix with its singular values brought near 1.

    torch's own Muon does this in bfloat16, which most processors only emulate.
    """
    tall = matrix.shape[0] > matrix.shape[1]
    wide = (matrix.T if tall else matrix) / (matrix.norm() + 1e-7)
    a, b, c = _NEWTON_SCHULZ
    for _ in range(4):
        gram = wide @ wide.T
        wide = torch.addmm(wide, torch.addmm(gram, gram, gram, beta=b, alpha=c), wide, beta=a)
    return wide.T if tall else wide
