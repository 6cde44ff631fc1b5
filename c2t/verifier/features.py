"""Describe each site, and each record that it could be about, by the words of the text alone."""

import math
import re
from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

from c2t.facts import english
from c2t.verifier.glossary import Glossary, title
from c2t.verifier.names import Name
from c2t.verifier.sites import Unit

_BEFORE, _AFTER = 20, 12  # units whose words count wherever they stand
_MOST_NAMES = 8  # the nearest ones in the sentence
_ENDS_NEGATION = frozenset([",", ";", ":", "and", "but", "with", "only", "just", "far", "more", "less"])
_KINDS = {"number": "#", "quantity": "a", "wording": "~"}  # a name looks the same whether the input holds it or not
_SMALL = 10
_STEM = 6  # letters of a word that make its class
_STEPS = (1, 2, 3, 4, 6, 8, 11, 15, 20, 28)


class Pairing(NamedTuple):
    """A site with a record that it could be about. Without a `name`, it stands for all records of unnamed types."""

    name: Name | None
    carried: bool  # the name is from an earlier sentence
    labels: tuple[int, ...]
    features: list[str]


class Site(NamedTuple):
    """A unit that may state a value."""

    unit: Unit
    negated: bool
    features: list[str]
    pairings: list[Pairing]


class Describer:
    """Makes the network's input from the units of a text."""

    def __init__(self, glossary: Glossary, named: Sequence[str]) -> None:
        self._glossary = glossary
        self._groups = [label.type if label.type in named else None for label in glossary.labels]
        self._reaching = cache(self._list_reaching)
        self._titled: dict[str, tuple[int, ...]] = {}
        for label in glossary.numeric:
            for word in set(title(glossary.labels[label].field).lower().split()) - english.FUNCTION_WORDS:
                if len(word) > 3:
                    self._titled[word[:_STEM]] = (*self._titled.get(word[:_STEM], ()), label)
        self._grouped: dict[tuple, dict[str | None, tuple[int, ...]]] = {}

    def sites(self, sentences: Sequence[Sequence[Unit]], hide: Callable[[], bool] = lambda: False) -> Iterator[Site]:
        """The sites of a text. Where `hide` says so, a spelled-out value is described as if it were unseen."""
        carried: dict[str, list[Name]] = {}
        for index, sentence in enumerate(sentences):
            units = _without_hyphens(sentence)
            views = [_views(unit, unit.kind == "copy" and hide()) for unit in units]
            words, classes = (["^"] * 4 + [view[side] for view in views] + ["$"] * 4 for side in (0, 1))
            names = [(at + 4, unit.name) for at, unit in enumerate(units) if unit.name]
            for at, unit in enumerate(units, 4):
                if (
                    groups := self._labels(unit, words[at] == "@", classes[at + 1])
                    if unit.kind not in ("word", "name")
                    else None
                ):
                    negated = _negated(units[max(at - 8, 0) : at - 4])
                    features = _around(at, words, classes) + _compared(at - 4, units)
                    features += [f"sentence {min(index, 3)}", f"negated {negated}", f"kind {_KINDS.get(unit.kind)}"]
                    features += [f"in {word}" for word in unit.words.split() if unit.kind in ("wording", "unknown")]
                    pairings = [Pairing(None, False, groups[None], [])] if None in groups else []
                    for group in filter(None, groups):
                        about = _about(at, group, names, carried.get(group, []), words, classes)
                        pairings += [Pairing(name, far, groups[group], own) for name, far, own in about]
                    if pairings:
                        yield Site(unit, negated, features, pairings)
            for group in {name.type for _, name in names}:
                own = [name for _, name in names if name.type == group]
                carried[group] = [own[0]] if own[0].entity == own[-1].entity else [own[0], own[-1]]

    def _labels(self, unit: Unit, unseen: bool, following: str) -> dict[str | None, tuple[int, ...]]:
        """The labels that a site may have, by named type.

        A number before a column's name can only be that column's. Any other is not of a field whose values are all
        a hundred times smaller.
        """
        proper = unit.kind == "unknown" or (unseen and not unit.meanings.keys().isdisjoint(self._glossary.proper))
        numeric: tuple[int, ...] = ()
        if unit.kind in ("number", "quantity"):
            numeric = self._titled.get(following) or self._reaching(len(str(abs(int(unit.literal)))))
        identity = (numeric, proper, *unit.meanings)
        if identity not in self._grouped:
            labels = sorted({*unit.meanings, *numeric, *self._glossary.proper * proper})
            groups = dict.fromkeys(self._groups[label] for label in labels)
            self._grouped[identity] = {g: tuple(label for label in labels if self._groups[label] == g) for g in groups}
        return self._grouped[identity]

    def _list_reaching(self, digits: int) -> tuple[int, ...]:
        return tuple(label for label, largest in self._glossary.numeric.items() if 10 ** (digits - 1) <= 100 * largest)


