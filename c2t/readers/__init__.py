"""Files to examples. Only this package knows any corpus's format or field names."""

from collections.abc import Iterator
from os import PathLike
from pathlib import Path
from typing import Any

import msgspec

from c2t.readers.options import Reading
from c2t.records import Example


def stream(path: str | PathLike[str], reading: Reading) -> Iterator[Example]:
    """The examples of a file, one at a time."""
    with Path(path).open("rb") as file:
        for line in file:
            yield msgspec.json.decode(line, type=Example)


def read(path: str | PathLike[str], **options: Any) -> list[Example]:
    """The examples of a file; `options` are the fields of `Reading`."""
    return list(stream(path, Reading(**options)))
