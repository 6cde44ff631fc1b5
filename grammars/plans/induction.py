"""Learn a plan grammar from documents: count their trees' rules, and choose the rules' context on held-out plans."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from c2t.errors import C2TError, suggestion
from c2t.progress import log
from grammars.plans.chain import type_chain
from grammars.plans.documents import Document
from grammars.plans.grammar import EDITED, Fit, PlanGrammar, Shown, Statistics, Usage, terminals
from grammars.plans.held_out import affordable, cross_validate
from grammars.plans.pcfg import Pcfg, counted
from grammars.plans.pcfg_text import read_pcfg
from grammars.plans.settings import PlanSettings
from grammars.plans.symbols import REST, String, bare, name_of, to_string
from grammars.plans.trees import CONTEXTS, Step, record_sequences, rhetorical_structure, steps_of

MOST_SENTENCES, MOST_MENTIONS = 50, 150

_EDITED_SHARE = 1e-9  # the chain only stands in where the user's rules give no plan
_SHOWN = 200
_BINS_PER_TEXT = 6
_NARROWEST_BIN = 5


def induce(documents: Sequence[Document], settings: PlanSettings) -> PlanGrammar:
    """The user's own rules if the settings name some, else G_RST if they ask for it, else G_RSE."""
    documents = _usable(documents)
    strings = [to_string(document.sentences) for document in documents]
    chain = type_chain(Counter(strings))
    fits: dict[str, Fit]
    if settings.plan_grammar:
        rules, trees = _edited(Path(settings.plan_grammar), strings, terminals(chain))
        context, fits, share = EDITED, {}, _EDITED_SHARE
    else:
        derive = _deriver(documents, settings)
        steps = {c: derive(c) for c in (CONTEXTS if settings.plan_context == "auto" else [settings.plan_context])}
        fits, shares = cross_validate(strings, steps)
        context = _best(fits) if fits else next(iter(steps))
        trees, share = steps[context], shares.get(context, 0.5)
        rules = counted(step[:2] for tree in trees for step in tree)
    if settings.plan_em:
        rules, history = rules.refined(affordable(strings), settings.plan_em)
        for iteration, likelihood in enumerate(history, 1):
            log.info("plan EM iteration %d of %d: log-likelihood %.1f", iteration, len(history), likelihood)
    width = max(_NARROWEST_BIN, sum(len(d.tokens) for d in documents) // len(documents) // _BINS_PER_TEXT)
    root_bins: dict[str, Counter[int]] = defaultdict(Counter)
    for document, tree in zip(documents, trees, strict=True):
        if tree:
            root_bins[" ".join(tree[0].rhs)][len(document.tokens) // width] += 1
    statistics = Statistics(
        kind="rst" if settings.plan == "rst" else "rse",
        context=context,
        documents=len(documents),
        chain_share=share,
        bin_width=width,
        bins=dict(Counter(len(document.tokens) // width for document in documents)),
        root_bins={root: dict(bins) for root, bins in root_bins.items()},
        usage=_usage(documents),
        fits=fits,
        common_plans=_common_plans(documents, strings),
        common_rules=_common_rules(documents, trees, rules),
    )
    return PlanGrammar(rules, chain, statistics)


def _usable(documents: Sequence[Document]) -> list[Document]:
    """Parsing a plan takes cubic time, so very long ones are left out."""
    usable, skipped = [], []
    for document in documents:
        if len(document.units) > MOST_SENTENCES or sum(map(len, document.units)) > MOST_MENTIONS:
            skipped.append(document.id)
        elif document.units:
            usable.append(document)
    limit = f"a plan has at most {MOST_SENTENCES} sentences and {MOST_MENTIONS} mentions"
    if not usable:
        raise C2TError(f"there are no plans to learn from: {limit if skipped else 'no text aligns with its records'}")
    if skipped:
        log.warning("%s, so %d texts are left out; the first is %s", limit, len(skipped), skipped[0])
    return usable


def _best(fits: dict[str, Fit]) -> str:
    """The likeliest context of those with fair coverage: rules that derive few new plans fit few new inputs."""
    least = max(fit.coverage for fit in fits.values()) / 2
    return max((context for context in fits if fits[context].coverage >= least), key=lambda c: fits[c].log_likelihood)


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


def _edited(path: Path, strings: Sequence[String], known: frozenset[str]) -> tuple[Pcfg, list[list[Step]]]:
    """The user's rules, and the trees that they give the training plans."""
    rules = read_pcfg(path)
    for symbol in sorted(terminals(rules) - known):
        name = name_of(symbol)
        log.warning("%s: no training text mentions %r%s", path, name, suggestion(name, map(name_of, known)))
    parsed = {string: steps_of(rules.parse(string)) for string in affordable(strings)}
    derived = [bool(parsed[string]) for string in strings if string in parsed]
    log.info("%s derives %.0f%% of the training plans", path, 100 * np.mean(derived))
    return rules, [parsed.get(string, []) for string in strings]


def _usage(documents: Sequence[Document]) -> dict[str, Usage]:
    lengths, ranks = defaultdict(list), defaultdict(list)
    for unit in (unit for document in documents for sentence in document.units for unit in sentence):
        lengths[unit.symbol].append(unit.end - unit.start)
        ranks[unit.symbol].append(unit.rank)
    left_out = Counter(name for document in documents for name in document.unmentioned)
    return {
        name: Usage(
            float(np.mean(words)),
            float(np.var(words)),
            np.bincount(ranks[name]).tolist(),
            (left_out[name] + 1) / (left_out[name] + len(words) + 2),
        )
        for name, words in lengths.items()
    }


def _common_plans(documents: Sequence[Document], strings: Sequence[String]) -> list[Shown]:
    first = dict(zip(reversed(strings), reversed(documents), strict=True))
    return [Shown(s, n, first[s].id, first[s].text()) for s, n in Counter(strings).most_common(_SHOWN)]


def _common_rules(documents: Sequence[Document], trees: Sequence[list[Step]], rules: Pcfg) -> list[Shown]:
    """Rules that only binarise, with no choice in them, are passed over."""
    kept = {rule[:2] for rule in rules.rules if rule.probability < 1 or bare(rule.lhs) != REST}
    wanted = dict(Counter(step[:2] for tree in trees for step in tree if step[:2] in kept).most_common(_SHOWN))
    shown = {}
    for document, tree in zip(documents, trees, strict=True):
        for lhs, rhs, start, end in tree:
            if start < end and (lhs, rhs) in wanted and (lhs, rhs) not in shown:
                units = [unit for sentence in document.units for unit in sentence]
                text = document.text(units[start].start, units[end - 1].end)
                shown[lhs, rhs] = Shown((lhs, *rhs), wanted[lhs, rhs], document.id, text)
    return [shown[rule] for rule in wanted if rule in shown]
