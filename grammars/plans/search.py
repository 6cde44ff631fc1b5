"""The likeliest plans that an input has the records for, at a given length.

A chart cannot keep count of the records that are left, so this is a beam over leftmost derivations. A hypothesis is
ranked by its probability, times that of the wanted length given the mean and variance of what it may still derive.
"""

import heapq
import math
from collections import defaultdict
from collections.abc import Callable, Mapping
from itertools import count
from typing import NamedTuple

import numpy as np
from scipy import sparse

from grammars.plans.grammar import Usage
from grammars.plans.pcfg import Pcfg
from grammars.plans.symbols import START, STOP, String, is_terminal, name_of

_BITS = 16  # counts of records are packed into one integer, each under a guard bit that a shortfall clears
_MOST_RECORDS = (1 << _BITS - 1) - 1
_ROUNDS = 50
_LONGEST = 1e4
_POPS_PER_PLAN = 12


class Found(NamedTuple):
    string: String
    log_p: float  # of the derivations that the search found, with the root's length ratio and the gains of its records
    log_length: float  # of the wanted length, given the plan's types


class _Expansion(NamedTuple):
    """A rule, and what it adds to the totals of a hypothesis."""

    rhs: String
    log_p: float
    needs: int
    mean: float
    variance: float


class _Hypothesis(NamedTuple):
    done: String
    pending: String
    log_p: float
    spare: int  # the records that neither `done` nor `pending` is sure to use
    mean: float  # of the words of both
    variance: float


class PlanSearch:
    """A grammar's rules with what the search must know of their futures."""

    def __init__(self, grammar: Pcfg, usage: Mapping[str, Usage], beam: int = 40, margin: float = 14.0) -> None:
        """A step keeps at most `beam` hypotheses, within `margin` nats of the best."""
        self._beam, self._margin = beam, margin
        symbols = list(dict.fromkeys(symbol for rule in grammar.rules for symbol in (rule.lhs, *rule.rhs)))
        self._types = [name_of(symbol) for symbol in symbols if is_terminal(symbol) and symbol != STOP]
        self._guards = self._pack([_MOST_RECORDS + 1] * len(self._types))
        ids = {symbol: i for i, symbol in enumerate(symbols)}
        heads = np.array([ids[rule.lhs] for rule in grammar.rules])
        below, totals = _futures(grammar, ids, heads, self._types, usage)
        # A record that is left out costs ln p(omitted), so one that is used gains as much.
        gains = np.array([-math.log(usage[name].omitted) if name in usage else 0.0 for name in self._types])
        self._expansions: dict[str, list[_Expansion]] = defaultdict(list)
        for rule, (mean, variance, *needs) in zip(grammar.rules, (below - totals[heads]).tolist(), strict=True):
            expansion = _Expansion(
                rule.rhs, math.log(rule.probability) + float(gains @ needs), self._pack(needs), mean, variance
            )
            self._expansions[rule.lhs].append(expansion)
        mean, variance, *needs = totals[ids[START]].tolist()
        self._start = _Expansion((START,), float(gains @ needs), self._pack(needs), mean, variance)

    def plans(self, held: Mapping[str, int], length: int, root_weight: Callable[[String], float]) -> list[Found]:
        """Plans that use at most `held[t]` records of each type t, best first."""
        spare = self._guards + self._pack([min(held.get(name, 0), _MOST_RECORDS) for name in self._types])
        empty = _Hypothesis((), (START,), 0.0, spare, 0.0, 0.0)
        beam = [
            root._replace(log_p=root.log_p + root_weight(root.pending))
            for start in self._expand(empty, [self._start])
            for root in self._expand(start, self._expansions[START])
        ]
        found: dict[String, Found] = {}
        while beam := self._advance(beam, length):
            for done, pending, log_p, _, mean, variance in beam:
                if not pending:
                    total = float(np.logaddexp(log_p, found[done].log_p)) if done in found else log_p
                    found[done] = Found(done, total, _log_normal(length, mean, variance))
            beam = [hypothesis for hypothesis in beam if hypothesis.pending]
        return sorted(found.values(), key=lambda plan: -plan.log_p - plan.log_length)

    def _advance(self, beam: list[_Hypothesis], length: int) -> list[_Hypothesis]:
        """The best ways to derive one more record, with the stop after it if one is due."""
        order = count()
        heap = [(-h.log_p - _log_normal(length, h.mean, h.variance), next(order), h) for h in beam]
        heapq.heapify(heap)
        advanced: dict[tuple[String, String], _Hypothesis] = {}
        limit, pops = math.inf, 0
        while heap and len(advanced) < self._beam and pops < self._beam * _POPS_PER_PLAN and heap[0][0] < limit:
            (cost, _, top), pops = heapq.heappop(heap), pops + 1
            if is_terminal(top.pending[0]):
                taken = 1 + (top.pending[1:2] == (STOP,))
                key = top.done + top.pending[:taken], top.pending[taken:]
                log_p = float(np.logaddexp(top.log_p, advanced[key].log_p)) if key in advanced else top.log_p
                advanced[key] = top._replace(done=key[0], pending=key[1], log_p=log_p)
                limit = min(limit, cost + self._margin)
                continue
            for h in self._expand(top, self._expansions[top.pending[0]]):
                if (cost := -h.log_p - _log_normal(length, h.mean, h.variance)) < limit:
                    heapq.heappush(heap, (cost, next(order), h))
        return list(advanced.values())

    def _expand(self, hypothesis: _Hypothesis, expansions: list[_Expansion]) -> list[_Hypothesis]:
        done, pending, log_p, spare, mean, variance = hypothesis
        rest, guards = pending[1:], self._guards
        return [
            _Hypothesis(done, e.rhs + rest, log_p + e.log_p, spare - e.needs, mean + e.mean, variance + e.variance)
            for e in expansions
            if (spare - e.needs) & guards == guards
        ]

    @staticmethod
    def _pack(counts: list[int] | list[float]) -> int:
        return sum(int(n) << _BITS * i for i, n in enumerate(counts) if n)


