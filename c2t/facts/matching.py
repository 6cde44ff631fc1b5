"""Decide which cell each site states, by a mixture that EM learns without labels.

A site is drawn by a field or by nothing. The words around it predict which (naive Bayes). A field then gives its own
value in one of its forms, while nothing gives any number that is usual among those words. So a field keeps a context
only where its values explain the numbers better than chance does: "3 bedrooms", but not "3 minutes away".
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple, Self

import numpy as np
from msgspec import Struct

from c2t.facts.cells import Cell
from c2t.facts.forms import NEAR, is_rounding
from c2t.facts.sites import Option, Site
from c2t.tokens import key

_NOTHING = ""
_ITERATIONS = 15
_CONTEXT_POWER = 0.5  # the context features overlap, so each counts for less
_SMOOTHING = 3.0
_REUSE = 1.5  # a cell already stated yields to a fresh one unless it is this much likelier, in log odds


class Mention(NamedTuple):
    """The tokens `start:end` state a cell, in one of the forms of `c2t.facts.forms`."""

    start: int
    end: int
    cell: Cell
    form: str


class _Place(NamedTuple):
    """A site with the words around it."""

    site: Site
    words: str
    context: tuple[str, ...]


class Matcher(Struct):
    """The mixture's parameters, as logarithms, by label: a type and field joined by a tab."""

    prior: dict[str, float]
    unseen: dict[str, float]  # the weight of a context feature that the label never had
    context: dict[str, dict[str, float]]
    traits: dict[str, dict[str, float]]  # of forms and relations
    usual: dict[str, dict[str, int]]  # the numbers seen between two words; "" is anywhere

    @classmethod
    def learn(cls, texts: Iterable[tuple[Sequence[str], Sequence[Site]]]) -> Self:
        """Fit on the tokens and sites of some texts."""
        places = [place for tokens, sites in texts for place in _places(tokens, sites)]
        usual: dict[str, Counter[str]] = defaultdict(Counter)
        for place in places:
            if place.site.numeric:
                usual[place.context[0]][place.words] += 1
                usual[""][place.words] += 1
        matcher = cls({}, {}, {}, {}, {context: dict(counts) for context, counts in usual.items()})
        if any(place.site.options for place in places):
            matcher._fit(places)
        return matcher

    def mentions(self, tokens: Sequence[str], sites: Sequence[Site]) -> list[Mention]:
        """The likeliest cell of each site. The surest sites choose first, and equals are matched in order."""
        ranked = []
        for place in _places(tokens, sites):
            floor = self._score(_NOTHING, place, (), self._chance(place, 0)) if place.site.numeric else -math.inf
            scores = [(self._score(_label(o), place, _traits(o), o.probability), o) for o in place.site.options]
            if scores := [(score, option) for score, option in scores if score > floor]:
                ranked.append((max(score for score, _ in scores), place.site, scores))
        ranked.sort(key=lambda entry: -entry[0])
        used: set[Cell] = set()
        mentions = []
        for _, site, scores in ranked:
            _, option = max(
                scores, key=lambda pair: pair[0] - _REUSE * (pair[1].cell in used) * (1 if site.numeric else 4)
            )
            used.add(option.cell)
            mentions.append((site, option))
        return _in_order(sorted(mentions, key=lambda pair: pair[0].start))

    def _score(self, label: str, place: _Place, traits: Sequence[str], probability: float) -> float:
        if label not in self.prior:
            return math.log(probability) - (0 if label == _NOTHING else 9)
        weights, unseen, learnt = self.context[label], self.unseen[label], self.traits[label]
        score = self.prior[label] + math.log(probability) + sum(learnt.get(trait, learnt[""]) for trait in traits)
        return score + _CONTEXT_POWER * sum([weights.get(feature, unseen) for feature in place.context])

    def _chance(self, place: _Place, own: int) -> float:
        """The probability of a number among these words when nothing draws it, less its `own` count."""
        anywhere, here = self.usual.get("", {}), self.usual.get(place.context[0], {})
        base = (anywhere.get(place.words, 0) - own + 0.5) / (_total(anywhere) + 10)
        return (here.get(place.words, 0) - own + _SMOOTHING * base) / (_total(here) - own + _SMOOTHING)

    def _fit(self, places: Sequence[_Place]) -> None:
        for counts in self.usual.values():
            counts[_TOTAL] = sum(counts.values())
        labels, features, traits = _Numbering(), _Numbering(), _Numbering()
        rows, probabilities = [], []
        for index, place in enumerate(places):
            options = [(_label(o), _traits(o), o.probability) for o in place.site.options]
            if place.site.numeric:
                options.append((_NOTHING, ("form", "relation"), self._chance(place, 1)))
            context = [features[feature] for feature in place.context]
            for label, (form, relation), probability in options:
                rows.append((index, labels[label], traits[form], traits[relation], *context))
                probabilities.append(probability)
        table = np.array(rows)
        inexact = np.array([name != "form" and name.startswith(("form near", "form round")) for name in traits])
        estimate = _expectation_maximisation(table, np.log(probabilities), inexact[table[:, 2]])
        label_names, feature_names, trait_names = list(labels), list(features), list(traits)
        for label, total in zip(label_names, estimate.totals.tolist(), strict=True):
            self.prior[label] = math.log(total + 0.01)
            self.unseen[label] = math.log(_SMOOTHING / (total + _SMOOTHING))
            self.context[label], self.traits[label] = {}, {"": math.log(0.05 / (total + 0.5))}
        for label_id, feature, weight in estimate.context:
            self.context[label_names[label_id]][feature_names[feature]] = round(weight, 3)
        for label_id, trait, weight in estimate.traits:
            self.traits[label_names[label_id]][trait_names[trait]] = round(weight, 3)


