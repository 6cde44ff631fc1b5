"""Distant supervision: no text is labelled, but a true reading agrees with the records more often than chance.

The evidence for a label is a likelihood ratio against "no claim": how likely the records are to fit a site's value if
the site states that field, over how often that field fits that value anyway. So a rare number that matches counts for
much and a 0 for little. How closely the texts quote each field (exactly, rounded, or only nearly) is learnt by EM.
"""

from array import array
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from c2t.progress import progress
from c2t.records import Example
from c2t.settings import option
from c2t.verifier.features import Site
from c2t.verifier.holdings import EXACT, NEAR, Key, fits
from c2t.verifier.network import Network, Rows
from c2t.verifier.reading import Reader

_SLIPS = 0.02  # the share of claims in training texts that fit in no way
_HIDDEN = 0.2  # the share of spelled-out values that training sees as unseen ones
_CUSTOM = 0.08  # a field is rounded if this share of its claims are
_LEAST_STEPS = 600


@dataclass(frozen=True)
class VerifierSettings:
    """The settings of `--system verifier`."""

    width: int = option(48, "The size of the hidden layer.")
    epochs: int = option(5, "Passes over the training texts; a small corpus gets more.")
    dropout: float = option(0.2, "The share of features left out of each training step.")
    most_tokens: int = option(1_000_000, "Learn from an even sample of the texts of about this size.")
    threshold: float = option(0.5, "The probability that a reading needs to count as a claim.")


class Fitted(NamedTuple):
    """What training gives."""

    features: list[str]
    network: Network
    roundings: dict[int, list[str]]  # for each label, the roundings that its texts use


class _Evidence:
    """Gathers, for each pairing, the labels whose cells fit the site's value, and in which ways."""

    def __init__(self, reader: Reader) -> None:
        self.reader = reader
        self.ways = {EXACT: 0}
        self.pairings = 0
        self.entries = array("i")  # pairing, label, way, event
        self.events: dict[tuple[int, str, tuple[Key, ...]], int] = {}
        self.held: dict[int, Counter[tuple]] = defaultdict(Counter)  # by label: its values in one subject
        self.subjects: Counter[str | None] = Counter()

    def sites(self, texts: Sequence[tuple[Example, str]], rng: np.random.Generator) -> Iterator[Site]:
        """The sites of some texts, less the pairings with records that their input lacks."""
        with progress("reading", len(texts)) as advance:
            for example, text in texts:
                held, sites = self.reader.read(example, text, lambda: rng.random() < _HIDDEN)
                indices: dict[int | None, dict[Key, list[tuple[int, str]]]] = {}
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

    def ratios(self, labels: int) -> tuple[csr_array, np.ndarray]:
        """One over the chance of each fit, as (pairings, labels x ways), and which of those columns occur."""
        counts: dict[int, Counter[tuple[str, Key]]] = defaultdict(Counter)
        for label, seen in self.held.items():
            for (values, near), count in seen.items():
                for fit in {(way, key) for value in values for key, ways in fits(value, near).items() for way in ways}:
                    counts[label][fit] += count
        chance = np.ones(len(self.events), np.float32)
        for (label, way, keys), event in self.events.items():
            whole = self.reader.whole[label]
            total = self.subjects[self.reader.group(label)]
            chance[event] = min((sum(counts[whole][way, key] for key in keys) + 1) / (total + 2), 1)
        pairing, label_ids, way_ids, event_ids = np.array(self.entries).reshape(-1, 4).T
        columns = label_ids * len(self.ways) + way_ids
        shape = (self.pairings, labels * len(self.ways))
        return csr_array((1 / chance[event_ids], (pairing, columns)), shape=shape), np.unique(columns)

    def _index(self, held: dict[int, list], group: str | None) -> dict[Key, list[tuple[int, str]]]:
        """Only a field that one unnamed record has can be told from a misquoted number."""
        self.subjects[group] += 1
        index = defaultdict(list)
        for label, cells in held.items():
            near = group is None and len(cells) == 1 and not cells[0].sources
            self.held[label][tuple(cell.value for cell in cells), near] += 1
            for cell in cells:
                for key, ways in fits(cell.value, near).items():
                    index[key].append((label, ways))
        return index

    def _add(self, site: Site, labels: tuple[int, ...], index: dict) -> None:
        found = set()
        for key, wanted in self.reader.readings(site.unit, labels):
            for whole, ways in index.get(key, ()):
                if wanted is None and whole in labels and whole not in site.unit.meanings:
                    found.update((whole, way, (key,)) for way in ways)
                elif wanted is not None and self.reader.whole[wanted] == whole:
                    found.update((wanted, way, self.reader.keys(site.unit, wanted)) for way in ways)
        for event in sorted(found, key=lambda event: event[:2]):
            way = self.ways.setdefault(event[1], len(self.ways))
            self.entries.extend((self.pairings, event[0], way, self.events.setdefault(event, len(self.events))))
        self.pairings += 1


