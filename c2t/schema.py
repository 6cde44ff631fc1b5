"""The record types and fields of a corpus, and the kind of each field."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Self

from msgspec import Struct, structs

from c2t.errors import C2TError, suggestion
from c2t.progress import log
from c2t.readers import limits
from c2t.readers.cells import ROW
from c2t.records import Example, Kind, PlanItem, Record, Scalar, Value, record_of
from c2t.sampling import sampled
from c2t.seen import Seen

_KIND_SAMPLE = 2000
_WARNINGS = 10_000  # a stream of ever new names must not fill the memory
_QUOTED = 0.9  # a field is a free string if this share of its values stands word for word in the texts


class Schema(Struct, frozen=True, dict=True):
    """For each record type, its fields in the order of the data, with their kinds and what they held."""

    types: dict[str, dict[str, Kind]]
    seen: dict[str, dict[str, Seen]] = {}

    @classmethod
    def infer(cls, examples: Sequence[Example]) -> Self:
        """Take declared kinds as they are, and infer the others from the values and the texts."""
        uses = Counter([id(record) for example in examples for record in example.records])  # readers share records
        columns: dict[str, dict[str, _Column]] = defaultdict(dict)
        declared: dict[str, dict[str, Kind]] = defaultdict(dict)
        records: Counter[str] = Counter()
        for example in examples:
            for record in example.records:
                if count := uses.pop(id(record), 0):
                    fields = columns[record.type]
                    if not record.fields.keys() <= fields.keys():
                        fields = columns[record.type] = _with_new(fields, list(record.fields))
                    for name, value in record.fields.items():
                        limits.check_value(example, name, value)
                        fields[name].add(value, count)
                        fields[name].filled += count
                    records[record.type] += count
                    declared[record.type].update(record.kinds or {})
        strings = _free_strings(sampled(examples, _KIND_SAMPLE))

        def kind(record_type: str, name: str) -> Kind:
            if name in declared[record_type]:
                return declared[record_type][name]
            if columns[record_type][name].classes <= {int, float}:
                return "number"
            return "string" if (record_type, name) in strings else "category"

        return cls(
            {t: {name: kind(t, name) for name in fields} for t, fields in columns.items()},
            {
                t: {name: Seen.of(c.counts, c.classes, c.filled == records[t]) for name, c in fields.items()}
                for t, fields in columns.items()
            },
        )

    def conform(self, example: Example, warned: set[str]) -> Example:
        """An example in this schema's spelling, ready to decode.

        Names and known values match in any letter case. What the schema lacks stays in the example and gets a
        warning, unless the same one is in `warned`.
        """
        check_example(limits.check(example))
        records = [self._conformed(example, record) for record in example.records]
        plan = example.plan and [[_plan_item(item, records) for item in sentence] for sentence in example.plan]
        for message in self.unknown(records):
            if message not in warned and len(warned) < _WARNINGS:
                warned.add(message)
                log.warning("%s: %s", example.where, message)
        return structs.replace(example, records=records, plan=plan)

    def unified(self, examples: list[Example]) -> list[Example]:
        """The same list, unless its files spell a field in several ways; then with the first spelling throughout."""
        usual = {t: {folded(name): name for name in reversed(names)} for t, names in self.types.items()}
        if all(len(usual[t]) == len(names) for t, names in self.types.items()):
            return examples

        def respelt(record: Record) -> Record:
            fields = {usual[record.type][folded(name)]: value for name, value in record.fields.items()}
            return structs.replace(record, fields=fields) if len(fields) == len(record.fields) else record

        return [structs.replace(example, records=list(map(respelt, example.records))) for example in examples]

    def unknown(self, records: Sequence[Record]) -> Iterator[str]:
        """A message for each record type and field that the training data did not have."""
        for record in records:
            known = self.types.get(record.type)
            if known is None:
                yield f"record type {record.type!r} was not in the training data{_hint(record.type, *self.types)}"
            elif not record.fields.keys() <= known.keys():
                owner = "" if record.type == ROW else f" of {record.type!r}"
                for name in (name for name in record.fields if name not in known):
                    yield f"field {name!r}{owner} was not in the training data{_hint(name, *known)}"

    def _conformed(self, example: Example, record: Record) -> Record:
        record_type = record.type if record.type in self.types else self._known_type(record)
        seen = self.seen.get(record_type, {})
        fields = {}
        for given, value in record.fields.items():
            limits.check_value(example, given, value)
            name = given if given in seen else _spelling(given, *seen)
            if name in fields:
                raise C2TError(f"{example.where}: two fields of {record.type!r} are both {name!r}")
            fields[name] = seen[name].fit(value) if name in seen else value
        if record.type == ROW and fields and seen.keys().isdisjoint(fields):
            expected = ", ".join(seen) or f"records of the types {', '.join(self.types)}"
            raise C2TError(f"{example.where}: none of the row's fields was in the training data, which had {expected}")
        fields = {name: fields[name] for name in seen if name in fields} | fields  # in the order of training
        return Record(record_type, fields, record.entity, record.kinds)

    def _known_type(self, record: Record) -> str:
        """A table names no type, so its rows are of the only type with their fields, and the reverse."""
        if len(self.types) == 1 and ROW in (record.type, *self.types):
            [(only, known)] = self.types.items()
            if record.type == ROW or any(_spelling(name, *known) in known for name in record.fields):
                return only
        return _spelling(record.type, *self.types)


class _Column:
    def __init__(self) -> None:
        self.counts: Counter[Scalar] = Counter()
        self.classes: set[type] = set()
        self.filled = 0

    def add(self, value: Value, count: int) -> None:
        self.classes.add(type(value))
        if isinstance(value, list):
            for item in value:
                self.add(item, count)
        else:
            self.counts[value] += count


def _with_new(columns: dict[str, _Column], names: list[str]) -> dict[str, _Column]:
    """Each new field goes after the one before it in this record, since earlier records may have left it empty."""
    order = list(columns)
    for position, name in enumerate(names):
        if name not in columns:
            twins = [other for other in order if folded(other) == folded(name)]  # the first spelling stays first
            before = [*twins, *names[:position][-1:]]
            order.insert(max(map(order.index, before), default=-1) + 1, name)
    return {name: columns.get(name) or _Column() for name in order}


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


def _plan_item(item: PlanItem, records: Sequence[Record]) -> PlanItem:
    return item if isinstance(item, int) else (item[0], _spelling(item[1], *records[item[0]].fields))


def folded(name: str) -> str:
    """A name without its letter case, and with a space for each run of spaces, underscores and hyphens."""
    return " ".join(re.sub("[_-]", " ", name).split()).casefold()


@lru_cache(maxsize=1 << 12)
def _spelling(name: str, *known: str) -> str:
    return name if name in known else next((other for other in known if folded(other) == folded(name)), name)


@lru_cache(maxsize=1 << 12)
def _hint(name: str, *known: str) -> str:
    return suggestion(name, known)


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
