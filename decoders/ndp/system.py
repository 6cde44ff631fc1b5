"""The systems `ndp`, `ncp` and `ed`: one model, with other settings."""

import dataclasses
import hashlib
import math
import time
from collections.abc import Callable, Mapping, Sequence
from typing import Any, ClassVar, Self, TypeVar

import msgspec
import numpy as np
import torch

from c2t.errors import C2TError
from c2t.facts.lexicon import Lexicon
from c2t.generation import Generation
from c2t.progress import log
from c2t.records import Example, Plan
from c2t.shards import threads
from c2t.style import Style
from c2t.systems import Request, State, Stored, Training
from c2t.training import data_hash
from decoders.ndp import tracing
from decoders.ndp.corpus import Corpus, Habits, prepare
from decoders.ndp.decoding import best_drafts
from decoders.ndp.tables import Tables
from decoders.ndp.tuning import tune
from decoders.ndp.vocabulary import Vocabulary
from decoders.ndp.writer import Batch, Lengths, Writer
from decoders.tuning import novel
from neural import sizing
from neural.checkpoints import Checkpoint
from neural.network import Network, Sizes
from neural.settings import PAPER, EncoderDecoderSettings, NcpSettings, NeuralSettings
from neural.training import Data, Run, Trainer
from neural.workers import join

T = TypeVar("T")

_DOCUMENT_FLOOR = 0.93  # NCP's least plan, 35 records, as a share of its mean
_KEPT_SHARE, _KEPT_SECONDS = 0.15, 60  # the lesser is kept from `max_minutes` for tuning and saving


