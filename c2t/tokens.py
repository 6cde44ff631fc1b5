"""Text to tokens and back, in the style of the training texts.

Text that is already tokenised splits at spaces. Natural text also splits at punctuation, and a token that touched its
neighbour carries `GLUE` on that side, so that joining needs no rules about any language: "£20." is `£￭ 20 ￭.`.
"""

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from typing import Self

import regex
from msgspec import Struct

from c2t.sampling import sampled

GLUE = "￭"
_SPACE = "▁"  # a space between letters of a script that needs none is a token
SENTENCE_ENDS = frozenset(".!?。！？؟।")
_ABBREVIATING = f"{GLUE}{GLUE}."

UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}ー"
_LETTER = rf"[\p{{L}}--[{UNSPACED}]]"
_WORD = rf"\d+(?:[.,:]\d+)*|{_LETTER}(?:{_LETTER}|[\p{{M}}\d])*"
_BLANK = rf"\s\x1c-\x1f{GLUE}{_SPACE}"  # `str.split` also splits at those four control characters
_KEPT_SPACE = regex.compile(rf"(?<=[{UNSPACED}])[{_BLANK}]+(?=[{UNSPACED}])")
_NATURAL = regex.compile(rf"(?P<word>{_WORD})|[^{_BLANK}]\p{{M}}*|{_KEPT_SPACE.pattern}", regex.V1)
_SPACED = regex.compile(rf"[^{_BLANK}]+")
_IS_UNSPACED = regex.compile(f"[{UNSPACED}]").match
_ATTACHED_MARK = regex.compile(rf"\S[,;،](?=\s)|\S[.!?؟।]$|[{UNSPACED}]{{6}}")
_DETACHED_MARK = regex.compile(r"\s[,;.!?](?=\s|$)")
_ENGLISH = regex.compile(r"\b(?:the|and|with|from)\b")
_STYLE_SAMPLE = 5000


@lru_cache(maxsize=1 << 17)
def key(token: str) -> str:
    """A token without its case and glue: what is compared when words are matched with values."""
    return token.strip(GLUE).lower()


def ends_sentence(token: str) -> bool:
    """A full stop that is glued to the next word, as in "example.org", ends nothing.

    Nor does that of an abbreviation, which carries glue twice.
    """
    mark = token.strip(GLUE)
    return mark in SENTENCE_ENDS and not (mark == "." and (token.endswith(GLUE) or token == _ABBREVIATING))


