"""What a system is asked for, and what it gives back."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from msgspec import Struct

from c2t.records import Plan, PlanItem
from c2t.tokens import Tokeniser


class Span(Struct, omit_defaults=True, gc=False):
    """The characters `start:end` of a text come from a record; `field` is None for words about it as a whole."""

    start: int
    end: int
    record: int
    field: str | None
    sources: tuple[tuple[int, str], ...] = ()  # the cells that a derived value was computed from


class Generation(Struct, omit_defaults=True):
    """A text, with where its words came from."""

    id: str
    text: str
    plan: Plan
    spans: list[Span]
    score: float | None = None
    details: dict[str, Any] = {}  # particular to a system: "dependencies", "plan_tree", "dynamic_plan"


class TokenSpan(NamedTuple):
    """A `Span` in token positions."""

    start: int
    end: int
    record: int
    field: str | None
    sources: tuple[tuple[int, str], ...] = ()


def trace(
    example_id: str, tokens: Sequence[str], spans: Sequence[TokenSpan], tokeniser: Tokeniser, text: str | None = None
) -> Generation:
    """Join tokens into a text, with character spans and a plan of the records in each sentence.

    The plan of a text about one record lists its fields.
    `text` is given when the tokens were split from an existing text, whose characters the spans then count.
    """
    text, offsets = tokeniser.join(tokens) if text is None else (text, tokeniser.offsets(text))
    plan: Plan = []
    by_field = len({span.record for span in spans}) == 1
    for start, end in tokeniser.sentences(tokens):
        inside = [span for span in spans if start <= span.start < end]
        cells: list[PlanItem] = [(span.record, span.field) for span in inside if by_field and span.field]
        if items := dict.fromkeys(cells or [span.record for span in inside]):
            plan.append(list(items))
    characters = [Span(offsets[s.start][0], offsets[s.end - 1][1], s.record, s.field, s.sources) for s in spans]
    return Generation(example_id, text, plan, characters)
