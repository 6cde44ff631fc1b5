"""The record types and fields of a corpus, and the kind of each field."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Self

from msgspec import Struct, structs

from c2t.errors import C2TError, suggestion
from c2t.progress import log
from c2t.records import Example, Kind, Record, record_of

_KIND_SAMPLE = 2000
_QUOTED = 0.9  # a field is a free string if this share of its values stands word for word in the texts


class Schema(Struct, frozen=True, dict=True):
    """For each record type, its fields in the order first seen, with their kinds."""

    types: dict[str, dict[str, Kind]]

    @classmethod
    def infer(cls, examples: Sequence[Example]) -> Self:
        """Take declared kinds as they are, and infer the others from the values and the texts."""
        classes: dict[str, dict[str, set[type]]] = defaultdict(lambda: defaultdict(set))
        declared: dict[str, dict[str, Kind]] = defaultdict(dict)
        for example in examples:
            for record in example.records:
                fields = classes[record.type]
                for name, value in record.fields.items():
                    fields[name].add(type(value))
                if record.kinds:
                    declared[record.type].update(record.kinds)
        strings = _free_strings(examples[:: len(examples) // _KIND_SAMPLE + 1])

        def kind(record_type: str, name: str) -> Kind:
            if name in declared[record_type]:
                return declared[record_type][name]
            if classes[record_type][name] <= {int, float}:
                return "number"
            return "string" if (record_type, name) in strings else "category"

        return cls({t: {name: kind(t, name) for name in fields} for t, fields in classes.items()})

    def conform(self, example: Example, warned: set[str]) -> Example:
        """An example in this schema's spelling, ready to decode.

        Names match in any letter case. What the schema lacks stays in the example and gets a warning, unless the
        same one is in `warned`.
        """
        check_example(example)
        if all(r.type in self.types and r.fields.keys() <= self.types[r.type].keys() for r in example.records):
            return example
        unknown: list[str] = []
        records = [self._respell(record, unknown) for record in example.records]
        for message in unknown:
            if message not in warned:
                warned.add(message)
                log.warning("%s: %s", example.where, message)
        return structs.replace(example, records=records)

    def _respell(self, record: Record, unknown: list[str]) -> Record:
        record_type = _spelling(record.type, list(self.types))
        if record_type not in self.types:
            unknown.append(
                f"record type {record_type!r} was not in the training data{suggestion(record_type, self.types)}"
            )
            return record
        known = list(self.types[record_type])
        fields = {_spelling(name, known): value for name, value in record.fields.items()}
        unknown.extend(
            f"field {name!r} of {record_type!r} was not in the training data, so no text states it"
            + suggestion(name, known)
            for name in fields
            if name not in known
        )
        return structs.replace(record, type=record_type, fields=fields)


def check_example(example: Example) -> None:
    """Refuse an example without records, or whose plan or alignment points outside them."""
    if not example.records:
        raise C2TError(f"{example.where}: the example has no records")
    for name, plan in (("plan", example.plan), ("alignment", example.alignment)):
        for item in (item for sentence in plan or () for item in sentence):
            if not 0 <= record_of(item) < len(example.records):
                last = len(example.records) - 1
                raise C2TError(
                    f"{example.where}: the {name} names record {record_of(item)}, but they run from 0 to {last}"
                )


def _spelling(name: str, known: list[str]) -> str:
    if name in known:
        return name
    return next((other for other in known if other.casefold() == name.strip().casefold()), name)


def _free_strings(examples: Sequence[Example]) -> set[tuple[str, str]]:
    """Fields that the texts quote, or whose values hardly ever recur."""
    values: dict[tuple[str, str], list[str]] = defaultdict(list)
    quoted: Counter[tuple[str, str]] = Counter()
    for example in examples:
        text = " ".join(example.text).lower()
        for record in example.records:
            for name, value in record.fields.items():
                if isinstance(value, str):
                    values[record.type, name].append(value)
                    quoted[record.type, name] += len(value) > 1 and value.lower() in text
    return {
        field
        for field, seen in values.items()
        if quoted[field] >= _QUOTED * len(seen) or (len(seen) >= 20 and len(set(seen)) > 0.8 * len(seen))
    }