def _without_hyphens(units: Sequence[Unit]) -> list[Unit]:
    """So that "3-bathroom" is read as "3 bathrooms" is."""
    triples = enumerate(zip(units, units[1:], units[2:], strict=False), 1)
    hyphens = {at for at, (a, b, c) in triples if a.kind == "number" and b.words == "-" and c.kind == "word"}
    return [unit for at, unit in enumerate(units) if at not in hyphens]


def _negated(before: Sequence[Unit]) -> bool:
    """Whether an English negation governs what follows some units: "does not have a", but not "no lift, but a"."""
    for unit in reversed(before):
        if unit.words in english.NEGATIONS:
            return True
        if unit.words in _ENDS_NEGATION or (unit.kind != "word" and unit.words not in english.ARTICLES):
            break
    return False


def _views(unit: Unit, hidden: bool) -> tuple[str, str]:
    """A unit as a word, and as a class of words."""
    if unit.kind == "name":
        return f"@{unit.words}", f"@{unit.words}"
    if unit.kind == "number":
        # Small numbers look alike, or a 0 would be read as whichever field is 0 most often.
        size = int(2 * math.log2(max(abs(float(unit.literal)), _SMALL)))
        ordinal = unit.words.endswith(("st", "nd", "rd", "th"))
        shape = re.sub("[0-9]+", "0", unit.words)[:6] if unit.words[0].isdigit() else "w" + "th" * ordinal
        return f"#{'one' if unit.words == 'one' else shape} {size}", "#"  # "one" is often a pronoun
    if unit.kind == "unknown" or (unit.kind == "copy" and (hidden or not (unit.phrase and unit.phrase.common))):
        return "@", "@"
    if unit.kind in ("copy", "wording"):
        return unit.words, f"@{min(unit.meanings)}"
    return unit.words, unit.words[:_STEM]


def _around(at: int, words: Sequence[str], classes: Sequence[str]) -> list[str]:
    l4, l3, l2, l1, own, r1, r2, r3, r4 = classes[at - 4 : at + 5]
    features = [f"w {words[at]}", f"c {own}", f"w-1 {words[at - 1]}", f"w+1 {words[at + 1]}"]
    features += [f"w-2 {words[at - 2]}", f"w+2 {words[at + 2]}", f"ww {words[at]} {r1}"]
    features += [f"-1 {l1}", f"-2 {l2}", f"-3 {l3}", f"-4 {l4}", f"+1 {r1}", f"+2 {r2}", f"+3 {r3}", f"+4 {r4}"]
    features += [f"{l1} _ {r1}", f"{l2} {l1} _", f"_ {r1} {r2}", f"{l3} {l2} {l1} _", f"_ {r1} {r2} {r3}"]
    features += [f"{l3} {l2} . _", f"_ . {r2} {r3}", f"_ . . {r3} {r4}", f"{l2} {l1} _ {r1} {r2}"]
    after = [word for word in classes[at + 1 : at + 1 + _AFTER] if word[0].isalpha() or word == "%"]
    before = [word for word in classes[max(at - _BEFORE, 0) : at] if word[0].isalpha()][::-1]
    features += [f"next {' '.join(after[:n])}" for n in (1, 2, 3)] + [f"last {' '.join(before[:n])}" for n in (1, 2)]
    features += [f"soon {word}" for word in after[:4]] + [f"just {word}" for word in before[:4]]
    return features + [f"> {word}" for word in dict.fromkeys(after)] + [f"< {word}" for word in dict.fromkeys(before)]


