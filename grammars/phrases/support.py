"""Which words the input predicts, and which traits rule a word out.

A term is a word of a rule, or two neighbouring content words. It is tested against the traits of the whole input, and
against those of the records on either side of it where these are one of several.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from msgspec import Struct

from c2t.facts import english
from c2t.facts.association import incidence, significance, threshold
from c2t.tokens import key
from grammars.phrases.comparisons import Column
from grammars.phrases.traits import OTHER, PRESENT, RANGE, THIRD, VALUE, Trait
from grammars.phrases.walk import FIRST_SLOT

WHOLE, LEFT, RIGHT = range(3)

_LEAK = 0.03  # a term is ruled out where it occurs less than this share as often as chance would have it
_TYPICAL = 0.55  # a description of a named record needs the trait that it has this share of its uses with
_SURE = 10.0  # the G statistic that rules a term out: a needless ban costs little, so the bar is low
_RUNNER_UP = 0.3


class Guards(Struct, omit_defaults=True):
    """For one side, by trait: the terms that it rules out, and those that cannot do without it."""

    bans: dict[int, list[str]] = {}
    needs: dict[int, list[str]] = {}


class Roles(NamedTuple):
    """What is known of fields and words before the tests."""

    worded: set[tuple[str, str]]  # a word that goes with the wording of such a field's value is not part of it
    named: set[str]  # record types with names
    labels: set[str]  # words that go with a slot


class Support(NamedTuple):
    """What testing the terms found."""

    guards: list[Guards]  # by side
    predicted: set[str]  # terms that go with certain values, or nearly always with a field
    sources: dict[str, int]  # the trait of the whole input that a term reports
    from_blanks: set[str]  # terms that name a field, and come only where it is empty
    graded: dict[str, Column]  # terms that some ranges of a number rule out
    licensed: set[str]  # terms about one of several records that are tied to a trait of it

    def backs(self, words: tuple[str, ...]) -> bool:
        """Whether a sentence without a value reports the input: half of its content words must, not just "she"."""
        content = {term for term in terms_of(words) if " " not in term and is_content(term)}
        backed = {word for term in terms_of(words) if term in self.sources for word in term.split()}
        return 2 * len(content & backed) >= len(content) > 0


def is_content(word: str) -> bool:
    """Whether a word can describe something. Very short words stand in for the function words of other languages."""
    return word in english.NEGATIONS or (word not in english.FUNCTION_WORDS and (len(word) > 2 or word[-1] > "\u2e7f"))


@lru_cache(maxsize=1 << 17)
def terms_of(words: tuple[str, ...]) -> tuple[str, ...]:
    """The terms in a rule's words."""
    keys = [word for word in map(key, words) if word[0].isalnum()]
    pairs = (f"{first} {second}" for first, second in pairwise(filter(is_content, keys)))
    return tuple(dict.fromkeys([*keys, *pairs]))


@lru_cache(maxsize=1 << 17)
def rule_terms(left: int, right: int, words: tuple[str, ...]) -> tuple[str, ...]:
    """A rule's terms, and its outer content words each with the slot beside it: "won" differs after each team."""
    content = [term for term in terms_of(words) if " " not in term and is_content(term)]
    tied = [f"{word} <{left}" for word in content[:1] if left >= FIRST_SLOT]
    return (*terms_of(words), *tied, *(f"{word} >{right}" for word in content[-1:] if right))


def find_support(
    units: Sequence[Sequence[tuple[Iterable[str], Sequence[int]]]], traits: Sequence[Trait], roles: Roles
) -> Support:
    """`units` gives for each side the terms and traits that occurred together."""
    support = Support([Guards() for _ in units], set(), {}, set(), {}, set())
    for side, cases in enumerate(units):
        ids: dict[str, int] = defaultdict(lambda: len(ids))  # noqa: B023
        rows = [[ids[term] for term in terms] for terms, _ in cases]
        if ids:
            terms, holds = incidence(rows, len(ids)), incidence([held for _, held in cases], len(traits))
            frequent = np.flatnonzero(terms.sum(0) > 1)
            joint = (terms[:, frequent].T @ holds).toarray()
            spelt = list(ids)
            counts = _Counts(joint, terms.sum(0)[frequent, None], holds.sum(0)[None, :], len(cases))
            _Test([spelt[index] for index in frequent], counts, traits, roles).report(support, side)
    return support


class _Counts(NamedTuple):
    both: np.ndarray  # [term, trait]
    terms: np.ndarray
    traits: np.ndarray
    total: int


