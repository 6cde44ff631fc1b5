"""Outputs to be scored: reading them, and pairing them with their examples."""

import gzip
import sys
from collections import Counter
from collections.abc import Sequence
from os import PathLike
from pathlib import Path

import msgspec

from c2t.errors import C2TError
from c2t.generation import Generation
from c2t.records import Example, Plan

Output = Sequence[str] | Sequence[Generation]
"""Plain texts in the order of the examples, or generations in any order."""


class _Line(msgspec.Struct):
    text: str
    id: str | int | None = None
    plan: Plan = []


def read_outputs(path: str | PathLike[str], encoding: str = "utf-8") -> Output:
    """A file with one text on each line, or JSON Lines with "text" and, if it has them, "id" and "plan"."""
    try:
        content = sys.stdin.buffer.read() if str(path) == "-" else Path(path).read_bytes()
        text = (gzip.decompress(content) if str(path).endswith(".gz") else content).decode(encoding)
    except (UnicodeDecodeError, LookupError) as error:
        raise C2TError(f"{path}: {error}; name the file's encoding with --encoding") from None
    except (gzip.BadGzipFile, EOFError) as error:
        raise C2TError(f"{path}: {error}") from None
    lines = text.removeprefix("\ufeff").replace("\r\n", "\n").removesuffix("\n").split("\n") if text else []
    if not text.lstrip("\ufeff \r\n").startswith('{"') and ".jsonl" not in Path(path).suffixes:
        return lines
    return [_generation(line, f"{path}:{number}") for number, line in enumerate(lines, 1) if line.strip()]


def pair(output: Output, examples: Sequence[Example], name: str) -> list[Generation]:
    """One generation for each example, in the examples' order: by id where the output has ids, else by position."""
    if len(output) != len(examples):
        raise C2TError(f"{name} has {len(output)} texts, but the data has {len(examples)} examples")
    given = [Generation("", one, [], []) if isinstance(one, str) else one for one in output]
    if all(one.id in ("", example.id) for one, example in zip(given, examples, strict=True)):
        return given
    for owner, ids in ((name, [one.id for one in given]), ("the data", [example.id for example in examples])):
        [(commonest, count)] = Counter(ids).most_common(1)
        if count > 1:
            raise C2TError(f"{owner} has the id {commonest!r} {count} times, so texts cannot be joined by id")
    by_id = {one.id: one for one in given}
    for example in examples:
        if example.id not in by_id:
            raise C2TError(f"{name} has no text with the id {example.id!r} ({example.where})")
    return [by_id[example.id] for example in examples]


def _generation(line: str, where: str) -> Generation:
    try:
        read = msgspec.json.decode(line, type=_Line)
    except msgspec.DecodeError as error:
        raise C2TError(f"{where}: {error}") from None
    return Generation("" if read.id is None else str(read.id), read.text, read.plan, [])
