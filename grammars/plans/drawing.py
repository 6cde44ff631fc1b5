"""A grammar as GraphML, and a plan's tree as SVG."""

import re
import textwrap
from collections.abc import Iterator
from html import escape

import networkx

from grammars.plans.grammar import Node
from grammars.plans.pcfg import Pcfg
from grammars.plans.symbols import is_terminal, name_of

_LETTER, _ROW, _LINE, _GAP = 8, 54, 18, 16  # pixels, for a monospace font of 13
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def graphml(grammar: Pcfg) -> str:
    """Each rule is a node, with an edge from its left-hand side and one to each symbol on its right."""
    graph = networkx.MultiDiGraph()
    for number, (lhs, rhs, probability) in enumerate(grammar.rules):
        head, *tails = (_NOT_XML.sub(" ", symbol) for symbol in (lhs, *rhs))
        for symbol in (head, *tails):
            kind, label = ("terminal", name_of(symbol)) if is_terminal(symbol) else ("nonterminal", symbol)
            graph.add_node(symbol, kind=kind, label=label)
        rule = f"rule {number}"
        graph.add_node(rule, kind="rule", label=f"{probability:.3g}", probability=probability)
        graph.add_edge(head, rule, f"{rule}.head", weight=probability)
        for position, tail in enumerate(tails):
            graph.add_edge(rule, tail, f"{rule}.{position}", position=position)
    return "\n".join(['<?xml version="1.0" encoding="utf-8"?>', *networkx.generate_graphml(graph), ""])


def svg(tree: Node, caption: str) -> str:
    """The tree with its leaves on one line, and a text under it."""
    width, base = max(_width(tree), 40 * _LETTER), _ROW * _depth(tree) + _ROW // 2
    lines = textwrap.wrap(caption, width // _LETTER - 2)
    height = base + _ROW + _LINE * len(lines)
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}"'
        ' font-family="monospace" font-size="13" text-anchor="middle">',
        '<rect width="100%" height="100%" fill="white"/>',
        *_draw(tree, (width - _width(tree)) / 2, _ROW // 2, base),
        *(_text(line, width / 2, base + _ROW - _LINE // 2 + _LINE * i, "#555") for i, line in enumerate(lines)),
        "</svg>",
    ]
    return "\n".join(parts) + "\n"


def _draw(node: Node | str, left: float, y: int, base: int) -> Iterator[str]:
    centre = left + _width(node) / 2
    if isinstance(node, str):
        box = _width(node) - _GAP // 2
        yield f'<rect x="{centre - box / 2}" y="{base - 15}" width="{box}" height="22" rx="5" fill="#dfe8fc"/>'
        yield _text(node, centre, base, "black")
        return
    label, children = node
    yield _text(label, centre, y, "#1d4ed8")
    left = centre - sum(map(_width, children)) / 2
    for child in children:
        below = (base if isinstance(child, str) else y + _ROW) - 15
        yield f'<path d="M{centre} {y + 6}V{y + 20}H{left + _width(child) / 2}V{below}" fill="none" stroke="#888"/>'
        yield from _draw(child, left, y + _ROW, base)
        left += _width(child)


def _text(text: str, x: float, y: int, colour: str) -> str:
    return f'<text x="{x}" y="{y}" fill="{colour}">{escape(_NOT_XML.sub(" ", text))}</text>'


def _width(node: Node | str) -> int:
    return _LETTER * len(node) + _GAP if isinstance(node, str) else max(_width(node[0]), sum(map(_width, node[1])))


def _depth(node: Node | str) -> int:
    return 0 if isinstance(node, str) else 1 + max(map(_depth, node[1]), default=0)
