"""The averaged structured perceptron (Collins 2002) over the forest, with the Viterbi alignment as its oracle."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from itertools import chain

import numpy as np

from c2t.progress import log, progress
from c2t.records import Example
from c2t.shards import threads
from decoders.published import features
from decoders.published.features import CONTEXT, NO_WORD, WORD, Weights
from decoders.published.leaves import detail
from decoders.published.search import Found, Search
from decoders.published.writer import Writer
from grammars.alignment.chart import Corpus
from grammars.alignment.model import NO_SLOT, best_steps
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
    oracles = [list(_oracles(writer, search, texts[lane::_LANES])) for lane, search in enumerate(searches)]

    def predict(start: int, search: Search, lane: list[tuple[int, np.ndarray]]) -> list[tuple[np.ndarray, np.ndarray]]:
        return [
            (oracle, derivation(search, found))
            for index, oracle in lane[start : start + _LANE_TEXTS]
            for found in search.best(scorer, index, writer.markov(search.types(index)), len(oracle), 0.0, 1)
        ]

    starts, batches = range(0, max(map(len, oracles)), _LANE_TEXTS), 0
    with progress("reranker", settings.rerank_epochs * len(starts)) as advance, ThreadPoolExecutor(threads()) as pool:
        for epoch in range(1, settings.rerank_epochs + 1):
            exact = 0
            for start in starts:
                for oracle, predicted in chain(*pool.map(partial(predict, start), searches, oracles)):
                    exact += np.array_equal(predicted["word"], oracle["word"])
                    for words, step in ((oracle, settings.rerank_step), (predicted, -settings.rerank_step)):
                        features.visit(weights, step, first_field, words, context := padded(words))
                        features.visit(timed, step * batches, first_field, words, context)
                batches += 1
                advance(1)
            log.info("reranker epoch %d of %d: %d texts exact", epoch, settings.rerank_epochs, exact)
    return weights._replace(values=weights.values - timed.values / max(batches, 1))


def derivation(search: Search, found: Found) -> np.ndarray:
    """What the features see of a derivation that the search found."""
    words, leaves = np.empty(len(found.steps), WORD), search.leaves.leaves[found.steps["leaf"]]
    words["word"], words["detail"], words["opens"] = leaves["word"], leaves["detail"], found.steps["opens"]
    words["field"] = search.values.field[search.inputs.slots[found.steps["slot"]]]
    return words


def padded(words: np.ndarray) -> np.ndarray:
    """A derivation's words as `features.visit` takes them."""
    return np.array([*[NO_WORD] * (CONTEXT - 1), BEGIN, *words["word"].tolist(), END], np.int32)


def _oracles(writer: Writer, search: Search, texts: Sequence[Sequence[str]]) -> Iterator[tuple[int, np.ndarray]]:
    """The base model's best derivation of each text that has one, with the text's number."""
    encoded, values = search.encoder.texts(texts), search.values
    corpus = Corpus(writer.grammar.inventory.first_field, values, search.inputs, encoded)
    steps = best_steps(writer.grammar.parameters, corpus)
    held = search.inputs.slots[steps["slot"]]
    words = np.empty(len(steps), WORD)
    words["word"] = [writer.wording.lm_id(token) for text in texts for token in text]
    words["detail"] = list(map(detail, values.column[held], values.number[held], encoded.numbers))
    words["field"], words["opens"] = values.field[held], steps["opens"]
    for index, start in enumerate(encoded.first_token[:-1]):
        if steps["slot"][start] != NO_SLOT:
            yield index, words[start : encoded.first_token[index + 1]]
