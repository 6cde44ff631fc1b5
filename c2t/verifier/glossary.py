"""What a text can be read as claiming: the fields, and the phrases that word their values."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple, Self

from msgspec import Struct

from c2t.facts import english
from c2t.facts.cells import ENTITY, Field, as_date
from c2t.facts.lexicon import Lexicon
from c2t.facts.usage import FEW_VALUES, value_key
from c2t.records import Example, Scalar
from c2t.sampling import sampled
from c2t.tokens import Tokeniser, key
from c2t.verifier.holdings import cells_of, items, key_of
from c2t.verifier.names import Names

LONGEST = 10
"""The most tokens in a phrase."""
_SAMPLE_CELLS = 2_000_000
_COMMON = 3
_TITLE_WORDS = re.compile(r"[_?:]|(?<=[a-z])(?=[A-Z])")

Meanings = dict[int, list[Scalar]]
"""For each label that a phrase may have, the values that it then states, likeliest first."""


class Label(NamedTuple):
    """A field. A yes/no field also has a label for each `value`, since only the words around tell which is meant."""

    type: str
    field: str
    value: Scalar | None = None


class Phrase(Struct, array_like=True):
    """Words that may state a value."""

    meanings: Meanings
    copy: bool  # they spell the value itself
    common: bool  # that value was in several training inputs


class Glossary(Struct, dict=True):
    """Labels are numbered by their place in `labels`."""

    labels: list[Label]
    numeric: dict[int, float]  # the labels that numbers may have, each with its largest value
    proper: list[int]  # the labels that any name or code may have
    kin: dict[int, list[int]]  # for each label with words, those that share its values: an origin and a destination
    derived: list[Field]
    phrases: dict[str, Phrase] = {}  # by their tokens' keys, joined by spaces

    @classmethod
    def learn(cls, examples: Sequence[Example], names: Names, lexicon: Lexicon) -> Self:
        """Take the values from the records, and their other wordings from a lexicon."""
        values, derived = _values(examples, names)
        glossary = cls([Label(*field) for field in values], {}, [], {}, sorted(derived))
        words: dict[int, set[Scalar]] = {}
        for label, (field, seen) in enumerate(values.items()):
            worded = {value for value in seen if isinstance(key_of(value), str)}
            if len(worded) < len(seen) or field[1].endswith(".month"):
                glossary.numeric[label] = max([1, *(abs(float(key_of(v))) for v in seen if v not in worded)])
            if worded and (field[0] not in names.parts or lexicon.field(*field).stated > 0.02):
                words[label] = worded
                shaped = sum(
                    (isinstance(value, str) and not value.islower()) or is_code(str(value)) for value in worded
                )
                if len(worded) > 2 and shaped > 0.8 * len(worded) and field not in derived:
                    glossary.proper.append(label)
        shared = {label: {key_of(value) for value in worded} - english.YES_NO for label, worded in words.items()}
        for label, own in shared.items():
            sharing = ((other, len(own & theirs)) for other, theirs in shared.items() if len(theirs) > 2)
            glossary.kin[label] = sorted({label, *(o for o, n in sharing if n >= max(2, 0.3 * len(own)))})
        for label, worded in words.items():
            for value, count in values[glossary.labels[label][:2]].most_common():
                if value in worded:
                    glossary.add_copies(glossary.phrases, label, value, lexicon.tokeniser, count >= _COMMON)
        copies = dict(glossary.phrases)
        for label, (field, seen) in enumerate(values.items()):
            if field[0] not in names.parts or label in words or len(seen) <= 20:
                glossary._add_learnt(label, seen, lexicon, copies)
        return glossary

    @cached_property
    def label_of(self) -> dict[Field, int]:
        """The label of each field as a whole."""
        return {label[:2]: index for index, label in enumerate(self.labels) if label.value is None}

    @cached_property
    def starts(self) -> frozenset[str]:
        """The words that phrases start with."""
        return frozenset(phrase.partition(" ")[0] for phrase in self.phrases)

    def add_copies(
        self, phrases: dict[str, Phrase], label: int, value: Scalar, tokeniser: Tokeniser, common: bool = False
    ) -> None:
        """Enter the spellings of a value, for its field and for that field's kin."""
        for words in _spellings(value, tokeniser):
            phrase = phrases.setdefault(words, Phrase({}, True, False))
            phrase.common |= common
            for other in self.kin[label]:
                phrase.meanings.setdefault(other, [value])

    def _add_learnt(self, label: int, seen: Counter[Scalar], lexicon: Lexicon, copies: dict[str, Phrase]) -> None:
        field = self.labels[label][:2]
        spelled = {value_key(value): value for value in seen}
        learnt = lexicon.field(*field).learnt
        wordings = sorted(((n, w, v) for v in spelled for w, n in learnt.get(v, {}).items()), reverse=True)
        if _is_yes_no(spelled):  # the column's name is the likeliest wording of all
            wordings += [(0, " ".join(lexicon.tokeniser.pieces(title(field[1]))), next(iter(spelled)))]
        polar: Meanings = {}
        if len(spelled) == 2 and wordings:
            for value in spelled.values():
                polar[len(self.labels)] = [value]
                self.labels.append(Label(*field, value))
        for _, wording, spelling in wordings:
            words, value = [key(token) for token in wording.split(" ")], spelled[spelling]
            if (
                _is_empty(words)
                or len(words) > LONGEST
                or self._hides(words, label, value, len(seen) <= FEW_VALUES, copies)
            ):
                continue
            meanings = self.phrases.setdefault(" ".join(words), Phrase({}, False, True)).meanings
            meanings |= polar
            for other in () if polar else self.kin.get(label, [label]):
                if value not in meanings.setdefault(other, []):
                    meanings[other].append(value)

    def _hides(self, words: Sequence[str], label: int, value: Scalar, few: bool, copies: dict[str, Phrase]) -> bool:
        """Whether a wording is another value of its field, or would swallow a value that is spelled out within it.

        Among many values, one may be named after another: "Denver airport".
        """
        if (same := copies.get(" ".join(words))) is not None:
            return label in same.meanings
        parts = (" ".join(words[start:end]) for end in range(len(words) + 1) for start in range(end))
        inside = [copies[part].meanings for part in parts if part in copies and copies[part].common]
        return any(few or label not in meanings or value in meanings[label] for meanings in inside)


