"""The native form of an example: a JSON object with `records`."""

from collections.abc import Iterator
from functools import lru_cache

import msgspec
from msgspec import Raw, Struct

from c2t.records import Example, Kind, Plan, Record, Scalar, Value

_SHARED_BYTES = 400  # longer records seldom recur, and would make the cache large


class _Record(Struct, forbid_unknown_fields=True, gc=False):
    type: str
    fields: dict[str, Scalar | list[Scalar | None] | None] | None = None
    entity: str | int | None = None
    kinds: dict[str, Kind] | None = None


class _Example(Struct, gc=False):
    records: list[Raw]
    id: str | int | None = None
    text: str | list[str] | None = None
    alignment: Plan | None = None
    plan: Plan | None = None
    tags: list[str] | None = None


KEYS = frozenset({*_Example.__struct_fields__, "origin"})
_decode_example = msgspec.json.Decoder(_Example).decode
_decode_record = msgspec.json.Decoder(_Record).decode


def example(data: str | Raw, default_id: str, origin: str) -> Example:
    """The example in some JSON. Equal records of different examples are one object, which keeps a corpus small."""
    item = _decode_example(data)
    keys = list(map(bytes, item.records))
    share = len(set(keys)) == len(keys) and max(map(len, keys), default=0) <= _SHARED_BYTES
    records: list[Record] = []
    try:
        records.extend(map(_shared_record if share else _record, keys))
    except msgspec.ValidationError as error:
        raise ValueError(f"record {len(records)}: {error}") from None
    texts = [text for text in ([item.text] if isinstance(item.text, str) else item.text or ()) if text.strip()]
    if item.tags is not None and texts and len(item.tags) != len(texts[0].split()):
        raise ValueError(f"there are {len(item.tags)} tags for the {len(texts[0].split())} tokens of the first text")
    name = default_id if item.id is None else str(item.id)
    return Example(name, records, texts, item.alignment, item.plan, item.tags, origin)


def encode(example: Example) -> bytes:
    """An example as one line of JSON Lines."""
    return msgspec.json.encode(msgspec.structs.replace(example, origin="")) + b"\n"


def _record(data: bytes) -> Record:
    record = _decode_record(data)
    fields = dict(_filled(record.fields or {}))
    for name, kind in (record.kinds or {}).items():
        if kind == "number" and type(fields.get(name, 0)) not in (int, float):
            raise msgspec.ValidationError(f"the field {name!r} is declared a number, but holds {fields[name]!r}")
    entity = None if record.entity in (None, "") else str(record.entity)
    return Record(record.type, fields, entity, record.kinds)


_shared_record = lru_cache(maxsize=1 << 16)(_record)


def _filled(fields: dict[str, Scalar | list[Scalar | None] | None]) -> Iterator[tuple[str, Value]]:
    for name, value in fields.items():
        if isinstance(value, list):
            if items := [item for item in value if item is not None and item != ""]:
                yield name, items
        elif value is not None and value != "":
            yield name, value
