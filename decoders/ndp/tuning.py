"""Make up for the habits of beam search, on development data."""

import math
from collections.abc import Iterable, Sequence

import numpy as np
from msgspec import structs

from c2t.progress import log
from c2t.records import Example
from c2t.sampling import sampled
from c2t.style import Style
from decoders.ndp.corpus import Corpus
from decoders.ndp.decoding import best_drafts
from decoders.ndp.tables import FIELD
from decoders.ndp.writer import Batch, Lengths, Writer
from decoders.tuning import Change, Judge
from neural.batches import Plan, Table

_MOST_WORDS, _SHARE = 12_000, 0.01  # a trial writes this many words at most, and this share of those trained on
_LEAST_TEXTS = 8
_ROUNDS, _STEP = 8, 0.3
_MOST_BIAS = 0.3  # a field that the planner shuns is often one that training matched by chance
_DOUBT = 4.0  # over the root of the number of examples: the BLEU that a bonus must gain
_STRETCH = 1.1
_BONUSES = 0.3, 0.6, 0.9, 1.2


def tune(writer: Writer, corpus: Corpus, dev: Sequence[Example], trained: int) -> Writer:
    """`trained` counts the words of all training steps, so that tuning takes a small share of the time."""
    dev = sampled(dev, math.ceil(min(_MOST_WORDS, _SHARE * trained) / writer.habits.words))
    if len(dev) < _LEAST_TEXTS:
        return writer
    batches = list(writer.batches([writer.tables.sheet(structs.replace(x, plan=None)) for x in dev], Style()))
    if writer.habits.long and writer.network.planner:
        writer = _calibrated(writer, corpus, batches)
    return writer._replace(lengths=_lengths(writer, dev, batches))


def _calibrated(writer: Writer, corpus: Corpus, batches: Sequence[Batch]) -> Writer:
    """The likeliest long plan is a list of the most predictable cells. Move each field's share towards the texts'."""

    def shares(plans: Iterable[tuple[Table[np.ndarray], Plan[np.ndarray]]]) -> np.ndarray:
        fields = np.concatenate([table.features[plan.cells, FIELD] for table, plan in plans])
        return np.bincount(fields, minlength=len(writer.bias)) / len(fields) + 0.003

    wanted = shares((item.table, item.outline) for item in corpus.train)
    for _ in range(_ROUNDS):
        made = (pair for batch in batches for pair in zip(batch.sheets, writer.plans(batch, 1), strict=True))
        change = np.log(wanted / shares((sheet.table, plans[0].plan) for sheet, plans in made))
        writer = writer._replace(bias=np.minimum(writer.bias + _STEP * change.astype(np.float32), _MOST_BIAS))
    return writer


def _lengths(writer: Writer, dev: Sequence[Example], batches: Sequence[Batch]) -> Lengths:
    """Choose how much longer than the likeliest a text should be."""

    def write(lengths: Lengths) -> list[str]:
        trial, join = writer._replace(lengths=lengths), writer.tables.lexicon.tokeniser.join
        drafts = (pair for b in batches for pair in zip(b.indices, best_drafts(trial, b, Style(), 1), strict=True))
        texts = {index: join(own[0].tokens)[0] for index, own in drafts}
        return [texts[index] for index in range(len(dev))]

    changes: list[Change[Lengths]] = [(lambda start, value: structs.replace(start, bonus=value), _BONUSES)]
    if not writer.habits.long:  # texts that come out short here do so still more on new writers' rows
        changes.insert(0, (lambda start, value: structs.replace(start, stretch=value, bonus=_BONUSES[0]), (_STRETCH,)))
    best = Judge(dev).climb(writer.lengths, changes, write, _DOUBT / len(dev) ** 0.5)
    log.info("a word has a bonus of %g, and lengths are stretched %g times", best.bonus, best.stretch)
    return best
