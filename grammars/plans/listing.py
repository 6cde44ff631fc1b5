"""A plan grammar for people to read."""

from collections.abc import Mapping

from grammars.plans.grammar import EDITED, Fit, PlanGrammar, Shown
from grammars.plans.pcfg_text import production
from grammars.plans.symbols import to_sentences


def summary(grammar: PlanGrammar, fits: Mapping[str, Fit]) -> list[str]:
    """What the grammar is, and a table of its fits; `fits` adds rows to those of training."""
    statistics = grammar.statistics
    origin = "given by the user" if statistics.context == EDITED else f"with the context {statistics.context!r}"
    lines = [
        f"G_{statistics.kind.upper()}: {len(grammar.rules.rules)} rules {origin}, from {statistics.documents} texts"
    ]
    if rows := {f"context {context}": fit for context, fit in statistics.fits.items()} | dict(fits):
        width = max(map(len, rows))
        lines += ["", f"{'Held out':{width}}  plans  coverage  log-likelihood per plan  of the chain alone"]
        lines += [
            f"{name:{width}}  {fit.plans:5}  {fit.coverage:8.1%}  {fit.log_likelihood:23.2f}"
            f"  {fit.chain_log_likelihood:18.2f}"
            for name, fit in rows.items()
        ]
    return lines


def plans(grammar: PlanGrammar, top: int) -> list[str]:
    """The commonest plans, numbered, each with a text that follows it."""
    statistics = grammar.statistics
    lines = ["Plans, with their shares of the training texts"]
    for number, shown in enumerate(statistics.common_plans[:top], 1):
        plan = " | ".join(", ".join(sentence) for sentence in to_sentences(shown.symbols))
        lines += [f"{number:4}. {shown.count / statistics.documents:6.1%}  {plan}", _example(shown)]
    return lines


def rules(grammar: PlanGrammar, top: int) -> list[str]:
    """The rules that the training texts use most, each with words that it covers; then the others."""
    shown = {one.symbols: one for one in grammar.statistics.common_rules}
    ranked = sorted(grammar.rules.rules, key=lambda r: -shown[key].count if (key := (r.lhs, *r.rhs)) in shown else 0)
    lines = ["Rules, the most used first, with their probabilities"]
    for lhs, rhs, probability in ranked[:top]:
        lines.append(f"{probability:12.3f}  {production(lhs, *rhs)}")
        if (lhs, *rhs) in shown:
            lines.append(_example(shown[lhs, *rhs]))
    return lines


def _example(shown: Shown) -> str:
    return f"{'':14}  {shown.id}: {shown.text}"
