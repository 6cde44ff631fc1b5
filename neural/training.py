"""The training loop: stages, development scores, early stopping, a time limit, and checkpoints."""

import copy
import math
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import msgspec
import numpy as np
import torch

from c2t.errors import C2TError
from c2t.progress import log
from neural.batches import Item, collate, sorted_batches
from neural.checkpoints import Checkpoint
from neural.network import Losses, Network
from neural.optimiser import Optimiser
from neural.workers import Workers

Items = Sequence[Item[np.ndarray]]

_SCORE_EVERY = 40, 200  # an epoch, but within these bounds in steps
_LEAST_STEPS = 300  # a handful of texts is one batch, and needs more passes than `epochs`
_SAVE_SECONDS = 20
_GAIN = 0.002  # the share by which a development loss must fall to count as progress


class Data(NamedTuple):
    """What is learnt from, and in which order."""

    train: Items
    dev: Items
    batch_tokens: int
    seed: int


@dataclass
class Run:
    """Where a run stands. With the weights and the optimiser's moments, it is all that resuming needs."""

    steps: list[int] = field(default_factory=lambda: [0])  # of each stage begun
    best: float | None = None  # the lowest development loss of this stage
    stalls: int = 0  # scores without a gain, in this stage
    waited: int = 0  # of those, how many in a row
    tokens: int = 0
    seconds: float = 0.0
    cpu_seconds: float = 0.0


