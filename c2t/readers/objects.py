"""JSON Lines and JSON documents. Each object is a native example, a ROTOWIRE game or a plain object."""

import re
from collections.abc import Iterator

import msgspec
from msgspec import Raw

from c2t.errors import suggestion
from c2t.readers import native, rotowire
from c2t.readers.options import Reading
from c2t.readers.source import Source
from c2t.records import Example

Item = tuple[int, str | Raw]
"""The JSON of one example, and the line on which it starts."""

_members = msgspec.json.Decoder(dict[str, Raw]).decode


def read(source: Source, reading: Reading) -> Iterator[Example]:
    """The examples of a file that starts with `{` or `[`."""
    for index, (number, data) in enumerate(_items(source)):
        try:
            keys = _members(data).keys()
            if keys >= rotowire.KEYS:
                yield rotowire.example(msgspec.json.decode(data), str(index), source.at(number))
            else:
                for key in sorted(keys - native.KEYS):
                    source.warn(number, f"the key {key!r} is not read{suggestion(key, native.KEYS)}")
                yield native.example(data, str(index), source.at(number))
        except (ValueError, msgspec.DecodeError, RecursionError) as error:
            raise source.error(number, _cause(error)) from None


def _items(source: Source) -> Iterator[Item]:
    if source.first_line().lstrip().startswith("{"):
        return ((number, line) for number, line in source.lines() if not line.isspace())
    return _document(source)


def _document(source: Source) -> Iterator[Item]:
    number, text = source.whole()
    data = text.encode()
    del text
    try:
        items = msgspec.json.decode(data, type=list[Raw])
    except (msgspec.DecodeError, RecursionError) as error:
        byte = re.search(r"\(byte (\d+)\)", str(error))
        raise source.error(number + data.count(b"\n", 0, int(byte[1]) if byte else None), _cause(error)) from None
    counted = searched = 0
    for item in items:
        start = data.find(item, searched)
        number += data.count(b"\n", counted, start)
        counted, searched = start, start + len(item)
        yield number, item


def _cause(error: Exception) -> str:
    if isinstance(error, RecursionError):
        return "the JSON is nested too deeply"
    return str(error).replace("`$.", "`").replace("Input data was truncated", "the JSON is cut short")
