"""Sort a corpus's words into those that only a cell can support and those that are part of its phrasing."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import pairwise

from c2t.facts import english
from c2t.facts.cells import is_number
from c2t.facts.concepts import Sample
from c2t.facts.forms import number_in
from c2t.facts.numbers import idiom_frames, read_numbers
from c2t.facts.usage import FieldUsage, Usage
from c2t.tokens import Tokeniser, key

_CAPITAL_NOUNS = 0.08  # a language whose texts have so many capitals outside their values gives them to all nouns
_IDIOM = 20
_OPEN = 40
_ONLY_MEASURES = 0.9
_AMOUNTS = english.FRACTIONS.union(english.QUANTITIES)


def add_word_classes(usage: Usage, texts: Sequence[Sample], tokeniser: Tokeniser) -> None:
    """Fill in `value_words`, `plain_words`, `units` and `idioms`."""
    inside: Counter[str] = Counter()
    held: Counter[str] = Counter()  # uses where a value of the input has the word, mentioned or not
    everywhere: Counter[str] = Counter()
    follows: dict[str, Counter[bool]] = defaultdict(Counter)  # for each marked word: does it stand by a value?
    capitals = 0
    for text in texts:
        everywhere.update(map(key, text.tokens))
        numbers = {mention.end for mention in text.mentions if is_number(mention.cell.value)}
        edges = {at for mention in text.mentions for at in (mention.start - 1, mention.end, mention.end + 1)}
        within = {at for mention in text.mentions for at in range(mention.start, mention.end)}
        inside.update(key(text.tokens[at]) for at in within)
        own = _words_of_values(text, usage, tokeniser)
        held.update(word for word in map(key, text.tokens) if word in own)
        for at, token in enumerate(text.tokens):
            if token != token.lower() or not token.isalpha():
                follows[key(token)][at in numbers or (at in edges and everywhere[key(token)] > 0.05 * len(texts))] += 1
                capitals += token.istitle() and at not in within
    content = {word for word in inside | held if word not in english.FUNCTION_WORDS and any(map(str.isalnum, word))}
    usage.value_words = frozenset(
        word
        for word in content
        if inside[word] >= 0.6 * everywhere[word] or held[word] >= max(3, 0.9 * everywhere[word])
    )
    labels = {word for word, seen in follows.items() if seen[True] >= max(3, 0.4 * seen.total())}
    nouns = not tokeniser.english and capitals > _CAPITAL_NOUNS * everywhere.total()
    least = 3 if nouns else max(5, 0.2 * len(texts))
    common = {word for word in follows if word.isalpha() and everywhere[word] >= least}
    lettered = {word for word in labels | common if any(map(str.isalpha, word)) and number_in(word) is None}
    if tokeniser.english:  # "food It is" lacks a full stop
        lettered -= {word for word in english.FUNCTION_WORDS if word.title() not in tokeniser.proper}
    usage.plain_words = frozenset({word for word in lettered if inside[word] < 0.1 * everywhere[word]} | {"i"})
    usage.units, usage.idioms = _units(texts) if tokeniser.english else frozenset(), _idioms(texts)


def _words_of_values(text: Sample, usage: Usage, tokeniser: Tokeniser) -> set[str]:
    """The words in an input's values, for fields that have too many values to guard words by."""
    values = (
        item
        for record in text.example.records
        for name, value in record.fields.items()
        if type(value) in (str, list) and usage.fields.get(record.type, {}).get(name, FieldUsage()).values > _OPEN
        for item in (value if isinstance(value, list) else [value])
    )
    return {key(token) for value in values for token in tokeniser.pieces(str(value))}


def _units(texts: Sequence[Sample]) -> frozenset[str]:
    """The singulars of nouns that values count, and of those that only ever measure: "an inch" is an amount too."""
    counted: Counter[str] = Counter()
    measured, uses = counted.copy(), counted.copy()
    for text in texts:
        words = [*map(key, text.tokens), ""]
        counted.update(words[mention.end] for mention in text.mentions if type(mention.cell.value) is int)
        measured.update(words[end] for _, end, _ in read_numbers(text.tokens))
        uses.update(word for before, word in pairwise(words) if before not in _AMOUNTS)
    for word, count in measured.items():
        single = english.singular(word)
        if count + measured[single] >= _ONLY_MEASURES * (uses[word] + uses[single]):
            counted[word] = count
    return frozenset(english.singular(word) for word, n in counted.items() if n >= 5 and english.singular(word) != word)


def _idioms(texts: Sequence[Sample]) -> frozenset[str]:
    """A number that only ever qualifies a value just stated is no quantity of its own: "40 percent from three - point
    range", "4.5 out of 5"."""
    seen: dict[str, Counter[str]] = defaultdict(Counter)
    for text in texts:
        matched = {mention.start for mention in text.mentions}
        ends = [mention.end for mention in text.mentions if is_number(mention.cell.value)]
        for start, end, _ in read_numbers(text.tokens):
            reach = 6 if text.tokens[start].isalpha() else 3
            gaps = (text.tokens[last:start] for last in ends if start - reach <= last < start)
            fixed = any(all(key(word) not in ",;.(" for word in gap) for gap in gaps)
            word = key(text.tokens[start]) if end == start + 1 and start not in matched else ""
            for frame in idiom_frames(text.tokens, start) if fixed else ():
                seen[frame][word] += 1
    least = min(_IDIOM, max(5, 0.2 * len(texts)))
    tops = ((frame, *words.most_common(1)[0], words.total()) for frame, words in seen.items())
    return frozenset(
        frame.replace("_", word, 1) for frame, word, n, total in tops if word and n >= max(least, 0.85 * total)
    )
