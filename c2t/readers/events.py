"""The event files of Liang, Jordan and Klein (2009), and Konstas's two ways to hold many of them in one file."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

from c2t.errors import C2TError
from c2t.readers.source import Line, Source, opened
from c2t.records import Example, Kind, Plan, Record, Value

NAME_LINE = re.compile(r"\$NAME|Example_\d+")
_KINDS: dict[str, Kind] = {"#": "number", "@": "category", "$": "string", ":": "symbol"}
_SECTIONS = {"$NAME": "name", "$TEXT": "text", "$EVENTS": "events", "$RECORD_TREE": "tree", "$ALIGN": "align"}
_EMPTY = ("--", "")
_TAGGED = re.compile(r"(.+)[/_]([A-Z$#.,:;`'\"()-]+)").fullmatch


@dataclass
class _Scenario:
    """One example as it is gathered."""

    origin: str
    name: str = ""
    text: list[str] = field(default_factory=list)
    records: list[Record] = field(default_factory=list)
    indexes: dict[str, int] = field(default_factory=dict)  # of the records, by their .id
    aligned: dict[int, list[int]] = field(default_factory=dict)  # records by line of text

    def add_event(self, source: Source, number: int, line: str) -> None:
        try:
            event_id, record = _event(line)
        except ValueError as error:
            raise source.error(number, str(error)) from None
        if event_id in self.indexes:
            raise source.error(number, f"a second record has the id {event_id}")
        self.indexes[event_id] = len(self.records)
        self.records.append(record)

    def add_alignment(self, source: Source, number: int, line: str) -> None:
        sentence, *ids = line.split()
        if not sentence.isdecimal():
            raise source.error(number, f"expected a record (.id:...) or an alignment (line id id ...): {line[:40]!r}")
        if self.text and int(sentence) >= len(self.text):
            raise source.error(number, f"the alignment names line {sentence}, but the text has {len(self.text)}")
        try:
            self.aligned.setdefault(int(sentence), []).extend([self.indexes[i] for i in ids if i != "-1"])
        except KeyError as error:
            raise source.error(number, f"the alignment names the id {error.args[0]}, which no record has") from None

    def example(self, tagged: bool) -> Example:
        text, tags = " ".join(filter(None, self.text)), None
        if tagged and text:
            text, tags = _untag(text, self.origin)
        alignment: Plan | None = None
        if self.aligned and text:
            alignment = [list(self.aligned.get(i, ())) for i, line in enumerate(self.text) if line]
        return Example(self.name, self.records, [text] if text else [], alignment, tags=tags, origin=self.origin)


def read_file(source: Source) -> Iterator[Example]:
    """A file in the `Example_N` or the `$NAME` form. Its first text shows whether the texts are tagged."""
    marked = source.first_line().strip() == "$NAME"
    tagged = None
    for scenario in (_marked if marked else _numbered)(source):
        if tagged is None and scenario.text:
            tokens = " ".join(scenario.text).split()
            tagged = len(tokens) > 1 and all(map(_TAGGED, tokens))
        yield scenario.example(bool(tagged))


def read_scenario(path: Path, name: str, encoding: str) -> Example:
    """An `.events` file with the `.text` or `.text.tagged` and the `.align` file beside it, where they exist."""
    scenario = _Scenario(f"{path}:1", name)
    with opened(str(path), encoding) as source:
        for number, line in _filled(source):
            scenario.add_event(source, number, line)
    tagged = path.with_suffix(".text.tagged").exists()
    if (text := path.with_suffix(".text.tagged" if tagged else ".text")).exists():
        with opened(str(text), encoding) as source:
            scenario.text = [line.strip() for _, line in source.lines()]
    if (align := path.with_suffix(".align")).exists():
        with opened(str(align), encoding) as source:
            for number, line in _filled(source):
                scenario.add_alignment(source, number, line)
    return scenario.example(tagged)


def _filled(source: Source) -> Iterator[Line]:
    return ((number, stripped) for number, line in source.lines() if (stripped := line.strip()))


def _numbered(source: Source) -> Iterator[_Scenario]:
    lines = _filled(source)
    number, name = next(lines)
    scenario = _Scenario(source.at(number), name)
    for number, line in lines:
        if line.startswith(".id"):
            scenario.add_event(source, number, line)
        elif NAME_LINE.fullmatch(line):
            yield scenario
            scenario = _Scenario(source.at(number), line)
        elif scenario.records:
            scenario.add_alignment(source, number, line)
        else:
            scenario.text.append(line)
    yield scenario


def _marked(source: Source) -> Iterator[_Scenario]:
    lines = _filled(source)
    scenario, section = _Scenario(source.at(next(lines)[0])), "name"
    for number, line in lines:
        if line in _SECTIONS:
            section = _SECTIONS[line]
            if section == "name":
                yield scenario
                scenario = _Scenario(source.at(number))
        elif section == "events":
            scenario.add_event(source, number, line)
        elif section == "align":
            scenario.add_alignment(source, number, line)
        elif section == "tree":
            source.warn(number, "$RECORD_TREE sections are not read: plans are learnt from the alignments")
        elif line.startswith(".id:"):
            raise source.error(number, "a record stands before $EVENTS")
        elif section == "text":
            scenario.text.append(line)
        elif scenario.name:
            raise source.error(number, "expected $TEXT or $EVENTS after the name")
        else:
            scenario.name = line
    yield scenario


@lru_cache(maxsize=1 << 16)
def _event(line: str) -> tuple[str, Record]:
    """A record and its id. Lines recur often, and the examples that hold them then share one record."""
    hidden: dict[str, str] = {}
    fields: dict[str, Value] = {}
    kinds = []
    for token in filter(None, line.split("\t")):
        name, colon, value = token[1:].partition(":")
        if not colon or (token[0] != "." and token[0] not in _KINDS):
            raise ValueError(f"{token[:40]!r} is no field: expected one of . # @ $ : and then name:value")
        if token[0] == ".":
            hidden[name] = value
        elif value not in _EMPTY:
            fields[name] = _integer(name, value) if token[0] == "#" else value
            kinds.append((name, _KINDS[token[0]]))
    if not (hidden.get("id") and hidden.get("type")):
        raise ValueError("a record needs .id and .type, with tabs between its fields")
    return hidden["id"], Record(hidden["type"], fields, kinds=_shared(tuple(kinds)))


@lru_cache(maxsize=1 << 12)
def _shared(kinds: tuple[tuple[str, Kind], ...]) -> dict[str, Kind] | None:
    return dict(kinds) or None


def _integer(name: str, value: str) -> int:
    try:
        return int(value)
    except ValueError:
        raise ValueError(f"the field #{name} must be an integer, not {value[:40]!r}") from None


def _untag(text: str, origin: str) -> tuple[str, list[str]]:
    words, tags = [], []
    for token in text.split():
        if not (match := _TAGGED(token)):
            raise C2TError(f"{origin}: the texts are tagged, but {token!r} is not word/TAG")
        words.append(match[1])
        tags.append(match[2])
    return " ".join(words), tags
