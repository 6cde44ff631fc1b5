"""Find the stretches of a text that could state a value, each with the cells that it could state."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Callable, Container, Sequence
from typing import NamedTuple

from c2t.facts.cells import Cell, CellValue, Field, sole_numbers
from c2t.facts.forms import LEARNT, NEAR
from c2t.facts.numbers import read_numbers
from c2t.records import Example
from c2t.tokens import Tokeniser, key

Keys = tuple[str, ...]
LIST = "list"
_FEW_RECORDS = 4  # among more records of a type, a number can only be of one that the text has just named
_LIST_GAP = 2


class Surface(NamedTuple):
    """One way that a value may show in a text."""

    keys: Keys
    form: str
    probability: float  # of these words, given the value and the form


class Option(NamedTuple):
    """A cell that a site could state."""

    cell: Cell
    field: Field
    form: str
    probability: float
    relation: str  # of the cell's record to the records that the text names nearby


class Site(NamedTuple):
    """The tokens `start:end`, which are a number or a wording of some value."""

    start: int
    end: int
    numeric: bool
    options: list[Option]


class SiteFinder(NamedTuple):
    """`surfaces` gives the ways that a field's value may show; `near` holds the fields whose numbers may be inexact."""

    tokeniser: Tokeniser
    surfaces: Callable[[Field, CellValue], Sequence[Surface]]
    near: Container[Field] | None  # None allows any

    def find(self, example: Example, cells: Sequence[Cell], tokens: Sequence[str]) -> list[Site]:
        """Sites in text order. They do not overlap: the longer one wins."""
        keys = [key(token) for token in tokens]
        numbers = {(start, end): value for start, end, value in read_numbers(tokens)}
        found = self._occurrences(example, cells, keys)
        for start, end in [(s, e) for s, e in found if e == s + 1 and tokens[s] in ("a", "i", "I")]:
            del found[start, end]  # the grade A has a capital
        copies = [span for span, options in found.items() if span[1] > span[0] + 1 and _is_ruled(options)]
        for start, end in [span for span, options in found.items() if copies and not _is_ruled(options)]:
            if any(s < start < e < end or start < s < end < e for s, e in copies):
                del found[start, end]  # a learnt wording may hold a copy, but not cut into one
        for span in numbers:
            found.setdefault(span, [])
        taken = bytearray(len(keys))
        spans = []
        for start, end in sorted(found, key=lambda span: (span[0] - span[1], span[0])):
            if not any(taken[start:end]):
                taken[start:end] = b"\1" * (end - start)
                spans.append((start, end))
        spans.sort()
        named = _Named(
            example, [(s, found[s, e]) for s, e in spans if (s, e) not in numbers], self.tokeniser.sentences(tokens)
        )
        inexact = self._inexact(example) if numbers else []
        sites = []
        for span in spans:
            options = found[span] + (_near(inexact, numbers[span]) if span in numbers else [])
            related = [
                Option(*o[:4], r) for o in options if (r := named.relation(o.cell.record, span[0], span in numbers))
            ]
            sites.append(Site(*span, span in numbers, related))
        return sites

    def _occurrences(
        self, example: Example, cells: Sequence[Cell], keys: list[str]
    ) -> dict[tuple[int, int], list[Option]]:
        positions: dict[str, list[int]] = defaultdict(list)
        for position, word in enumerate(keys):
            positions[word].append(position)
        found: dict[tuple[int, int], list[Option]] = defaultdict(list)

        def spans(field: Field, value: CellValue) -> list[tuple[int, int, Surface]]:
            return [
                (start, start + len(surface.keys), surface)
                for surface in self.surfaces(field, value)
                for start in positions.get(surface.keys[0], ())
                if len(surface.keys) == 1 or tuple(keys[start : start + len(surface.keys)]) == surface.keys
            ]

        for cell in cells:
            field = (example.records[cell.record].type, cell.field)
            if type(cell.value) is tuple:
                items = sorted((start, end) for item in cell.value for start, end, _ in spans(field, item))
                for span in _runs(items, len(cell.value)):
                    found[span].append(Option(cell, field, LIST, 1.0, ""))
            else:
                for start, end, surface in spans(field, cell.value):
                    found[start, end].append(Option(cell, field, surface.form, surface.probability, ""))
        return found

    def _inexact(self, example: Example) -> list[tuple[Cell, Field]]:
        """Cells that a text may misquote."""
        whole = ((cell, (example.records[cell.record].type, cell.field)) for cell in sole_numbers(example))
        return [(cell, field) for cell, field in whole if self.near is None or field in self.near]


def _is_ruled(options: Sequence[Option]) -> bool:
    return any(option.form != LEARNT for option in options)


def _near(inexact: Sequence[tuple[Cell, Field]], number: float) -> list[Option]:
    errors = [(cell, field, abs(cell.value - number)) for cell, field in inexact]  # type: ignore[operator]
    return [
        Option(cell, field, NEAR, 0.15 * 0.7 ** (error - 1), "") for cell, field, error in errors if 1 <= error <= 9
    ]


def _runs(items: Sequence[tuple[int, int]], size: int) -> list[tuple[int, int]]:
    """Stretches in which half or more of a list's items follow each other, in any order."""
    runs: list[list[int]] = []
    for start, end in items:
        if runs and start <= runs[-1][1] + _LIST_GAP:
            runs[-1][1:] = [max(end, runs[-1][1]), runs[-1][2] + 1]
        else:
            runs.append([start, end, 1])
    return [(start, end) for start, end, count in runs if 2 * count >= size]


class _Named:
    """Where a text names each record that has peers: by words that fit no other record of its type."""

    def __init__(
        self, example: Example, words: list[tuple[int, list[Option]]], sentences: list[tuple[int, int]]
    ) -> None:
        self.records = example.records
        self.peers = Counter(record.type for record in example.records)
        self.starts = [start for start, _ in sentences]
        self.names: dict[str, list[tuple[int, int]]] = defaultdict(list)
        self.cache: dict[tuple[str, int], dict[int, str]] = {}
        for start, options in words:
            owners = {option.cell.record for option in options}
            if len(owners) == 1 and self.records[owner := owners.pop()].entity:
                self.names[self.records[owner].type].append((start, owner))

    def relation(self, record: int, position: int, numeric: bool) -> str:
        """How a record stands to the names around a position; empty if a number there cannot be its."""
        record_type = self.records[record].type
        if self.peers[record_type] == 1:
            return "only"
        if not self.records[record].entity:
            return f"number {min(sum(other.type == record_type for other in self.records[:record]), 5)}"
        if (record_type, position) not in self.cache:
            self.cache[record_type, position] = self._relations(self.names[record_type], position)
        unnamed = "" if numeric and self.peers[record_type] > _FEW_RECORDS else "unnamed"
        return self.cache[record_type, position].get(record, unnamed)

    def _relations(self, names: list[tuple[int, int]], position: int) -> dict[int, str]:
        sentence = bisect_right(self.starts, position)
        start = self.starts[sentence - 1]
        end = self.starts[sentence] if sentence < len(self.starts) else float("inf")
        before = [record for at, record in names if start <= at < position]
        earlier = [record for at, record in names if at < start][-1:]
        relations = dict.fromkeys(earlier, "displaced" if before else "carried")
        relations |= {record: "after" for at, record in names if position < at < end}
        return relations | dict.fromkeys(before, "before") | dict.fromkeys(before[-1:], "last")
