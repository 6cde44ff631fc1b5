"""The published generator as a system: its training, its state, and its alignments."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np

from c2t.generation import Generation, trace
from c2t.progress import log
from c2t.records import Example
from c2t.sampling import sampled
from c2t.systems import Request, State, Stored, Training
from c2t.tokens import ends_sentence
from decoders.planned.planner import Planner
from decoders.published import features, perceptron
from decoders.published.features import Weights
from decoders.published.leaves import for_lm
from decoders.published.settings import PublishedSettings
from decoders.published.writer import Writer
from grammars.alignment.encoding import Encoder
from grammars.alignment.model import AlignmentGrammar, references
from grammars.dmv.model import DependencyModel
from grammars.length import LengthModel
from grammars.lm.arpa import read_arpa
from grammars.lm.external import KenLM, is_binary
from grammars.lm.model import LanguageModel
from grammars.plans.documents import is_flat

_DMV_WEIGHTS = (0.03, 0.01, 0.1, 0.3)
_RERANKER_WEIGHTS = (0.1, 0.2, 0.3, 0.45, 0.7, 1.0)
_LENGTH_TEXTS = 6000
_TUNING_TEXTS = 500
_DOUBT = 0.3  # the BLEU that another weight must gain over the first


class PublishedGenerator:
    """Konstas and Lapata's generator."""

    Settings: ClassVar[type] = PublishedSettings
    presets: ClassVar[Mapping[str, Mapping[str, Any]]] = {"paper": {}}

    def __init__(self, writer: Writer) -> None:
        self.writer = writer

    @classmethod
    def train(cls, training: Training, settings: PublishedSettings) -> Self:
        """Run EM, and learn the length, the language model and whichever options the settings ask for."""
        writer = _base(training, training.examples, settings)
        if settings.rerank:
            writer = _reranked(training, writer)
        if settings.dmv:
            writer = _with_dmv(training, writer)
        return cls(writer)

    def generate(self, examples: Sequence[Example], request: Request) -> list[list[Generation]]:
        """For each example, up to `request.n_best` texts of its predicted length."""
        return self.writer.write(examples, request.n_best)

    def align(self, examples: Sequence[Example]) -> list[Generation]:
        """The Viterbi alignment of each example's first reference."""
        grammar = self.writer.grammar
        texts = [grammar.tokeniser.split(example.text[0]) for example in examples]
        aligned = zip(examples, texts, grammar.spans(examples, texts), strict=True)
        return [trace(x.id, tokens, spans, grammar.tokeniser, x.text[0]) for x, tokens, spans in aligned]

    def state(self) -> State:
        """The models as plain data."""
        w = self.writer
        models: dict[str, Any] = {
            "grammar": w.grammar,
            "length": w.length,
            "lm": w.lm,
            "kenlm": w.kenlm,
            "dmv": w.dmv,
            "plans": w.planner,
        }
        places = np.flatnonzero(w.weights.values)
        search = State(
            {"full_stops": w.full_stops, "dmv_weight": w.dmv_weight, "features": w.weights.level},
            {"places": places, "weights": w.weights.values[places]},
        )
        return State.of(search=search, **{name: model.state() for name, model in models.items() if model})

    @classmethod
    def restore(cls, stored: Stored) -> Self:
        """The inverse of `state`."""
        state, settings, schema, tokeniser = stored
        search = state.part("search")
        values = np.zeros(features.SIZE if search.data["features"] else 1)
        values[search.arrays["places"]] = search.arrays["weights"]
        writer = Writer(
            settings,
            AlignmentGrammar.restore(state.part("grammar"), schema, tokeniser),
            LengthModel.restore(state.part("length")),
            LanguageModel.restore(state.part("lm")),
            search.data["full_stops"],
            KenLM.restore(state.part("kenlm")) if "kenlm" in state.data else None,
            DependencyModel.restore(state.part("dmv"), tokeniser) if "dmv" in state.data else None,
            search.data["dmv_weight"],
            Planner.restore(state.part("plans")) if "plans" in state.data else None,
            Weights(values, search.data["features"]),
        )
        return cls(writer)


