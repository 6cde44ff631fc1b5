"""Words for the numbers past some threshold, as "a classic" is for a score over 70.

A range that is ruled out shows that there is a threshold, but not where in the next range it lies. So such a word is
written only for numbers as extreme as one that it was seen with.
"""

import math
from collections.abc import Iterable, Mapping

from msgspec import Struct

from c2t.records import Example
from grammars.phrases.comparisons import Column, numbers_of

_BEYOND = 0.1  # the least share of the inputs that lie past a threshold


class Threshold(Struct):
    """A term needs `sign` times a column's number to be `least` or more."""

    term: str
    column: Column
    sign: int
    least: float


def find_thresholds(graded: Mapping[str, Column], texts: Iterable[tuple[Example, Iterable[str]]]) -> list[Threshold]:
    """The thresholds of some terms, from the input and the terms of each text."""
    used: dict[str, list[float]] = {term: [] for term in graded}
    held: dict[Column, list[float]] = {column: [] for column in graded.values()}
    for example, terms in texts if graded else ():
        numbers = numbers_of(example, ())
        for column in held.keys() & numbers.keys():
            held[column].append(numbers[column])
        for term in terms:
            if term in graded and graded[term] in numbers:
                used[term].append(numbers[graded[term]])
    found = []
    for term, column in graded.items():
        for sign in (1, -1):
            least = min((sign * number for number in used[term]), default=-math.inf)
            if sum(sign * number < least for number in held[column]) > _BEYOND * len(held[column]):
                found.append(Threshold(term, column, sign, least))
    return found
