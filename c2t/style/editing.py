"""Changes to a finished text that keep its spans right."""

import re
from collections.abc import Iterator, Mapping
from itertools import pairwise

from msgspec import structs

from c2t.facts import english
from c2t.generation import Generation, Span
from c2t.records import record_of
from c2t.style.rules import finder
from c2t.tokens import Tokeniser, ends_sentence

_ARTICLE = re.compile(r"(?<![\w'’-])(an?) +$", re.IGNORECASE)


def replaced(generation: Generation, replacements: Mapping[str, str], agree: bool) -> Generation:
    """Each phrase replaced once, in the case that it had. With `agree`, an "a" or "an" before it follows suit."""
    phrases = tuple(replacements)
    for match in reversed(list(finder(phrases).finditer(generation.text))):
        phrase = phrases[int(str(match.lastgroup)[1:])]
        start, end = match.span()
        before = generation.text[:start]
        opens = _opens_sentence(before)
        if words := replacements[phrase].strip():
            generation = _spliced(generation, start, end, _cased(words, phrase, match[0], opens))
        else:
            generation = _deleted(generation, start, end, opens and match[0][0].isupper())
        article = _ARTICLE.search(before) if agree else None
        if article and (following := generation.text[start:].split()):
            capital = article[1][0].isupper()
            if not capital or _opens_sentence(before[: article.start()]):  # else it is a name, as in "grade A"
                wanted = english.article(following[0])
                generation = _spliced(generation, *article.span(1), wanted.capitalize() if capital else wanted)
    return generation


def shortenings(generation: Generation, tokeniser: Tokeniser) -> Iterator[Generation]:
    """The text without each one of its sentences, from the last. The first stays: the others may refer to it."""
    offsets = tokeniser.offsets(generation.text)
    ends = [offsets[end - 1][1] for _, end in tokeniser.sentences(tokeniser.pieces(generation.text))]
    speaking = [cut for cut in pairwise([0, *ends]) if any(cut[0] <= span.start < cut[1] for span in generation.spans)]
    for cut in reversed(list(pairwise(ends))):
        shorter = _spliced(generation, *cut, "")
        plan = generation.plan
        if len(plan) == len(speaking):
            plan = [sentence for sentence, place in zip(plan, speaking, strict=True) if place != cut]
        said = {span.record for span in shorter.spans}
        shorter.plan = [items for sentence in plan if (items := [item for item in sentence if record_of(item) in said])]
        yield shorter


def _opens_sentence(before: str) -> bool:
    return not before.strip() or ends_sentence(before.rstrip()[-1])


def _cased(words: str, phrase: str, found: str, opens: bool) -> str:
    """A capital that the text added to the phrase is added to its replacement too."""
    if found.isupper() and len(found) > 1 and not phrase.isupper():
        return words.upper()
    return words[0].upper() + words[1:] if found[0].isupper() and (opens or phrase.strip()[0].islower()) else words


def _deleted(generation: Generation, start: int, end: int, capital: bool) -> Generation:
    """One of the spaces goes too, and so does a comma or stop that would be left to open a sentence."""
    text = generation.text
    head, tail = text[:start].rstrip(), text[end:]
    if _opens_sentence(head):
        rest = tail.lstrip(" ,;:.!?")
        generation = _spliced(generation, start if rest else len(head), len(text) - len(rest), "")
        return _spliced(generation, start, start + 1, rest[0].upper()) if capital and rest else generation
    if tail[:1] == " " and len(head) < start:
        return _spliced(generation, start, end + 1, "")
    return _spliced(generation, len(head.removesuffix(",") if tail[:1] in ",.!?" else head), end, "")


def _spliced(generation: Generation, start: int, end: int, words: str) -> Generation:
    """A span that overlaps what is replaced takes in the new words; one that is left empty goes."""
    if generation.text[start:end] == words:
        return generation
    shift = len(words) - (end - start)
    spans: list[Span] = []
    for span in generation.spans:
        first = span.start + shift if span.start >= end else min(span.start, start)
        last = span.end if span.end <= start else max(span.end, end) + shift
        if first < last:
            spans.append(structs.replace(span, start=first, end=last))
    text = generation.text[:start] + words + generation.text[end:]
    return structs.replace(generation, text=text, spans=spans, details={})
