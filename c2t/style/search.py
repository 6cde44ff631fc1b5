"""Texts that obey a style, from any system.

A system may obey the rules inside its own search. Whether or not it does, its texts are checked here, and it is asked
for more of them until one passes. As a last resort, whole sentences are left out.
"""

from collections.abc import Sequence
from dataclasses import replace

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


def obeying(
    generator: Generator, examples: Sequence[Example], request: Request, tokeniser: Tokeniser
) -> list[list[Generation]]:
    """What a generator gives for a request, with every rule of its style obeyed."""
    n, style = request.n_best, request.style
    shown = [Shown.of(example, style) for example in examples]
    passed: list[list[Generation]] = [[] for _ in examples]
    tried: dict[int, list[Generation]] = {}
    growth = dict.fromkeys(range(len(examples)), 0)  # the characters that replacements added to each failed text
    grown = growth.copy()
    for size in (n, *(size for size in _FURTHER if size > n)):
        for added in sorted(set(growth.values())):
            pending = [i for i, amount in growth.items() if amount == added]
            most = style.max_characters and max(style.max_characters - added, 1)
            asked = replace(request, n_best=size, style=structs.replace(style, max_characters=most))
            for i, texts in zip(pending, generator.generate([shown[i].example for i in pending], asked), strict=True):
                tried[i] = [editing.replaced(text, style.replace, tokeniser.english) for text in texts]
                passed[i] = [text for text in tried[i] if not style.faults(shown[i].example, text)]
                grown[i] = max(len(tried[i][0].text) - len(texts[0].text), 0)
        growth = {i: grown[i] for i in growth if not passed[i]}
    for i in growth:
        cut = (_cut(shown[i].example, text, style, tokeniser) for text in tried[i])
        passed[i] = [text for text in cut if text]
    if failed := [i for i in growth if not passed[i]]:
        example = shown[failed[0]].example
        faults = min((style.faults(example, text) for text in tried[failed[0]]), key=len)
        others = f" ({len(failed) - 1} later examples fail too)" if failed[1:] else ""
        nearest = ", and ".join(faults)
        raise C2TError(f"{example.where}: no text for id {example.id!r} meets the style: the nearest {nearest}{others}")
    return [[one.restored(text) for text in _distinct(texts)[:n]] for one, texts in zip(shown, passed, strict=True)]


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
