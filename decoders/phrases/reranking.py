"""An averaged perceptron over the phrase grammar's best texts. Its oracle is the one nearest to the references."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from c2t.generation import TokenSpan
from c2t.records import Example
from c2t.shards import ranges
from c2t.style import Style
from decoders.phrases.consensus import ngrams, similarity
from decoders.phrases.rescoring import features
from decoders.phrases.writer import Writer

_TEXTS = 2000
_EPOCHS = 4
_STEP = 0.1


def train_reranker(writer: Writer, examples: Sequence[Example]) -> dict[str, float]:
    """The weight of each feature."""
    examples = examples[:: len(examples) // _TEXTS + 1]
    lists = [entry for start, end in ranges(len(examples), 100) for entry in _lists(writer, examples[start:end])]
    weights: dict[str, float] = defaultdict(float)
    timed: dict[str, float] = defaultdict(float)
    for time, (candidates, oracle) in enumerate(lists * _EPOCHS):
        _, chosen = max(candidates, key=lambda pair: pair[0] + sum(weights.get(f, 0) * n for f, n in pair[1].items()))
        for counts, step in ((oracle - chosen, _STEP), (chosen - oracle, -_STEP)):
            for name, count in counts.items():
                weights[name] += step * count
                timed[name] += step * count * time
    return {name: round(weight - timed[name] / (len(lists) * _EPOCHS), 4) for name, weight in weights.items()}


def _lists(writer: Writer, examples: Sequence[Example]) -> list[tuple[list[tuple[float, Counter[str]]], Counter[str]]]:
    split, lists = writer.grammar.lexicon.tokeniser.split, []
    found = writer.finalists([Example(example.id, example.records) for example in examples], Style())
    for example, finalists in zip(examples, found, strict=True):
        references = [split(text) for text in example.text]
        wanted: Counter[tuple[str, ...]] = Counter()
        for reference in references:
            wanted |= ngrams(reference)
        length = sum(map(len, references)) / len(references)
        texts = [split(finalist.text) for finalist in finalists]
        candidates = [
            (
                finalist.score or 0.0,
                features(tokens, [TokenSpan(0, 0, span.record, span.field) for span in finalist.spans]),
            )
            for finalist, tokens in zip(finalists, texts, strict=True)
        ]
        gains = [similarity(ngrams(tokens), len(tokens), dict(wanted), length) for tokens in texts]
        lists.append((candidates, candidates[gains.index(max(gains))][1]))
    return lists
