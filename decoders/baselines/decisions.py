"""The three decisions of Angeli, Liang and Klein (2010), with their features: which record, fields and phrase."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from heapq import nlargest
from typing import NamedTuple

from c2t.facts.cells import Cell, number_columns, ranks
from c2t.records import Example
from decoders.baselines.chooser import Candidate
from decoders.baselines.features import Features
from decoders.baselines.segments import Phrase, Step

STOP = -1
"""Among records, the choice to say no more."""
Fields = tuple[str, ...]

_CHOICES = 150
_FEW_FIELDS = 8  # of a record with more, only the stated values bear on the phrase
_LEADERS = 6  # ranks below these are all alike


class Label(NamedTuple):
    """A phrase, with the name that its weights are kept under."""

    name: str
    phrase: Phrase


class Inventory:
    """Phrases by record type, by whether they open a sentence, and by the fields that they state."""

    def __init__(self, phrases: Sequence[Phrase]) -> None:
        self.phrases = phrases
        self._groups: dict[tuple[str, bool], dict[Fields, list[Label]]] = defaultdict(dict)
        for number, phrase in enumerate(phrases):
            self._groups[phrase.type, phrase.opens].setdefault(phrase.fields, []).append(Label(str(number), phrase))

    @classmethod
    def commonest(cls, phrases: Iterable[Phrase], most: int) -> "Inventory":
        """Keep the `most` frequent phrases for each of a type's commonest choices of fields."""
        groups: dict[tuple[str, bool], dict[Fields, Counter[Phrase]]] = defaultdict(lambda: defaultdict(Counter))
        for phrase in phrases:
            groups[phrase.type, phrase.opens][phrase.fields][phrase] += 1
        kept = (own for group in groups.values() for own in nlargest(_CHOICES, group.values(), key=Counter.total))
        return cls([phrase for counts in kept for phrase, _ in counts.most_common(most)])

    def of(self, record_type: str, opens: bool) -> dict[Fields, list[Label]]:
        """The phrases that may come next for a record of this type."""
        return self._groups.get((record_type, opens), {})


class History:
    """A text under way: what has been said, and the candidates of the next decisions."""

    def __init__(self, example: Example, cells: Iterable[Cell], inventory: Inventory, features: Features) -> None:
        self.steps: list[Step] = []
        self._inventory = inventory
        self._types = [record.type for record in example.records]
        self._filled: list[set[str]] = [set() for _ in example.records]
        self._said: list[set[str]] = [set() for _ in example.records]
        for cell in cells:
            self._filled[cell.record].add(cell.field)
        self._values = [features.values(record) for record in example.records]
        self._setting: list[str] = []  # words such as "sunny" depend on records that the phrase has no slot for
        for record_type in dict.fromkeys(self._types):
            first = self._types.index(record_type)
            if len(example.records[first].fields) <= _FEW_FIELDS:
                self._setting += [f"{record_type} {value}" for value in self._values[first]]
            peers = [index for index, own in enumerate(self._types) if own == record_type]
            for name, column in number_columns(example.records, peers).items():
                for index, rank in ranks(column).items():
                    self._values[index] += [f"{name}#{rank}"] if rank <= _LEADERS else []

    @property
    def opens(self) -> bool:
        """Whether the next phrase starts a sentence."""
        return not self.steps or self.steps[-1][1].closes

    def add(self, record: int, phrase: Phrase) -> None:
        """Note that a phrase has been said."""
        self.steps.append((record, phrase))
        self._said[record].update(phrase.fields)

    def said(self, record: int, field: str | None = None) -> bool:
        """Whether a field, or else anything, has been said of a record."""
        return field in self._said[record] if field else bool(self._said[record])

    def records(self) -> dict[int, Candidate]:
        """The records that have something new to be said of them, and `STOP` once the text has begun."""
        recent = [self._types[record] for record, _ in self.steps]
        last = self.steps[-1][0] if self.steps else -1
        context = [*self._context(), f"last two {recent[-2:]}", f"so far {sorted(set(recent))}"]
        untouched = [index for index, filled in enumerate(self._filled) if filled and not self._said[index]]
        candidates = {}
        for index, own in enumerate(self._types):
            if any(self._sayable(index, fields) for fields in self._inventory.of(own, self.opens)):
                place = f"step {max(-2, min(index - last, 3))} first {untouched[:1] == [index]}"
                again = f"again {self.said(index)} {index == last} {own in recent}"
                features = [*context, place, again, *self._values[index], *self._unsaid(index)]
                candidates[index] = Candidate(f"record {own}", features)
        if self.steps:
            left = [f"left {own}" for own in dict.fromkeys(self._types[index] for index in untouched)]
            features = [*context, *left, f"untouched {min(len(untouched), 3)}", f"length {len(self.steps) // 2}"]
            candidates[STOP] = Candidate("stop", [*features, *self._unsaid(last)])
        return candidates

    def fields(self, record: int) -> dict[Fields, Candidate]:
        """The choices of fields that the record fills, and that say something new."""
        unsaid, own = self._unsaid(record), self._types[record]
        features = [*self._context(), *self._values[record], *unsaid, f"all {unsaid}"]
        left = self._filled[record] - self._said[record]
        return {
            fields: Candidate(f"{own} {fields}", [*features, f"leaves {len(left.difference(fields))}"])
            for fields in self._inventory.of(own, self.opens)
            if self._sayable(record, fields)
        }

    def phrases(self, record: int, fields: Fields) -> dict[Phrase, Candidate]:
        """The phrases that state just those fields."""
        values = [value for value in self._values[record] if value.startswith(fields)]
        following = self._types[record + 1 : record + 2]
        more = bool(self._filled[record] - self._said[record] - set(fields))
        features = [*self._context(), *values, *self._setting, f"followed by {following}", f"more {more}"]
        labels = self._inventory.of(self._types[record], self.opens)[fields]
        return {phrase: Candidate(name, features) for name, phrase in labels}

    def _sayable(self, record: int, fields: Fields) -> bool:
        """One field may be said again, as a name is, so long as another is new."""
        again = self._said[record].intersection(fields)
        return self._filled[record].issuperset(fields) and len(again) < min(len(set(fields)), 2)

    def _unsaid(self, record: int) -> list[str]:
        return [f"unsaid {field}" for field in sorted(self._filled[record] - self._said[record])]

    def _context(self) -> list[str]:
        if not self.steps:
            return ["", "start"]
        phrase = self.steps[-1][1]
        words = phrase.words
        return ["", f"after {phrase.type} {self.opens}", f"word {words[-1]}", f"words {words[-2:]}"]
