"""What a field held in training: enough to read a new value in the same way, and to tell when it is unusual."""

from collections import Counter
from functools import cached_property
from typing import Literal, Self

from msgspec import Struct

from c2t.facts.cells import as_date
from c2t.readers import cells
from c2t.readers.dates import read_date, serial_date
from c2t.readers.numbers import read_number
from c2t.records import Scalar, Value

Holds = Literal["numbers", "truths", "dates", "words", "mixed"]

_MOST_WORDS = 2000
_OPEN = 0.1  # new values are no news where this share of the training cells had a value of their own (Good-Turing)
_FEW = 12


class Seen(Struct, omit_defaults=True, dict=True):
    """The values of one field; for a field of lists, their items."""

    holds: Holds
    listed: bool = False
    always: bool = False  # every record of its type had it
    span: tuple[int | float, int | float] | None = None  # the lowest and highest number
    words: list[str] | None = None  # the commonest first; None where new ones are usual

    @cached_property
    def _spellings(self) -> dict[str, str]:
        """Each known word by itself, and by its case-folded form."""
        words = self.words or []
        return {word.casefold(): word for word in reversed(words)} | {word: word for word in words}

    @classmethod
    def of(cls, counts: Counter[Scalar], classes: set[type], always: bool) -> Self:
        """From the count of each value, and the classes of the values and their items."""
        numbers = [value for value in counts if isinstance(value, int | float) and not isinstance(value, bool)]
        words = [value for value, _ in counts.most_common() if isinstance(value, str)]
        single = sum(counts[word] == 1 for word in words)
        closed = len(words) <= _FEW and single < counts.total() / 2
        closed |= len(words) <= _MOST_WORDS and single < _OPEN * counts.total()
        holds = _holds(classes - {list}, words)
        return cls(
            holds,
            list in classes,
            always,
            (min(numbers), max(numbers)) if numbers else None,
            words if closed and holds != "dates" else None,
        )

    def fit(self, value: Value) -> Value:
        """A value as the training file would have had it. One row alone cannot show that its 12345 is a code."""
        if isinstance(value, list):
            items = [self._fit(item) for item in value]
            return items if self.listed or len(items) != 1 else items[0]
        if not self.listed:
            return self._fit(value)
        parts = cells.maybe_listed(value) if isinstance(value, str) else None
        if parts and any(part.casefold() in self._spellings for part in parts):
            return [self._fit(part) for part in parts]
        return [self._fit(value)]

    def surprise(self, value: Scalar) -> str | None:
        """What is unusual about a value, as the end of a sentence that starts with it."""
        if isinstance(value, str):
            if self.holds == "numbers":
                return "is not a number"
            if self.holds == "dates" and not as_date(value):
                return "is not a date"
            return None if self.words is None or value in self._spellings else "was not in the training data"
        if self.span and not isinstance(value, bool) and not self.span[0] <= value <= self.span[1]:
            return f"is outside the training range, {self.span[0]} to {self.span[1]}"
        return None

    def _fit(self, value: Scalar) -> Scalar:
        if isinstance(value, str):
            if known := self._spellings.get(value) or self._spellings.get(value.casefold()):
                return known
            if self.holds == "truths" and (truth := cells.truth(value)) is not None:
                return truth
            readings: set[Scalar] = set()
            if self.holds == "numbers" and (spelt := read_number(value)):
                readings.update(spelt.values.values())
            elif self.holds == "dates":
                readings.update(read_date(value).values())
            return readings.pop() if len(readings) == 1 else value
        if self.holds == "dates":
            return serial_date(value) or str(value)
        if self.holds != "words":
            return value
        if isinstance(value, bool):
            return next((word for word in self.words or () if cells.truth(word) is value), "yes" if value else "no")
        return str(value)


def _holds(classes: set[type], words: list[str]) -> Holds:
    if classes == {str}:
        return "dates" if all(map(as_date, words)) else "words"
    return "numbers" if classes <= {int, float} else "truths" if classes == {bool} else "mixed"