class _Test:
    """Each term against each trait; the arrays are [term, trait]."""

    def __init__(self, terms: list[str], counts: _Counts, traits: Sequence[Trait], roles: Roles) -> None:
        self.terms, self.counts, self.traits, self.roles = terms, counts, traits, roles
        both, uses, held, total = counts
        self.ids = {trait: index for index, trait in enumerate(traits)}
        self.presence = presence = np.array([self.ids[trait._replace(test=PRESENT, outcome="")] for trait in traits])
        self.is_presence = presence == np.arange(len(traits))
        self.towards = significance(both, uses, held, total)
        self.against = significance(uses - both, uses, total - held, total)
        self.among_values = significance(both, both[:, presence], held, held[:, presence]) * (~self.is_presence)
        by_field = np.zeros_like(self.towards)
        np.maximum.at(by_field.T, presence, np.maximum(self.towards, self.against).T)
        self.top = by_field.argmax(1)
        leading = by_field[:, presence] >= _RUNNER_UP * by_field.max(1, keepdims=True)
        answers = np.array([trait.test == VALUE and trait.outcome in english.YES_NO for trait in traits])
        leading |= answers & (both == 0) & (self.against > 2 * _SURE)
        named = np.array([trait.type in roles.named for trait in traits])
        leading |= named & (self.against > 2 * _SURE)  # "double - double" needs the points as well as the rebounds
        self.banned = leading & (self.against > _SURE) & (both <= _LEAK * uses * held / total)
        self.needed = leading & self.is_presence & (self.towards > _SURE)
        self.needed &= uses - both <= _LEAK * uses * (1 - held / total)
        self.bar = threshold(both.size)

    def report(self, support: Support, side: int) -> None:
        """Add what was found to `support`."""
        both, _, held, _ = self.counts
        traits, presence = self.traits, self.presence
        if side != WHOLE:
            support.licensed.update(self._license())
        others = (both[:, presence] - both) / np.maximum(held[:, presence] - held, 1)
        telling = (self.among_values > self.bar) & (both > 2 * others * held)
        predicted = telling.any(1) | (self.needed & (both >= 0.6 * held)).any(1)
        is_field = self.is_presence & np.array([bool(trait.field) for trait in traits])
        avoided = self.against * (self.banned & is_field)
        for index, term in enumerate(self.terms):
            denies, top = term.split()[0] in english.NEGATIONS, traits[self.top[index]]
            self._guard(support.guards[side], index, denies)
            if predicted[index] and (denies or (top.type, top.field) not in self.roles.worded):
                support.predicted.add(term)
            if side == WHOLE and (predicted[index] or (self.towards[index] * self.needed[index]).max() > self.bar):
                support.sources[term] = int(np.argmax(self.towards[index] * (telling[index] | self.needed[index])))
            ranges = (
                traits[ban] for ban in np.flatnonzero(self.banned[index] & (presence == self.top[index])).tolist()
            )
            if side == WHOLE and predicted[index] and any(trait.test in (RANGE, THIRD) for trait in ranges):
                support.graded[term] = (top.type, top.place, top.field)
            blank = traits[avoided[index].argmax()].field.lower()
            if (
                avoided[index].any()
                and " " in term
                and any(word[:5] in blank for word in term.split() if word.isalpha())
            ):
                support.from_blanks.add(term)

    def _guard(self, guards: Guards, index: int, denies: bool) -> None:
        """Note a term's bans and needs. What one value rules out, an unseen one does too, and
        a denial or a word for yes or no needs its field to be filled."""
        traits = self.traits
        bans, needs = (set(np.flatnonzero(table[index]).tolist()) for table in (self.banned, self.needed))
        unseen = (traits[ban]._replace(test=OTHER, outcome="") for ban in bans if traits[ban].test == VALUE)
        bans |= {self.ids[trait] for trait in unseen}
        strength = np.maximum(self.among_values[index], self.against[index] * ~self.is_presence)
        best = int(strength.argmax())
        if strength[best] > _SURE and (denies or traits[best].outcome in english.YES_NO):
            needs.add(int(self.presence[best]))
        for table, found in ((guards.bans, bans), (guards.needs, needs)):
            for trait in found:
                table.setdefault(trait, []).append(self.terms[index])

    def _license(self) -> list[str]:
        """Tie each description of a named record to the trait, or the blank, that is most typical of it."""
        both, _, held, _ = self.counts
        peers = np.array([self.ids[Trait(trait.type, 0, "", PRESENT, "")] for trait in self.traits])
        own, population = both[:, peers], held[:, peers]
        describes = np.array([is_content(term) for term in self.terms], bool)
        tested = describes[:, None] & np.array([trait.type in self.roles.named for trait in self.traits])
        typical = significance(both, own, held, population) * (both >= _TYPICAL * own) * tested
        typical *= both * population >= 2 * own * held
        typical[[term in self.roles.labels for term in self.terms]] = 0
        absent = significance(own - both, own, population - held, population) * (both * population < 0.3 * own * held)
        absent *= tested & self.is_presence & (2 * held > population)
        tied = np.maximum(typical, absent).max(1, keepdims=True)
        self.needed |= (typical == tied) & (tied > self.bar)
        self.banned |= (absent == tied) & (tied > self.bar)
        return [term for term, strength in zip(self.terms, tied[:, 0], strict=True) if strength > self.bar]
