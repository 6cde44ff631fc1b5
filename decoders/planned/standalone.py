"""Plan grammars outside a generator: learn one from a corpus, keep it in a folder, and find one in a model."""

from collections.abc import Callable, Sequence
from pathlib import Path

import msgspec

from c2t import folder
from c2t.errors import C2TError
from c2t.facts.lexicon import Lexicon
from c2t.generation import TokenSpan
from c2t.records import Example
from c2t.sampling import sampled
from c2t.schema import Schema
from c2t.systems import State
from c2t.tokens import Tokeniser
from grammars.alignment.model import AlignmentGrammar
from grammars.alignment.settings import AlignmentSettings
from grammars.plans.documents import Document, document, is_flat
from grammars.plans.grammar import Fit, PlanGrammar
from grammars.plans.held_out import fit_of
from grammars.plans.induction import induce
from grammars.plans.pcfg_text import write_pcfg
from grammars.plans.settings import PlanSettings
from grammars.plans.symbols import to_string

GRAMMAR, RULES = "plans.json", "plans.pcfg"

_Aligner = Callable[[Sequence[Example], Sequence[Sequence[str]]], list[list[TokenSpan]]]
_ALIGNER_SAMPLE = 5000  # texts that the aligner learns from; it then aligns them all


def learn(
    examples: Sequence[Example], dev: Sequence[Example], settings: PlanSettings
) -> tuple[PlanGrammar, Fit | None]:
    """The grammar of the examples' first references, and its fit to those of `dev` if there are any."""
    if not examples:
        raise C2TError("there is nothing to learn from: no example has a text")
    schema = Schema.infer(examples)
    tokeniser = Tokeniser.learn([example.text[0] for example in examples])
    by_field = is_flat(examples)
    align = (_field_aligner if by_field else _record_aligner)(examples, schema, tokeniser)

    def documents(some: Sequence[Example]) -> list[Document]:
        texts = [tokeniser.split(example.text[0]) for example in some]
        return [document(*one, tokeniser, by_field) for one in zip(some, texts, align(some, texts), strict=True)]

    grammar = induce(documents(examples), settings)
    warned: set[str] = set()
    held = documents([schema.conform(example, warned) for example in dev]) if dev else []
    strings = [to_string(one.sentences) for one in held if one.units]
    return grammar, fit_of(grammar, strings) if strings else None


def _record_aligner(examples: Sequence[Example], schema: Schema, tokeniser: Tokeniser) -> _Aligner:
    return AlignmentGrammar.learn(sampled(examples, _ALIGNER_SAMPLE), schema, tokeniser, AlignmentSettings()).spans


def _field_aligner(examples: Sequence[Example], schema: Schema, tokeniser: Tokeniser) -> _Aligner:
    """In a flat row EM gives a field any words that recur with it, so a field stands where its value is stated."""
    lexicon = Lexicon.learn(examples, schema, tokeniser)
    return lambda some, texts: [
        [TokenSpan(start, end, cell.record, cell.field) for start, end, cell, _ in lexicon.mentions(example, tokens)]
        for example, tokens in zip(some, texts, strict=True)
    ]


def save(grammar: PlanGrammar, path: Path) -> None:
    """The grammar as JSON, and its rules as text to edit."""
    path.mkdir(parents=True, exist_ok=True)
    folder.write_aside(path / RULES, write_pcfg(grammar.rules).encode())
    folder.write_aside(path / GRAMMAR, msgspec.json.encode(grammar.state().data))


def load(path: Path) -> PlanGrammar:
    """The grammar that `save` wrote."""
    try:
        return PlanGrammar.restore(State(msgspec.json.decode((path / GRAMMAR).read_bytes())))
    except (msgspec.DecodeError, KeyError, TypeError) as error:
        raise C2TError(f"{path / GRAMMAR} is damaged ({error}): induce it again") from None
