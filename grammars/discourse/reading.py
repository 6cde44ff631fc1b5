"""Readers of RST trees: the treebanks' `.dis` form, and the bracketed forms that parsers print."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from c2t.errors import C2TError
from grammars.discourse.trees import Discourse, Node, Tree

_TOKEN = re.compile(r"_!(?P<text>.*?)(?:_!|!_)(?=\s*(?:[()]|_!|//|$))|//TT_ERR|[()]|[^\s()]+", re.DOTALL)
_LABELS = [
    re.compile(pattern)
    for pattern in (
        r"(?P<relation>.+)\[(?P<left>[NS])\]\[(?P<right>[NS])\]",
        r"(?P<relation>.+)[-:_](?P<left>[NS])(?P<right>[NS])",
        r"(?P<left>[NS])(?P<right>[NS])[-:_](?P<relation>.+)",
    )
]


class _Span(NamedTuple):
    """A bracket that has been read: the units it covers and, in `.dis`, its part in its parent."""

    start: int
    end: int
    nucleus: bool = True
    relation: str = ""


class _Attribute(NamedTuple):
    """`(rel2par ...)`, `(text ...)`, `(span ...)` or `(leaf ...)`."""

    name: str
    value: str


class _Quoted(NamedTuple):
    text: str


_Item = str | _Span | _Attribute | _Quoted


def read_tree(path: Path) -> Discourse:
    """The tree in a file: `.dis` by its suffix, else bracketed."""
    try:
        text = path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise C2TError(f"{path}: not UTF-8 text ({error.reason})") from None
    return (parse_dis if path.suffix == ".dis" else parse_brackets)(text, str(path))


def parse_dis(text: str, source: str) -> Discourse:
    """A tree such as `( Root (span 1 2) ( Nucleus (leaf 1) (rel2par span) (text _!...._!) ) ...)`."""
    return _parse(text, source, _close_dis, quoted_is_unit=False)


def parse_brackets(text: str, source: str) -> Discourse:
    """A tree such as `(Elaboration[N][S] _!one!_ _!two!_)` or `(elaboration-NS (EDU one) (EDU two))`."""
    return _parse(text, source, _close_bracket, quoted_is_unit=True)


def _parse(
    text: str, source: str, close: Callable[[str, list[_Item], Discourse], _Item], quoted_is_unit: bool
) -> Discourse:
    """Brackets are closed from a stack, since a long right-branching tree is too deep for recursion."""
    found = Discourse([], [])
    stack: list[list[_Item]] = [[]]
    position = 0
    try:
        for match in _TOKEN.finditer(text):
            position = match.start()
            if match[0] == "(":
                stack.append([])
            elif match[0] == ")":
                if len(stack) == 1:
                    raise ValueError("a closing bracket has no opening one")
                label, *items = stack.pop() or [""]
                if not label or not isinstance(label, str):
                    raise ValueError("a bracket has no label")
                stack[-1].append(close(label, items, found))
            elif match["text"] is not None:
                stack[-1].append(_unit(match["text"], found) if quoted_is_unit else _Quoted(match["text"]))
            elif match[0] != "//TT_ERR":  # a note left in some files of the RST Discourse Treebank
                stack[-1].append(match[0])
        if len(stack) > 1:
            raise ValueError("a bracket is never closed")
        if stack[0] and stack[0][0][:2] == (0, len(found.units)) and len(stack[0]) == 1:
            return Discourse(found.units, sorted(found.tree, key=lambda node: (node.start, -node.end)))
        raise ValueError("the file must hold exactly one tree")
    except ValueError as error:
        line = text.count("\n", 0, position) + 1
        raise C2TError(f"{source}:{line}: {error}") from None


def _unit(text: str, found: Discourse) -> _Span:
    found.units.append(" ".join(word for word in text.split() if word not in ("<s>", "<P>")))
    return _Span(len(found.units) - 1, len(found.units))


def _words(items: list[_Item]) -> str:
    if not all(isinstance(item, str | _Quoted) for item in items):
        raise ValueError("there is a bracket where only words may stand")
    return " ".join(item.text if isinstance(item, _Quoted) else str(item) for item in items)


def _close_dis(label: str, items: list[_Item], found: Discourse) -> _Item:
    if label not in ("Root", "Nucleus", "Satellite"):
        return _Attribute(label, _words(items))
    attributes = {item.name: item.value for item in items if isinstance(item, _Attribute)}
    children = [item for item in items if isinstance(item, _Span)]
    if label != "Root" and not attributes.get("rel2par"):
        raise ValueError(f"a {label} has no rel2par")
    if not children and "text" not in attributes:
        raise ValueError(f"a {label} has neither text nor children")
    whole = _binarise(children, found.tree) if children else _unit(attributes["text"], found)
    return _Span(whole.start, whole.end, label != "Satellite", attributes.get("rel2par", ""))


def _close_bracket(label: str, items: list[_Item], found: Discourse) -> _Item:
    children = [item for item in items if isinstance(item, _Span)]
    if label.lower() in ("edu", "text", "leaf") and not children:
        return _unit(_words(items), found)
    if len(children) != len(items):
        raise ValueError(f"{label} holds bare words: write a unit as (EDU its words) or _!its words!_")
    if len(children) == 1:
        return children[0]
    match = next(filter(None, (pattern.fullmatch(label) for pattern in _LABELS)), None)
    if not match or not children:
        raise ValueError(f"{label} is not a relation over two parts, such as (elaboration-NS ...)")
    sides = [match["left"], *[match["right"]] * (len(children) - 1)]
    parts = [_Span(c.start, c.end, side == "N", match["relation"]) for c, side in zip(children, sides, strict=True)]
    return _binarise(parts, found.tree)


def _binarise(children: list[_Span], tree: Tree) -> _Span:
    """Several nuclei branch to the right; satellites join the nucleus from the nearest outwards."""
    nuclei = [i for i, child in enumerate(children) if child.nucleus]
    if not nuclei:
        raise ValueError("a relation has no nucleus")
    whole = children[nuclei[-1]]
    for right in children[nuclei[-1] + 1 :]:
        tree.append(Node(whole.start, right.start, right.end, right.relation.lower(), "NS"))
        whole = whole._replace(end=right.end)
    for left in reversed(children[: nuclei[-1]]):
        tree.append(Node(left.start, left.end, whole.end, left.relation.lower(), "NN" if left.nucleus else "SN"))
        whole = whole._replace(start=left.start)
    return whole
