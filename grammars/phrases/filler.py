"""Find descriptions that nothing in the input supports.

Such words are optional: between the same neighbours the rule is common without them, and no trait says when they are
there.
"""

from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Iterator, Sequence

from c2t.facts import english
from c2t.tokens import key
from grammars.phrases.derivations import Step
from grammars.phrases.support import is_content

Words = tuple[str, ...]
Pair = tuple[int, int]

_LONGEST = 9
_OMITTED = 0.4  # how common a word's places must be without it, as a share of their count with it
_DETERMINERS = english.ARTICLES | {"this"}
_RIVALS = 3


def filler_words(sentences: Iterable[Sequence[Step]], supported: Container[str]) -> set[str]:
    """The words that mostly stand in optional stretches."""
    places: dict[tuple[object, ...], Counter[Words]] = defaultdict(Counter)
    for sentence in (sentence for sentence in sentences if len(sentence) > 1):
        for at, step in enumerate(sentence):
            before = sentence[at - 1].words[-1:] if at else ()
            after = sentence[at + 1].words[:1] if at + 1 < len(sentence) else ()
            phrases = (sentence[at - 1].phrase if at else -1, step.phrase)
            places[step.left, step.right, before, after, phrases][step.words] += 1
    uses: Counter[str] = Counter()
    optional, omitted = uses.copy(), uses.copy()
    for bridges in places.values():
        without: dict[str, set[Words]] = defaultdict(set)
        for words, count in bridges.items():
            if loose := _loose(words, supported):
                found = set()
                for start, end in _omissions(words, bridges, supported) if len(bridges) > 1 else ():
                    for word in loose.intersection(map(key, words[start:end])):
                        found.add(word)
                        without[word].add(words[:start] + words[end:])
                optional.update(dict.fromkeys(found, count))
                uses.update(dict.fromkeys(loose, count))
        omitted.update({word: sum(bridges[words] for words in shorter) for word, shorter in without.items()})
    return {word for word, n in optional.items() if n >= 0.6 * uses[word] and omitted[word] >= _OMITTED * uses[word]}


def _loose(words: Words, supported: Container[str]) -> set[str]:
    return {word for word in map(key, words) if word[0].isalpha() and is_content(word) and word not in supported}


def _omissions(words: Words, bridges: Counter[Words], supported: Container[str]) -> Iterator[tuple[int, int]]:
    """Stretches without which the rule is known too. None holds a supported word."""
    for start in range(len(words)):
        for end in range(start + 1, min(start + _LONGEST, len(words)) + 1):
            if key(words[end - 1]) in supported and is_content(key(words[end - 1])):
                break
            known_thing = end == start + 2 and words[start] == "the"  # "passes the ball to" describes nothing
            if not known_thing and words[:start] + words[end:] in bridges:
                yield start, end


def without_epithets(bridges: Counter[Words], supported: Container[str]) -> dict[Words, Words]:
    """English rules that end in one of many unsupported adjectives ("this charming", "this lovely"), without it."""
    frames: dict[Words, list[Words]] = defaultdict(list)
    for words, count in bridges.items():
        keys = [key(word) for word in words]
        cut = max((at + 1 for at, word in enumerate(keys) if word in _DETERMINERS), default=0)
        plain = not any(word in supported or word in english.FUNCTION_WORDS for word in keys[cut:])
        if count > 1 and cut and 0 < len(keys) - cut <= 3 and plain and keys[-1].isalpha():
            frames[words[:cut]].append(words)
    return {words: frame for frame, rivals in frames.items() if len(rivals) >= _RIVALS for words in rivals}