class Tokeniser(Struct, frozen=True):
    """The writing style of a corpus. Sentence-initial capitals are taken off by `split` and put back by `join`."""

    natural: bool = False  # punctuation touches its words
    lowercase: bool = False  # the texts have no capitals
    capitalises: bool = False  # sentences start with a capital
    proper: frozenset[str] = frozenset()  # words that keep their capital inside a sentence
    english: bool = False  # so that "a" and "an" are articles

    @classmethod
    def learn(cls, texts: Sequence[str]) -> Self:
        """Read the style off training texts."""
        sample = sampled(texts, _STYLE_SAMPLE)
        attached = sum(bool(_ATTACHED_MARK.search(text)) for text in sample)
        detached = sum(bool(_DETACHED_MARK.search(text)) for text in sample)
        plain = cls(natural=attached > max(detached, 0.05 * len(sample)))
        first: Counter[str] = Counter()
        inner: Counter[str] = Counter()
        for text in sample:
            for before, token in pairwise([".", *plain.pieces(text)]):
                (first if ends_sentence(before) else inner)[token] += 1
        capitals = sum(count for token, count in first.items() if token[0].isupper())
        small = sum(count for token, count in first.items() if token[0].islower())
        proper = frozenset(t for t, count in inner.items() if t.istitle() and count > inner[t.lower()])
        english = sum(bool(_ENGLISH.search(text)) for text in sample) > 0.1 * len(sample)
        return cls(plain.natural, all(text == text.lower() for text in texts), capitals > small, proper, english)

    def pieces(self, text: str) -> list[str]:
        """Tokens with their case as it stands: the way to split a value."""
        text = text.replace(GLUE, " ").replace(_SPACE, " ")
        if not self.natural:
            return text.split()
        chunks = (text if text.isascii() else _KEPT_SPACE.sub(_SPACE, text)).split()
        tokens = [token for chunk in chunks for token in _split_chunk(chunk)]
        return _mark_abbreviations(tokens) if self.capitalises and ". " in text else tokens

    def split(self, text: str) -> list[str]:
        """The tokens of a text."""
        if self.lowercase:
            return self.pieces(text.lower())
        tokens = self.pieces(text)
        for start, _ in self.sentences(tokens):
            if tokens[start].istitle() and tokens[start] not in self.proper:
                tokens[start] = tokens[start].lower()
        return tokens

    def offsets(self, text: str) -> list[tuple[int, int]]:
        """The characters of `text` that each token of `split(text)` covers."""
        return [match.span() for match in (_NATURAL if self.natural else _SPACED).finditer(text)]

    def join(self, tokens: Sequence[str]) -> tuple[str, list[tuple[int, int]]]:
        """The text of some tokens, and the characters that each covers."""
        text, offsets, before = "", [], "."
        for token in tokens:
            word = token.strip(GLUE).replace(_SPACE, " ")
            if self.lowercase:
                word = word.lower()
            elif self.capitalises and word.islower() and ends_sentence(before):
                word = word[0].upper() + word[1:]
            if text and not self._touches(before, token):
                text += " "
            offsets.append((len(text), len(text) + len(word)))
            text, before = text + word, token
        return text, offsets

    def sentences(self, tokens: Sequence[str]) -> list[tuple[int, int]]:
        """The `start, end` token positions of each sentence."""
        ends = [i + 1 for i, token in enumerate(tokens[:-1]) if token[-1] in SENTENCE_ENDS or token[-1] == GLUE]
        cuts = [end for end in ends if ends_sentence(tokens[end - 1]) and not _closes(tokens[end])]
        return list(pairwise([0, *cuts, len(tokens)])) if tokens else []

    def _touches(self, left: str, right: str) -> bool:
        return left.endswith(GLUE) or right.startswith(GLUE) or (self.natural and _both_unspaced(left, right))


def _closes(token: str) -> bool:
    """A further stop, or a quote or bracket that is glued on, still belongs to the sentence before it."""
    return ends_sentence(token) or (token.startswith(GLUE) and not token[1].isalnum())


def _mark_abbreviations(tokens: list[str]) -> list[str]:
    """Where sentences start with capitals, none starts after "approx." in "approx. five" or "ca." in "ca. 5"."""
    for i, (word, stop, following) in enumerate(zip(tokens, tokens[1:], tokens[2:], strict=False), 1):
        short = word.isalpha() and len(word) < 3
        if stop == f"{GLUE}." and (following.islower() or (short and following[0].isdigit())):
            tokens[i] = _ABBREVIATING
    return tokens


def _both_unspaced(left: str, right: str) -> bool:
    return not right.isascii() and bool(_IS_UNSPACED(left.strip(GLUE)) and _IS_UNSPACED(right))


@lru_cache(maxsize=1 << 17)
def _split_chunk(chunk: str) -> tuple[str, ...]:
    """Split what stands between two spaces. Glue goes on the punctuation, so that words have one spelling."""
    matches = list(_NATURAL.finditer(chunk))
    tokens = [match[0] for match in matches]
    for i, (left, right) in enumerate(pairwise(matches)):
        if _both_unspaced(left[0], right[0]):
            continue
        if not left["word"] and (right["word"] or _IS_UNSPACED(right[0])):
            tokens[i] += GLUE
        else:
            tokens[i + 1] = GLUE + tokens[i + 1]
    return tuple(tokens)
