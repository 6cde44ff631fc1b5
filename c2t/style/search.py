"""Texts that obey a style, from any system.

A system may obey the rules inside its own search. Whether or not it does, its texts are checked here, and it is asked
for more of them until one passes. As a last resort, whole sentences are left out.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from msgspec import structs

from c2t.errors import C2TError
from c2t.generation import Generation
from c2t.records import Example
from c2t.style import editing
from c2t.style.hiding import Shown
from c2t.style.rules import Style, finder, stated
from c2t.systems import Generator, Request
from c2t.tokens import Tokeniser

_FURTHER = (8, 64)  # the lengths of the n-best lists that are tried after the one asked for


class _Attempt(NamedTuple):
    size: int  # of the n-best list
    room: int = 0  # the characters that are kept free for what replacements add


class _Search:
    """The attempts at one example."""

    def __init__(self, example: Example, request: Request, tokeniser: Tokeniser) -> None:
        self.shown = Shown.of(example, request.style)
        self.attempt: _Attempt | None = _Attempt(request.n_best)
        self.passed: list[Generation] = []
        self.faults: list[str] = []  # of the nearest text
        self._style, self._tokeniser = request.style, tokeniser

    def take(self, attempt: _Attempt, texts: Sequence[Generation]) -> None:
        """Keep the texts that pass, and decide what to ask for next."""
        style, example = self._style, self.shown.example
        edited = [editing.replaced(text, style.replace, self._tokeniser.english) for text in texts]
        faults = [style.faults(example, text) for text in edited]
        self.passed = [text for text, found in zip(edited, faults, strict=True) if not found] or self.passed
        self.faults = min(faults, key=len)
        added = len(edited[0].text) - len(texts[0].text)
        if faults[0] and style.max_characters and added > attempt.room:
            self.attempt = attempt._replace(room=added)
        elif not self.passed and attempt.size < _FURTHER[-1]:
            self.attempt = attempt._replace(size=min(size for size in _FURTHER if size > attempt.size))
        else:
            self.attempt = None
            cut = (_cut(example, text, style, self._tokeniser) for text in edited)
            self.passed = self.passed or [text for text in cut if text]


def obeying(
    generator: Generator, examples: Sequence[Example], request: Request, tokeniser: Tokeniser
) -> list[list[Generation]]:
    """What a generator gives for a request, with every rule of its style obeyed."""
    searches = [_Search(example, request, tokeniser) for example in examples]
    while attempt := min((search.attempt for search in searches if search.attempt), default=None):
        pending = [search for search in searches if search.attempt == attempt]
        most = request.style.max_characters and max(request.style.max_characters - attempt.room, 1)
        asked = replace(request, n_best=attempt.size, style=structs.replace(request.style, max_characters=most))
        for search, texts in zip(pending, generator.generate([s.shown.example for s in pending], asked), strict=True):
            search.take(attempt, texts)
    if failed := [search for search in searches if not search.passed]:
        example, nearest = failed[0].shown.example, ", and ".join(failed[0].faults)
        more = f" ({len(failed) - 1} later examples fail too)" if failed[1:] else ""
        raise C2TError(f"{example.where}: no text for id {example.id!r} meets the style: the nearest {nearest}{more}")
    return [list(map(search.shown.restored, _distinct(search.passed)[: request.n_best])) for search in searches]


def _cut(example: Example, text: Generation, style: Style, tokeniser: Tokeniser) -> Generation | None:
    """A text without the sentences that hold a banned phrase, and then without its last ones until it fits."""
    required, banned = set(style.required(example)), finder(style.ban).findall
    while style.faults(example, text):
        count = len(banned(text.text))
        shorter = (one for one in editing.shortenings(text, tokeniser) if stated(one) >= required)
        if not (better := next((one for one in shorter if not count or len(banned(one.text)) < count), None)):
            return None
        text = better
    return text


def _distinct(texts: Sequence[Generation]) -> list[Generation]:
    first: dict[str, Generation] = {}
    return [text for text in texts if first.setdefault(text.text, text) is text]
