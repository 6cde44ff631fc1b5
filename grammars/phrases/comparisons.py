"""Pairs of numbers whose order a text may report, as "won" does that of two scores."""

from collections import Counter
from collections.abc import Container, Sequence
from itertools import combinations

from rapidfuzz import fuzz

from c2t.records import Example
from c2t.sampling import sampled

Column = tuple[str, int, str]
"""A record type, the place of a record among those of its type, and a field."""
OUTCOMES = "=><"

_MOST = 12
_COLUMNS = 60
_SAMPLE = 500


def numbers_of(example: Example, named: Container[str]) -> dict[Column, float]:
    """The numbers in the first two records of each type that has no names."""
    places: dict[str, int] = {}
    numbers = {}
    for record in example.records:
        place = places[record.type] = places.get(record.type, -1) + 1
        if place < 2 and record.type not in named:
            for name, value in record.fields.items():
                if type(value) is int or type(value) is float:
                    numbers[record.type, place, name] = value
    return numbers


def outcome(first: float, second: float) -> str:
    """How the first number stands to the second."""
    return OUTCOMES[(first > second) - (first < second)]


def comparable(examples: Sequence[Example], named: Container[str]) -> list[tuple[Column, Column]]:
    """Columns with like names of which either may be the greater, the most alike first."""
    inputs = [numbers_of(example, named) for example in sampled(examples, _SAMPLE)]
    filled = Counter(column for numbers in inputs for column in numbers)
    columns = [column for column, count in filled.most_common(_COLUMNS) if 2 * count > len(inputs)]
    likeness = {(a, b): fuzz.ratio(f"{a[0]} {a[2]}", f"{b[0]} {b[2]}") for a, b in combinations(columns, 2)}
    pairs: list[tuple[Column, Column]] = []
    for a, b in sorted(likeness, key=lambda pair: -likeness[pair]):
        seen = Counter(outcome(numbers[a], numbers[b]) for numbers in inputs if a in numbers and b in numbers)
        if len(pairs) < _MOST and min(seen["<"], seen[">"]) > 0.1 * seen.total():
            pairs.append((a, b))
    return pairs
