"""The corpus of `c2t demo`: daily bulletins for hill walks.

It is synthetic. The places are invented, and a seeded program writes the records and the texts.
"""

from random import Random

from c2t.records import Example
from c2t.sample.bulletins import bulletin
from c2t.sample.walks import walk


def examples(count: int = 400, seed: int = 0, aligned: bool = False) -> list[Example]:
    """Examples with one text each. `aligned` adds the records that each sentence was written from."""
    rng = Random(seed)
    made = []
    for index in range(count):
        records = walk(rng)
        sentences = bulletin(rng, records)
        example = Example(f"walk-{index + 1}", records, [" ".join(sentence.text for sentence in sentences)])
        if aligned:
            example.alignment = [list(sentence.records) for sentence in sentences]
        made.append(example)
    return made