def title(field: str) -> str:
    """A field's name as words: "family Friendly" for `familyFriendly`."""
    return _TITLE_WORDS.sub(" ", field)


def is_code(word: str) -> bool:
    """Whether a word holds a digit."""
    return any(map(str.isdigit, word))


def _is_yes_no(values: Collection[str]) -> bool:
    """Such values are short in any language: ja and nein, 1 and 0, or an x in some rows."""
    short = all(len(value) <= 4 and not (value.isdigit() and int(value) > 1) for value in values)
    return (len(values) == 2 and short) or all(value in ("x", "1", "yes", "y", "true") for value in values)


def _is_empty(words: Sequence[str]) -> bool:
    return all(word in english.FUNCTION_WORDS or not any(map(str.isalnum, word)) for word in words)


def _spellings(value: Scalar, tokeniser: Tokeniser) -> Iterator[str]:
    """A date is read by its parts, and "yes" in a text is no copy of the value "yes"."""
    if isinstance(value, str) and value.lower() not in english.YES_NO and not as_date(value):
        for text in dict.fromkeys([value, value.replace("_", " ")]):
            words = [key(token) for token in tokeniser.pieces(text)]
            if len(words) <= LONGEST and any(map(str.isalnum, text)):
                yield " ".join(words)


def _values(examples: Sequence[Example], names: Names) -> tuple[dict[Field, Counter[Scalar]], set[Field]]:
    """How often each field holds each value, and which fields are derived. Names of records are no claims."""
    values: dict[Field, Counter[Scalar]] = defaultdict(Counter)
    derived = set()
    size = sum(len(record.fields) for example in examples for record in example.records)
    for example in sampled(examples, len(examples) * _SAMPLE_CELLS // max(size, 1) + 1):
        for cell in cells_of(example, None):
            record = example.records[cell.record]
            field = record.type, cell.field
            if record.type in names.parts and (cell.field == ENTITY or cell.field in names.parts[record.type]):
                continue
            for item in items(cell.value):
                values[field][item] += 1
            if cell.sources:
                derived.add(field)
    return values, derived
