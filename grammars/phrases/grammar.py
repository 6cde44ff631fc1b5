"""A learnt phrase grammar, and how it is learnt and stored."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Self

import msgspec
import numpy as np
import regex

from c2t.errors import C2TError
from c2t.facts.lexicon import Lexicon
from c2t.progress import progress
from c2t.records import Example
from c2t.sampling import sampled
from c2t.systems import State
from grammars.phrases.backoff import spliced
from grammars.phrases.bounds import Bound, find_bounds
from grammars.phrases.cues import add_cues
from grammars.phrases.derivations import Derivation, derive, relabel
from grammars.phrases.dispersion import typicality
from grammars.phrases.filler import Words
from grammars.phrases.fitting import Paths, fit
from grammars.phrases.habits import Habits, once_in_a_text
from grammars.phrases.inputs import NAME, Batch, Encoder
from grammars.phrases.precedents import Precedents, outlines
from grammars.phrases.rules import Rule, extract
from grammars.phrases.sequels import Sequels, count_sequels
from grammars.phrases.slots import Passage, Slots
from grammars.phrases.support import Guards, Roles, Support, find_support, rule_terms, terms_of
from grammars.phrases.tables import RuleSet, compile_tables, to_columns, words_of
from grammars.phrases.thresholds import Threshold, find_thresholds
from grammars.phrases.traits import NAMED, Traits
from grammars.phrases.walk import FIRST_SLOT, RELATIONS, STEP

_TESTED = 12_000


class Phrase(msgspec.Struct, frozen=True):
    """A rule as users see it, with some of the training rows that it came from."""

    text: str
    count: int
    rows: list[str]


class Learnt(msgspec.Struct):
    """All of a grammar but its lexicon and arrays."""

    traits: Traits
    slots: Slots
    bridges: list[Words]
    guards: list[Guards]
    thresholds: list[Threshold]
    bounds: list[Bound]
    sources: dict[str, int]  # the trait that a term reports
    rows: dict[int, list[str]]  # for each rule, the ids of some examples that it came from
    texts: int
    longest: int  # steps in a training text
    verbs: list[bool]  # for each bridge, whether it could hold a verb
    once: dict[str, int]  # a bit for each word that no sentence should have twice
    once_in_all: dict[str, int]  # and no text
    fragment: float  # the cost of a sentence without a verb


@dataclass
class PhraseGrammar:
    """Rules, the weights that choose among them, and the lexicon that fills their slots."""

    lexicon: Lexicon
    learnt: Learnt
    rules: RuleSet
    sequels: Sequels
    precedents: Precedents
    weights: np.ndarray

    def __post_init__(self) -> None:
        self.encoder = Encoder(self.lexicon, self.learnt.traits, self.learnt.slots)
        self.words = words_of(self.learnt.bridges)
        self.tables = compile_tables(self.rules, self.learnt.bridges, self.encoder, self.learnt.texts, self.weights)

    @classmethod
    def learn(cls, examples: Sequence[Example], passages: Sequence[Passage], lexicon: Lexicon, seed: int) -> Self:
        """Learn from passages of some examples."""
        encoder = Encoder(lexicon, Traits.learn(examples, lexicon), Slots.learn(examples, passages, lexicon))
        batch = encoder.encode([msgspec.structs.replace(example, plan=None) for example in examples])
        add_cues(encoder.slots, passages, batch, len(encoder.traits.known))
        derivations = derive(examples, passages, encoder, batch)
        whole = outlines(derivations, encoder, batch)  # before the rules are cut down
        cells = batch.inputs.cells
        names = set((FIRST_SLOT + np.unique(cells["slot"][cells["kind"] == NAME])).tolist())
        habits = Habits.learn(derivations, encoder.slots, names)
        support, said = _support(derivations, encoder, batch, habits)
        texts = [(examples[index], terms) for index, terms in said]
        rules = extract(derivations, support, habits, bool(names), lexicon.tokeniser.english)
        if not rules:
            raise C2TError(
                "no training sentence is supported by its records, so there is nothing to learn; "
                "`c2t data check` shows the text that no record supports"
            )
        relabel(derivations, batch)
        rules = sorted([*rules, *spliced(rules)], key=lambda rule: (rule.left, rule.right))
        columns, bridges = to_columns(rules)
        paths = _paths([derivation for derivation in derivations if derivation.sentences], rules, columns)
        tables = compile_tables(columns, bridges, encoder, len(paths.owners))
        weights = fit(tables, batch.inputs, paths, seed)
        is_free = [support.predicted.isdisjoint(terms_of(rule.words)) for rule in rules]
        columns = columns._replace(bonus=typicality(columns, paths, is_free))
        used = {term for rule in rules for term in rule_terms(rule.left, rule.right, rule.words)}
        learnt = Learnt(
            encoder.traits,
            encoder.slots,
            bridges,
            [Guards(_within(guards.bans, used), _within(guards.needs, used)) for guards in support.guards],
            find_thresholds({term: column for term, column in support.graded.items() if term in used}, texts),
            find_bounds(examples, derivations, batch, bridges),
            {term: trait for term, trait in support.sources.items() if term in used and _is_unslotted(encoder, trait)},
            {index: [examples[i].id for i in rule.sources] for index, rule in enumerate(rules) if rule.sources},
            len(paths.owners),
            int(np.diff(paths.starts).max()),
            [habits.may_hold_verb(words) for words in bridges],
            habits.once,
            once_in_a_text(passages),
            habits.fragment,
        )
        precedents = Precedents.learn(whole, encoder, batch, words_of(bridges))
        return cls(
            lexicon, learnt, columns, count_sequels(columns, paths.steps), precedents, weights.astype(np.float16)
        )

    def state(self) -> State:
        """The grammar, without its lexicon, as plain data."""
        arrays = self.rules._asdict() | self.sequels._asdict() | self.precedents._asdict()
        return State({"learnt": self.learnt}, {"weights": self.weights, **arrays})

    @classmethod
    def restore(cls, state: State, lexicon: Lexicon) -> Self:
        """The inverse of `state`."""
        learnt = msgspec.convert(state.data["learnt"], Learnt, str_keys=True)
        rules, sequels, paths = (
            [state.arrays[name] for name in kind._fields] for kind in (RuleSet, Sequels, Precedents)
        )
        return cls(lexicon, learnt, RuleSet(*rules), Sequels(*sequels), Precedents(*paths), state.arrays["weights"])

    def phrases(self) -> list[Phrase]:
        """The rules with words that training texts had, commonest first, with their slots in braces."""
        single = len({slot.type for slot in self.learnt.slots.slots}) == 1
        names = [f"{{{s.field}}}" if single else f"{{{s.type}.{s.field}}}" for s in self.learnt.slots.slots]
        counts: Counter[str] = Counter()
        rows: dict[str, list[str]] = {}
        for index, ids in self.learnt.rows.items():
            left, right = int(self.rules.left[index]), int(self.rules.right[index])
            before = [names[left - FIRST_SLOT]] if left >= FIRST_SLOT else []
            after = [names[(right - 1) // RELATIONS]] if right else []
            text, _ = self.lexicon.tokeniser.join([*before, *self.learnt.bridges[self.rules.bridge[index]], *after])
            counts[text] += int(self.rules.counts[index])
            rows.setdefault(text, ids)
        worded = (pair for pair in counts.most_common() if regex.search(r"\p{L}", regex.sub(r"\{.*?\}", "", pair[0])))
        return [Phrase(text, count, rows[text]) for text, count in worded]


def read_passages(examples: Sequence[Example], lexicon: Lexicon) -> Iterator[Passage]:
    """Find the values that each text of some examples states."""
    with progress("finding values", len(examples)) as advance:
        for index, example in enumerate(examples):
            cells = lexicon.cells(example)
            for tokens in filter(None, map(lexicon.tokeniser.split, example.text)):
                yield Passage(index, tokens, lexicon.mentions(example, tokens, cells))
            advance(1)


def _support(
    derivations: Sequence[Derivation], encoder: Encoder, batch: Batch, habits: Habits
) -> tuple[Support, list[tuple[int, Iterable[str]]]]:
    """What the traits say of the terms, and the example and terms of each text that was tested."""
    units: list[list] = [[], [], []]
    tested = sampled(derivations, _TESTED)
    for derivation in tested:
        description = batch.descriptions[derivation.example]
        said: dict[str, None] = {}
        for sentence in derivation.sentences:
            own = [description.own[batch.cells[step.cell].record] for step in sentence[:-1]]
            for step, left, right in zip(sentence, [[], *own], [*own, []], strict=True):
                said |= dict.fromkeys(rule_terms(step.left, step.right, step.words))
                for side, traits in ((1, left), (2, right)):
                    if traits:
                        units[side].append((terms_of(step.words), traits))
        units[0].append((said, description.shared))
    worded = {(slot.type, slot.field) for slot in encoder.slots.slots if any(slot.bound)}
    named = {record_type for record_type, mode in encoder.traits.modes.items() if mode == NAMED}
    support = find_support(units, encoder.traits.known, Roles(worded, named, habits.labels))
    return support, [(derivation.example, terms) for derivation, (terms, _) in zip(tested, units[0], strict=True)]


def _paths(derivations: Sequence[Derivation], rules: Sequence[Rule], columns: RuleSet) -> Paths:
    numbers = {
        (r.left, r.right, r.words): (i, b) for i, (r, b) in enumerate(zip(rules, columns.bridge.tolist(), strict=True))
    }
    rows = [
        (step.cell, step.wording, step.style, *numbers.get((step.left, step.right, step.words), (-1, -1)))
        for derivation in derivations
        for sentence in derivation.sentences
        for step in sentence
    ]
    starts = np.cumsum([0, *(sum(map(len, derivation.sentences)) for derivation in derivations)])
    return Paths(np.array([derivation.example for derivation in derivations]), starts, np.array(rows, STEP))


def _is_unslotted(encoder: Encoder, trait: int) -> bool:
    """Words that go with a field which has a slot are that slot's setting, and do not report the field themselves."""
    record_type, _, field, _, _ = encoder.traits.known[trait]
    return not any(
        slot.type == record_type and field in ("", slot.field) and slot.rate > 0.1 for slot in encoder.slots.slots
    )


def _within(terms: dict[int, list[str]], used: set[str]) -> dict[int, list[str]]:
    return {trait: kept for trait, all_terms in sorted(terms.items()) if (kept := [t for t in all_terms if t in used])}
