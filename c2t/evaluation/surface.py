"""What can be measured on the words alone: length, repetition, sameness, and values spelled out."""

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

from c2t.evaluation.tally import Tally, mean, percent
from c2t.records import Example, Scalar
from c2t.tokens import Tokeniser, key

_SHORTEST_REPEAT = 5  # tokens before the stop; "Click OK." may rightly come twice
_WORDS = Tokeniser(natural=True)


def surface_tallies(texts: Sequence[str], examples: Sequence[Example], tokeniser: Tokeniser) -> dict[str, Tally]:
    """The metrics that need neither references nor a model."""
    tokens = [tokeniser.pieces(text) for text in texts]
    tallies = {
        "stated": percent([_stated(text, example) for text, example in zip(texts, examples, strict=True)]),
        "repeats": percent([_repeats(text, tokeniser) for text in tokens]),
        "length": mean([len(text) for text in tokens]),
    }
    return tallies | ({"alike": _alike(tokens)} if len(texts) > 1 else {})


def repeated_sentences(tokens: Sequence[str], tokeniser: Tokeniser) -> list[tuple[int, int]]:
    """The `start, end` token positions of the sentences that repeat an earlier one."""
    sentences = _long_sentences(tokens, tokeniser)
    first = {words: span for span, words in reversed(sentences.items())}
    return [span for span, words in sentences.items() if first[words] != span]


def _long_sentences(tokens: Sequence[str], tokeniser: Tokeniser) -> dict[tuple[int, int], str]:
    sentences = {span: " ".join(map(key, tokens[slice(*span)])).rstrip(". ") for span in tokeniser.sentences(tokens)}
    return {span: words for span, words in sentences.items() if words.count(" ") + 1 >= _SHORTEST_REPEAT}


def _repeats(tokens: Sequence[str], tokeniser: Tokeniser) -> tuple[int, int]:
    sentences = _long_sentences(tokens, tokeniser).values()
    return len(sentences) - len(set(sentences)), len(sentences)


def _alike(texts: Sequence[Sequence[str]]) -> Tally:
    """A mean over pairs of texts, so that unlike self-BLEU it does not grow with their number."""
    keys = [["", *map(key, tokens), ""] for tokens in texts]
    trigrams = [set(zip(words, words[1:], words[2:], strict=False)) for words in keys]
    texts_with = Counter(trigram for own in trigrams for trigram in own)
    shared = [(sum(texts_with[t] - 1 for t in own) / (len(texts) - 1), len(own)) for own in trigrams]
    return percent(shared)._replace(independent=False)


def _stated(text: str, example: Example) -> tuple[int, int]:
    """One occurrence in the text accounts for one value, however many cells hold the same."""
    held: Counter[Scalar] = Counter()
    for record in example.records:
        for value in record.fields.values():
            held.update(value if isinstance(value, list) else (value,))
    words = _words(text).replace(" ", "  ")  # so that occurrences side by side do not share a space
    stated = sum(min(cells, words.count(_value_words(value))) for value, cells in held.items())
    return stated, held.total()


def _words(text: str) -> str:
    return f" {' '.join(word for word in map(key, _WORDS.pieces(text)) if word[0].isalnum())} "


@lru_cache(maxsize=1 << 16)
def _value_words(value: Scalar) -> str:
    whole = isinstance(value, float) and value.is_integer()
    return f" {_words(str(int(value) if whole else value)).strip().replace(' ', '  ')} "
