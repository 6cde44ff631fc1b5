"""The choice among an example's good texts that keeps many examples from sounding alike."""

from collections.abc import Sequence
from random import Random

from c2t.generation import Generation
from c2t.style.rules import stated

CANDIDATES = 16
_MARGIN = 4.0  # a text whose log score is further below the best one's is no longer good
_LEAST_WEIGHT = 0.1


def varied(candidates: Sequence[Generation]) -> list[Generation]:
    """The candidates with one drawn to the front, by the example's id alone.

    It states as much as the best, and scores nearly as well. Best texts share their phrases across examples, so a text
    is the likelier the less it shares with the best.
    """
    best = max(candidates, key=lambda one: one.score or 0)
    floor, facts, usual = (best.score or 0) - _MARGIN, len(stated(best)), _trigrams(best)
    good = [one for one in candidates if (one.score or 0) >= floor and len(stated(one)) >= facts]
    weights = [_LEAST_WEIGHT + len(own ^ usual) / max(len(own | usual), 1) for own in map(_trigrams, good)]
    [chosen] = Random(best.id).choices(good, weights)
    return [chosen, *(candidate for candidate in candidates if candidate is not chosen)]


def _trigrams(generation: Generation) -> set[tuple[str, str, str]]:
    words = generation.text.split()
    return set(zip(words, words[1:], words[2:], strict=False))
