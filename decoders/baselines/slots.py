r"""The text of a template's sentence: words, `{slots}`, `{tests}` and `[choices]`.

    {team}             the entity of the record in that role
    {team.PTS}         one of its fields; {house.price:,} groups thousands, {house.acres:.1f} fixes the decimals
    {house.beds>1}     a test (= != < <= > >=), which writes nothing
    [one|another]      the first alternative whose slots are filled and whose tests hold, or else nothing
    \[                 the character itself

The language has no calls, loops or attribute access, so a template cannot run code, and filling it takes one pass.
"""

import operator
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from c2t.facts.cells import ENTITY
from c2t.records import Record, Value

_DEEPEST = 8
_PART = re.compile(r"\\(?P<escaped>.)|\{(?P<slot>[^{}]*)\}|(?P<mark>[][|{}\\])|(?P<words>[^][|{}\\]+)", re.DOTALL)
_SLOT = re.compile(
    r"(?P<role>[^.:=<>!]+)(?:\.(?P<field>[^:=<>!]+))?(?::(?P<format>,|,?\.\df)|(?P<test>!=|[<>]=?|=)(?P<operand>.+))?"
)
_NUMBER = re.compile(r"-?\d+(\.\d+)?")
_TESTS = {"=": operator.eq, "!=": operator.ne, "<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


class Slot(NamedTuple):
    """A cell to write or, given `test`, to compare with `operand`."""

    role: str
    field: str
    format: str = ""
    test: str = ""
    operand: str = ""


class Choice(NamedTuple):
    """Alternatives, in order of preference."""

    alternatives: list[list["Part"]]


Part = str | Slot | Choice


class Piece(NamedTuple):
    """Characters of the output, with the (record, field) that they come from."""

    text: str
    cell: tuple[int, str] | None


def parse(text: str) -> list[Part]:
    """The parts of a sentence. Raises `ValueError` with the cause."""
    open_choices = [Choice([[]])]
    for match in _PART.finditer(text):
        mark, inside = match["mark"], len(open_choices) > 1
        current = open_choices[-1].alternatives[-1]
        if mark == "[":
            if len(open_choices) > _DEEPEST:
                raise ValueError(f"brackets are nested more than {_DEEPEST} deep")
            open_choices.append(Choice([[]]))
            current.append(open_choices[-1])
        elif mark == "|" and inside:
            open_choices[-1].alternatives.append([])
        elif mark == "]" and inside:
            open_choices.pop()
        elif mark:
            raise ValueError(f"a stray {mark} at character {match.start() + 1}; write \\{mark} for the character")
        else:
            current.append(match["escaped"] or match["words"] or _slot(match["slot"]))
    if len(open_choices) > 1:
        raise ValueError("a [ is never closed")
    return open_choices[0].alternatives[0]


def slots(parts: Sequence[Part]) -> Iterator[Slot]:
    """Every slot and test, at any depth."""
    for part in parts:
        if isinstance(part, Slot):
            yield part
        elif isinstance(part, Choice):
            for alternative in part.alternatives:
                yield from slots(alternative)


def fill(parts: Sequence[Part], cast: Mapping[str, int], records: Mapping[int, Record]) -> list[Piece] | None:
    """The parts with the record of each role put in; None if a slot is empty or a test fails.

    Plain words that follow a test are traced to the cell that it read.
    """
    pieces: list[Piece] = []
    tested = None
    for part in parts:
        if isinstance(part, str):
            pieces.append(Piece(part, tested))
        elif isinstance(part, Choice):
            filled = (fill(alternative, cast, records) for alternative in part.alternatives)
            pieces += next((found for found in filled if found is not None), [])
        else:
            value = cell_value(records[cast[part.role]], part.field) if part.role in cast else None
            if value is None or (part.test and not holds(value, part.test, part.operand)):
                return None
            cell = cast[part.role], part.field
            tested = cell if part.test else None
            if not part.test:
                pieces.append(Piece(written(value, part.format), cell))
    return pieces


def cell_value(record: Record, field: str) -> Value | None:
    """A field's value, or the record's entity."""
    return record.entity if field == ENTITY else record.fields.get(field)


def written(value: Value, number_format: str = "") -> str:
    """A value as it stands in a text."""
    if isinstance(value, list):
        return ", ".join(written(item, number_format) for item in value)
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, str):
        return value
    return format(int(value) if value % 1 == 0 else value, number_format)


def holds(value: Value, test: str, operand: str) -> bool:
    """Compare as numbers if both are, else as words in any letter case. Words are neither above nor below a number."""
    word = written(value)
    if not _NUMBER.fullmatch(operand):
        return _TESTS[test](word.casefold(), operand.casefold())
    return _TESTS[test](float(word) if _NUMBER.fullmatch(word) else float("nan"), float(operand))


def _slot(text: str) -> Slot:
    match = _SLOT.fullmatch(text)
    if not match:
        raise ValueError(f"{{{text}}} is not of the form {{role.field}}, {{role.field:,.2f}} or {{role.field=value}}")
    role, field, number_format, test, operand = (group.strip() for group in match.groups(""))
    return Slot(role, field or ENTITY, number_format, test, operand)
