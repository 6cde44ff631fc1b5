"""The DMV over a corpus's words: training by EM, scores and trees."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain
from typing import Any, Self

import numpy as np

from c2t.errors import C2TError
from c2t.progress import progress
from c2t.records import Example
from c2t.shards import map_shards, ranges
from c2t.systems import State
from c2t.tokens import GLUE, Tokeniser, key
from grammars.dmv import chart
from grammars.dmv.chart import LONGEST, Sentences
from grammars.dmv.classes import induce_classes
from grammars.dmv.tables import Tables, filled, normalised

_NUMBER, _UNKNOWN = "<num>", "<unk>"
_CLASSES = 32
_SMOOTHING = 0.01
_SHARDS = 4
_MOST_WORK = 25_000_000  # the sum of n³ over the sentences that EM sees; a few thousand parameters need no more


@dataclass(frozen=True)
class DependencyModel:
    """The DMV's tables, with the commonest tag of each word."""

    tables: Tables
    tags: list[str]
    word_tags: dict[str, int]
    tokeniser: Tokeniser

    @classmethod
    def learn(cls, examples: Sequence[Example], tokeniser: Tokeniser, iterations: int = 100) -> Self:
        """Train on the examples' own tags if most of them have some, and otherwise on induced word classes."""
        tagged = [example for example in examples if example.tags]
        if 2 * len(tagged) > len(examples):
            texts = [tokeniser.split(example.text[0]) for example in tagged]
            labels = [_token_tags(example, tokeniser) for example in tagged]
            word_labels = _commonest_tags(texts, labels)
        else:
            texts = [tokeniser.split(text) for example in examples for text in example.text]
            words = [[_word(token) for token in text] for text in texts]
            word_labels = {word: f"C{c}" for word, c in induce_classes(words, _CLASSES).items()} | {_UNKNOWN: "RARE"}
            labels = [[word_labels.get(word, "RARE") for word in text] for text in words]
        tags = sorted({*chain.from_iterable(labels), word_labels[_UNKNOWN]})
        ids = {tag: i for i, tag in enumerate(tags)}
        sentences = Counter(
            tuple(ids[tag] for tag in text_labels[start:end])
            for text, text_labels in zip(texts, labels, strict=True)
            for start, end in _sentences(text, tokeniser)
        )
        tables = estimate(_affordable(sentences), len(tags), iterations)
        return cls(tables, tags, {word: ids[tag] for word, tag in word_labels.items()}, tokeniser)

    @classmethod
    def restore(cls, state: State, tokeniser: Tokeniser) -> Self:
        """The model that gave this state."""
        tables = Tables(*(state.arrays[name] for name in Tables._fields))
        return cls(tables, state.data["tags"], state.data["word_tags"], tokeniser)

    def state(self) -> State:
        """The model as plain data."""
        return State({"tags": self.tags, "word_tags": self.word_tags}, self.tables._asdict())

    def tag(self, tokens: Iterable[str]) -> np.ndarray:
        """Each token's commonest tag. All numbers share one, and so do unseen words."""
        unknown = self.word_tags[_UNKNOWN]
        return np.array([self.word_tags.get(_word(token), unknown) for token in tokens], dtype=np.int32)

    def log_probabilities(self, texts: Sequence[Sequence[str]]) -> np.ndarray:
        """log p(tags) of each text, as a sum over its sentences."""
        spans = [_sentences(text, self.tokeniser) for text in texts]
        starts = np.cumsum([0, *(end - start for text in spans for start, end in text)])
        scores = chart.log_probabilities(self.tables, Sentences(self.tag(chain.from_iterable(texts)), starts))
        owners = np.repeat(np.arange(len(texts)), [len(text) for text in spans])
        return np.bincount(owners, scores, len(texts))

    def dependencies(self, tokens: Sequence[str]) -> list[dict[str, Any]]:
        """The Viterbi tree of each sentence. A head is a token's position in the text, from 0, or -1 for a root."""
        tags = self.tag(tokens)
        heads = [
            head if head < 0 else start + head
            for start, end in _sentences(tokens, self.tokeniser)
            for head in chart.best_heads(self.tables, tags[start:end])
        ]
        return [
            {"word": token.strip(GLUE), "tag": self.tags[tag], "head": head}
            for token, tag, head in zip(tokens, tags, heads, strict=True)
        ]


def estimate(sentences: Mapping[tuple[int, ...], int], tags: int, iterations: int) -> Tables:
    """EM on tag sequences with their frequencies, starting from one E-step in which every tree weighs the same."""
    listed = list(sentences)
    shards = [
        (_packed(listed[start:end]), np.array([sentences[s] for s in listed[start:end]], dtype=np.float64))
        for start, end in ranges(len(listed), len(listed) // _SHARDS + 1)
    ]
    tables = filled(tags, 1.0)
    with progress("dependency model", iterations + 1) as advance:
        for _ in range(iterations + 1):
            counts = list(map_shards(partial(_expected_counts, tables), shards))
            tables = normalised(
                Tables(*(np.sum(parts, axis=0) for parts in zip(filled(tags, 0.0), *counts, strict=True))), _SMOOTHING
            )
            advance(1)
    return tables


def _expected_counts(tables: Tables, shard: tuple[Sentences, np.ndarray]) -> Tables:
    counts = filled(len(tables.root), 0.0)
    chart.expect(tables, *shard, counts)
    return counts


def _packed(sentences: Sequence[tuple[int, ...]]) -> Sentences:
    return Sentences(np.fromiter(chain.from_iterable(sentences), np.int32), np.cumsum([0, *map(len, sentences)]))


def _affordable(sentences: Counter[tuple[int, ...]]) -> dict[tuple[int, ...], int]:
    """An even sample of a large corpus. A sentence that recurs is always kept, since it is parsed just once."""
    stride = sum(len(sentence) ** 3 for sentence, count in sentences.items() if count == 1) // _MOST_WORK + 1
    return {
        sentence: count if count > 1 else stride
        for i, (sentence, count) in enumerate(sentences.items())
        if count > 1 or i % stride == 0
    }


def _sentences(tokens: Sequence[str], tokeniser: Tokeniser) -> list[tuple[int, int]]:
    """Sentences, with one that is too long for the chart cut into pieces."""
    return [
        (cut, min(cut + LONGEST, end))
        for start, end in tokeniser.sentences(tokens)
        for cut in range(start, end, LONGEST)
    ]


def _word(token: str) -> str:
    word = key(token)
    return _NUMBER if word.lstrip("-")[:1].isdigit() else word


def _token_tags(example: Example, tokeniser: Tokeniser) -> list[str]:
    """Tags are given for what stands between spaces; the tokens split from one such word share its tag."""
    words, tags = example.text[0].split(), example.tags or []
    if len(words) != len(tags):
        raise C2TError(f"{example.where}: the text has {len(words)} words but {len(tags)} tags")
    return [tag for word, tag in zip(words, tags, strict=True) for _ in tokeniser.pieces(word)]


def _commonest_tags(texts: Sequence[Sequence[str]], labels: Sequence[Sequence[str]]) -> dict[str, str]:
    """An unseen word gets the tag that the most different words have."""
    seen: dict[str, Counter[str]] = defaultdict(Counter)
    for token, tag in zip(chain.from_iterable(texts), chain.from_iterable(labels), strict=True):
        seen[_word(token)][tag] += 1
    commonest = {word: tags.most_common(1)[0][0] for word, tags in seen.items()}
    return commonest | {_UNKNOWN: Counter(commonest.values()).most_common(1)[0][0]}
