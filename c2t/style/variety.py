"""The choice among an example's good texts that keeps many examples from sounding alike."""

from collections import defaultdict
from collections.abc import Sequence
from random import Random

from c2t.generation import Generation
from c2t.style.rules import stated

CANDIDATES = 16
_OPENING = 3  # words
_MARGIN = 4.0  # a text whose log score is further below the best one's is no longer good


def varied(candidates: Sequence[Generation]) -> list[Generation]:
    """The candidates with one drawn to the front, by the example's id alone.

    It states all that the best does, and scores nearly as well. The opening is drawn first, since a reader of many
    texts notices that most.
    """
    best = candidates[0]
    facts = {place for place in stated(best) if place[1]}
    by_opening: dict[tuple[str, ...], list[Generation]] = defaultdict(list)
    for candidate in candidates:
        if stated(candidate) >= facts and (candidate.score or 0) >= (best.score or 0) - _MARGIN:
            by_opening[tuple(candidate.text.split()[:_OPENING])].append(candidate)
    rng = Random(best.id)
    chosen = rng.choice(rng.choice(list(by_opening.values())))
    return [chosen, *(candidate for candidate in candidates if candidate is not chosen)]
