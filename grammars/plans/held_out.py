"""The likelihood and coverage of plans that a grammar was not learnt from."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cache

import numpy as np

from grammars.plans.chain import type_chain
from grammars.plans.grammar import Fit, PlanGrammar, chain_log_probability, terminals
from grammars.plans.pcfg import counted
from grammars.plans.symbols import String
from grammars.plans.trees import Step

_FOLDS = 5
_ENOUGH = 300  # held-out plans
_MOST_WORK = 600_000  # the sum of n³ over the different plans that are parsed
_MOST_PARSING = 10_000_000
_SHARES = np.array([0.001, 0.003, 0.01, 0.03, 0.1, 0.2, 0.35, 0.5, 0.65, 0.8, 0.9, 0.97])


def cross_validate(
    strings: Sequence[String], trees: Mapping[str, Sequence[list[Step]]]
) -> tuple[dict[str, Fit], dict[str, float]]:
    """For the trees of each context: the fit, and the chain's best share of the mixture. Nothing for a single text."""
    folds = np.random.default_rng(0).permutation(len(strings)) % _FOLDS
    chained: list[float] = []
    derived: dict[str, list[float]] = {context: [] for context in trees}
    work = 0
    for fold in range(min(_FOLDS, len(strings)) if len(strings) > 1 else 0):
        held: list[String] = []
        candidates = np.flatnonzero(folds == fold)
        for i in np.random.default_rng(fold).permutation(candidates)[: _ENOUGH - len(chained)]:
            if work < _MOST_WORK:
                work += len(strings[i]) ** 3 * (strings[i] not in held)
                held.append(strings[i])
        if not held:
            break
        rest = np.flatnonzero(folds != fold).tolist()
        chain = type_chain(Counter(strings[i] for i in rest))
        known = terminals(chain)
        scores = {string: chain_log_probability(chain, known, string, len(rest)) for string in set(held)}
        chained += map(scores.__getitem__, held)
        for context, steps in trees.items():
            derived[context] += map(cache(counted(step[:2] for i in rest for step in steps[i]).log_probability), held)
    if not chained:
        return {}, {}
    best = {
        context: max(
            ((_fit(scores, chained, share), float(share)) for share in _SHARES), key=lambda p: p[0].log_likelihood
        )
        for context, scores in derived.items()
    }
    return {context: fit for context, (fit, _) in best.items()}, {context: s for context, (_, s) in best.items()}


def affordable(strings: Sequence[String]) -> dict[String, int]:
    """The commonest plans with their counts, as many as can be parsed in some seconds."""
    ranked = Counter(strings).most_common()
    work = np.cumsum([len(string) ** 3 for string, _ in ranked])
    return dict(ranked[: np.searchsorted(work, _MOST_PARSING) + 1])


def fit_of(grammar: PlanGrammar, strings: Sequence[String]) -> Fit:
    """A finished grammar's fit to other plans."""
    statistics = grammar.statistics
    derived = list(map(cache(grammar.rules.log_probability), strings))
    chained = {s: chain_log_probability(grammar.chain, grammar.known, s, statistics.documents) for s in set(strings)}
    return _fit(derived, [chained[string] for string in strings], statistics.chain_share)


def _fit(derived: Sequence[float], chained: Sequence[float], share: float) -> Fit:
    mixed = np.logaddexp(math.log1p(-share) + np.array(derived), math.log(share) + np.array(chained))
    return Fit(len(derived), float(np.isfinite(derived).mean()), float(mixed.mean()), float(np.mean(chained)))
