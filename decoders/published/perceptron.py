"""The averaged structured perceptron (Collins 2002) over the forest, with the Viterbi alignment as its oracle."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from itertools import chain

import numpy as np

from c2t.progress import log, progress
from c2t.records import Example
from c2t.shards import threads
from decoders.published import features
from decoders.published.features import CONTEXT, NO_WORD, Weights
from decoders.published.oracle import Oracle, derivation, oracles_of
from decoders.published.search import Search
from decoders.published.writer import Writer
from grammars.lm.tables import BEGIN, END

LEVELS = {"align": features.ALIGN, "lex": features.LEX, "str": features.STR}
_LANES, _LANE_TEXTS = 4, 8


def train(writer: Writer, examples: Sequence[Example], texts: Sequence[Sequence[str]]) -> Weights:
    """For each text, α += Φ(oracle) − Φ(best derivation of the text's length). Returns the average of α.

    A few texts are decoded side by side between updates, in fixed lanes, so that threads do not change the result.
    """
    settings, first_field = writer.settings, writer.grammar.inventory.first_field
    weights = Weights(np.zeros(features.SIZE), LEVELS[settings.rerank_features])
    timed = weights._replace(values=np.zeros(features.SIZE))  # each update times the number of batches before it
    scorer = replace(writer, weights=weights).scorer
    searches = [writer.search(examples[lane::_LANES]) for lane in range(min(_LANES, len(texts)))]
    oracles = [list(oracles_of(writer, search, texts[lane::_LANES])) for lane, search in enumerate(searches)]

    def mistakes(start: int, search: Search, lane: list[Oracle]) -> list[tuple[np.ndarray, np.ndarray]]:
        """A prediction that scores below its oracle is an error of the search, and learning from it diverges."""
        return [
            (words, derivation(search, found))
            for index, words, base in lane[start : start + _LANE_TEXTS]
            for found in search.best(scorer, index, writer.markov(search.types(index)), len(words), 0.0, 1)
            if found.score > base + features.visit(weights, 0.0, first_field, words, padded(words)) + 1e-4
        ]

    starts, batches = range(0, max(map(len, oracles)), _LANE_TEXTS), 0
    with progress("reranker", settings.rerank_epochs * len(starts)) as advance, ThreadPoolExecutor(threads()) as pool:
        for epoch in range(1, settings.rerank_epochs + 1):
            updates = 0
            for start in starts:
                for oracle, predicted in chain(*pool.map(partial(mistakes, start), searches, oracles)):
                    updates += 1
                    for words, step in ((oracle, settings.rerank_step), (predicted, -settings.rerank_step)):
                        features.visit(weights, step, first_field, words, context := padded(words))
                        features.visit(timed, step * batches, first_field, words, context)
                batches += 1
                advance(1)
            log.info("reranker epoch %d of %d: %d updates", epoch, settings.rerank_epochs, updates)
    return weights._replace(values=weights.values - timed.values / max(batches, 1))


def padded(words: np.ndarray) -> np.ndarray:
    """A derivation's words as `features.visit` takes them."""
    return np.array([*[NO_WORD] * (CONTEXT - 1), BEGIN, *words["word"].tolist(), END], np.int32)