def fit(reader: Reader, examples: Sequence[Example], settings: VerifierSettings, seed: int) -> Fitted:
    """Train a network to read the texts of some examples."""
    rng = np.random.default_rng(seed)
    texts = [(example, text) for example in examples for text in example.text]
    step = max(1.0, sum(len(text) for _, text in texts) / 5 / settings.most_tokens)
    texts = [texts[int(at)] for at in np.arange(0, len(texts), step)]
    labels = len(reader.glossary.labels)
    evidence = _Evidence(reader)
    numbering: dict[str, int] = defaultdict(lambda: len(numbering))
    rows = Rows.of(evidence.sites(texts, rng), lambda features: map(numbering.__getitem__, features), labels)
    counts = rows.site_features.sum(axis=0) + rows.pairing_features.sum(axis=0)
    kept = np.flatnonzero(counts >= (2 if len(rows.site) < 100_000 else 4))
    rows = rows._replace(site_features=rows.site_features[:, kept], pairing_features=rows.pairing_features[:, kept])
    network = Network.random(max(len(kept), 1), settings.width, labels, rng)
    shares = _optimise(network, rows, *evidence.ratios(labels), settings, rng)
    coarse = [(way, index) for way, index in evidence.ways.items() if way != EXACT and not way.startswith(NEAR)]
    roundings = {label: [way for way, index in coarse if shares[label, index] > _CUSTOM] for label in range(labels)}
    names = list(numbering)
    return Fitted([names[index] for index in kept], network, {label: ways for label, ways in roundings.items() if ways})


def _optimise(
    network: Network,
    rows: Rows,
    ratios: csr_array,
    occurring: np.ndarray,
    settings: VerifierSettings,
    rng: np.random.Generator,
) -> np.ndarray:
    """Train the network in place; gives the share of each label's claims that fit in each way, (labels, ways)."""
    sites, labels = rows.site_features.shape[0], len(network.bias)
    ways = ratios.shape[1] // labels
    counts = np.zeros((labels, ways))
    counts.flat[occurring] = 0.05
    counts[:, 0] = 1
    squares = Network(*(np.full_like(weights, 0.1) for weights in network))
    size = int(np.clip(sites // 100, 16, 256))
    epochs = max(settings.epochs, min(_LEAST_STEPS * size // max(sites, 1), 40))
    with progress("training", epochs) as advance:
        for _ in range(epochs if sites else 0):
            shares = (counts / counts.sum(1, keepdims=True)).ravel()
            counts = np.zeros((labels, ways))
            counts[:, 0] = 3
            for chosen in np.array_split(rng.permutation(sites), -(-sites // size)):
                batch, pairings = rows.take(chosen)
                found = ratios[pairings].tocoo()
                at, weight = (found.row, found.col // ways), found.data * shares[found.col]
                evidence = np.full((len(pairings), labels), _SLIPS, np.float32)
                np.add.at(evidence, at, weight.astype(np.float32))
                posterior = network.step(batch, evidence, squares, settings.dropout, rng)
                counts += np.bincount(found.col, posterior[at] * weight / evidence[at], counts.size).reshape(
                    labels, ways
                )
            advance(1)
    return counts / counts.sum(1, keepdims=True)
