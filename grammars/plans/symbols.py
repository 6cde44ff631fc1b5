"""The symbols of plan grammars. A terminal starts with a quote, and a nonterminal is a name that NLTK can read."""

import re
from collections.abc import Iterable
from functools import lru_cache

from grammars.plans.documents import Sentences

START = "D"
STOP = "'."
"""The terminal that ends a sentence."""
SENTENCE = "SENT"
REST = "REST"
"""The nonterminals that binarisation adds start with this, and drawings leave them out."""

String = tuple[str, ...]
"""A plan as the terminals that a grammar derives."""


def terminal(name: str) -> str:
    return "'" + name


def is_terminal(symbol: str) -> bool:
    return symbol.startswith("'")


def name_of(symbol: str) -> str:
    """The record type or field of a terminal."""
    return symbol[1:]


@lru_cache(maxsize=1 << 12)
def plain(name: str) -> str:
    """A type, field or relation as part of a nonterminal."""
    return re.sub(r"[^\w-]|^-", "_", name)


def annotated(label: str, parts: Iterable[str]) -> str:
    """A nonterminal that remembers something: `SENT<skyCover/temperature>`."""
    inside = "/".join(parts)
    return f"{label}<{inside}>" if inside else label


def bare(symbol: str) -> str:
    """A nonterminal without what it remembers."""
    return re.split(r"(?<=.)[</^]", symbol)[0]


def to_string(sentences: Sentences) -> String:
    return tuple(symbol for sentence in sentences if sentence for symbol in (*map(terminal, sentence), STOP))


def to_sentences(string: Iterable[str]) -> list[list[str]]:
    sentences: list[list[str]] = [[]]
    for symbol in string:
        if symbol == STOP:
            sentences.append([])
        else:
            sentences[-1].append(name_of(symbol))
    return [sentence for sentence in sentences if sentence]
