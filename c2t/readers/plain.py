"""Plain JSON objects, flat or nested.

An object is a row, and an object inside it adds fields such as `address.city`. Each object in a list is a record of
its own, whose type is the list's key.
"""

from dataclasses import replace
from typing import Any

from c2t.readers import cells, limits, roles
from c2t.readers.options import Reading
from c2t.readers.roles import column_name
from c2t.readers.source import Source
from c2t.records import Example, Record


def draft(source: Source, line: int, item: dict[str, Any], default_id: str, reading: Reading) -> Example:
    """The example in an object; its fields still hold cells."""
    members = _members(item)
    found = roles.find(source, line, members, replace(reading, type_column=None, entity_column=None))
    given = (found.texts and members[found.texts[0]]) or []
    texts = given if isinstance(given, list) else [given]
    if not all(isinstance(text, str) for text in texts):
        raise ValueError(f"{found.texts[0]!r} must be a text or a list of texts")
    name = members.get(found.id or "")
    records = _records(cells.ROW, {k: v for k, v in members.items() if k not in (*found.texts, found.id)}, reading, 0)
    texts = [text.replace("\n", " ") for text in map(cells.tidy, texts) if text]
    return Example(default_id if name is None else str(name), records, texts, origin=source.at(line))


def _members(item: dict[str, Any]) -> dict[str, Any]:
    members = {column_name(key): value for key, value in item.items()}
    if len(members) < len(item):
        raise ValueError(f"some keys differ only in case or spacing: {', '.join(item)[:200]}")
    return members


def _records(record_type: str, members: dict[str, Any], reading: Reading, depth: int) -> list[Record]:
    """An object's own record, unless it is empty, and then those of its lists."""
    entity_keys = [column_name(reading.entity_column)] if reading.entity_column else ["entity", *["name"][:depth]]
    entity = _take(members, entity_keys)
    own = Record(_take(members, [column_name(reading.type_column or roles.RECORD_TYPE)]) or record_type, {}, entity)
    listed = _gather(own, "", members, reading, depth)
    return [own, *listed] if own.fields or entity or own.type != record_type else listed


def _take(members: dict[str, Any], keys: list[str]) -> str | None:
    key = next((key for key in keys if isinstance(members.get(key), str | int)), None)
    return cells.tidy(str(members.pop(key))) or None if key else None


def _gather(record: Record, prefix: str, members: dict[str, Any], reading: Reading, depth: int) -> list[Record]:
    if depth > limits.DEPTH:
        raise ValueError(f"objects are nested deeper than the limit of {limits.DEPTH}")
    listed: list[Record] = []
    for key, value in members.items():
        name = prefix + key
        if isinstance(value, dict):
            listed += _gather(record, f"{name}.", _members(value), reading, depth + 1)
        elif isinstance(value, list):
            if any(isinstance(item, list) for item in value):
                raise ValueError(f"{name!r} is a list of lists; make the inner ones objects")
            for item in (item for item in value if isinstance(item, dict)):
                listed += _records(name, _members(item), reading, depth + 1)
            if scalars := [item for item in value if item is not None and not isinstance(item, dict)]:
                record.fields[name] = scalars
        elif value is not None and value != "":
            record.fields[name] = value
    return listed
