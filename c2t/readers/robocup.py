"""The RoboCup sportscasts of Chen and Mooney (2008).

A gold comment holds its event in `<mrl>`. An ambiguous one lists candidates in `<semid>`, which the `<sem>` elements
at the end of the file define.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from xml.parsers import expat

from c2t.readers.source import Source
from c2t.records import Example, Record

_EVENT = re.compile(r"(\w+)\s*(?:\(([^()]*)\))?")


@dataclass
class _Element:
    tag: str
    id: str | None
    line: int
    text: str = ""
    children: list["_Element"] = field(default_factory=list)


def read(source: Source) -> Iterator[Example]:
    """One example for each comment, with the id that the file gives it."""
    elements = _elements(source)
    events = {element.id: element for element in elements if element.tag == "sem"}
    comments = [element for element in elements if element.tag == "example"]
    if not comments:
        raise source.error(1, "the only XML that is read is RoboCup's, and this has no <example> element")
    for index, comment in enumerate(comments):
        meant = [child for child in comment.children if child.tag == "mrl"]
        for child in (child for child in comment.children if child.tag == "semid"):
            try:
                meant += [events[event_id] for event_id in child.text.split()]
            except KeyError as error:
                raise source.error(child.line, f"no <sem> has the id {error.args[0]}") from None
        texts = [text for child in comment.children if child.tag == "nl" and (text := child.text.strip())]
        records = [_record(source, event) for event in meant]
        yield Example(comment.id or str(index), records, texts, origin=source.at(comment.line))


def _record(source: Source, event: _Element) -> Record:
    if not (match := _EVENT.fullmatch(event.text.strip())):
        raise source.error(event.line, f"expected an event such as pass ( a , b ), not {event.text.strip()[:40]!r}")
    arguments = (match[2] or "").replace(",", " ").split()
    return Record(match[1], {f"arg{i}": argument for i, argument in enumerate(arguments, 1)})


def _elements(source: Source) -> list[_Element]:
    """Every element in document order. ElementTree would not say on which line each stands."""
    first, text = source.whole()
    parser = expat.ParserCreate()
    elements: list[_Element] = []
    stack = [_Element("", None, first)]

    def start(tag: str, attributes: dict[str, str]) -> None:
        elements.append(_Element(tag, attributes.get("id"), first + parser.CurrentLineNumber - 1))
        stack[-1].children.append(elements[-1])
        stack.append(elements[-1])

    def characters(data: str) -> None:
        stack[-1].text += data

    def entity(*_: object) -> None:
        raise source.error(first + parser.CurrentLineNumber - 1, "XML entity declarations are not read")

    parser.buffer_text = True
    parser.StartElementHandler = start
    parser.EndElementHandler = lambda tag: stack.pop()
    parser.CharacterDataHandler = characters
    parser.EntityDeclHandler = entity
    try:
        parser.Parse(text, True)
    except expat.ExpatError as error:
        raise source.error(first + error.lineno - 1, f"malformed XML: {expat.ErrorString(error.code)}") from None
    return elements
