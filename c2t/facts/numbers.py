"""Read the numbers in a text."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from c2t.facts import english
from c2t.tokens import key

_WORDS = {tuple(spell(n).split()): n for spell in (english.cardinal, english.ordinal) for n in range(1, 100)}
_WORDS[("zero",)] = 0
_WORDS |= {(words[0], "-", words[1]): n for words, n in _WORDS.items() if len(words) == 2}
_WORDS |= {("-".join(words),): n for words, n in _WORDS.items() if len(words) == 2}
_FIRST_WORDS = {words[0] for words in _WORDS}
_NUMERAL = re.compile(r"(-?\d{1,18})(?:st|nd|rd|th)?")
_GROUPED = re.compile(r"-?\d{1,3}(?:,\d{3}){1,5}(?:\.\d+)?|-?\d{1,18}\.\d+")
_CONTINENTAL = re.compile(r"-?\d{1,3}(?:\.\d{3}){1,5}(?:,\d+)?|-?\d{1,18},\d+")


class NumberAt(NamedTuple):
    """The tokens `start:end` are a number."""

    start: int
    end: int
    value: int | float


@lru_cache(maxsize=1 << 16)
def numeral(word: str) -> int | float | None:
    """The value of a word of digits. "1,234" and "1.234" are read as in English; "1,5" and "1.234,5" are not."""
    if match := _NUMERAL.fullmatch(word):
        return int(match[1])
    if _GROUPED.fullmatch(word):
        value = float(word.replace(",", ""))
    elif _CONTINENTAL.fullmatch(word):
        value = float(word.replace(".", "").replace(",", "."))
    else:
        return None
    return int(value) if value.is_integer() else value


def read_numbers(tokens: Sequence[str]) -> list[NumberAt]:
    """The numerals, English number words and ordinals among some tokens."""
    keys = [key(token) for token in tokens]
    found: list[NumberAt] = []
    for start, word in enumerate(keys):
        if found and start < found[-1].end:
            continue
        if word in _FIRST_WORDS:
            size = next(n for n in (3, 2, 1) if start + n <= len(keys) and tuple(keys[start : start + n]) in _WORDS)
            found.append(NumberAt(start, start + size, _WORDS[tuple(keys[start : start + size])]))
        elif (value := numeral(word)) is not None:
            found.append(NumberAt(start, start + 1, value))
    return found


def idiom_frames(tokens: Sequence[str], at: int) -> list[str]:
    """The phrases that a number could be a fixed part of, with "_" in its place."""
    before, after = [key(token) for token in tokens[max(at - 1, 0) : at]], list(map(key, tokens[at + 1 : at + 4]))
    return [" ".join(words) for words in (["_", *after[:2]], ["_", *after], [*before, "_", *after[:1]])]


def frame_of(tokens: Sequence[str], start: int, end: int) -> str:
    """The two words on either side of a number, with "_" in its place and "#" for any other numeral."""
    words = [*tokens[max(start - 2, 0) : start], "_", *tokens[end : end + 2]]
    return " ".join(word if numeral(word) is None else "#" for word in map(key, words))