class Trainer:
    """Trains a network in place, for at most `seconds` over all sittings, and leaves it with its best weights."""

    def __init__(
        self, network: Network, data: Data, seconds: float, checkpoint: Checkpoint | None, workers: Workers
    ) -> None:
        self.network, self.data, self.checkpoint, self.workers = network, data, checkpoint, workers
        self.settings = network.settings
        self.seconds = math.inf if self.settings.stage_steps else seconds
        self.lengths = np.array([len(item.text.words) for item in data.train])
        self.epoch_steps = len(self._batches(0))
        self.optimiser = Optimiser(network)
        self.best = copy.deepcopy(self.optimiser.average)
        self.run = Run()
        self._saved = time.monotonic()

    def train(self) -> Run:
        self._resume()
        stages = self.settings.stages
        while True:
            self._train_stage(len(self.run.steps) - 1)
            self.network.load_state_dict(self.best)
            if len(self.run.steps) == len(stages):
                self.network.eval()
                return self.run
            self.run.steps.append(0)
            self.run.best, self.run.stalls, self.run.waited = None, 0, 0
            self.optimiser = Optimiser(self.network)

    def _train_stage(self, stage: int) -> None:
        settings, run = self.settings, self.run
        self.network.enter(settings.stages[stage])
        self.network.train()
        most = max(settings.epochs * self.epoch_steps, _LEAST_STEPS)
        most = settings.stage_steps[stage] if settings.stage_steps else most
        # The first stage learns from nothing, so it gets twice the time of a later one.
        deadline = self.seconds * (stage + 2) / (len(settings.stages) + 1)
        interval = int(np.clip(self.epoch_steps, *_SCORE_EVERY))
        batches: dict[int, list[np.ndarray]] = {}
        while run.steps[-1] < most and not 0 < settings.patience <= run.waited:
            if run.steps[-1] and run.seconds >= deadline:
                break
            started, cpu_started = time.monotonic(), time.process_time()
            epoch, position = divmod(run.steps[-1], self.epoch_steps)
            if epoch not in batches:
                batches = {epoch: self._batches(epoch)}
            self._step(batches[epoch][position % len(batches[epoch])], epoch)
            if run.steps[-1] % interval == 0:
                self._score(most, deadline)
            run.seconds += self.workers.agree(time.monotonic() - started)
            run.cpu_seconds += time.process_time() - cpu_started
            if time.monotonic() - self._saved >= _SAVE_SECONDS:
                self._save()
        if run.steps[-1] % interval:
            self._score(run.steps[-1], deadline)

    def _batches(self, epoch: int) -> list[np.ndarray]:
        rng = np.random.default_rng([self.data.seed, epoch])
        return sorted_batches(self.lengths, rng, self.data.batch_tokens, self.settings.batch)

    def _step(self, batch: np.ndarray, epoch: int) -> None:
        run, workers = self.run, self.workers
        # Seeding each step makes a resumed run the same as an unbroken one, with no generator state to keep.
        seed = np.random.SeedSequence([self.data.seed, workers.rank, *run.steps]).generate_state(1)[0]
        generators = torch.cuda.default_generators if self.network.device.type == "cuda" else ()
        for generator in (torch.default_generator, *generators):
            generator.manual_seed(int(seed))
        share = batch[workers.rank :: workers.size]
        # A worker that has no share of a small batch must still send gradients: it sends zeros.
        loss = _losses(self.network, [self.data.train[i] for i in (share if len(share) else batch[:1])]).objective
        loss = loss * (bool(len(share)) * self.epoch_steps / len(self.lengths))
        total = loss.detach().clone()
        workers.add_up([total, *self.optimiser.gradients(loss)])
        if not total.isfinite():
            raise C2TError(f"training diverged at step {sum(run.steps)}: set a lower rate than {self.settings.rate}")
        self.optimiser.step(run.steps[-1], epoch, run.stalls)
        run.steps[-1] += 1
        run.tokens += int(self.lengths[batch].sum())

    def _score(self, most: int, deadline: float) -> None:
        """Score the averaged weights, keep them if they are the best, and report."""
        run, scores = self.run, ""
        better = True
        if self.data.dev:
            plan, text = self.workers.agree(self._development_losses())
            scores = f", development loss a token {text:.3f} + plan {plan:.3f}"
            better = run.best is None or plan + text < run.best
            gained = run.best is None or plan + text < run.best * (1 - _GAIN)
            run.stalls, run.waited = run.stalls + (not gained), 0 if gained else run.waited + 1
            run.best = plan + text if better else run.best
        if better:
            self.best = copy.deepcopy(self.optimiser.average)
        step, stage = run.steps[-1], self.settings.stages[len(run.steps) - 1]
        left = max(min((most - step) * run.seconds / sum(run.steps), deadline - run.seconds), 0)
        message = "%s step %d (epoch %.1f)%s; at most %d:%02d left"
        log.info(message, stage, step, step / self.epoch_steps, scores, *divmod(round(left), 60))

    @torch.no_grad()
    def _development_losses(self) -> tuple[float, float]:
        dev = self.data.dev
        current = copy.deepcopy(self.network.state_dict())
        self.network.load_state_dict(self.optimiser.average)
        self.network.eval()
        lengths = np.array([len(item.text.words) for item in dev])
        batches = sorted_batches(lengths, np.random.default_rng(0), 2 * self.data.batch_tokens)
        sums = [_losses(self.network, [dev[i] for i in batch]) for batch in batches]
        self.network.load_state_dict(current)
        self.network.train()
        tokens = int(lengths.sum())
        return sum(float(s.plan) for s in sums) / tokens, sum(float(s.text) for s in sums) / tokens

    def _save(self) -> None:
        if self.checkpoint and not self.workers.rank:
            groups = {"weights": self.network.state_dict(), "best": self.best} | self.optimiser.state()
            self.checkpoint.save(groups, msgspec.json.encode(self.run).decode())
        self._saved = time.monotonic()

    def _resume(self) -> None:
        if saved := self.workers.agree(self.checkpoint.load() if self.checkpoint and not self.workers.rank else None):
            groups, counters = saved
            self.network.load_state_dict(groups["weights"])
            self.optimiser.restore(groups)
            self.best, self.run = groups["best"], msgspec.json.decode(counters, type=Run)
            log.info("resuming after step %d", sum(self.run.steps))


def _losses(network: Network, items: Items) -> Losses:
    """On CUDA this is in bfloat16, which has float32's range and so needs no loss scaling."""
    device = network.device
    mixed = device.type == "cuda" and torch.cuda.is_bf16_supported(including_emulation=False)
    with torch.autocast(device.type, torch.bfloat16, enabled=mixed):
        return network(collate(items, device))
