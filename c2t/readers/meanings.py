"""Tables of meanings in the style of the E2E challenge: `slot[value], ...` or `act(slot[value], ...)`."""

import re
from collections.abc import Iterator

from c2t.readers.source import Source
from c2t.records import Record, Value

COLUMNS = ("mr", "meaning_representation", "meaning representation")
TEXT_COLUMNS = ("ref", "reference", "human_reference", "target")
_ACT = re.compile(r"([\w?-]+)\s*\((.*)\)", re.S)
_SLOT = re.compile(r"\s*([^\[\],]+?)\s*\[([^\]]*)\]\s*,?")


def record(source: Source, line: int, meaning: str) -> Record:
    """A slot without a value is one that the text asks about, and holds "?". A repeated slot holds a list."""
    act = _ACT.fullmatch(meaning)
    values: dict[str, list[str]] = {}
    for slot, value in _slots(source, line, act[2].strip() if act else meaning):
        values.setdefault(slot, []).append(value or "?")
    fields: dict[str, Value] = {slot: [*given] if len(given) > 1 else given[0] for slot, given in values.items()}
    return Record(act[1] if act else "inform", fields)


def _slots(source: Source, line: int, slots: str) -> Iterator[tuple[str, str]]:
    position = 0
    while position < len(slots):
        if not (match := _SLOT.match(slots, position)):
            raise source.error(line, f"expected slot[value], not {slots[position:].strip()[:40]!r}")
        yield match[1], match[2].strip()
        position = match.end()
