"""Train the network on the evidence, and learn by EM how closely the texts quote each field."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from msgspec import Struct
from scipy.sparse import csr_array
from threadpoolctl import threadpool_limits

from c2t.errors import C2TError
from c2t.facts.cells import is_number
from c2t.progress import progress
from c2t.records import Example
from c2t.sampling import sampled
from c2t.settings import option
from c2t.verifier.evidence import Evidence
from c2t.verifier.glossary import title
from c2t.verifier.holdings import EXACT, NEAR
from c2t.verifier.network import Network, Rows
from c2t.verifier.reading import Reader

_SLIPS = 0.02  # the evidence for a label that fits in no way: training texts are sometimes wrong
_LOOSE = 0.2  # a field whose numbers are this often only near may also be rounded to fives
_CUSTOM = 0.08  # a field is rounded if this share of its claims are
_CAPTIONS = 30
_LEAST_STEPS = 1500


@dataclass(frozen=True)
class VerifierSettings:
    """The settings of `--system verifier`."""

    width: int = option(48, "The size of the hidden layer.")
    epochs: int = option(5, "Passes over the training texts; a small corpus gets more.")
    dropout: float = option(0.4, "The share of features left out of each training step.")
    most_tokens: int = option(1_000_000, "Learn from a sample of the texts of about this size.")
    threshold: float = option(0.6, "The probability that the reading of a number needs to count as a claim.")

    def __post_init__(self) -> None:
        if min(self.width, self.epochs, self.most_tokens) < 1:
            raise ValueError("width, epochs and most_tokens must be 1 or more")
        if not (0 <= self.dropout < 1 and 0 < self.threshold < 1):
            raise ValueError("dropout and threshold must lie between 0 and 1")


class Customs(Struct):
    """How the training texts write, by label."""

    forms: dict[int, list[str]]  # the roundings and other loose forms that they use
    negated: list[int]  # labels whose words they put after a negation: the network knows what that does to them


class Fitted(NamedTuple):
    """What training gives."""

    features: list[str]
    network: Network
    customs: Customs


def fit(reader: Reader, examples: Sequence[Example], settings: VerifierSettings, seed: int) -> Fitted:
    """Train a network to read the texts of some examples."""
    rng = np.random.default_rng(seed)
    texts = [(example, text) for example in examples for text in example.text]
    tokens = sum(len(text) for _, text in texts) // 5 + 1
    texts = [*sampled(texts, len(texts) * settings.most_tokens // tokens + 1), *_captions(examples)]
    evidence, labels = Evidence(reader), len(reader.glossary.labels)
    numbering: dict[str, int] = defaultdict(lambda: len(numbering))
    rows = Rows.of(evidence.sites(texts, rng), lambda features: map(numbering.__getitem__, features), labels)
    ratios = evidence.ratios()
    if not ratios.nnz:
        raise C2TError("a verifier cannot be learnt: no text states any value of its records")
    counts = rows.site_features.sum(axis=0) + rows.pairing_features.sum(axis=0)
    kept = np.flatnonzero(counts >= (1 if len(rows.site) < 1000 else 2 if len(rows.site) < 100_000 else 4))
    rows = rows._replace(site_features=rows.site_features[:, kept], pairing_features=rows.pairing_features[:, kept])
    network = Network.random(len(kept), settings.width, labels, rng)
    with threadpool_limits(1):  # the products are small, and their rounding would depend on the number of threads
        shares = _optimise(network, rows, ratios, settings, rng)
    loose = {way: index for way, index in evidence.ways.items() if way != EXACT and not way.startswith(NEAR)}
    forms = {label: [way for way, index in loose.items() if shares[label, index] > _CUSTOM] for label in range(labels)}
    near = shares[:, [index for way, index in evidence.ways.items() if way.startswith(NEAR)]].sum(1)
    for label in np.flatnonzero(near > _LOOSE).tolist():
        forms[label] = sorted({*forms[label], "round 5"})
    negated = sorted(label for label, count in evidence.negated.items() if count >= 3)
    names = list(numbering)
    return Fitted([names[i] for i in kept], network, Customs({k: ways for k, ways in forms.items() if ways}, negated))


def _captions(examples: Sequence[Example]) -> list[tuple[Example, str]]:
    """A few flat rows written out as "Bedrooms: 4", so that a column is known by its name too."""
    texts = []
    for example in sampled(examples, min(_CAPTIONS, len(examples) // 10 + 1)):
        if len(example.records) == 1:
            fields = example.records[0].fields.items()
            texts += [(example, f"{title(name)}: {value}") for name, value in fields if is_number(value)]
    return texts


def _optimise(
    network: Network, rows: Rows, ratios: csr_array, settings: VerifierSettings, rng: np.random.Generator
) -> np.ndarray:
    """Train the network in place; gives the share of each label's claims that fit in each way, (labels, ways)."""
    sites, labels = rows.site_features.shape[0], len(network.bias)
    ways = ratios.shape[1] // labels
    counts = np.zeros((labels, ways))
    counts.flat[np.unique(ratios.indices)] = 0.05
    counts[:, 0] = 1
    squares = Network(*(np.full_like(weights, 0.1) for weights in network))
    size = int(np.clip(sites // 300, 16, 256))
    epochs = max(settings.epochs, min(_LEAST_STEPS * size // sites, 30))
    with progress("training", epochs) as advance:
        for _ in range(epochs):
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
                counts.ravel()[:] += np.bincount(found.col, posterior[at] * weight / evidence[at], counts.size)
            advance(1)
    return counts / counts.sum(1, keepdims=True)
