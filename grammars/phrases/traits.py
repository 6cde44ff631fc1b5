"""Describe an input by traits: the values, ranges and ranks that the choice of words may depend on."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple, Self

import numpy as np
from msgspec import Struct

from c2t.facts.cells import CellValue, number_columns, ranks
from c2t.facts.lexicon import Lexicon
from c2t.facts.usage import value_key
from c2t.records import Example, Record
from c2t.sampling import sampled
from grammars.phrases.comparisons import OUTCOMES, Column, comparable, numbers_of, outcome

SINGLE, SEVERAL, NAMED, CROWD = range(4)
"""How a record stands among those of its type. A crowd is more than two named records."""
PRESENT, VALUE, OTHER, RANGE, THIRD, RANK, GROUP_RANK = "present", "=", "other", "range", "third", "rank", "group rank"

_CLOSED = 40  # a field with more values than this has no trait for each
_FEW_NUMBERS = 12
_RANKS = (1, 2, 3, 5, 9)
_SAMPLE = 3000
_CACHE = 1 << 16


class Trait(NamedTuple):
    """A property of a record. `place` counts records of a type that every input has equally many of."""

    type: str
    place: int
    field: str
    test: str
    outcome: str


class Description(NamedTuple):
    """The traits of one input, by number."""

    shared: list[int]  # of all records without a name
    own: list[list[int]]  # of each record that is one of several
    fields: list[dict[str, tuple[int, int]]]  # for each record, the two most telling traits of each field
    modes: list[int]
    groups: list[int]  # named records of one group share a value, such as their side; -1 for none
    group_field: str | None


class Traits(Struct, dict=True):
    """The traits that training inputs had."""

    known: list[Trait]
    modes: dict[str, int]
    placed: frozenset[str]
    cuts: dict[str, dict[str, list[float]]]  # for numbers, where one range ends and the next starts
    closed: dict[str, dict[str, frozenset[str]]]
    compared: list[tuple[Column, Column]] = []

    def __post_init__(self) -> None:
        self._ids = {trait: index for index, trait in enumerate(self.known)}
        self._cache: dict[tuple[str, int, str, CellValue], list[int]] = {}

    @classmethod
    def learn(cls, examples: Sequence[Example], lexicon: Lexicon) -> Self:
        """Find the traits of a sample of examples."""
        sample = sampled(examples, _SAMPLE)
        sizes = Counter(pair for x in sample for pair in Counter(r.type for r in x.records).items())
        entities = {r.type for x in sample for r in x.records if r.entity}
        several = {name for (name, size), count in sizes.items() if size > 1 and count > 1}
        placed = {name for (name, size), count in sizes.items() if size > 1 and count > 0.8 * len(sample)} - entities
        modes = {name: NAMED if name in entities else SEVERAL for name in sorted(several)}
        values: dict[tuple[str, str], Counter[CellValue]] = defaultdict(Counter)
        records = [record for example in sample for record in example.records]
        for record in sampled(records, 10 * _SAMPLE):
            for name, value in record.fields.items():
                values[record.type, name][_single(value)] += 1
        traits = cls([], modes, frozenset(placed), defaultdict(dict), defaultdict(dict))
        for (record_type, name), seen in values.items():
            numbers = [value for value in seen.elements() if type(value) is int or type(value) is float]
            if len(set(numbers)) > _FEW_NUMBERS:
                traits.cuts[record_type][name] = np.unique(np.quantile(numbers, np.arange(1, 12) / 12)).tolist()
            elif len(seen) <= min(_CLOSED, seen.total() / 2) and not lexicon.field(record_type, name).is_name:
                traits.closed[record_type][name] = frozenset(value_key(v) for v, n in seen.items() if n > 1)
        known = dict.fromkeys(Trait(record.type, 0, "", PRESENT, "") for x in examples for record in x.records)
        for record_type, name in dict.fromkeys(
            (r.type, name) for x in examples for r in x.records for name in r.fields
        ):
            places = max((size for kind, size in sizes if kind == record_type), default=1)
            for place in range(places if record_type in placed else 1):
                known |= dict.fromkeys(traits._possible(record_type, place, name))
        crowds = sorted(entities & {name for name, size in sizes if size > 2})
        heads = [t for t in known if t.test == RANK and t.type not in crowds and int(t.outcome) < 2]
        known |= {_inherited(crowd, trait): None for crowd in crowds for trait in heads}
        compared = comparable(sample, entities & several)
        known |= {_comparison(*pair, sign): None for pair in compared for sign in OUTCOMES}
        return cls(list(known), modes, frozenset(placed), dict(traits.cuts), dict(traits.closed), compared)

    def describe(self, example: Example) -> Description:
        """The traits of an input."""
        members: dict[str, list[int]] = defaultdict(list)
        own, fields, modes = [], [], []
        for index, record in enumerate(example.records):
            place = len(members[record.type]) if record.type in self.placed else 0
            members[record.type].append(index)
            found = {
                name: self._of(record.type, place, name, _single(v)) for name, v in record.fields.items() if v != ""
            }
            own.append([trait for traits in (self._of(record.type, 0, "", ""), *found.values()) for trait in traits])
            fields.append({name: (traits[-1], traits[len(traits) > 1]) for name, traits in found.items() if traits})
            modes.append(self.modes.get(record.type, SINGLE))
        shared = list(dict.fromkeys(t for traits, mode in zip(own, modes, strict=True) if mode < NAMED for t in traits))
        numbers = numbers_of(example, ()) if self.compared else {}
        for a, b in self.compared:
            if a in numbers and b in numbers:
                shared.append(self._ids[_comparison(a, b, outcome(numbers[a], numbers[b]))])
        group_field, groups = _groups(example.records, modes)
        for record_type, indices in members.items():
            if self.modes.get(record_type) == NAMED:
                for index, name, trait in self._ranks(example.records, indices, groups):
                    own[index].append(trait)
                    fields[index][name] = (fields[index][name][0], trait)
                for index in indices if len(indices) > 2 else ():
                    modes[index] = CROWD
        self._inherit(example.records, modes, groups, own)
        own = [traits if mode != SINGLE else [] for traits, mode in zip(own, modes, strict=True)]
        return Description(shared, own, fields, modes, groups, group_field)

    def _inherit(self, records: Sequence[Record], modes: list[int], groups: list[int], own: list[list[int]]) -> None:
        """One of a crowd shares the standing of its group's own record: a player is in the victory or in the loss."""
        for head in (index for index, mode in enumerate(modes) if mode == NAMED and groups[index] >= 0):
            standing = [self.known[trait] for trait in own[head] if self.known[trait].test == RANK]
            for index in (i for i, mode in enumerate(modes) if mode == CROWD and groups[i] == groups[head]):
                inherited = (_inherited(records[index].type, trait) for trait in standing)
                own[index] += [self._ids[trait] for trait in inherited if trait in self._ids]

    def _of(self, record_type: str, place: int, name: str, value: CellValue) -> list[int]:
        """The traits of one value, the vaguest first."""
        key = (record_type, place, name, value)
        if (found := self._cache.get(key)) is None:
            tests = [(PRESENT, "")]
            if (cuts := self.cuts.get(record_type, {}).get(name)) and isinstance(value, int | float):
                position = bisect_left(cuts, value)
                tests += [(THIRD, str(3 * position // (len(cuts) + 1))), (RANGE, str(position))]
            elif (closed := self.closed.get(record_type, {}).get(name)) is not None:
                tests.append((VALUE, value_key(value)) if value_key(value) in closed else (OTHER, ""))
            traits = (Trait(record_type, place, name, *test) for test in tests)
            found = [self._ids[trait] for trait in traits if trait in self._ids]
            if len(self._cache) < _CACHE:
                self._cache[key] = found
        return found

    def _ranks(
        self, records: Sequence[Record], indices: list[int], groups: list[int]
    ) -> Iterator[tuple[int, str, int]]:
        record_type = records[indices[0]].type
        for name, column in number_columns(records, indices).items():
            parts = [{i: v for i, v in column.items() if groups[i] == group} for group in {groups[i] for i in column}]
            for test, columns in ((RANK, [column]), (GROUP_RANK, parts if 1 < len(parts) < len(column) else [])):
                ids = [self._ids.get(Trait(record_type, 0, name, test, str(n))) for n in range(len(_RANKS) + 1)]
                for part in columns:
                    for index, rank in ranks(part).items():
                        if (trait := ids[bisect_left(_RANKS, rank)]) is not None:
                            yield index, name, trait

    def _possible(self, record_type: str, place: int, name: str) -> Iterator[Trait]:
        cuts, closed = self.cuts.get(record_type, {}).get(name), self.closed.get(record_type, {}).get(name)
        tests = [(PRESENT, "")]
        if cuts:
            tests += [(THIRD, str(n)) for n in range(3)] + [(RANGE, str(n)) for n in range(len(cuts) + 1)]
        elif closed is not None:
            tests += [(OTHER, ""), *((VALUE, value) for value in sorted(closed))]
        if self.modes.get(record_type) == NAMED and (cuts or any(value.isdigit() for value in closed or ())):
            tests += [(test, str(n)) for test in (RANK, GROUP_RANK) for n in range(len(_RANKS) + 1)]
        return (Trait(record_type, place, name, *test) for test in tests)


def _comparison(first: Column, second: Column, sign: str) -> Trait:
    return Trait(first[0], 0, first[2], f"{first[1]} against {second}", sign)


def _inherited(record_type: str, rank: Trait) -> Trait:
    return Trait(record_type, 0, "", f"{rank.field} of its {rank.type}", rank.outcome)


def _single(value: object) -> CellValue:
    """A list is known by its length."""
    return ("one item" if len(value) == 1 else "items") if isinstance(value, list) else value  # type: ignore[return-value]


def _groups(records: Sequence[Record], modes: Sequence[int]) -> tuple[str | None, list[int]]:
    """The first field of text that all the named records of two or more types share, and each record's value of it."""
    named = [record for record, mode in zip(records, modes, strict=True) if mode == NAMED]
    for name in named[0].fields if len({record.type for record in named}) > 1 else ():
        if all(isinstance(record.fields.get(name), str) for record in named):
            values = list(dict.fromkeys(record.fields[name] for record in named))
            if 1 < len(values) < len(named):
                pairs = zip(records, modes, strict=True)
                return name, [values.index(record.fields[name]) if mode == NAMED else -1 for record, mode in pairs]
    return None, [-1] * len(records)
