"""Learn a plan grammar from documents: count their trees' rules, and choose the rules' context on held-out plans."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from c2t.errors import C2TError
from c2t.progress import log
from c2t.tokens import GLUE
from grammars.plans.chain import type_chain
from grammars.plans.documents import Document
from grammars.plans.grammar import PlanGrammar, Shown, Statistics, Usage, terminals
from grammars.plans.held_out import cross_validate
from grammars.plans.pcfg import Pcfg, counted, leaves_of
from grammars.plans.pcfg_text import read_pcfg
from grammars.plans.settings import PlanSettings
from grammars.plans.symbols import String, name_of, to_string
from grammars.plans.trees import CONTEXTS, Step, record_sequences, rhetorical_structure

_SHOWN = 200
_BINS_PER_TEXT = 6
_NARROWEST_BIN = 5


def induce(documents: Sequence[Document], settings: PlanSettings) -> PlanGrammar:
    """G_RST if the settings ask for it, and otherwise G_RSE; or the user's grammar, with these documents' statistics."""
    documents = [document for document in documents if document.units]
    if not documents:
        raise C2TError("no text could be aligned with its records, so there are no plans to learn from")
    if settings.plan_em < 0:
        raise C2TError(f"plan_em must be 0 or more, not {settings.plan_em}")
    if settings.plan_trees and settings.plan != "rst":
        raise C2TError("plan_trees gives discourse trees, which only --plan rst uses")
    strings = [to_string(document.sentences) for document in documents]
    chain = type_chain(Counter(strings))
    own = read_pcfg(Path(settings.plan_grammar)) if settings.plan_grammar else None
    derive = _deriver(documents, settings)
    contexts = CONTEXTS if settings.plan_context == "auto" else (settings.plan_context,)
    steps = {context: derive(context) for context in contexts}
    fits, shares = cross_validate(strings, steps)
    context = max(contexts, key=lambda c: fits[c].log_likelihood if fits else 0)
    rules = own or counted(step[:2] for tree in steps[context] for step in tree)
    if own and (strange := sorted(terminals(own) - terminals(chain))):
        log.warning("%s: no training text mentions %s", settings.plan_grammar, ", ".join(map(name_of, strange)))
    if settings.plan_em:
        rules = _refined(rules, strings, settings.plan_em)
    width = max(_NARROWEST_BIN, sum(len(d.tokens) for d in documents) // len(documents) // _BINS_PER_TEXT)
    root_bins: dict[str, Counter[int]] = defaultdict(Counter)
    for document, tree in zip(documents, steps[context], strict=True):
        root_bins[" ".join(tree[0].rhs)][len(document.tokens) // width] += 1
    statistics = Statistics(
        kind="rst" if settings.plan == "rst" else "rse",
        context="edited" if own else context,
        documents=len(documents),
        chain_share=shares.get(context, 0.5),
        bin_width=width,
        bins=dict(Counter(len(document.tokens) // width for document in documents)),
        root_bins={root: dict(bins) for root, bins in root_bins.items()},
        usage=_usage(documents),
        fits={} if own else fits,
        common_plans=_common_plans(documents, strings),
        common_rules=_common_rules(documents, steps[context], rules),
    )
    return PlanGrammar(rules, chain, statistics)


def _deriver(documents: Sequence[Document], settings: PlanSettings) -> Callable[[str], list[list[Step]]]:
    """A function from a context to each document's tree. Most plans recur, so each tree is built once."""
    plans = [tuple(map(tuple, document.sentences)) for document in documents]
    if settings.plan != "rst":
        return lambda context: list(
            map({plan: record_sequences(plan, context) for plan in set(plans)}.__getitem__, plans)
        )
    from grammars.plans.discourse_trees import discourse_trees

    parsed = list(zip(plans, map(tuple, discourse_trees(documents, settings.plan_trees)), strict=True))

    def derive(context: str) -> list[list[Step]]:
        built = {(plan, tree): rhetorical_structure(plan, list(tree), context) for plan, tree in set(parsed)}
        return [built[pair] for pair in parsed]

    return derive


def _refined(rules: Pcfg, strings: Sequence[String], iterations: int) -> Pcfg:
    refined, history = rules.refined([(leaves_of(s), count) for s, count in Counter(strings).items()], iterations)
    for iteration, likelihood in enumerate(history, 1):
        log.info("plan EM %d: log-likelihood %.1f", iteration, likelihood)
    return refined


def _usage(documents: Sequence[Document]) -> dict[str, Usage]:
    lengths, ranks = defaultdict(list), defaultdict(list)
    for unit in (unit for document in documents for sentence in document.units for unit in sentence):
        lengths[unit.symbol].append(unit.end - unit.start)
        ranks[unit.symbol].append(unit.rank)
    return {
        name: Usage(float(np.mean(words)), float(np.var(words)), np.bincount(ranks[name]).tolist())
        for name, words in lengths.items()
    }


def _common_plans(documents: Sequence[Document], strings: Sequence[String]) -> list[Shown]:
    first = dict(zip(reversed(strings), reversed(documents), strict=True))
    return [Shown(s, n, first[s].id, _text(first[s].tokens)) for s, n in Counter(strings).most_common(_SHOWN)]


def _common_rules(documents: Sequence[Document], trees: Sequence[list[Step]], rules: Pcfg) -> list[Shown]:
    kept = {rule[:2] for rule in rules.rules}
    counts = Counter(step[:2] for tree in trees for step in tree)
    wanted = {rule: count for rule, count in counts.most_common(_SHOWN) if rule in kept}
    shown = {}
    for document, tree in zip(documents, trees, strict=True):
        for lhs, rhs, start, end in tree:
            if (lhs, rhs) in wanted and (lhs, rhs) not in shown:
                units = [unit for sentence in document.units for unit in sentence]
                text = _text(document.tokens[units[start].start : units[end - 1].end])
                shown[lhs, rhs] = Shown((lhs, *rhs), wanted[lhs, rhs], document.id, text)
    return [shown[rule] for rule in wanted]


def _text(tokens: Sequence[str]) -> str:
    return " ".join(tokens).replace(f" {GLUE}", "").replace(f"{GLUE} ", "").replace(GLUE, "")
