"""Tune the hybrid's mixture on held-out examples."""

from collections.abc import Sequence
from functools import partial

from msgspec import structs

from c2t.records import Example
from c2t.sampling import sampled
from c2t.style import Style
from decoders.hybrid.mixture import Mixture
from decoders.hybrid.writer import HybridWriter
from decoders.phrases.tuning import FEWEST
from decoders.tuning import Judge

_TEXTS = 300
_DOUBT = 4.0  # over the root of the number of examples: the BLEU that a change must gain
_GRIDS = {"word": (0.0, 1.0, 1.6), "agreement": (0.0, 0.6, 0.85), "fluency": (0.15, 1.2), "planned": (0.0, 3.0)}


def tune(writer: HybridWriter, held: Sequence[Example]) -> Mixture:
    """The candidates are found once, and each weight in turn takes the value whose choices have the best BLEU."""
    if len(held) < FEWEST:
        return writer.mixture
    judge = Judge(sampled(held, _TEXTS))
    pools = writer.pools(judge.inputs, Style())
    return judge.climb(
        writer.mixture,
        [(partial(_with_weight, name), values) for name, values in _GRIDS.items()],
        lambda mixture: [pool.ranked(mixture)[0].text.text for pool in pools],
        _DOUBT / len(pools) ** 0.5,
    )


def _with_weight(name: str, mixture: Mixture, value: float) -> Mixture:
    return structs.replace(mixture, **{name: value})
