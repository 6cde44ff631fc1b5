"""Choose the length of texts by BLEU on development data."""

from collections.abc import Sequence

from msgspec import structs

from c2t.progress import log
from c2t.records import Example
from c2t.style import Style
from decoders.ndp.decoding import best_drafts
from decoders.ndp.writer import Lengths, Writer

_MOST_WORDS, _SHARE = 5000, 0.01  # a trial writes this many words at most, and this share of those trained on
_LEAST_TEXTS = 8
_GAIN = 0.15  # of BLEU: a smaller one is not worth leaving the model's own choice for
_FLOORS, _BONUSES = (1.0, 1.15, 1.3), (0.3, 0.6, 0.9, 1.2)


def tune(writer: Writer, dev: Sequence[Example], trained: int) -> Lengths:
    """Raise the bonus, and then for documents the floor, while BLEU rises. `trained` counts the words of all steps."""
    from sacrebleu import BLEU

    dev = dev[:: max(round(len(dev) * writer.habits.words / min(_MOST_WORDS, _SHARE * trained)), 1)]
    if len(dev) < _LEAST_TEXTS:
        return writer.lengths
    batches = list(writer.batches([writer.tables.sheet(structs.replace(x, plan=None)) for x in dev], Style()))
    ordered = [dev[index].text for batch in batches for index in batch.indices]
    references = [[texts[i] if i < len(texts) else None for texts in ordered] for i in range(max(map(len, ordered)))]
    metric = BLEU(lowercase=True, force=True, references=references)  # type: ignore[arg-type]

    def bleu(lengths: Lengths) -> float:
        trial = writer._replace(lengths=lengths)
        drafts = [own[0] for batch in batches for own in best_drafts(trial, batch, Style(), 1)]
        return metric.corpus_score([writer.tables.lexicon.tokeniser.join(d.tokens)[0] for d in drafts], None).score

    best, top = writer.lengths, bleu(writer.lengths)
    for name, values in (("bonus", _BONUSES), ("floor", _FLOORS if writer.habits.long else ())):
        for value in values:
            trial = structs.replace(best, **{name: value})
            if (score := bleu(trial)) < top - _GAIN:
                break
            if score > top + _GAIN:
                best, top = trial, score
    log.info("development BLEU %.1f on %d inputs, with a bonus of %g a word", top, len(dev), best.bonus)
    return best
