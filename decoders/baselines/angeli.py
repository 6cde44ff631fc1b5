"""The `angeli` system (Angeli, Liang and Klein 2010): record, fields and phrase, each chosen greedily."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from random import Random
from typing import Any, ClassVar, Self, TypeVar

import msgspec
from msgspec import Struct

from c2t.errors import C2TError
from c2t.facts.lexicon import Lexicon
from c2t.generation import Generation
from c2t.progress import log
from c2t.records import Example
from c2t.settings import option
from c2t.systems import Request, State, Stored, Training
from c2t.tokens import ends_sentence, key
from decoders.baselines.chooser import Candidate, Chooser, Decision
from decoders.baselines.decisions import STOP, Fields, History, Inventory
from decoders.baselines.features import Features
from decoders.baselines.planned import planned_cells, planned_records
from decoders.baselines.segments import Phrase, Slot, Step, segment
from decoders.baselines.writing import Draft

T = TypeVar("T")


@dataclass(frozen=True)
class AngeliSettings:
    """Settings of the `angeli` system."""

    words: int = option(150_000, "The classifiers learn from a sample of the texts with about this many words.")
    phrases: int = option(60, "How many phrases are kept for each choice of fields.")
    penalty: float = option(1.0, "The L2 penalty on the classifiers' weights.")

    def __post_init__(self) -> None:
        if min(self.words, self.phrases) < 1 or not self.penalty > 0:
            raise C2TError("the settings `words`, `phrases` and `penalty` must be above 0")


class _Learnt(Struct):
    features: Features
    phrases: list[Phrase]
    choosers: tuple[Chooser, Chooser, Chooser]  # of the record, the fields and the phrase
    stop: str | None  # the token that ends most texts


class Angeli:
    """One classifier for each decision, and no search: a choice that is made stays made."""

    Settings: ClassVar[type] = AngeliSettings
    presets: ClassVar[Mapping[str, Mapping[str, Any]]] = {"paper": {}}

    def __init__(self, learnt: _Learnt, lexicon: Lexicon) -> None:
        self._learnt = learnt
        self._lexicon = lexicon
        self._inventory = Inventory(learnt.phrases)

    @classmethod
    def train(cls, training: Training, settings: AngeliSettings) -> Self:
        """Cut the texts into phrases, and fit each classifier to the choices that they show."""
        lexicon = Lexicon.learn(training.examples, training.schema, training.tokeniser)
        texts = [(example, text) for example in training.examples for text in example.text]
        share = min(1, settings.words / sum(len(training.tokeniser.pieces(text)) for _, text in texts))
        texts = Random(training.seed).sample(texts, math.ceil(share * len(texts)))
        scripts = segment(texts, lexicon)
        if not any(scripts):
            raise C2TError("there is nothing to learn from: no sentence states its records' values and no others")
        inventory = Inventory.commonest((phrase for steps in scripts for _, phrase in steps), settings.phrases)
        features = Features.learn(training.examples)
        decisions: tuple[list[Decision], ...] = ([], [], [])
        for (example, _), steps in zip(texts, scripts, strict=True):
            _replay(History(example, lexicon.cells(example), inventory, features), steps, *decisions)
        records, fields, phrases = (Chooser.learn(own, settings.penalty, training.seed) for own in decisions)
        [(last, _)] = Counter(steps[-1][1].parts[-1] for steps in scripts if steps).most_common(1)
        stop = last if isinstance(last, str) and ends_sentence(last) else None
        return cls(_Learnt(features, list(inventory.phrases), (records, fields, phrases), stop), lexicon)

    @classmethod
    def restore(cls, stored: Stored) -> Self:
        """The inverse of `state`."""
        lexicon = Lexicon.restore(stored.state.part("lexicon"), stored.schema, stored.tokeniser)
        return cls(msgspec.convert(stored.state.data["choices"]["learnt"], _Learnt), lexicon)

    def state(self) -> State:
        """The lexicon, the phrases and the classifiers."""
        return State.of(lexicon=self._lexicon.state(), choices=State({"learnt": self._learnt}))

    def generate(self, examples: Sequence[Example], request: Request) -> list[list[Generation]]:
        """One text for each example."""
        return [[self._write(example, request.style.required(example))] for example in examples]

    def _write(self, example: Example, required: Sequence[tuple[int, str | None]]) -> Generation:
        cells = planned_cells(example, self._lexicon)
        history = History(example, cells.values(), self._inventory, self._learnt.features)
        of_record, of_fields, of_phrase = self._learnt.choosers
        draft = Draft(example, self._lexicon)
        while records := _next_records(example, history):
            owed = _owed(history, [cell for cell in required if cell[0] in records])
            # Stopping must beat all the records together, or many equally good ones would each lose to it.
            if not owed and of_record.probabilities(records).get(STOP, 0) >= 0.5:
                break
            record = of_record.choose({index: records[index] for index in records if index != STOP})
            fields = of_fields.choose(owed.get(record) or history.fields(record))
            phrase = of_phrase.choose(history.phrases(record, fields))
            history.add(record, phrase)
            for part in phrase.parts:
                if isinstance(part, Slot):
                    draft.state(cells[record, part.field], part.form)
                else:
                    draft.say([part])
        if not history.steps:
            log.warning("%s: no learnt phrase fits the records, so the text is empty", example.where)
        elif self._learnt.stop and not history.opens:
            draft.tokens[-1:] = [*(token for token in draft.tokens[-1:] if key(token) != ","), self._learnt.stop]
        return draft.finished()


def _next_records(example: Example, history: History) -> dict[int, Candidate]:
    """A plan leaves one choice: to go on with the last record, or to take the next that it names."""
    candidates = history.records()
    if example.plan is None:
        return candidates
    waiting = (record for record in planned_records(example) if record in candidates and not history.said(record))
    allowed = [next(waiting, STOP), *(record for record, _ in history.steps[-1:])]
    return {record: candidates[record] for record in allowed if record in candidates}


def _owed(history: History, required: Sequence[tuple[int, str | None]]) -> dict[int, dict[Fields, Candidate]]:
    """By record, the choices of fields that would state something that the style requires and is still unsaid."""
    owed: dict[int, dict[Fields, Candidate]] = {}
    for record, field in required:
        for fields, candidate in () if history.said(record, field) else history.fields(record).items():
            if field is None or field in fields:
                owed.setdefault(record, {})[fields] = candidate
    return owed


def _replay(
    history: History, steps: Sequence[Step], records: list[Decision], fields: list[Decision], phrases: list[Decision]
) -> None:
    """Note the decisions of one training text. One that generation could not make teaches nothing."""
    for record, phrase in steps:
        if _note(records, history.records(), record) and _note(fields, history.fields(record), phrase.fields):
            _note(phrases, history.phrases(record, phrase.fields), phrase)
        history.add(record, phrase)
    _note(records, history.records(), STOP)


def _note(decisions: list[Decision], candidates: Mapping[T, Candidate], chosen: T) -> bool:
    if chosen in candidates:
        decisions.append(Decision(list(candidates.values()), list(candidates).index(chosen)))
    return chosen in candidates