def _compared(at: int, units: Sequence[Unit]) -> list[str]:
    """How a number stands to the numbers right beside it: the winner's score is the higher one."""
    if units[at].kind != "number":
        return []
    near = [(i - at, units[i]) for i in range(max(at - 4, 0), min(at + 5, len(units))) if i != at]
    own = float(units[at].literal)
    others = [(offset, float(unit.literal)) for offset, unit in near if unit.kind == "number"]
    return [f"above {offset} {own > other}" for offset, other in others if max(own, other) > _SMALL]


def _about(
    at: int,
    group: str,
    names: Sequence[tuple[int, Name]],
    carried: Sequence[Name],
    words: Sequence[str],
    classes: Sequence[str],
) -> Iterator[tuple[Name, bool, list[str]]]:
    """Each record of a named type that the sentence names, at its last name before the site, else its first after."""
    own = [(place, name) for place, name in names if name.type == group]
    nearest = {name.entity: (place, name) for place, name in reversed(own) if place > at}
    nearest |= {name.entity: (place, name) for place, name in own if place < at}
    order = list(dict.fromkeys(name.entity for _, name in own))
    earlier = sum(place < at for place, _ in own)
    for place, name in sorted(nearest.values(), key=lambda pair: abs(pair[0] - at))[:_MOST_NAMES]:
        side = f"{group} {'<' if place < at else '>'}"
        low, high = sorted((place, at))
        between = classes[low + 1 : high]
        rivals, numbers = min(between.count(f"@{group}"), 3), min(between.count("#"), 8)
        others = min(sum(low < p < high for p, _ in names) - between.count(f"@{group}"), 2)
        rank = f"{min(order.index(name.entity), 3)} of {min(len(order), 4)}"
        l2, l1, _, r1, r2 = classes[place - 2 : place + 3]
        features = [f"{side} rivals {rivals} others {others}", f"{side} far {bisect_left(_STEPS, high - low)}"]
        features += [f"{side} numbers {numbers} {rivals}", f"{side} {rank} after {min(earlier, 3)}"]
        features += [f"{side} {l1} @", f"{side} {l2} {l1} @", f"{side} @ {r1}", f"{side} @ {r1} {r2}"]
        features += [f"{side} {rivals} {classes[at - 1]} _ {classes[at + 1]}", f"{side} {rank} {words[at]}"]
        features += [f"{side} {rivals} {rank} {classes[at - 2]} {classes[at - 1]} _ {classes[at + 1]}"]
        features += [f"{side} path {' '.join(between)}"] if len(between) < 7 else []
        features += [f"{side} over {word}" for word in dict.fromkeys([*between[:5], *between[-8:]])]
        for index, word in enumerate(between):
            if word == f"@{group}":
                features += [f"{side} rival {classes[low + index]} @", f"{side} rival @ {classes[low + index + 2]}"]
        yield name, False, features
    for index, name in enumerate(carried if not earlier else ()):
        if name.entity not in nearest:
            side = f"{group} carried {index} of {len(carried)}"
            others = sum(place < at for place, _ in names)
            features = [side, f"{side} {len(own) > 0} {others > 0}", f"{side} {classes[at - 1]} _ {classes[at + 1]}"]
            features += [f"{group} carried ^ {classes[4]}", f"{group} carried ^ {classes[4]} {classes[5]}"]
            yield name, True, features
