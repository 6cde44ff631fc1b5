"""How a record's values change the odds that a text mentions it."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence

from c2t.records import Example, Record, Value
from c2t.sampling import sampled
from grammars.plans.documents import Document

Odds = dict[str, dict[str, dict[str, float]]]
"""By type, field and class of value: the log odds of a mention, less those of the type as a whole."""

_WEIGHT = 2.0
_TEXTS = 4000
_PRIOR_RECORDS = 10


def learn_odds(examples: Sequence[Example], documents: Sequence[Document]) -> Odds:
    """Count on a sample of the texts."""
    seen: Counter[tuple[str, ...]] = Counter()
    said: Counter[tuple[str, ...]] = Counter()
    sample = sampled(list(zip(examples, documents, strict=True)), _TEXTS)
    fields: dict[str, dict[str, Value]] = defaultdict(dict)
    for record in (record for example, _ in sample for record in example.records):
        fields[record.type].update(record.fields)
    for example, document in sample:
        mentioned = {unit.record for sentence in document.units for unit in sentence}
        for index, record in enumerate(example.records):
            keys = [(record.type,), *((record.type, *pair) for pair in _classes(record, fields[record.type]))]
            seen.update(keys)
            said.update(keys if index in mentioned else ())
    odds: Odds = {}
    for key, count in seen.items():
        if len(key) > 1 and count >= _PRIOR_RECORDS:
            name, field, value = key
            usual = (said[name,] + 1) / (seen[name,] + 2)
            own = (said[key] + _PRIOR_RECORDS * usual) / (count + _PRIOR_RECORDS)
            odds.setdefault(name, {}).setdefault(field, {})[value] = math.log(own / (1 - own) * (1 - usual) / usual)
    return odds


def log_odds(odds: Odds, record: Record) -> float:
    """Naive Bayes, scaled since the fields of one record tend to say the same."""
    fields = odds.get(record.type, {})
    total = sum(fields[field].get(value, 0.0) for field, value in _classes(record, fields))
    return _WEIGHT * total / math.sqrt(len(fields) or 1)


def _classes(record: Record, fields: Iterable[str]) -> Iterator[tuple[str, str]]:
    """Numbers fall into octaves, and an empty field is a class of its own."""
    for field in fields:
        value = record.fields.get(field, "")
        yield field, f"{value < 0} {math.frexp(value)[1]}" if isinstance(value, int | float) else str(value)
