"""What `c2t grammar show` writes."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal, Protocol, runtime_checkable

from c2t.errors import C2TError
from c2t.model import load
from decoders.planned import standalone
from grammars.plans import listing
from grammars.plans.grammar import PlanGrammar
from grammars.plans.pcfg_text import write_pcfg
from grammars.plans.symbols import to_sentences

_ROWS = 5


class Phrase(Protocol):
    @property
    def text(self) -> str: ...

    @property
    def count(self) -> int: ...

    @property
    def rows(self) -> Sequence[str]: ...


@runtime_checkable
class HasPhrases(Protocol):
    """A system that writes with phrases learnt from the training texts."""

    def phrases(self) -> Sequence[Phrase]: ...


def show(
    path: Path, system: str | None, format: Literal["text", "pcfg", "graphml", "svg"], top: int, number: int
) -> str:
    """A view of the grammar in a model folder, or in a folder that `c2t grammar induce` wrote."""
    phrases: Sequence[Phrase] = []
    grammar = None
    if (path / standalone.GRAMMAR).is_file() and not system:
        grammar = standalone.load(path)
    else:
        trained = load(path).part(system).system
        state = trained.state()
        grammar = PlanGrammar.restore(state.part("plans")) if state.data.get("plans") else None
        phrases = trained.phrases() if isinstance(trained, HasPhrases) and format == "text" else []
    if grammar is None and not phrases:
        raise C2TError(f"{path}: that system has no plan grammar; train a hypergraph with --plan rse or --plan rst")
    if grammar and format != "text":
        return write_pcfg(grammar.rules) if format == "pcfg" else _drawn(grammar, format, number)
    parts = [listing.summary(grammar, {}), listing.plans(grammar, top), listing.rules(grammar, top)] if grammar else []
    if phrases:
        parts.append(_phrases(phrases, top))
    return "\n\n".join("\n".join(lines) for lines in parts) + "\n"


def _drawn(grammar: PlanGrammar, format: str, number: int) -> str:
    from grammars.plans import drawing  # networkx is slow to import

    if format == "graphml":
        return drawing.graphml(grammar.rules)
    plans = grammar.statistics.common_plans
    if number > len(plans):
        raise C2TError(f"there is no plan {number}: the grammar lists {len(plans)}")
    plan = plans[number - 1]
    return drawing.svg(grammar.nodes(to_sentences(plan.symbols)), plan.text)


def _phrases(phrases: Sequence[Phrase], top: int) -> list[str]:
    lines = [f"Phrases ({len(phrases)} in all; --top shows more), with their counts and the rows that they came from"]
    for phrase in sorted(phrases, key=lambda phrase: -phrase.count)[:top]:
        more = ", ..." if len(phrase.rows) > _ROWS else ""
        lines += [f"{phrase.count:12}  {phrase.text}", f"{'':14}  from {', '.join(phrase.rows[:_ROWS])}{more}"]
    return lines
