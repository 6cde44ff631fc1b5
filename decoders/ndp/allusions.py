from collections.abc import Sequence

from c2t.facts.lexicon import Lexicon
from c2t.generation import TokenSpan
from c2t.records import Example
from c2t.systems import Training

Allusions = dict[tuple[int, int], list[TokenSpan]]


def find_allusions(training: Training, examples: Sequence[Example], lexicon: Lexicon) -> Allusions:
    return {}
