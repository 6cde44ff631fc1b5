"""Find the phrases whose number is one field's, even where many texts get it wrong.

The matcher gives such a phrase wholly to "nothing" once about half of its numbers miss. Here a phrase is tested against
chance, which is how often its numbers fit the records of some other text.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence

from c2t.facts.cells import Field, sole_numbers
from c2t.facts.concepts import Sample
from c2t.facts.forms import NEAR
from c2t.facts.lexicon import Lexicon
from c2t.facts.numbers import frame_of, read_numbers
from c2t.records import Example

_LEAST = 20  # unmatched numbers in a frame
_FITTING = 0.4  # the least share of a frame's numbers that the field must give
_SURE = 4.0  # standard deviations above chance


def find_frames(texts: Sequence[Sample], lexicon: Lexicon) -> dict[str, Field]:
    """For each such phrase, as `frame_of` spells it, its field."""
    uses: dict[str, list[tuple[int, int]]] = defaultdict(list)
    unmatched: Counter[str] = Counter()
    for index, text in enumerate(texts):
        matched = {at for mention in text.mentions for at in range(mention.start, mention.end)}
        for start, end, _ in read_numbers(text.tokens) if sole_numbers(text.example) else ():
            frame = frame_of(text.tokens, start, end)
            uses[frame].append((index, start))
            unmatched[frame] += start not in matched
    frames = {}
    for frame in (frame for frame, count in unmatched.items() if count >= _LEAST):
        own: Counter[Field] = Counter()
        chance = own.copy()
        for index, start in uses[frame]:
            tokens, other = texts[index].tokens, texts[(index + len(texts) // 2) % len(texts)]
            own.update(_fitting(lexicon, texts[index].example, tokens, start))
            chance.update(_fitting(lexicon, other.example, tokens, start))
        for field, count in own.most_common(1):
            if count >= max(_FITTING * len(uses[frame]), chance[field] + _SURE * math.sqrt(count + chance[field])):
                frames[frame] = field
    return frames


def _fitting(lexicon: Lexicon, example: Example, tokens: Sequence[str], start: int) -> set[Field]:
    sites = lexicon.sites(example, tokens, sole_numbers(example))
    return {option.field for site in sites if site.start == start for option in site.options if option.form != NEAR}
