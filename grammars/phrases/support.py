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
from grammars.phrases.traits import OTHER, PRESENT, VALUE, Trait

WHOLE, LEFT, RIGHT = range(3)

_LEAK = 0.03  # a term is ruled out where it occurs less than this share as often as chance would have it
_SURE = 10.0  # the G statistic that rules a term out: a needless ban costs little, so the bar is low
_RUNNER_UP = 0.3


class Guards(Struct, omit_defaults=True):
    """For one side, by trait: the terms that it rules out, and those that cannot do without it."""

    bans: dict[int, list[str]] = {}
    needs: dict[int, list[str]] = {}


class Support(NamedTuple):
    """What testing the terms found."""

    guards: list[Guards]  # by side
    predicted: set[str]  # terms that go with certain values, or nearly always with a field
    sources: dict[str, int]  # the trait of the whole input that a term reports
    from_blanks: set[str]  # terms that report an empty field


def is_content(word: str) -> bool:
    """Whether a word can describe something. Very short words stand in for the function words of other languages."""
    return word in english.NEGATIONS or (word not in english.FUNCTION_WORDS and (len(word) > 3 or word[-1] > "\u2e7f"))


@lru_cache(maxsize=1 << 17)
def terms_of(words: tuple[str, ...]) -> tuple[str, ...]:
    """The terms in a rule's words."""
    keys = [word for word in map(key, words) if word[0].isalnum()]
    pairs = (f"{first} {second}" for first, second in pairwise(filter(is_content, keys)))
    return tuple(dict.fromkeys([*keys, *pairs]))


def find_support(
    units: Sequence[Sequence[tuple[Iterable[str], Sequence[int]]]], traits: Sequence[Trait], names: set[tuple[str, str]]
) -> Support:
    """`units` gives for each side the terms and traits that occurred together. Fields in `names` explain nothing."""
    support = Support([Guards() for _ in units], set(), {}, set())
    for side, cases in enumerate(units):
        ids: dict[str, int] = defaultdict(lambda: len(ids))  # noqa: B023
        rows = [[ids[term] for term in terms] for terms, _ in cases]
        if ids:
            terms, holds = incidence(rows, len(ids)), incidence([held for _, held in cases], len(traits))
            frequent = np.flatnonzero(terms.sum(0) > 1)
            joint = (terms[:, frequent].T @ holds).toarray()
            spelt = list(ids)
            counts = _Counts(joint, terms.sum(0)[frequent, None], holds.sum(0)[None, :], len(cases))
            _test(support, side, [spelt[index] for index in frequent], counts, traits, names)
    return support


class _Counts(NamedTuple):
    both: np.ndarray  # [term, trait]
    terms: np.ndarray
    traits: np.ndarray
    total: int


def _test(
    support: Support, side: int, terms: list[str], counts: _Counts, traits: Sequence[Trait], names: set[tuple[str, str]]
) -> None:
    both, uses, held, total = counts
    ids = {trait: index for index, trait in enumerate(traits)}
    presence = np.array([ids[trait._replace(test=PRESENT, outcome="")] for trait in traits])
    is_presence = presence == np.arange(len(traits))
    usable = is_presence | np.array([(trait.type, trait.field) not in names for trait in traits])
    towards = significance(both, uses, held, total) * usable
    against = significance(uses - both, uses, total - held, total) * usable
    among_values = significance(both, both[:, presence], held, held[:, presence]) * (usable & ~is_presence)
    by_field = np.zeros_like(towards)
    np.maximum.at(by_field.T, presence, np.maximum(towards, against).T)
    leading = by_field[:, presence] >= _RUNNER_UP * by_field.max(1, keepdims=True)
    banned = leading & (against > _SURE) & (both <= _LEAK * uses * held / total)
    needed = leading & is_presence & (towards > _SURE) & (uses - both <= _LEAK * uses * (1 - held / total))
    bar = threshold(both.size)
    others = (both[:, presence] - both) / np.maximum(held[:, presence] - held, 1)
    telling = (among_values > bar) & (both > 2 * others * held)
    predicted = telling.any(1) | (needed & (both >= 0.6 * held)).any(1)
    is_field = is_presence & np.array([bool(trait.field) for trait in traits])
    blank = (against * (banned & is_field)).max(1) > np.maximum(1.2 * towards.max(1), _SURE)
    yes_no = np.array([trait.test == VALUE and trait.outcome in english.YES_NO for trait in traits])
    unseen = {presence[index]: index for index, trait in enumerate(traits) if trait.test == OTHER}
    guards = support.guards[side]
    for index, term in enumerate(terms):
        bans, needs = set(np.flatnonzero(banned[index]).tolist()), set(np.flatnonzero(needed[index]).tolist())
        bans |= {unseen[presence[ban]] for ban in bans if traits[ban].test == VALUE and presence[ban] in unseen}
        best = int(np.argmax(np.maximum(among_values[index], against[index] * ~is_presence)))
        if max(among_values[index, best], against[index, best]) > _SURE and (
            yes_no[best] or term.split()[0] in english.NEGATIONS
        ):
            needs.add(int(presence[best]))
        for trait in bans:
            guards.bans.setdefault(trait, []).append(term)
        for trait in needs:
            guards.needs.setdefault(trait, []).append(term)
        if predicted[index]:
            support.predicted.add(term)
        if side == WHOLE and (needs or predicted[index]):
            support.sources[term] = int(np.argmax(towards[index] * (telling[index] | needed[index])))
        if side == WHOLE and blank[index] and is_content(term.split()[0]):
            support.from_blanks.add(term)