class Ndp:
    """Neural data-to-text generation with dynamic content planning."""

    Settings: ClassVar[type] = NeuralSettings
    presets: ClassVar[Mapping[str, Mapping[str, Any]]] = {"paper": PAPER}

    def __init__(self, writer: Writer, run: Run) -> None:
        self.writer, self.run = writer, run

    @classmethod
    def train(cls, training: Training, settings: NeuralSettings) -> Self:
        started = time.monotonic()
        lexicon = Lexicon.learn(training.examples, training.schema, training.tokeniser)
        return cls.fit(training, lexicon, prepare(training, lexicon, settings), settings, time.monotonic() - started)

    @classmethod
    def fit(cls, training: Training, lexicon: Lexicon, corpus: Corpus, settings: NeuralSettings, spent: float) -> Self:
        """Train on a prepared corpus, when `spent` seconds of the time allowed have gone."""
        torch.set_num_threads(threads())
        tokens = sum(len(item.text.words) for item in corpus.train)
        allowed = math.inf if training.max_minutes is None else 60 * training.max_minutes
        seconds = allowed - min(_KEPT_SHARE * allowed, _KEPT_SECONDS) - spent
        with join(settings.device) as workers, torch.random.fork_rng([]):
            settings = sizing.sized(settings, tokens, workers.device)
            torch.manual_seed(training.seed)
            network = Network(_sizes(corpus.features, corpus.vocabulary), settings).to(workers.device)
            log.info("training a network of width %d on %d words, on %s", settings.width, tokens, workers)
            run = repr((data_hash(training.examples), data_hash(training.dev), settings, training.seed, corpus.habits))
            digest = hashlib.sha256(run.encode()).hexdigest()
            checkpoint = Checkpoint(training.checkpoints, digest) if training.checkpoints else None
            data = Data(corpus.train, corpus.dev, sizing.batch_tokens(tokens, workers.device), training.seed)
            done = Trainer(network, data, workers.agree(seconds), checkpoint, workers).train()
        log.info("to repeat this run: --set steps=%s", ",".join(map(str, done.steps)))
        tables = Tables(training.schema, lexicon, settings, corpus.features)
        lengths = Lengths(floor=_DOCUMENT_FLOOR * corpus.habits.long)
        writer = Writer(
            network.cpu(),
            tables,
            corpus.vocabulary,
            corpus.stated,
            np.zeros_like(corpus.stated),
            corpus.habits,
            lengths,
        )
        if settings.tune:
            with torch.inference_mode():
                writer = tune(writer, corpus, novel(training.held_out()[1], training.examples), done.tokens)
        return cls(writer, done)

    def state(self) -> State:
        writer, settings = self.writer, self.writer.network.settings
        data = {"features": list(writer.tables.ids), "words": writer.vocabulary.words, "forms": writer.vocabulary.forms}
        return State.of(
            lexicon=writer.tables.lexicon.state(),
            coding=State(data, {"stated": writer.stated, "bias": writer.bias}),
            search=State({"habits": writer.habits, "lengths": writer.lengths}),
            network=State(
                {"width": settings.width, "steps": self.run.steps},
                {name: weight.numpy() for name, weight in writer.network.state_dict().items()},
            ),
        )

    @classmethod
    def restore(cls, stored: Stored) -> Self:
        coding, search, learnt = map(stored.state.part, ("coding", "search", "network"))
        settings = dataclasses.replace(stored.settings, width=learnt.data["width"], dropout=0.0)
        lexicon = Lexicon.restore(stored.state.part("lexicon"), stored.schema, stored.tokeniser)
        vocabulary, features = Vocabulary(coding.data["words"], coding.data["forms"]), coding.data["features"]
        network = Network(_sizes(features, vocabulary), settings).eval()
        try:
            network.load_state_dict({name: torch.from_numpy(np.array(a)) for name, a in learnt.arrays.items()})
        except RuntimeError:
            raise ValueError("its weights do not fit its settings") from None
        habits, lengths = (
            msgspec.convert(search.data["habits"], Habits),
            msgspec.convert(search.data["lengths"], Lengths),
        )
        tables = Tables(stored.schema, lexicon, settings, features)
        return cls(
            Writer(network, tables, vocabulary, coding.arrays["stated"], coding.arrays["bias"], habits, lengths),
            Run(learnt.data["steps"]),
        )

    def generate(self, examples: Sequence[Example], request: Request) -> list[list[Generation]]:
        writer = self.writer
        planned = next((example for example in examples if example.plan is not None), None)
        if planned and not writer.network.planner:
            raise C2TError(f"{planned.where}: this system has no planner, so it cannot follow a plan; use ndp or ncp")

        def texts(batch: Batch) -> list[list[Generation]]:
            return tracing.generations(writer, batch, best_drafts(writer, batch, request.style, request.n_best))

        return self._each(examples, texts, request.style)

    def plan(self, examples: Sequence[Example], style: Style | None = None) -> list[Plan]:
        """The planner alone: for each sentence the `(record, field)` of its cells, which may be derived ones."""
        if not self.writer.network.planner:
            raise C2TError("this system has no planner")

        def plans(batch: Batch) -> list[Plan]:
            found = self.writer.plans(batch, 1, style.max_characters if style else None)
            return [tracing.sentences(sheet, own[0].plan) for sheet, own in zip(batch.sheets, found, strict=True)]

        return self._each(examples, plans, style or Style())

    def score(self, examples: Sequence[Example], candidates: Sequence[Sequence[Generation]]) -> list[list[float]]:
        """For each example, the log probability of each of its candidates, given the plan that its spans show.

        A candidate may be the first whole sentences of a text.
        """
        return self._each(
            examples, lambda b: tracing.scores(self.writer, b, [candidates[i] for i in b.indices]), Style()
        )

    @torch.inference_mode()
    def _each(self, examples: Sequence[Example], work: Callable[[Batch], list[T]], style: Style) -> list[T]:
        results: dict[int, T] = {}
        for batch in self.writer.batches([self.writer.tables.sheet(example) for example in examples], style):
            results.update(zip(batch.indices, work(batch), strict=True))
        return [results[index] for index in range(len(examples))]


class Ncp(Ndp):
    """Neural content planning (Puduppully et al. 2019): NDP without the dynamic planner."""

    Settings: ClassVar[type] = NcpSettings


class EncoderDecoder(Ndp):
    """An encoder-decoder with attention and copying (Wiseman et al. 2017): NDP without either planner."""

    Settings: ClassVar[type] = EncoderDecoderSettings


def _sizes(features: Sequence[str], vocabulary: Vocabulary) -> Sizes:
    return Sizes(len(features), len(vocabulary.words), len(vocabulary.forms))
