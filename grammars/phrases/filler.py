"""Find descriptions that nothing in the input supports.

Such words are optional: the same rule is common without them, and no trait says when they are there.
"""

from collections import Counter, defaultdict
from collections.abc import Container, Iterator, Mapping

from c2t.facts import english
from c2t.tokens import key
from grammars.phrases.support import is_content, terms_of

Words = tuple[str, ...]
Pair = tuple[int, int]

_LONGEST = 9
_OMITTED = 0.25  # how common a rule must be without some words, as a share of its count with them
_DETERMINERS = english.ARTICLES | {"this"}
_RIVALS = 3


def filler_words(
    counts: Mapping[Pair, Counter[Words]], predicted: Container[str], openings: Container[Pair]
) -> set[str]:
    """The words that mostly stand in optional stretches. A whole sentence, between `openings`, is always optional."""
    optional: Counter[str] = Counter()
    tested: Counter[str] = Counter()
    for pair, bridges in counts.items():
        for words, count in bridges.items():
            keys = [key(word) for word in words]
            loose = {word for word in keys if word[0].isalpha() and is_content(word) and word not in predicted}
            if not loose:
                continue
            if pair in openings:
                found = set() if any(term in predicted for term in terms_of(words)) else loose
            else:
                found = {word for start, end in _omitted(words, bridges, count) for word in keys[start:end]} & loose
            optional.update(dict.fromkeys(found, count))
            tested.update(dict.fromkeys(loose if count > 1 else found, count))
    return {word for word, count in optional.items() if count >= 0.6 * tested[word]}


def _omitted(words: Words, bridges: Counter[Words], count: int) -> Iterator[tuple[int, int]]:
    for start in range(len(words)):
        for end in range(start + 1, min(start + _LONGEST, len(words)) + 1):
            if bridges.get(words[:start] + words[end:], 0) >= max(2, _OMITTED * count):
                yield start, end


def without_epithets(bridges: Counter[Words], predicted: Container[str]) -> dict[Words, Words]:
    """English rules that end in one of many unsupported adjectives ("this charming", "this lovely"), without it."""
    frames: dict[Words, list[Words]] = defaultdict(list)
    for words, count in bridges.items():
        keys = [key(word) for word in words]
        cut = max((at + 1 for at, word in enumerate(keys) if word in _DETERMINERS), default=0)
        plain = not any(word in predicted or word in english.FUNCTION_WORDS for word in keys[cut:])
        if count > 1 and cut and 0 < len(keys) - cut <= 3 and plain and keys[-1].isalpha():
            frames[words[:cut]].append(words)
    return {words: frame for frame, rivals in frames.items() if len(rivals) >= _RIVALS for words in rivals}
