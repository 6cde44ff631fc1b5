"""Which reader a file needs, told by its first line and its name."""

from collections.abc import Iterator
from pathlib import Path
from typing import Literal

from c2t.errors import C2TError
from c2t.readers import events, objects, robocup, sheets, tables
from c2t.readers.options import Reading
from c2t.readers.source import Source, opened
from c2t.records import Example

Format = Literal["workbook", "delimited", "json", "xml", "events", "scenario", "empty"]


def examples(path: str, reading: Reading) -> Iterator[Example]:
    """The examples of a file or folder."""
    if path != "-" and Path(path).is_dir():
        yield from _folder(Path(path), reading)
        return
    with opened(path, reading.encoding) as source:
        match found := format_of(source):
            case "json":
                yield from objects.read(source, reading)
            case "xml":
                yield from robocup.read(source)
            case "events":
                yield from events.read_file(source)
            case "scenario":
                yield events.read_scenario(Path(path), Path(path).stem, reading.encoding)
            case "workbook" | "delimited":
                yield from tables.read(source, sheets.read(source, reading, found == "workbook"), reading)
            case "empty":
                source.warn(1, "the file is empty")


def format_of(source: Source) -> Format:
    """The format of a file of which nothing has been read."""
    start = source.binary.peek(4)
    if start.startswith(sheets.ZIP):
        return "workbook"
    if start.startswith(b"\xd0\xcf\x11\xe0"):
        raise C2TError(f"{source.name} is an old or password-protected workbook: save it as plain .xlsx or as CSV")
    first = source.first_line().strip()
    if not first:
        return "empty"
    if source.suffix == ".events":
        return "scenario"
    if events.NAME_LINE.fullmatch(first):
        return "events"
    if first.startswith("{") or source.suffix in (".json", ".jsonl", ".ndjson"):
        return "json"
    if source.suffix in (".csv", ".tsv"):
        return "delimited"
    return "json" if first[0] == "[" else "xml" if first[0] == "<" else "delimited"


def _folder(folder: Path, reading: Reading) -> Iterator[Example]:
    """The scenarios anywhere below a folder; failing those its own files, whose names then start the ids."""
    if scenarios := sorted(folder.rglob("[!.]*.events")):
        for path in scenarios:
            yield events.read_scenario(path, path.relative_to(folder).with_suffix("").as_posix(), reading.encoding)
        return
    files = sorted(path for path in folder.glob("[!.]*") if path.is_file())
    if not files:
        raise C2TError(f"{folder}: the folder has no files")
    for path in files:
        for example in examples(str(path), reading):
            example.id = f"{path.name}/{example.id}"
            yield example
