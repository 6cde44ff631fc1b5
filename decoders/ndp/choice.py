"""Which of an input's drafts to give: the one that agrees most with the others (minimum Bayes risk)."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np

from c2t.tokens import key
from decoders.ndp.writer import Draft

_ORDER = 4
_SHARPNESS = 0.5


def by_consensus(drafts: Sequence[Draft]) -> list[Draft]:
    """Drafts with different words, by their BLEU against the expected n-gram counts of them all."""
    distinct: dict[tuple[str, ...], Draft] = {}
    for draft in drafts:
        distinct.setdefault(tuple(map(key, draft.tokens)), draft)
    if len(distinct) < 3:
        return list(distinct.values())
    weights = np.exp(_SHARPNESS * (np.array([draft.score for draft in distinct.values()]) - drafts[0].score))
    weights /= weights.sum()
    grams = [Counter(w[i : i + n] for n in range(1, _ORDER + 1) for i in range(len(w) - n + 1)) for w in distinct]
    expected: dict[tuple[str, ...], float] = defaultdict(float)
    for weight, counts in zip(weights.tolist(), grams, strict=True):
        for gram, count in counts.items():
            expected[gram] += weight * count
    length = float(weights @ [len(words) for words in distinct])
    gains = []
    for words, counts in zip(distinct, grams, strict=True):
        matched = [0.1] * _ORDER
        for gram, count in counts.items():
            matched[len(gram) - 1] += min(count, expected[gram])
        precision = sum(math.log(hits / (max(len(words) - n, 0) + 0.1)) for n, hits in enumerate(matched)) / _ORDER
        gains.append(precision + min(1 - length / max(len(words), 1), 0))
    return [draft for _, draft in sorted(zip(gains, distinct.values(), strict=True), key=lambda pair: -pair[0])]
