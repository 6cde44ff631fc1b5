"""An averaged perceptron over the phrase grammar's best texts. Its oracle is the one nearest to the references."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from c2t.records import Example
from c2t.sampling import sampled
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
    examples = sampled(examples, _TEXTS)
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
    search = writer.search([Example(example.id, example.records) for example in examples], Style())
    for index, (example, drafts) in enumerate(zip(examples, search.drafts(writer.beam, writer.beam), strict=True)):
        references = [split(text) for text in example.text]
        wanted: Counter[tuple[str, ...]] = Counter()
        for reference in references:
            wanted |= ngrams(reference)
        length = sum(map(len, references)) / len(references)
        texts = [search.realise(index, draft, whole=False) for draft in drafts]
        candidates = [(draft.score, features(*text)) for draft, text in zip(drafts, texts, strict=True)]
        gains = [similarity(ngrams(tokens), len(tokens), dict(wanted), length) for tokens, _ in texts]
        lists.append((candidates, candidates[gains.index(max(gains))][1]))
    return lists
