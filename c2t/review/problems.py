"""Faults that show in examples without matching their texts with their values. Each function lists its cases."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from itertools import combinations

import msgspec

from c2t.errors import C2TError
from c2t.facts.cells import Field, is_number
from c2t.readers.cells import label
from c2t.records import Example, Scalar
from c2t.schema import check_example

Keys = Callable[[Example], Iterable[Hashable]]
"""What two examples may share."""

_MOSTLY = 0.8  # the share of numbers from which a word in a field looks like a slip


def ids(example: Example) -> list[str]:
    """An example's id."""
    return [example.id]


def inputs(example: Example) -> list[int]:
    """A digest of the records, whatever their order."""
    return [hash(tuple(sorted(msgspec.json.encode(record, order="sorted") for record in example.records)))]


def texts(example: Example) -> set[str]:
    """The texts, without their case and spacing."""
    return {" ".join(text.casefold().split()) for text in example.text}


def refusal(example: Example) -> str | None:
    """The error that training or decoding would stop with."""
    try:
        check_example(example)
    except C2TError as error:
        return str(error)
    return None


def repeats(examples: Iterable[Example], keys: Keys) -> Iterator[str]:
    """The examples that share something with an earlier one."""
    first: dict[Hashable, Example] = {}
    for example in examples:
        earlier = [first.setdefault(key, example) for key in keys(example)]
        if other := next((other for other in earlier if other is not example), None):
            yield f"{example.where} repeats {other.where}"


def overlaps(files: Mapping[str, Sequence[Example]], keys: Keys) -> Iterator[str]:
    """The examples that share something with one of an earlier file."""
    for earlier, later in combinations(files.values(), 2):
        known = {key: example for example in reversed(earlier) for key in keys(example)}
        for example in later:
            if other := next((known[key] for key in keys(example) if key in known), None):
                yield f"{example.where} repeats {other.where}"


def words_among_numbers(examples: Sequence[Example], values: Mapping[Field, Counter[Scalar]]) -> Iterator[str]:
    """One such cell makes its whole field a category."""
    suspect = {
        field
        for field, counts in values.items()
        if _MOSTLY * counts.total() <= sum(n for value, n in counts.items() if is_number(value)) < counts.total()
    }
    for example in examples if suspect else ():
        for record in example.records:
            for name, value in record.fields.items():
                if isinstance(value, str) and (record.type, name) in suspect:
                    yield f"{example.where}: {label(record.type, name)} is {value!r}"


def spellings(values: Mapping[Field, Counter[Scalar]]) -> Iterator[str]:
    """The values of a field that differ only in letter case."""
    for field, counts in values.items():
        alike = defaultdict(list)
        for value, count in counts.most_common():
            if isinstance(value, str):
                alike[value.casefold()].append(f"{value!r} ({count})")
        yield from (f"{label(*field)}: {', '.join(forms)}" for forms in alike.values() if len(forms) > 1)
