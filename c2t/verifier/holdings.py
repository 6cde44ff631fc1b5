"""What an input bears out: for each cell, the numbers and words that would state it."""

from collections import defaultdict
from collections.abc import Container, Iterable, Mapping
from functools import lru_cache
from string import ascii_lowercase

from c2t.facts import english
from c2t.facts.cells import DIFFERENCE, RANK, Cell, CellValue, Field, derived_cells, given_cells
from c2t.facts.forms import is_rounding, number_in, renderings
from c2t.facts.numbers import numeral
from c2t.records import Example, Scalar
from c2t.tokens import GLUE

Key = float | str
"""A number, or words without their case and spacing."""

EXACT = "exact"
NEAR = "near"
"""How the fits start that training allows for, and that are never true."""
_CLOCK = "clock"
_DISTANCES = (1, 3, 9)


def key_of(value: Scalar) -> Key:
    """One key for the spellings of a value."""
    if isinstance(value, bool):
        return "yes" if value else "no"
    number = numeral(value) if isinstance(value, str) else value
    if number is not None:
        return float(number)
    text = str(value).lower()
    return "".join(character for character in text if character not in f" _-{GLUE}") or text


def items(value: CellValue) -> Iterable[Scalar]:
    """The values of a list, or the one value."""
    return value if isinstance(value, tuple) else (value,)


@lru_cache(maxsize=1 << 16, typed=True)
def fits(value: CellValue, near: bool = False) -> Mapping[Key, tuple[str, ...]]:
    """The keys that a text may give for a value, each with how it fits: `EXACT`, a rounding, or if asked, `NEAR`."""
    found: dict[Key, set[str]] = defaultdict(set)
    for item in items(value):
        found[key_of(item)].add(EXACT)
        number = number_in(item)
        for form, text in renderings(item).items():
            clock = form.startswith(_CLOCK)
            if number is None or clock:
                found[key_of(text)].add(EXACT)
            amount = numeral(text.replace(" ", "").rstrip(ascii_lowercase))  # the number that a reader sees in "450k"
            if amount is not None and (number is not None or clock):
                found[float(amount)].add(_CLOCK if clock else _fit(form.partition(" [")[0]))
        if item in english.MONTHS:
            found[float(english.MONTHS.index(item) + 1)].add(EXACT)
        if near and number is not None and number == int(number):
            for distance in _DISTANCES:
                for offset in range(-distance, distance + 1):
                    found[float(number + offset)].add(f"{NEAR} {distance}")
    return {key: tuple(sorted(ways)) for key, ways in found.items()}


def _fit(form: str) -> str:
    """Fewer decimals, or "1.2 million", is true of any field; other roundings and percentages must be its custom."""
    harmless = form.startswith("round in") or form in ("round", "round 0.1", "round 0.01")
    return form if (is_rounding(form) and not harmless) or form == "percent" else EXACT


def cells_of(example: Example, derived: Container[Field] | None) -> list[Cell]:
    """The given cells, the parts of dates, and differences, which belong to both of their records.

    Ranks are left out: a text ranks within groups that the records do not declare.
    """
    cells = given_cells(example)
    for cell in derived_cells(example, derived):
        if cell.field.endswith(DIFFERENCE):
            cells += [cell._replace(record=record) for record, _ in cell.sources]
        elif not cell.field.endswith(RANK):
            cells.append(cell)
    return cells
