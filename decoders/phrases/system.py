"""The phrase grammar as a system."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Annotated, Any, ClassVar, Self

from msgspec import Meta

from c2t.facts.lexicon import Lexicon
from c2t.generation import Generation, TokenSpan, trace
from c2t.records import Example
from c2t.settings import option
from c2t.systems import Request, State, Stored, Training
from decoders.phrases.beam import Weights
from decoders.phrases.limits import Limiter
from decoders.phrases.realisation import reports
from decoders.phrases.reranking import train_reranker
from decoders.phrases.rescoring import Rescorer
from decoders.phrases.writer import Writer
from grammars.dmv.model import DependencyModel
from grammars.lm.arpa import read_arpa
from grammars.lm.external import KenLM, is_binary
from grammars.phrases.grammar import Phrase, PhraseGrammar, read_passages
from grammars.phrases.slots import Passage
from grammars.plans.documents import document, is_flat
from grammars.plans.grammar import EDITED
from grammars.plans.induction import induce
from grammars.plans.settings import PlanSettings

_REFITTED = 0.03  # if more of the examples than this were held out, the grammar is learnt again on all
_UNTUNED, _SHARPNESS = Weights(word=0.3, coverage=1.5), 0.35
_LEAST_WEIGHT, _EDITED_WEIGHT = 0.02, 3.0


@dataclass(frozen=True)
class PhraseSettings(PlanSettings):
    """The search, and the models that score on top of it."""

    width: Annotated[int, Meta(ge=1, le=500)] = option(16, "Hypotheses in the phrase grammar's beam.")
    lm: str | None = option(None, "Your own language model: an ARPA file, or a KenLM binary file.")
    dmv: bool = option(False, "Score with a dependency model too.")
    rerank: bool = option(False, "Rerank with an averaged structured perceptron.")


class PhraseGenerator:
    """Fluent because its rules are phrases of the training texts, and true because values only fill their slots."""

    Settings: ClassVar[type] = PhraseSettings
    presets: ClassVar[Mapping[str, Mapping[str, Any]]] = {}

    def __init__(self, writer: Writer) -> None:
        self.writer = writer

    @classmethod
    def train(cls, training: Training, settings: PhraseSettings) -> Self:
        """Learn the lexicon and the grammar, and tune the search on held-out examples."""
        from decoders.phrases.tuning import FEWEST, tune
        from decoders.tuning import novel

        examples = training.examples
        lexicon = Lexicon.learn(examples, training.schema, training.tokeniser)
        passages = list(read_passages(examples, lexicon))
        _, held = training.held_out()
        apart = set(map(id, held)) if len(held) >= FEWEST else set()
        fitted = [passage for passage in passages if id(examples[passage.example]) not in apart]
        grammar = PhraseGrammar.learn(examples, fitted, lexicon, training.seed)
        writer = Writer(Limiter(grammar), settings.width, _UNTUNED, _SHARPNESS)
        writer = tune(replace(writer, rescorer=_rescorer(training, fitted, writer, settings)), novel(held, examples))
        if len(fitted) < (1 - _REFITTED) * len(passages):
            grammar = PhraseGrammar.learn(examples, passages, lexicon, training.seed)
            writer = replace(writer, limiter=Limiter(grammar))
        return cls(writer)

    def generate(self, examples: Sequence[Example], request: Request) -> list[list[Generation]]:
        """For each example, up to `request.n_best` texts that differ in their phrases."""
        write, rescorer = partial(self.writer.write, request=request), self.writer.rescorer
        if rescorer.plans and rescorer.plans.statistics.context == EDITED:
            from decoders.planned.edited import following  # slow to import

            return following(rescorer.plans, rescorer.by_field, rescorer.tokeniser, write, examples)
        return write(examples)

    def align(self, examples: Sequence[Example]) -> list[Generation]:
        """The values that each example's first reference states."""
        grammar, aligned = self.writer.grammar, []
        for example in examples:
            tokens = grammar.lexicon.tokeniser.split(example.text[0])
            passage = Passage(0, tokens, grammar.lexicon.mentions(example, tokens))
            spans = _spans(grammar, example, passage)
            aligned.append(trace(example.id, tokens, spans, grammar.lexicon.tokeniser, example.text[0]))
        return aligned

    def phrases(self) -> list[Phrase]:
        """The learnt rules, commonest first."""
        return self.writer.grammar.phrases()

    def state(self) -> State:
        """The models as plain data."""
        writer = self.writer
        search = State(
            {"weights": writer.weights._asdict(), "sharpness": writer.sharpness, "agreement": writer.agreement}
        )
        own = State.of(lexicon=writer.grammar.lexicon.state(), phrases=writer.grammar.state(), search=search)
        rescoring = writer.rescorer.state()
        return State(own.data | rescoring.data, own.arrays | rescoring.arrays)

    @classmethod
    def restore(cls, stored: Stored) -> Self:
        """The inverse of `state`."""
        state, settings, schema, tokeniser = stored
        grammar = PhraseGrammar.restore(
            state.part("phrases"), Lexicon.restore(state.part("lexicon"), schema, tokeniser)
        )
        search = state.data["search"]
        weights, rescorer = Weights(**search["weights"]), Rescorer.restore(state, tokeniser)
        return cls(
            Writer(Limiter(grammar), settings.width, weights, search["sharpness"], search["agreement"], rescorer)
        )


def _spans(grammar: PhraseGrammar, example: Example, passage: Passage) -> list[TokenSpan]:
    spans, done = [], 0
    for start, end, cell, _ in passage.mentions:
        spans += reports(grammar, example, passage.tokens[done:start], done)
        spans.append(TokenSpan(start, end, cell.record, cell.field, cell.sources))
        done = end
    return [*spans, *reports(grammar, example, passage.tokens[done:], done)]


def _rescorer(training: Training, passages: Sequence[Passage], writer: Writer, settings: PhraseSettings) -> Rescorer:
    """The models that the settings ask for, each at the least weight."""
    rescorer, examples = Rescorer(training.tokeniser), training.examples
    if settings.plan != "markov":
        by_field, firsts = is_flat(examples), {passage.example: passage for passage in reversed(passages)}
        documents = [
            document(examples[i], p.tokens, _spans(writer.grammar, examples[i], p), training.tokeniser, by_field)
            for i, p in sorted(firsts.items())
        ]
        weight = _EDITED_WEIGHT if settings.plan_grammar else _LEAST_WEIGHT
        rescorer = replace(rescorer, plans=induce(documents, settings), by_field=by_field, weights={"plans": weight})
    if settings.dmv:
        dmv = DependencyModel.learn(examples, training.tokeniser)
        rescorer = replace(rescorer, dmv=dmv, weights=rescorer.weights | {"dmv": _LEAST_WEIGHT})
    if settings.lm:
        lm = KenLM(Path(settings.lm)) if is_binary(Path(settings.lm)) else read_arpa(Path(settings.lm))
        rescorer = replace(rescorer, lm=lm, weights=rescorer.weights | {"lm": _LEAST_WEIGHT})
    if settings.rerank:
        reranker = train_reranker(writer, [examples[i] for i in sorted({passage.example for passage in passages})])
        rescorer = replace(rescorer, reranker=reranker, weights=rescorer.weights | {"reranker": _LEAST_WEIGHT})
    return rescorer