_TOTAL = " "


def _total(counts: dict[str, int]) -> int:
    return counts.get(_TOTAL, 0)


class _Numbering(dict[str, int]):
    def __missing__(self, name: str) -> int:
        self[name] = len(self)
        return self[name]


class _Estimate(NamedTuple):
    totals: np.ndarray  # the expected number of sites of each label
    context: list[tuple[int, int, float]]  # label, feature, log of how much likelier the feature is with that label
    traits: list[tuple[int, int, float]]  # label, trait, log probability


def _expectation_maximisation(table: np.ndarray, evidence: np.ndarray, inexact: np.ndarray) -> _Estimate:
    """`table` has a row for each option: site, label, two traits, and the context features.

    Each site is left out of the counts that judge it, or a rare context would confirm whatever it began with.
    """
    site, label, features = table[:, 0], table[:, 1], table[:, 4:]
    width = int(table[:, 2:].max()) + 1
    pairs, pair = np.unique(label[:, None] * width + features, return_inverse=True)
    traits, trait = np.unique(label[:, None] * width + table[:, 2:4], return_inverse=True)
    _, own = np.unique(site * (label.max() + 1) + label, return_inverse=True)
    _, first = np.unique(site, return_index=True)
    background = np.bincount(features[first].ravel()) / len(first)
    weight = np.exp(evidence) * np.where(inexact, 0.1, 1.0)
    for _ in range(_ITERATIONS):
        posterior = weight / np.bincount(site, weight)[site]
        totals = np.bincount(label, posterior)
        pair_counts = np.bincount(pair.ravel(), posterior.repeat(pair.shape[1]))
        trait_counts = np.bincount(trait.ravel(), posterior.repeat(2))
        held = np.bincount(own, posterior)[own][:, None]
        others = np.maximum(totals[label][:, None] - held, 0)
        ratio = (np.maximum(pair_counts[pair] - held, 0) / background[features] + _SMOOTHING) / (others + _SMOOTHING)
        shares = (trait_counts[trait] + 0.05) / (totals[label][:, None] + 0.5)
        weight = np.exp(_CONTEXT_POWER * np.log(ratio).sum(1) + evidence) * shares.prod(1) * (totals[label] + 0.01)
    ratios = np.log((pair_counts / background[pairs % width] + _SMOOTHING) / (totals[pairs // width] + _SMOOTHING))
    shares = np.log((trait_counts + 0.05) / (totals[traits // width] + 0.5))
    kept = pair_counts > 0.2
    return _Estimate(
        totals,
        list(zip((pairs // width)[kept].tolist(), (pairs % width)[kept].tolist(), ratios[kept].tolist(), strict=True)),
        list(zip((traits // width).tolist(), (traits % width).tolist(), shares.tolist(), strict=True)),
    )


def _label(option: Option) -> str:
    return "\t".join(option.field)


def _traits(option: Option) -> tuple[str, str]:
    form = option.form if option.form == NEAR or is_rounding(option.form) else "exact"
    return f"form {form}", f"relation {option.relation}"


def _places(tokens: Sequence[str], sites: Sequence[Site]) -> list[_Place]:
    """Other sites count as one word each, so that a context does not depend on their values."""
    words, positions, done = ["^", "^"], [], 0
    for site in sites:
        words += map(key, tokens[done : site.start])
        positions.append(len(words))
        words.append("#" if site.numeric else "@")
        done = site.end
    words += [*map(key, tokens[done:]), "$", "$", "$"]
    places = []
    for site, at in zip(sites, positions, strict=True):
        far, left, _, right, further, furthest = words[at - 2 : at + 4]
        context = (f"{left} _ {right}", f"{left} _", f"{far} {left} _", f"_ {right}", f"_ {right} {further}")
        surface = " ".join(map(key, tokens[site.start : site.end]))
        places.append(_Place(site, surface, (*context, f"_ {right} {further} {furthest}")))
    return places


def _in_order(chosen: Sequence[tuple[Site, Option]]) -> list[Mention]:
    """Unnamed records that hold the same value in the same field are taken to be stated in their input order."""
    groups: dict[object, list[Cell]] = defaultdict(list)
    for _, option in chosen:
        groups[option.field, option.cell.value].append(option.cell)
    mentions = []
    for site, option in chosen:
        cell = option.cell
        if option.relation.startswith("number"):
            cell = min(groups[option.field, cell.value])
            groups[option.field, cell.value].remove(cell)
        mentions.append(Mention(site.start, site.end, cell, option.form))
    return mentions
