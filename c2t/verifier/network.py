"""A network of one hidden layer over sparse features, which gives each pairing a label or none."""

from array import array
from collections.abc import Callable, Iterable
from typing import NamedTuple, Self

import numpy as np
from scipy.sparse import csr_array

from c2t.verifier.features import Site

_RATE = 0.03  # faster learning memorises coincidences


class Rows(NamedTuple):
    """Sites and their pairings, as arrays."""

    site_features: csr_array  # (sites, features)
    pairing_features: csr_array  # (pairings, features)
    site: np.ndarray  # (pairings,), ascending
    mask: np.ndarray  # (pairings,) rows of `masks`
    masks: np.ndarray  # (sets of labels, labels): whether a pairing may have each label

    @classmethod
    def of(cls, sites: Iterable[Site], number: Callable[[list[str]], Iterable[int]], labels: int) -> Self:
        """`number` gives the columns of some features."""
        columns, starts = (array("i"), array("i")), ([0], [0])
        owner, mask = array("i"), array("i")
        sets: dict[tuple[int, ...], int] = {}
        for index, site in enumerate(sites):
            for side, features in [(0, site.features), *((1, pairing.features) for pairing in site.pairings)]:
                columns[side].extend(number(features))
                starts[side].append(len(columns[side]))
            owner.extend([index] * len(site.pairings))
            mask.extend(sets.setdefault(pairing.labels, len(sets)) for pairing in site.pairings)
        masks = np.zeros((len(sets), labels), dtype=bool)
        for row, allowed in zip(masks, sets, strict=True):
            row[list(allowed)] = True
        width = max(int(np.max(side, initial=0)) for side in columns) + 1
        own, paired = (
            csr_array((np.ones(len(c), np.float32), np.array(c), np.array(s, np.int32)), shape=(len(s) - 1, width))
            for c, s in zip(columns, starts, strict=True)
        )
        return cls(own, paired, np.array(owner), np.array(mask), masks)

    def take(self, sites: np.ndarray) -> tuple["Rows", np.ndarray]:
        """Some of the sites, and the indices of their pairings."""
        first, last = np.searchsorted(self.site, sites), np.searchsorted(self.site, sites, "right")
        owner = np.repeat(np.arange(len(sites)), last - first)
        chosen = np.arange(len(owner)) + (last - np.cumsum(last - first))[owner]
        return Rows(
            self.site_features[sites], self.pairing_features[chosen], owner, self.mask[chosen], self.masks
        ), chosen


class Network(NamedTuple):
    """The score of "no claim" is fixed at 0."""

    embeddings: np.ndarray  # (features, width)
    output: np.ndarray  # (width, labels)
    bias: np.ndarray  # (labels,)

    @classmethod
    def random(cls, features: int, width: int, labels: int, rng: np.random.Generator) -> Self:
        """An untrained network."""
        embeddings = 0.01 * rng.standard_normal((features, width), dtype=np.float32)
        output = rng.standard_normal((width, labels), dtype=np.float32) / width**0.5
        return cls(embeddings, output, np.full(labels, -2, np.float32))

    def probabilities(self, rows: Rows) -> np.ndarray:
        """(pairings, labels); what a row lacks of 1 is the probability that nothing is claimed."""
        embeddings = self.embeddings[: rows.site_features.shape[1]]
        return self._forward(rows, (rows.site_features @ embeddings)[rows.site] + rows.pairing_features @ embeddings)[1]

    def step(
        self, rows: Rows, evidence: np.ndarray, squares: "Network", dropout: float, rng: np.random.Generator
    ) -> np.ndarray:
        """One Adagrad step up log(p(none) + Σ p(label) · evidence(label)); gives the posterior of each label.

        `evidence` is (pairings, labels), and `squares` holds the sums of squared gradients.
        """
        sites, split = rows.site_features.shape[0], rows.site_features.nnz
        used, columns = np.unique(np.r_[rows.site_features.indices, rows.pairing_features.indices], return_inverse=True)
        kept = (rng.random(len(columns), dtype=np.float32) >= dropout) / np.float32(1 - dropout)
        starts = np.r_[rows.site_features.indptr, split + rows.pairing_features.indptr[1:]]
        inputs = csr_array((kept, columns, starts), shape=(len(starts) - 1, len(used)))
        sums = inputs @ self.embeddings[used]
        hidden, prior = self._forward(rows, sums[rows.site] + sums[sites:])
        joint = prior * evidence
        posterior = joint / (joint.sum(1) + np.maximum(1 - prior.sum(1), 1e-7))[:, None]
        error = posterior - prior
        back = (error @ self.output.T) * (hidden > 0)
        by_site = np.add.reduceat(back, np.searchsorted(rows.site, np.arange(sites)))
        gradients = (inputs.T @ np.vstack([by_site, back]), hidden.T @ error, error.sum(0))
        places: tuple[np.ndarray | slice, ...] = (used, slice(None), slice(None))
        for weights, square, gradient, at in zip(self, squares, gradients, places, strict=True):
            square[at] = total = square[at] + gradient**2
            weights[at] += _RATE * gradient / np.sqrt(total)
        return posterior

    def _forward(self, rows: Rows, sums: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        hidden = np.maximum(sums, 0)
        odds = np.exp(np.clip(hidden @ self.output + self.bias, -30, 30)) * rows.masks[rows.mask]
        return hidden, odds / (1 + odds.sum(1, keepdims=True))
