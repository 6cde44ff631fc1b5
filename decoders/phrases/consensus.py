"""Choose among likely texts by expected BLEU (DeNero, Chiang and Knight 2009)."""

import math
from collections import Counter
from collections.abc import Sequence

_ORDERS = 4


def ngrams(tokens: Sequence[str]) -> Counter[tuple[str, ...]]:
    """The counts of a text's n-grams."""
    counts: Counter[tuple[str, ...]] = Counter()
    for order in range(1, _ORDERS + 1):
        counts.update(zip(*(tokens[i:] for i in range(order)), strict=False))
    return counts


def similarity(
    counts: Counter[tuple[str, ...]], length: int, wanted: dict[tuple[str, ...], float], wanted_length: float
) -> float:
    """The logarithm of a smoothed BLEU against n-gram counts, which may be fractions."""
    matches = [0.0] * (_ORDERS + 1)
    for gram, count in counts.items():
        found = wanted.get(gram, 0.0)
        matches[len(gram)] += found if found < count else count
    precision = sum(math.log((matches[n] + 0.5) / (max(length - n + 1, 0) + 0.5)) for n in range(1, _ORDERS + 1))
    return precision / _ORDERS + min(0.0, 1 - wanted_length / max(length, 1))


def expected_bleu(
    texts: Sequence[Sequence[str]],
    scores: Sequence[float],
    sharpness: float,
    others: Sequence[Sequence[str]] = (),
    others_share: float = 0.0,
    stretch: float = 1.0,
) -> list[float]:
    """Each text's `similarity` to the mean of them all, weighted by their scores, and of some `others`.

    The length that is wanted is the mean length times `stretch`.
    """
    top, own_share = max(scores), 1 - others_share * bool(others)
    weights = [math.exp(sharpness * (score - top)) for score in scores]
    shares = [own_share * weight / sum(weights) for weight in weights] + [others_share / len(others) for _ in others]
    counts = [ngrams(text) for text in (*texts, *others)]
    mean: dict[tuple[str, ...], float] = {}
    for own, share in zip(counts, shares, strict=True):
        for gram, count in own.items():
            mean[gram] = mean.get(gram, 0.0) + share * count
    length = stretch * sum(len(text) * share for text, share in zip((*texts, *others), shares, strict=True))
    return [similarity(own, len(text), mean, length) for own, text in zip(counts, texts, strict=False)]
