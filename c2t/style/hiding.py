"""Hidden fields and records are taken out of the input, so that no system can state them."""

from typing import NamedTuple, Self

from msgspec import structs

from c2t.errors import C2TError
from c2t.generation import Generation, Span
from c2t.records import Example, Plan, PlanItem, record_of
from c2t.style.rules import Style


class Shown(NamedTuple):
    """What a system is given of an example."""

    example: Example
    indexes: list[int]  # of its records in the whole example

    @classmethod
    def of(cls, example: Example, style: Style) -> Self:
        """A record goes with the last of its fields."""
        if not style.hide:
            return cls(example, list(range(len(example.records))))
        records, indexes = [], []
        for index, record in enumerate(example.records):
            fields = {name: value for name, value in record.fields.items() if not style.hides(record.type, name)}
            if fields or not (record.fields or style.hides(record.type, None)):
                gone = [value for name, value in record.fields.items() if name not in fields]
                entity = None if record.entity in gone else record.entity
                records.append(structs.replace(record, fields=fields, entity=entity))
                indexes.append(index)
        if not records:
            raise C2TError(f"{example.where}: the style hides all that the example holds")

        def is_shown(item: PlanItem) -> bool:
            hidden = not isinstance(item, int) and style.hides(example.records[item[0]].type, item[1])
            return record_of(item) in indexes and not hidden

        kept = [items for sentence in example.plan or () if (items := list(filter(is_shown, sentence)))]
        plan = _renumbered(kept, {old: new for new, old in enumerate(indexes)}) or None
        return cls(structs.replace(example, records=records, plan=plan), indexes)

    def restored(self, generation: Generation) -> Generation:
        """A text about the shown records, with the indexes that they have in the whole example."""
        old = dict(enumerate(self.indexes))
        if self.indexes[-1] == len(old) - 1:
            return generation
        spans = [
            Span(s.start, s.end, old[s.record], s.field, tuple((old[index], field) for index, field in s.sources))
            for s in generation.spans
        ]
        return structs.replace(generation, plan=_renumbered(generation.plan, old), spans=spans, details={})


def _renumbered(plan: Plan, to: dict[int, int]) -> Plan:
    return [[to[item] if isinstance(item, int) else (to[item[0]], item[1]) for item in sentence] for sentence in plan]
