"""Cut training texts into phrases that each speak of one record."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import accumulate, groupby, pairwise
from typing import NamedTuple

from msgspec import Struct

from c2t.facts.lexicon import Lexicon
from c2t.facts.matching import Mention
from c2t.records import Example
from c2t.tokens import GLUE, ends_sentence, key

_ROUNDS = 3


class Slot(Struct, frozen=True, array_like=True):
    """A field's value, in one of the forms of `c2t.facts.forms`."""

    field: str
    form: str


class Phrase(Struct, frozen=True, array_like=True):
    """Words and slots about a record of one type."""

    type: str
    opens: bool  # it starts a sentence
    parts: tuple[str | Slot, ...]

    @property
    def fields(self) -> tuple[str, ...]:
        """The fields that it states, in its order."""
        return tuple(part.field for part in self.parts if isinstance(part, Slot))

    @property
    def words(self) -> list[str]:
        """Its parts as the names of features."""
        return [f"<{part.field}>" if isinstance(part, Slot) else key(part) for part in self.parts]

    @property
    def closes(self) -> bool:
        """Whether it ends a sentence."""
        return any(isinstance(part, str) and ends_sentence(part) for part in self.parts[-2:])


Step = tuple[int, Phrase]
"""A record's index, and what is said of it."""


class _Sentence(NamedTuple):
    text: int
    tokens: list[str]
    runs: list[list[Mention]]  # of neighbouring mentions of one record


class _Gap(NamedTuple):
    """The words between two runs, and the fields on either side."""

    left: tuple[str, str]
    tokens: list[str]
    right: tuple[str, str]


def segment(texts: Sequence[tuple[Example, str]], lexicon: Lexicon) -> list[list[Step]]:
    """The steps of each text. A sentence with a name or number that no cell holds is left out."""
    sentences = [
        one for index, (example, text) in enumerate(texts) for one in _sentences(index, example, text, lexicon)
    ]
    gaps = []
    for index, tokens, runs in sentences:
        for (*_, left), (right, *_) in pairwise(runs):
            one, other = ((texts[index][0].records[m.cell.record].type, m.cell.field) for m in (left, right))
            gaps.append(_Gap(one, tokens[left.end : right.start], other))
    cuts = iter(_cuts(gaps))
    steps: list[list[Step]] = [[] for _ in texts]
    for index, tokens, runs in sentences:
        edges = [0, *(run[-1].end + next(cuts) for run in runs[:-1]), len(tokens)]
        for run, (start, end) in zip(runs, pairwise(edges), strict=True):
            parts: list[str | Slot] = list(tokens[start:end])
            for mention in reversed(run):
                parts[mention.start - start : mention.end - start] = [Slot(mention.cell.field, mention.form)]
            record = run[0].cell.record
            steps[index].append((record, Phrase(texts[index][0].records[record].type, start == 0, tuple(parts))))
    return steps


def _sentences(index: int, example: Example, text: str, lexicon: Lexicon) -> Iterator[_Sentence]:
    tokens = lexicon.tokeniser.split(text)
    mentions = lexicon.mentions(example, tokens)
    unsupported = lexicon.unsupported(example, tokens, mentions)
    starts = [s for s, _ in lexicon.tokeniser.sentences(tokens) if not any(m.start < s < m.end for m in mentions)]
    first = 0  # a sentence that states no cell goes with the next
    for start, end in pairwise([*starts, len(tokens)]):
        inside = [m._replace(start=m.start - first, end=m.end - first) for m in mentions if start <= m.start < end]
        if any(start <= at < end for at in unsupported):
            first = end
        elif inside:
            runs = [list(run) for _, run in groupby(inside, lambda mention: mention.cell.record)]
            yield _Sentence(index, tokens[first:end], runs)
            first = end


def _cuts(gaps: Sequence[_Gap]) -> list[int]:
    """How many of each gap's words go to its left, by hard EM: a word goes with the field that it stands by most."""
    shares = [(gap.tokens, gap.tokens) for gap in gaps]
    cuts: list[int] = []
    for _ in range(_ROUNDS):
        after = Counter((gap.left, key(t)) for gap, (left, _) in zip(gaps, shares, strict=True) for t in left)
        before = Counter((gap.right, key(t)) for gap, (_, right) in zip(gaps, shares, strict=True) for t in right)
        lefts, rights = Counter(gap.left for gap in gaps), Counter(gap.right for gap in gaps)
        cuts = []
        for left, tokens, right in gaps:
            odds = [
                math.log(
                    (after[left, word] + 0.1) / (lefts[left] + 1) * (rights[right] + 1) / (before[right, word] + 0.1)
                )
                for word in map(key, tokens)
            ]
            gains = [gain - _splits_word(tokens, at) * 1e3 for at, gain in enumerate(accumulate(odds, initial=0.0))]
            cuts.append(gains.index(max(gains)))
        shares = [(gap.tokens[:cut], gap.tokens[cut:]) for gap, cut in zip(gaps, cuts, strict=True)]
    return cuts


def _splits_word(tokens: Sequence[str], at: int) -> bool:
    return (at > 0 and tokens[at - 1].endswith(GLUE)) or (at < len(tokens) and tokens[at].startswith(GLUE))
