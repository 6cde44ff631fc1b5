"""Staged EM: the grammar starts as a bag of words, and gains its two chains one after the other."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from c2t.shards import map_shards
from grammars.alignment import chart
from grammars.alignment.chart import Corpus
from grammars.alignment.inventory import LARGEST_TABLE, UNSEEN
from grammars.alignment.parameters import Estimator, Parameters, Stage
from grammars.alignment.settings import AlignmentSettings


def stages(settings: AlignmentSettings) -> list[Stage]:
    """The stage of each iteration."""
    return (
        [Stage(False, False)] * settings.word_iterations
        + [Stage(True, False)] * settings.field_iterations
        + [Stage(True, True)] * settings.record_iterations
    )


def iterate(
    estimator: Estimator, shards: Sequence[Corpus], settings: AlignmentSettings
) -> Iterator[tuple[float, Parameters]]:
    """For each iteration, the log-likelihood that it starts from and the parameters that it ends with.

    A chain's first iteration still runs on independent draws, but counts the real transitions.
    """
    parameters = estimator.maximise(estimator.zeros(), Stage(False, False))
    for stage in stages(settings):
        results = map_shards(partial(expected_counts, parameters, stage.field_chain or settings.single_record), shards)
        log_likelihood, counts = next(results)
        for more, shard_counts in results:
            log_likelihood += more
            for table, added in zip(counts, shard_counts, strict=True):
                table += added
        parameters = estimator.maximise(counts, stage)
        yield log_likelihood, parameters


def expected_counts(parameters: Parameters, segments: bool, shard: Corpus) -> tuple[float, Parameters]:
    """The E-step over one shard: its log-likelihood and its counts."""
    counts = Parameters(*(np.zeros(table.shape) for table in parameters))
    return chart.expect(parameters, shard, chart.allocate(shard), segments, counts), counts


def number_bigrams(shards: Sequence[Corpus], words: int, fields: int) -> np.ndarray:
    """Fill in the texts' `bigrams`, from 1 for the commonest. Returns the first word of each."""
    pairs = []
    for texts in (shard.texts for shard in shards):
        before = np.roll(texts.words, 1).astype(np.int64)
        before[texts.first_token[:-1]] = UNSEEN
        pairs.append(before * words + texts.words)
    distinct, frequencies = np.unique(np.concatenate(pairs), return_counts=True)
    kept = np.argsort(-frequencies, kind="stable")[: LARGEST_TABLE // fields]
    numbers = np.zeros(len(distinct), np.int32)
    numbers[kept] = np.arange(1, len(kept) + 1)
    for shard, shard_pairs in zip(shards, pairs, strict=True):
        shard.texts.bigrams[:] = numbers[np.searchsorted(distinct, shard_pairs)]
    return np.append(UNSEEN, distinct[kept] // words)
