"""BLEU and chrF. sacreBLEU counts the n-grams; the formulas are here so that they run on all resamples at once."""

from collections.abc import Sequence
from functools import partial
from itertools import zip_longest
from typing import Any

import numpy as np

from c2t.errors import C2TError
from c2t.evaluation.tally import Tally, divide

TOKENISERS = ("13a", "intl", "char", "zh", "none")  # those of sacreBLEU's that need no download
_ORDERS = 4
_BETA = 2


class Overlap:
    """Scores texts against the references of each example. An example without any counts for nothing."""

    def __init__(self, references: Sequence[Sequence[str]], paper_bleu: bool, tokenize: str | None) -> None:
        from sacrebleu.metrics import BLEU, CHRF

        if tokenize and tokenize not in TOKENISERS:
            raise C2TError(f"unknown BLEU tokeniser {tokenize!r}; there are {', '.join(TOKENISERS)}")
        self._scored = [i for i, texts in enumerate(references) if texts]
        streams = list(zip_longest(*(references[i] for i in self._scored)))
        self._smooth = not paper_bleu
        self._bleu = BLEU(
            lowercase=not paper_bleu,
            tokenize=tokenize or ("none" if paper_bleu else "13a"),
            smooth_method="exp" if self._smooth else "none",
            force=True,
            references=streams,
        )
        self._chrf = CHRF(references=streams)
        self.signatures = {"bleu": str(self._bleu.get_signature()), "chrf": str(self._chrf.get_signature())}

    def tallies(self, texts: Sequence[str]) -> dict[str, Tally]:
        """BLEU and chrF of one text for each example."""
        return {"bleu": self.bleu(texts), "chrf": Tally(self._counts(self._chrf, texts), chrf)}

    def bleu(self, texts: Sequence[str]) -> Tally:
        """BLEU alone, which is much the quicker."""
        return Tally(self._counts(self._bleu, texts), partial(bleu, smooth=self._smooth))

    def _counts(self, metric: Any, texts: Sequence[str]) -> np.ndarray:
        rows = metric._extract_corpus_statistics([texts[i] for i in self._scored], None)
        counts = np.zeros((len(texts), len(rows[0])))
        counts[self._scored] = rows
        return counts


def bleu(sums: np.ndarray, smooth: bool) -> np.ndarray:
    """BLEU-4 (Papineni et al. 2002) of (..., 10) sums: the two lengths, matches by order, n-grams by order.

    With `smooth`, the k-th order that has no match counts 1 / 2^k of one, as in NIST's mteval.
    """
    length, reference_length = sums[..., 0], sums[..., 1]
    matches, totals = sums[..., 2 : 2 + _ORDERS], sums[..., 2 + _ORDERS :]
    if smooth:
        missing = (matches == 0) & (matches[..., :1] > 0)
        matches = np.where(missing, 0.5 ** missing.cumsum(axis=-1), matches)
    brevity = np.exp(np.minimum(0, 1 - divide(reference_length, length)))
    return 100 * brevity * divide(matches, totals).prod(axis=-1) ** (1 / _ORDERS)


def chrf(sums: np.ndarray) -> np.ndarray:
    """chrF2 (Popović 2015) of (..., 18) sums: the text's n-grams, the reference's and their matches, by order."""
    written, wanted, matches = sums[..., 0::3], sums[..., 1::3], sums[..., 2::3]
    orders = ((written > 0) & (wanted > 0)).sum(axis=-1)
    precision = divide(divide(matches, written).sum(axis=-1), orders)
    recall = divide(divide(matches, wanted).sum(axis=-1), orders)
    return 100 * divide((1 + _BETA**2) * precision * recall, _BETA**2 * precision + recall)
