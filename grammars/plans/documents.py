"""The plan of a training text: which record each stretch of each sentence is about."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from c2t.generation import TokenSpan
from c2t.records import Example, record_of
from c2t.tokens import Tokeniser

Sentences = Sequence[Sequence[str]]
"""A plan: the record types, or the fields of a flat row, that each sentence mentions."""

_Item = tuple[int, str | None]
_FLAT = 0.9


class _Segment(NamedTuple):
    item: _Item
    start: int
    end: int
    size: tuple[int, int]  # its words that state a field, and all its words


class Unit(NamedTuple):
    """The tokens `start:end` are about one record, or one field of a flat row."""

    symbol: str
    start: int
    end: int
    record: int
    rank: int  # among the input's records of this type that the text has not mentioned yet


class Document(NamedTuple):
    """A text with its plan. A sentence that mentions nothing new has no units and is left out."""

    id: str
    tokens: Sequence[str]
    units: list[list[Unit]]
    unmentioned: list[str]  # the symbols of what the input holds besides
    tokeniser: Tokeniser

    @property
    def sentences(self) -> list[list[str]]:
        return [[unit.symbol for unit in sentence] for sentence in self.units]

    def text(self, start: int = 0, end: int | None = None) -> str:
        """The words of some tokens, or of all."""
        return self.tokeniser.join(self.tokens[start:end])[0]


def is_flat(examples: Sequence[Example]) -> bool:
    """Whether the inputs are single rows, so that plans are made of fields."""
    return sum(len(example.records) == 1 for example in examples) >= _FLAT * len(examples)


def document(
    example: Example, tokens: Sequence[str], spans: Sequence[TokenSpan], tokeniser: Tokeniser, by_field: bool = False
) -> Document:
    """The plan that an aligner's spans give, in which nothing is mentioned twice.

    If the example has an alignment with as many sentences as the text, that decides what each sentence mentions, and
    the spans only say where.
    """
    bounds = tokeniser.sentences(tokens)
    ordered = sorted(spans, key=lambda span: span.start)
    found = [_segments(tokens, [s for s in ordered if start <= s.start < end], by_field) for start, end in bounds]
    given = _given(example, by_field)
    if len(given) == len(bounds):
        found = [_place_given(example, items, segments) for items, segments in zip(given, found, strict=True)]
    used: list[_Item] = []
    units: list[list[Unit]] = []
    for (start, end), segments in zip(bounds, _once_each(example, found), strict=True):
        cuts = [start, *(max(_cut(tokens, *pair), start) for pair in pairwise(segments)), end]
        units.append([])
        for segment, (first, last) in zip(segments, pairwise(cuts), strict=False):
            record, field = segment.item
            wanted = example.records[record]
            left = [
                i for i, other in enumerate(example.records) if other.type == wanted.type and (i, field) not in used
            ]
            rank = next(rank for rank, i in enumerate(left) if example.records[i] == wanted)
            used.append((left[rank], field))
            units[-1].append(Unit(field or wanted.type, first, last, left[rank], rank))
    held = [(i, field) for i, record in enumerate(example.records) for field in (record.fields if by_field else [None])]
    unmentioned = [field or example.records[i].type for i, field in held if (i, field) not in used]
    return Document(example.id, tokens, [sentence for sentence in units if sentence], unmentioned, tokeniser)


def _segments(tokens: Sequence[str], spans: Sequence[TokenSpan], by_field: bool) -> list[_Segment]:
    """The segments of one sentence. A lone mark, or a lone word that states no field, belongs to its neighbour."""
    runs: list[tuple[_Item, list[TokenSpan]]] = []
    for span in spans:
        item = span.record, span.field if by_field else None
        if (
            runs
            and runs[-1][0] == item
            and (by_field or not span.field or all(s.field != span.field for s in runs[-1][1]))
        ):
            runs[-1][1].append(span)
        elif span.field or not by_field:
            runs.append((item, [span]))
    segments = []
    for item, run in runs:
        words = [sum(map(_is_word, tokens[span.start : span.end])) for span in run]
        stated = sum(count for count, span in zip(words, run, strict=True) if span.field)
        if stated or sum(words) > 1:
            segments.append(_Segment(item, run[0].start, run[-1].end, (stated, sum(words))))
    return segments


def _cut(tokens: Sequence[str], left: _Segment, right: _Segment) -> int:
    """Words between two segments go to the second, unless a punctuation mark ties them to the first."""
    marks = (i for i in range(right.start, max(left.end, 1) - 1, -1) if not _is_word(tokens[i - 1]))
    return next(marks, min(left.end, right.start))


def _is_word(token: str) -> bool:
    return any(map(str.isalnum, token))


def _given(example: Example, by_field: bool) -> list[list[_Item]]:
    alignment = example.alignment or []
    if not by_field:
        return [list(dict.fromkeys((record_of(item), None) for item in sentence)) for sentence in alignment]
    if any(isinstance(item, int) for sentence in alignment for item in sentence):
        return []
    return [[item for item in sentence if not isinstance(item, int)] for sentence in alignment]


def _place_given(example: Example, items: list[_Item], segments: list[_Segment]) -> list[_Segment]:
    """Each item takes the place of a segment of its own, else of its type, else follows the item listed before it."""
    records, free, placed, start, end = example.records, list(segments), [], 0, 0
    for record, field in items:
        if alike := [s for s in free if s.item[1] == field and records[s.item[0]].type == records[record].type]:
            taken = max(alike, key=lambda segment: (segment.item[0] == record, segment.size))
            free.remove(taken)
            start, end = taken.start, taken.end
        placed.append(_Segment((record, field), start, end, (0, 0)))
    return sorted(placed, key=lambda segment: segment.start)


def _once_each(example: Example, found: list[list[_Segment]]) -> list[list[_Segment]]:
    """A record keeps its largest segment. Words cannot tell equal records apart, so those share their segments."""
    records = example.records
    taken: Counter[_Item] = Counter()
    kept = set()
    places = [(i, j) for i, segments in enumerate(found) for j in range(len(segments))]
    for i, j in sorted(places, key=lambda place: found[place[0]][place[1]].size, reverse=True):
        record, field = found[i][j].item
        group = records.index(records[record]), field
        taken[group] += 1
        if taken[group] == 1 or taken[group] <= records.count(records[record]):
            kept.add((i, j))
    return [[segment for j, segment in enumerate(segments) if (i, j) in kept] for i, segments in enumerate(found)]
