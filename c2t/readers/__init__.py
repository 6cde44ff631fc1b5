"""Files to examples. Only this package knows any corpus's format or field names.

Examples may share equal records, so a record is never changed in place.
"""

from collections.abc import Iterator
from os import PathLike, fspath
from typing import Any

from c2t.readers.options import Reading
from c2t.records import Example
from c2t.settings import build


def stream(path: str | PathLike[str], reading: Reading) -> Iterator[Example]:
    """The examples of a file or folder, one at a time; "-" is standard input."""
    from c2t.readers import formats, limits  # not above: `c2t --help` imports this package for its options

    return map(limits.check, formats.examples(fspath(path), reading))


def read(path: str | PathLike[str], **options: Any) -> list[Example]:
    """The examples of a file or folder; `options` are the fields of `Reading`."""
    return list(stream(path, build(Reading, options)))