def _futures(
    grammar: Pcfg, ids: dict[str, int], heads: np.ndarray, types: list[str], usage: Mapping[str, Usage]
) -> tuple[np.ndarray, np.ndarray]:
    """[rules, 2 + types] and [symbols, 2 + types]: the mean and variance of the words that each derives, and the
    fewest records of each type. All rise towards a fixed point, so stopping early only makes them too low.
    """
    rows, columns = zip(*((i, ids[s]) for i, rule in enumerate(grammar.rules) for s in rule.rhs), strict=True)
    uses = sparse.csr_array((np.ones(len(rows)), (rows, columns)), shape=(len(heads), len(ids)))
    weights = np.array([rule.probability for rule in grammar.rules])
    leaves = np.zeros((len(ids), 2 + len(types)))
    for column, name in enumerate(types, 2):
        use = usage.get(name) or Usage(float(np.mean([use.words for use in usage.values()])), 4.0, [])
        leaves[ids["'" + name], [0, 1, column]] = use.words, use.variance, 1
    order = np.argsort(heads, kind="stable")
    nonterminals, firsts = np.unique(heads[order], return_index=True)
    totals = leaves
    for _ in range(_ROUNDS):
        below, before, totals = uses @ totals, totals, leaves.copy()
        mean = np.bincount(heads, weights * below[:, 0], len(ids))
        totals[:, 0] += mean
        totals[:, 1] += np.bincount(heads, weights * (below[:, 1] + (below[:, 0] - mean[heads]) ** 2), len(ids))
        totals[nonterminals, 2:] = np.minimum.reduceat(below[order, 2:], firsts)
        totals = np.minimum(totals, [_LONGEST, _LONGEST**2, *[_MOST_RECORDS // 256] * len(types)])
        if np.allclose(totals, before, atol=0.01):
            break
    return uses @ totals, totals


def _log_normal(length: int, mean: float, variance: float) -> float:
    variance += 1.0
    return -0.5 * ((length - mean) ** 2 / variance + math.log(variance))
