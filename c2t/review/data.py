"""What a user should know about some data before training on it: the report of `c2t data check`."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence

from msgspec import Struct

from c2t.errors import C2TError
from c2t.facts.cells import CellValue, Field
from c2t.readers.cells import label, spelling
from c2t.records import Example, Kind, Scalar
from c2t.review import problems
from c2t.review.mentions import Mentions
from c2t.schema import Schema
from c2t.seen import Seen

_COMMONEST = 3


class Size(Struct):
    """One file."""

    file: str
    examples: int
    texts: int
    records_per_example: float
    words_per_text: float


class FieldSummary(Struct):
    """One field of the first file."""

    field: str
    kind: Kind
    filled: float  # the share of its type's records
    distinct: int
    mentioned: float | None  # the share of its filled cells
    values: str


class Report(Struct):
    """The result of `check`."""

    sizes: list[Size]
    fields: list[FieldSummary]
    matched: int  # the examples of the first file whose texts were matched with their values
    refused: list[str]  # errors that training or decoding would stop with
    findings: dict[str, list[str]]  # the cases of each kind of problem that was found


def check(files: Mapping[str, Sequence[Example]]) -> Report:
    """Check the examples of some files, such as the splits of a corpus. The first is the training data."""
    (name, first), *others = files.items()
    if not first:
        raise C2TError(f"{name} has no examples")
    schema = Schema.infer(first)
    mentions = Mentions([example for example in first if example.text and not problems.refusal(example)], schema)
    values, filled = _values(first)
    shares = {field: mentions.share(field) for field in values}
    splits = files.values()
    findings = {
        "Examples without a text": [x.where for xs in splits if any(x.text for x in xs) for x in xs if not x.text],
        "Words among numbers": [*problems.words_among_numbers(first, values)],
        "Values that differ only in letter case": [*problems.spellings(values)],
        "Names that the first file lacks": [*_unknown(schema, [x for _, xs in others for x in xs])],
        "Repeated ids": [case for xs in splits for case in problems.repeats(xs, problems.ids)],
        "Repeated inputs": [case for xs in splits for case in problems.repeats(xs, problems.inputs)],
        "Repeated texts": [case for xs in splits for case in problems.repeats(xs, problems.texts)],
        "Overlap between files: inputs": [*problems.overlaps(files, problems.inputs)],
        "Overlap between files: texts": [*problems.overlaps(files, problems.texts)],
        "Fields never mentioned": [label(*field) for field, share in shares.items() if share == 0],
        "Values never mentioned": [
            f"{label(*field)}: {_shown(value)} ({count} times)"
            for field, share in shares.items()
            if share and (schema.types[field[0]][field[1]] != "number" or len(values[field]) <= 12)
            for value, count in mentions.silent_values(field)
        ],
        "Text that no record supports": [*mentions.unsupported()],
    }
    fields = [
        FieldSummary(
            label(t, f), kind, filled[t, f], len(values[t, f]), shares[t, f], _sketch(schema.seen[t][f], values[t, f])
        )
        for t, kinds in schema.types.items()
        for f, kind in kinds.items()
    ]
    return Report(
        [_size(file, examples) for file, examples in files.items()],
        fields,
        mentions.count,
        [message for examples in splits for message in map(problems.refusal, examples) if message],
        {title: cases for title, cases in findings.items() if cases},
    )


def _size(file: str, examples: Sequence[Example]) -> Size:
    texts = [text for example in examples for text in example.text]
    records = sum(len(example.records) for example in examples) / max(len(examples), 1)
    words = sum(len(text.split()) for text in texts) / max(len(texts), 1)
    return Size(file, len(examples), len(texts), round(records, 1), round(words, 1))


def _values(examples: Sequence[Example]) -> tuple[dict[Field, Counter[Scalar]], dict[Field, float]]:
    """For each field, the count of each value or item, and the share of records in which it is filled."""
    values: dict[Field, Counter[Scalar]] = defaultdict(Counter)
    cells: Counter[Field] = Counter()
    records = Counter(record.type for example in examples for record in example.records)
    for record in (record for example in examples for record in example.records):
        for name, value in record.fields.items():
            field = record.type, name
            cells[field] += 1
            for item in value if isinstance(value, list) else [value]:
                values[field][item] += 1
    return values, {field: count / records[field[0]] for field, count in cells.items()}


def _unknown(schema: Schema, examples: Sequence[Example]) -> Iterator[str]:
    first = {message: x.where for x in reversed(examples) for message in schema.unknown(x.records)}
    return (f"{where}: {message}" for message, where in reversed(first.items()))


def _sketch(seen: Seen, counts: Counter[Scalar]) -> str:
    if seen.holds == "numbers" and seen.span:
        return f"{seen.span[0]} to {seen.span[1]}"
    shown = [_shown(value)[:40] for value, _ in counts.most_common(_COMMONEST)] + ["…"] * (len(counts) > _COMMONEST)
    return "lists of " * seen.listed + ", ".join(shown)


def _shown(value: CellValue) -> str:
    return str(spelling(list(value) if isinstance(value, tuple) else value))
