"""Tune the hybrid's mixture on held-out examples."""

from collections.abc import Sequence

from msgspec import structs

from c2t.evaluation.overlap import Overlap
from c2t.progress import log
from c2t.records import Example
from c2t.sampling import sampled
from c2t.style import Style
from decoders.hybrid.mixture import Mixture
from decoders.hybrid.writer import HybridWriter
from decoders.phrases.tuning import FEWEST

_TEXTS = 300
_GRIDS = {"word": (0.0, 1.0, 1.6), "agreement": (0.0, 0.6, 0.85), "fluency": (0.15, 1.2), "planned": (0.0, 3.0)}


def tune(writer: HybridWriter, held: Sequence[Example]) -> Mixture:
    """The candidates are found once, and each weight in turn takes the value whose choices have the best BLEU."""
    best = writer.mixture
    if len(held) < FEWEST:
        return best
    held = sampled(held, _TEXTS)
    pools = writer.pools([Example(example.id, example.records) for example in held], Style())
    overlap = Overlap([example.text for example in held], paper_bleu=False, tokenize=None)

    def bleu(mixture: Mixture) -> float:
        return overlap.bleu([pool.ranked(mixture)[0].text.text for pool in pools]).score()

    top, noise = bleu(best), 4 / len(held) ** 0.5
    for name, values in _GRIDS.items():
        for mixture in [structs.replace(best, **{name: value}) for value in values]:
            if (score := bleu(mixture)) > top + noise:
                best, top = mixture, score
    log.info("held-out BLEU %.1f on %d examples", top, len(held))
    return best
