"""A plan grammar, with what its training texts say of lengths, of the choice among records, and of its quality."""

import math
import re
from collections.abc import Iterator
from functools import cached_property, lru_cache
from typing import Self

import msgspec
import numpy as np
from msgspec import Struct

from c2t.systems import State
from grammars.plans.documents import Sentences
from grammars.plans.pcfg import Pcfg, Rule
from grammars.plans.symbols import (
    REST,
    SENTENCE,
    START,
    STOP,
    String,
    bare,
    is_terminal,
    name_of,
    to_sentences,
    to_string,
)

EDITED = "edited"
"""The context of a grammar whose rules the user gave."""

Node = tuple[str, list["Node | str"]]
"""A label with its children; a leaf is a record type or a field."""


class Usage(Struct, frozen=True):
    """How texts mention one record type."""

    words: float  # the mean length of a mention
    variance: float
    ranks: list[int]  # how often it is the first, second... of its type that is still unmentioned
    omitted: float = 1.0  # the share of its records that texts leave out


class Fit(Struct, frozen=True):
    """How well a grammar predicts plans that it was not learnt from. Likelihoods are natural logs, per plan."""

    plans: int
    coverage: float  # the share of the plans that the rules derive
    log_likelihood: float  # of the rules mixed with the chain
    chain_log_likelihood: float


class Shown(Struct, frozen=True):
    """A plan or a rule with how often it occurs, and one text that has it."""

    symbols: String  # a plan's terminals, or both sides of a rule
    count: int
    id: str
    text: str


class Statistics(Struct, frozen=True):
    """All that a plan grammar holds besides its rules."""

    kind: str
    context: str
    documents: int
    chain_share: float  # the chain's weight in the mixture
    bin_width: int
    bins: dict[int, int]  # how many texts have a length in each bin
    root_bins: dict[str, dict[int, int]]  # the same for each root rule, by its right-hand side
    usage: dict[str, Usage]
    fits: dict[str, Fit]  # for each context that was tried
    common_plans: list[Shown]
    common_rules: list[Shown]


class PlanGrammar:
    """G_RSE or G_RST, and a chain of types for the plans that its rules do not derive."""

    def __init__(self, rules: Pcfg, chain: Pcfg, statistics: Statistics) -> None:
        self.rules, self.chain, self.statistics = rules, chain, statistics

    def state(self) -> State:
        data = {"rules": self.rules.rules, "chain": self.chain.rules, "statistics": self.statistics}
        return State(msgspec.to_builtins(data, str_keys=True))

    @classmethod
    def restore(cls, state: State) -> Self:
        rules, chain = (Pcfg(msgspec.convert(state.data[name], list[Rule])) for name in ("rules", "chain"))
        return cls(rules, chain, msgspec.convert(state.data["statistics"], Statistics, str_keys=True))

    def log_probability(self, sentences: Sentences) -> float:
        """ln p of a plan, which is always finite."""
        return _log_probability(self, to_string(sentences))

    def log_length_ratio(self, root: String, length: int) -> float:
        """ln p(length's bin | root rule) / p(length's bin): 0 for a rule that no training text has."""
        statistics = self.statistics
        index = length // statistics.bin_width
        seen = statistics.root_bins.get(" ".join(root), {})

        def near(bins: dict[int, int]) -> float:
            return (2 * bins.get(index, 0) + bins.get(index - 1, 0) + bins.get(index + 1, 0)) / 4

        prior = (near(statistics.bins) + 0.1) / statistics.documents
        return math.log((near(seen) / prior + 1) / (sum(seen.values()) + 1))

    def nodes(self, sentences: Sentences) -> Node:
        """A plan's likeliest tree, without the marks of binarisation; just its sentences if no rules derive it."""
        return _nodes(self, to_string(sentences))

    def tree(self, sentences: Sentences) -> str:
        """`nodes` in brackets."""
        return _bracketed(self.nodes(sentences))

    @cached_property
    def known(self) -> frozenset[str]:
        """The terminals of the chain."""
        return terminals(self.chain)


def terminals(grammar: Pcfg) -> frozenset[str]:
    return frozenset(symbol for rule in grammar.rules for symbol in rule.rhs if is_terminal(symbol))


def chain_log_probability(chain: Pcfg, known: frozenset[str], string: String, documents: int) -> float:
    """A type that training never mentioned counts as an event that no document had."""
    seen = to_string([[name for name in sentence if "'" + name in known] for sentence in to_sentences(string)])
    surprises = sum(symbol not in known for symbol in string) or not seen
    return (chain.log_probability(seen) if seen else 0.0) - surprises * math.log(documents + 1)


@lru_cache(maxsize=1 << 15)
def _log_probability(grammar: PlanGrammar, string: String) -> float:
    share = grammar.statistics.chain_share
    chained = chain_log_probability(grammar.chain, grammar.known, string, grammar.statistics.documents)
    return float(np.logaddexp(math.log1p(-share) + grammar.rules.log_probability(string), math.log(share) + chained))


@lru_cache(maxsize=1 << 12)
def _nodes(grammar: PlanGrammar, string: String) -> Node:
    if parse := grammar.rules.parse(string):
        return START, _children(iter(parse))
    return START, [(SENTENCE, list(sentence)) for sentence in to_sentences(string)]


def _children(preorder: Iterator[Rule]) -> list[Node | str]:
    children: list[Node | str] = []
    for symbol in next(preorder).rhs:
        if is_terminal(symbol):
            children += [name_of(symbol)] * (symbol != STOP)
        elif bare(symbol) == REST:
            children += _children(preorder)
        else:
            children.append((bare(symbol), _children(preorder)))
    return children


def _bracketed(node: Node | str) -> str:
    if isinstance(node, str):
        return re.sub(r"[\s()]", "_", node)
    return f"({' '.join([node[0], *map(_bracketed, node[1])])})"
