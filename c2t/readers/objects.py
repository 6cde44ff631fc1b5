"""JSON Lines and JSON documents. Their objects are native examples, ROTOWIRE games or plain objects."""

import re
from collections.abc import Iterator
from itertools import chain
from typing import Any

import msgspec
from msgspec import Raw

from c2t.errors import C2TError, suggestion
from c2t.readers import columns, native, plain, rotowire
from c2t.readers.options import Reading
from c2t.readers.source import Source
from c2t.records import Example

Item = tuple[int, str | Raw]
"""The JSON of one example, and the line on which it starts."""

_FAULTS = (ValueError, msgspec.DecodeError, RecursionError)
_members = msgspec.json.Decoder(dict[str, Raw]).decode
_object = msgspec.json.Decoder(dict[str, Any]).decode
_array = msgspec.json.Decoder(list[Raw]).decode


def read(source: Source, reading: Reading) -> Iterator[Example]:
    """The examples of a JSON file, all of the form that the first has."""
    items = _items(source)
    if not (first := next(items, None)):
        source.warn(1, "the file has no examples")
        return
    try:
        keys = _members(first[1]).keys()
    except _FAULTS as error:
        raise _fault(source, *first, error) from None
    items = chain([first], items)
    if keys >= rotowire.KEYS:
        yield from _examples(source, items, "rotowire", reading)
    elif "records" in keys or keys <= {*native.KEYS, "record", "Records"}:
        yield from _examples(source, items, "native", reading)
    else:
        drafts = _examples(source, items, "plain", reading)
        yield from columns.typed(drafts, reading, 1 if source.live else columns.LOOKAHEAD)


def _examples(source: Source, items: Iterator[Item], form: str, reading: Reading) -> Iterator[Example]:
    for index, (number, data) in enumerate(items):
        try:
            if form == "native":
                for key in sorted(_members(data).keys() - native.KEYS):
                    source.warn(number, f"the key {key!r} is not read{suggestion(key.lower(), native.KEYS)}")
                yield native.example(data, str(index), source.at(number))
            elif form == "rotowire":
                yield rotowire.example(_object(data), str(index), source.at(number))
            else:
                yield plain.draft(source, number, _object(data), str(index), reading)
        except _FAULTS as error:
            raise _fault(source, number, data, error) from None


def _items(source: Source) -> Iterator[Item]:
    """Lines, unless the file is an array or an object that is laid out over several."""
    first = source.first_line().strip()
    open_ended = first.endswith(("{", "[", ",")) and source.suffix != ".jsonl"
    if first.startswith("[") or open_ended or (source.suffix == ".json" and _wrapped(first.encode())):
        return _document(source)
    return ((number, line) for number, line in source.lines() if not line.isspace())


def _document(source: Source) -> Iterator[Item]:
    number, text = source.whole()
    data = text.encode()
    del text
    try:
        items = _array(data) if data.lstrip()[:1] == b"[" else _wrapped(data) or [msgspec.json.decode(data, type=Raw)]
    except _FAULTS as error:
        raise _fault(source, number, data, error) from None
    counted = searched = 0
    for item in items:
        start = data.find(item, searched)
        number += data.count(b"\n", counted, start)
        counted, searched = start, start + len(item)
        yield number, item


def _wrapped(data: bytes) -> list[Raw] | None:
    """The objects of a document such as `{"listings": [...]}`, which holds nothing else."""
    try:
        ((key, value),) = _members(data).items()
        return _array(value) if key != "records" and bytes(value)[1:].lstrip()[:1] == b"{" else None
    except _FAULTS:
        return None


def _fault(source: Source, number: int, json: str | bytes | Raw, error: Exception) -> C2TError:
    """The error for some JSON that starts on a line, with the words at which it breaks."""
    if isinstance(error, RecursionError):
        return source.error(number, "the JSON is nested too deeply")
    data = json.encode() if isinstance(json, str) else bytes(json)
    cause = str(error).replace("`$.", "`")
    if "truncated" in cause:
        return source.error(number + data.rstrip().count(b"\n"), "the JSON is cut short")
    if byte := re.search(r" \(byte (\d+)\)", cause):
        at = int(byte[1])
        near = " ".join(data[max(at - 20, 0) : at + 20].decode(errors="ignore").split())
        return source.error(number + data.count(b"\n", 0, at), f"{cause[: byte.start()]}, near {near!r}")
    return source.error(number, cause)
