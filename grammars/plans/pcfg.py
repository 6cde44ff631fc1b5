"""A probabilistic context-free grammar, and the forest of a string's parses as a hypergraph of the engine."""

import heapq
import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from functools import cached_property
from graphlib import TopologicalSorter
from typing import NamedTuple, Self

import numpy as np

from grammars.engine.hypergraph import Hypergraph, from_edges
from grammars.engine.inside_outside import expected_counts, inside
from grammars.engine.k_best import viterbi
from grammars.plans.symbols import START, String

Production = tuple[str, tuple[str, ...]]

_NO_RULE = -1


class Rule(NamedTuple):
    lhs: str
    rhs: tuple[str, ...]
    probability: float


class _Binary(NamedTuple):
    """The rules binarised to the right, over symbols numbered so that a unary rule's child precedes its parent."""

    ids: dict[str | String, int]
    unary: dict[int, list[tuple[int, int]]]  # child: parent and rule
    pairs: dict[int, dict[int, list[tuple[int, int]]]]  # left, right: parent and rule


class Pcfg:
    """Rules with right-hand sides of any length but 0, and no cycle of unary rules."""

    def __init__(self, rules: Iterable[Rule]) -> None:
        self.rules = list(rules)

    @classmethod
    def from_counts(cls, counts: Mapping[Production, float]) -> Self:
        """Relative frequencies. The start symbol comes first, then the commonest nonterminals and rules."""
        totals: dict[str, float] = defaultdict(float)
        for (lhs, _), count in counts.items():
            totals[lhs] += count
        rules = [Rule(lhs, rhs, count / totals[lhs]) for (lhs, rhs), count in counts.items() if count > 0]
        return cls(sorted(rules, key=lambda rule: (rule.lhs != START, -totals[rule.lhs], rule.lhs, -rule.probability)))

    def log_probability(self, string: String) -> float:
        """The log of the sum over a string's parses."""
        return float(inside(self.forest(string)[0])[-1])

    def parse(self, string: String) -> list[Rule]:
        """The rules of the likeliest parse in preorder, or none."""
        graph, rules = self.forest(string)
        best = viterbi(graph)
        return [self.rules[rule] for rule in rules[best.edges] if rule != _NO_RULE] if best else []

    def refined(self, strings: Mapping[String, int], iterations: int) -> tuple[Self, list[float]]:
        """Inside-outside on strings with their frequencies: the new grammar, and the log-likelihood before each step.

        Strings that the grammar cannot derive do not count. A nonterminal that no string uses keeps its weights.
        """
        forests = [(*self.forest(string), frequency) for string, frequency in strings.items()]
        heads = np.unique([rule.lhs for rule in self.rules], return_inverse=True)[1]
        weights = np.array([rule.probability for rule in self.rules])
        history = []
        for _ in range(iterations):
            counts, total = np.zeros(len(weights) + 1), 0.0
            with np.errstate(divide="ignore"):
                log_weights = np.log(weights)
            for graph, rules, frequency in forests:
                graph.weights[rules != _NO_RULE] = log_weights[rules[rules != _NO_RULE]]
                log_p, used = expected_counts(graph)
                if log_p > -math.inf:
                    np.add.at(counts, rules, frequency * used)
                    total += frequency * log_p
            totals = np.bincount(heads, counts[:-1])[heads]
            weights = np.divide(counts[:-1], totals, out=weights, where=totals > 0)
            history.append(total)
        pairs = zip(self.rules, weights.tolist(), strict=True)
        return type(self)(rule._replace(probability=weight) for rule, weight in pairs if weight > 0), history

    def forest(self, string: String) -> tuple[Hypergraph, np.ndarray]:
        """CKY: the forest, and the rule of each edge."""
        ids, unary, pairs = self._binary
        nodes: list[list[tuple[tuple[int, ...], float]]] = []
        rules: list[int] = []
        size = len(string)
        cells: list[dict[int, dict[int, int]]] = [{} for _ in range(size + 1)]  # start, end, symbol: node
        for start in reversed(range(size)):
            for end in range(start + 1, size + 1):
                edges: dict[int, list[tuple[tuple[int, ...], float, int]]] = defaultdict(list)
                if end == start + 1 and string[start] in ids:
                    edges[ids[string[start]]].append(((), 0.0, _NO_RULE))
                for split, lefts in cells[start].items():
                    if rights := cells[split].get(end):
                        for left in lefts.keys() & pairs.keys():
                            for right in rights.keys() & pairs[left].keys():
                                for parent, rule in pairs[left][right]:
                                    edges[parent].append(((lefts[left], rights[right]), self._logs[rule], rule))
                waiting = sorted(edges)
                while waiting:
                    symbol = heapq.heappop(waiting)
                    node = cells[start].setdefault(end, {})[symbol] = len(nodes)
                    nodes.append([edge[:2] for edge in edges[symbol]])
                    rules += [edge[2] for edge in edges[symbol]]
                    for parent, rule in unary.get(symbol, ()):
                        if parent not in edges:
                            heapq.heappush(waiting, parent)
                        edges[parent].append(((node,), self._logs[rule], rule))
        top = cells[0].get(size, {}).get(ids[START])
        nodes.append([] if top is None else [((top,), 0.0)])
        return from_edges(nodes), np.array(rules + [_NO_RULE] * len(nodes[-1]), dtype=np.int64)

    @cached_property
    def _logs(self) -> list[float]:
        return [*(math.log(rule.probability) for rule in self.rules), 0.0]  # the last is that of _NO_RULE

    @cached_property
    def _binary(self) -> _Binary:
        ids: dict[str | String, int] = {symbol: i for i, symbol in enumerate(unary_order(self.rules))}
        binary = _Binary(ids, {}, {})

        def number(symbols: String) -> int:
            """A tail of several symbols is a symbol of its own, which the rules that end in it share."""
            key = symbols if len(symbols) > 1 else symbols[0]
            if key not in ids:
                ids[key] = len(ids)
                if len(symbols) > 1:
                    add(ids[key], symbols, _NO_RULE)
            return ids[key]

        def add(parent: int, rhs: String, rule: int) -> None:
            if len(rhs) == 1:
                binary.unary.setdefault(number(rhs), []).append((parent, rule))
            else:
                binary.pairs.setdefault(number(rhs[:1]), {}).setdefault(number(rhs[1:]), []).append((parent, rule))

        number((START,))
        for i, rule in enumerate(self.rules):
            add(number((rule.lhs,)), rule.rhs, i)
        return binary


def unary_order(rules: Iterable[Rule]) -> list[str]:
    """The symbols of unary rules, children first. Raises `graphlib.CycleError` if there is no such order."""
    children = defaultdict(list)
    for rule in rules:
        if len(rule.rhs) == 1:
            children[rule.lhs].append(rule.rhs[0])
    return list(TopologicalSorter(children).static_order())


def counted(productions: Iterable[Production]) -> Pcfg:
    """The grammar of some trees' rules."""
    return Pcfg.from_counts(Counter(productions))
