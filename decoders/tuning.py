"""Tune the weights of a search by BLEU on held-out examples, one weight at a time."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

import numpy as np

from c2t.evaluation.overlap import Overlap
from c2t.progress import log
from c2t.records import Example

T = TypeVar("T")
Change = tuple[Callable[[T, float], T], Sequence[float]]
"""What sets one weight, and the values to try."""

_CHANCE = 60  # characters; shorter texts recur by chance
_RUN, _MOST_RUNS = 60, 8


def novel(held: Sequence[Example], examples: Sequence[Example]) -> list[Example]:
    """Without those whose long text is among the examples again: weights tuned on them suit recall, not new rows."""
    counts = Counter(example.text[0] for example in examples)
    return [example for example in held if counts[example.text[0]] < 2 or len(example.text[0]) < _CHANCE]


class Judge:
    """Scores texts for some examples, which are in their file's order.

    The score is the mean BLEU of several runs of them. Files keep each writer's or region's rows together, and over a
    whole file texts that are too long for one would make up for texts that are too short for another.
    """

    def __init__(self, held: Sequence[Example]) -> None:
        self.inputs = [Example(example.id, example.records) for example in held]
        self._overlap = Overlap([example.text for example in held], paper_bleu=False, tokenize=None)
        self._runs = int(np.clip(len(held) // _RUN, 1, _MOST_RUNS))

    def bleu(self, texts: Sequence[str]) -> float:
        """The score of one text for each example."""
        counts, formula, _ = self._overlap.bleu(texts)
        return float(np.mean([formula(run.sum(axis=0)) for run in np.array_split(counts, self._runs)]))

    def climb(self, start: T, changes: Iterable[Change[T]], write: Callable[[T], Sequence[str]], doubt: float) -> T:
        """Make each change in turn at its best value, if that gains more than `doubt`."""
        best, top = start, self.bleu(write(start))
        for change, values in changes:
            scores = {value: self.bleu(write(change(best, value))) for value in values}
            log.debug("%.2f against %s", top, scores)
            if scores and max(scores.values()) > top + doubt:
                best, top = change(best, max(scores, key=scores.__getitem__)), max(scores.values())
        log.info("held-out BLEU %.1f on %d examples", top, len(self.inputs))
        return best
