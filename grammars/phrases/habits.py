"""What the training sentences show about their words, beyond any one rule."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple, Self

import regex

from c2t.facts import english
from c2t.sampling import sampled
from c2t.tokens import key
from grammars.phrases.derivations import Derivation
from grammars.phrases.slots import Passage, Slots
from grammars.phrases.support import is_content
from grammars.phrases.walk import FIRST_SLOT

_SAMPLE = 4000
_USUAL = 0.1  # with more sentences that lack a verb than this, they are the corpus's style
_LABEL = 0.06
_REPEATS, _FREQUENT = 0.02, 20


class Habits(NamedTuple):
    """Classes of words, by their keys."""

    field_words: set[str]  # in the names of fields: "price" and "range" in `priceRange`
    labels: set[str]  # often follow a certain fact, as its unit does
    once: dict[str, int]  # hardly ever twice in a sentence; each has a bit
    fragment: float  # the cost of a sentence without a verb: twice its surprise

    @classmethod
    def learn(cls, derivations: Sequence[Derivation], slots: Slots, names: set[int]) -> Self:
        """`names` are the left labels that name one of several records."""
        words = {word.lower() for slot in slots.slots for word in regex.findall(r"\p{Lu}?\p{Ll}+|\p{L}+", slot.field)}
        habits = cls(words | {word + "s" for word in words}, set(), {}, 0.0)
        sentences = [s for derivation in sampled(derivations, _SAMPLE) for s in derivation.sentences]
        steps: Counter[int] = Counter()
        after: Counter[tuple[int, str]] = Counter()
        uses = []
        for sentence in sentences:
            own = [set(map(key, step.words)) for step in sentence]
            for step, keys in zip(sentence, own, strict=True):
                if step.left >= FIRST_SLOT and step.left not in names:
                    steps[step.left] += 1
                    after.update((step.left, word) for word in keys)
            uses.append(Counter(word for keys in own for word in keys if is_content(word) or word in english.RELATIVES))
        habits.labels.update(word for (left, word), count in after.items() if count >= max(5, _LABEL * steps[left]))
        habits.once.update(_unrepeated(uses))
        fragments = sum(not any(habits.may_hold_verb(step.words) for step in sentence) for sentence in sentences)
        share = (fragments + 1) / (len(sentences) + 2)
        return habits._replace(fragment=0.0 if share > _USUAL else -2 * math.log(share))

    def may_hold_verb(self, words: Sequence[str]) -> bool:
        """Whether any word is neither a connective nor part of a field's name."""
        return any(
            w[0].isalpha() and w not in english.CONNECTIVES and w not in self.field_words for w in map(key, words)
        )


def once_in_a_text(passages: Sequence[Passage]) -> dict[str, int]:
    """A bit for each of the commonest words that texts hardly ever have twice."""
    return _unrepeated(
        [Counter(filter(is_content, map(key, passage.tokens))) for passage in sampled(passages, _SAMPLE)]
    )


def bits_of(words: Sequence[str], bits: Mapping[str, int]) -> int:
    """The union of the bits of some words."""
    return sum(bits.get(word, 0) for word in set(map(key, words)))


def _unrepeated(uses: Sequence[Counter[str]]) -> dict[str, int]:
    present = Counter(word for counts in uses for word in sorted(counts))
    repeated = Counter(word for counts in uses for word, count in counts.items() if count > 1)
    once = [word for word, count in present.most_common() if count >= _FREQUENT and repeated[word] < _REPEATS * count]
    return {word: 1 << bit for bit, word in enumerate(once[:64])}
