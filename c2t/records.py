"""Examples: records, with the texts that describe them."""

from typing import Literal

from msgspec import Struct

Scalar = str | int | float | bool
Value = Scalar | list[Scalar]
Kind = Literal["number", "category", "string", "symbol"]

PlanItem = int | tuple[int, str]
"""A record's index, or one of its fields."""
Plan = list[list[PlanItem]]
"""What each sentence mentions."""


class Record(Struct, omit_defaults=True, gc=False):
    """One row of the input. An empty field is absent from `fields`."""

    type: str
    fields: dict[str, Value]
    entity: str | None = None
    kinds: dict[str, Kind] | None = None  # declared kinds; the others are inferred


class Example(Struct, omit_defaults=True, gc=False):
    """Records and their reference texts."""

    id: str
    records: list[Record]
    text: list[str] = []
    alignment: Plan | None = None  # of the first reference
    plan: Plan | None = None
    tags: list[str] | None = None  # a part of speech for each space-separated token of the first reference
    origin: str = ""  # "file:line", for messages

    @property
    def where(self) -> str:
        """How a message names this example."""
        return self.origin or f"example {self.id}"


def record_of(item: PlanItem) -> int:
    """The index of the record that a plan item names."""
    return item if isinstance(item, int) else item[0]
