"""Distant supervision: no text is labelled, but a true reading agrees with the records more often than chance.

The evidence for a label is a likelihood ratio against "no claim": one over how often that field fits the site's value
anyway. So a rare number that matches counts for much, and a 0 for little.
"""

from array import array
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence

import numpy as np
from scipy.sparse import csr_array

from c2t.facts.cells import Cell
from c2t.progress import progress
from c2t.records import Example
from c2t.verifier.features import Site
from c2t.verifier.holdings import EXACT, NEAR, Key, fits, key_of
from c2t.verifier.reading import Reader

_HIDDEN = 0.2  # the share of spelled-out values that training sees as unseen ones
_NEAR_CHANCE = 0.5  # correlated fields are often near each other's numbers, so nearness excuses but proves little

_Index = dict[Key, dict[int, set[str]]]
"""For each key, the fields of one subject that it fits, and in which ways."""


class Evidence:
    """Gathers, for each pairing, the labels whose cells fit the site's value."""

    def __init__(self, reader: Reader) -> None:
        self.ways = {EXACT: 0}
        self.negated: Counter[int] = Counter()  # how often a label's words fitted although they follow a negation
        self._reader = reader
        self._pairings = 0
        self._entries = array("i")  # pairing, label, way, event
        self._events: dict[tuple[int, str, tuple[Key, ...]], int] = {}
        self._held: dict[int, Counter[tuple]] = defaultdict(Counter)  # by label: its values in one subject
        self._subjects: Counter[str | None] = Counter()

    def sites(self, texts: Sequence[tuple[Example, str]], rng: np.random.Generator) -> Iterator[Site]:
        """The sites of some texts, less the pairings with records that their input lacks."""
        with progress("reading", len(texts)) as advance:
            for example, text in texts:
                held, sites = self._reader.read(example, text, lambda: rng.random() < _HIDDEN)
                indices: dict[int | None, _Index] = {}
                for site in sites:
                    site.pairings[:] = [p for p in site.pairings if not p.name or p.name.record is not None]
                    for name, _, labels, _ in site.pairings:
                        subject = name.record if name else None
                        if subject not in indices:
                            indices[subject] = self._index(held.get(subject, {}), name.type if name else None)
                        self._add(site, labels, indices[subject])
                    if site.pairings:
                        yield site
                advance(1)

    def ratios(self) -> csr_array:
        """One over the chance of each fit, as (pairings, labels x ways), for the sites given so far."""
        counts: dict[int, Counter[tuple[str, Key]]] = defaultdict(Counter)
        for label, seen in self._held.items():
            for (values, near), count in seen.items():
                for fit in {(way, key) for value in values for key, ways in fits(value, near).items() for way in ways}:
                    counts[label][fit] += count
        chance = np.ones(len(self._events), np.float32)
        for (label, way, keys), event in self._events.items():
            fitting = sum(counts[self._reader.whole[label]][way, key] for key in keys)
            share = (fitting + 1) / (self._subjects[self._reader.group(label)] + 2)
            chance[event] = min(max(share, _NEAR_CHANCE * way.startswith(NEAR)), 1)
        pairings, labels, ways, events = np.array(self._entries).reshape(-1, 4).T
        shape = (self._pairings, len(self._reader.whole) * len(self.ways))
        return csr_array((1 / chance[events], (pairings, labels * len(self.ways) + ways)), shape=shape)

    def _index(self, held: Mapping[int, Sequence[Cell]], group: str | None) -> _Index:
        """Only a field that one unnamed record has can be told from a misquoted number."""
        self._subjects[group] += 1
        index: _Index = defaultdict(lambda: defaultdict(set))
        for label, cells in held.items():
            near = group is None and len(cells) == 1 and not cells[0].sources
            self._held[label][tuple(cell.value for cell in cells), near] += 1
            for cell in cells:
                for key, ways in fits(cell.value, near).items():
                    index[key][label].update(ways)
        return index

    def _add(self, site: Site, labels: Sequence[int], index: _Index) -> None:
        unit = site.unit
        for label in sorted({*unit.meanings, *index.get(key_of(unit.literal), ())}.intersection(labels)):
            keys, whole = self._reader.keys(unit, label), self._reader.whole[label]
            for way in sorted({way for key in keys for way in index.get(key, {}).get(whole, ())}):
                if not (way.startswith(NEAR) and unit.kind != "number"):
                    event = self._events.setdefault((label, way, keys), len(self._events))
                    self._entries.extend((self._pairings, label, self.ways.setdefault(way, len(self.ways)), event))
                    self.negated[label] += site.negated
        self._pairings += 1