def _base(training: Training, learnt: Sequence[Example], settings: PublishedSettings) -> Writer:
    """The generative model of some examples."""
    tokeniser = training.tokeniser
    examples, texts = references(learnt, tokeniser)
    kenlm = KenLM(Path(settings.lm)) if settings.lm and is_binary(Path(settings.lm)) else None
    own_lm = read_arpa(Path(settings.lm)) if settings.lm and not kenlm else None
    grammar = AlignmentGrammar.fit(examples, texts, training.schema, tokeniser, settings)
    classes = {word: for_lm(word) for word in grammar.inventory.words}
    lm = own_lm or LanguageModel.train((map(classes.__getitem__, text) for text in texts), settings.lm_order)
    encoder = Encoder(grammar.inventory, tokeniser)
    described, written = _sample(examples, texts, _LENGTH_TEXTS)
    inputs, lengths = encoder.inputs(described), np.array([len(text) for text in written])
    length = LengthModel.fit(grammar.inventory, encoder.values(), inputs, lengths)
    writer = Writer(settings, grammar, length, lm, 2 * sum(ends_sentence(t[-1]) for t in texts) > len(texts), kenlm)
    if settings.plan == "markov":
        return writer
    if is_flat(examples):
        log.warning("the published plan grammars order records, and these inputs have one each, so none is used")
        return writer
    first = [i for i, example in enumerate(examples) if i == 0 or example is not examples[i - 1]]
    examples, texts = [examples[i] for i in first], [texts[i] for i in first]
    planner, refitted = Planner.train(grammar, examples, texts, settings)
    return replace(writer, grammar=refitted, planner=planner)


def _sample(
    examples: Sequence[Example], texts: Sequence[Sequence[str]], most: int
) -> tuple[list[Example], list[Sequence[str]]]:
    """At most so many texts, and their examples."""
    chosen = sampled(range(len(texts)), most)
    return [examples[i] for i in chosen], [texts[i] for i in chosen]


def _reranked(training: Training, writer: Writer) -> Writer:
    """The perceptron learns until rival wordings tie, so its weight against BASE is tuned on held-out texts."""
    fitted, held = training.held_out()
    learnt = perceptron.train(writer, *_sample(*references(fitted, training.tokeniser), writer.settings.rerank_texts))

    def weighted(weight: float) -> Writer:
        return replace(writer, weights=learnt._replace(values=weight * learnt.values))

    return weighted(_tune("reranker", _RERANKER_WEIGHTS, weighted, held))


def _with_dmv(training: Training, writer: Writer) -> Writer:
    """Unless it is set, the DMV's weight is tuned under a grammar and an LM that have not seen the held-out texts."""
    dmv, weight = DependencyModel.learn(training.examples, training.tokeniser), writer.settings.dmv_weight
    if weight is None:
        fitted, held = training.held_out()
        blind = writer if training.dev or not held else _base(training, fitted, writer.settings)
        weight = _tune("DMV", _DMV_WEIGHTS, lambda w: replace(blind, dmv=dmv, dmv_weight=w), held)
    return replace(writer, dmv=dmv, dmv_weight=weight)


def _tune(name: str, weights: Sequence[float], weighted: Callable[[float], Writer], held: Sequence[Example]) -> float:
    """The weight with the best BLEU on held-out examples; with none of those, the first."""
    from decoders.tuning import Judge

    known = weighted(weights[0]).grammar.inventory.type_ids
    held = [example for example in held if any(record.type in known for record in example.records)]
    if not held:
        return weights[0]
    judge = Judge(sampled(held, _TUNING_TEXTS))

    def write(weight: float) -> list[str]:
        return [texts[0].text for texts in weighted(weight).write(judge.inputs, 1)]

    best = judge.climb(weights[0], [(lambda _, weight: weight, weights[1:])], write, _DOUBT)
    log.info("the %s's weight is %g", name, best)
    return best
