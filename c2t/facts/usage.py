"""What a lexicon stores: counts of how the training texts write each field."""

from msgspec import Struct

from c2t.facts.cells import CellValue, Field
from c2t.facts.forms import number_in

FEW_VALUES = 8


class FieldUsage(Struct, omit_defaults=True):
    """How one field is written. Values are keyed by `value_key`, and wordings are tokens joined by spaces."""

    values: int = 0  # how many different ones it had
    stated: float = 0.0  # the share of its cells that texts state
    repeated: float = 0.0  # the share of its mentions that state a cell again
    derived: bool = False
    listed: bool = False  # its values are lists in one string: "PC, Xbox"
    inexact: bool = False  # texts often give a number that is only close
    rounding: str | None = None  # the form that texts round it with
    forms: dict[str, dict[str, float]] = {}  # by `size_of`, and "" for all: the share of mentions that each form fits
    learnt: dict[str, dict[str, int]] = {}  # wordings that no rule gives, to be recognised
    written: dict[str, dict[str, int]] = {}  # wordings that may be written

    @property
    def few_valued(self) -> bool:
        """Such a field is a choice among descriptions, rather than a name or an amount."""
        return self.values <= FEW_VALUES

    @property
    def is_name(self) -> bool:
        """Such a field holds one of many texts, and is nearly always stated. No other word depends on which."""
        return not self.few_valued and self.stated > 0.92 and "text" in self.forms


class Usage(Struct):
    """How a corpus writes its values."""

    fields: dict[str, dict[str, FieldUsage]] = {}
    value_words: frozenset[str] = frozenset()  # words that mostly stand inside a mention
    plain_words: frozenset[str] = frozenset()  # words with a capital or a digit that are yet part of the phrasing
    units: frozenset[str] = frozenset()  # English singulars of what is counted: "a block" states the number 1
    idioms: frozenset[str] = frozenset()  # phrases whose number word is no quantity: "three - point line"
    frames: dict[str, Field] = {}  # phrases whose number is a field's, however far it is from the value
    joiners: tuple[list[str], list[str], list[str]] = ([], [], [])  # the arguments of `forms.listing`


def value_key(value: CellValue) -> str:
    """One key for the spellings of a value: 3 and 3.0, "Yes" and true."""
    if isinstance(value, bool):
        return "yes" if value else "no"
    return str(int(value) if isinstance(value, float) and value.is_integer() else value).strip().lower()


def size_of(value: CellValue) -> str:
    """Small numbers are often spelled out where larger ones are not."""
    number = number_in(value)
    if number is None:
        return "text"
    if number % 1:
        return "fraction"
    return (
        "small" if abs(number) < 10 else "medium" if abs(number) < 1000 else "large" if abs(number) < 10**6 else "huge"
    )
