"""From a plan grammar and an input to the lattice of plans that cube pruning fills with words."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial
from itertools import groupby
from typing import Annotated, Self

import msgspec
import numpy as np
from msgspec import Meta

from c2t.records import Example, Plan, record_of
from c2t.settings import option
from c2t.systems import State
from decoders.planned import phrases
from decoders.planned.selection import Odds, learn_odds, log_odds
from grammars.alignment.model import AlignmentGrammar
from grammars.alignment.settings import AlignmentSettings
from grammars.plans.documents import document
from grammars.plans.grammar import PlanGrammar
from grammars.plans.induction import induce
from grammars.plans.lattice import Lattice, Slot, pack
from grammars.plans.search import Found, PlanSearch
from grammars.plans.settings import PlanSettings
from grammars.plans.symbols import to_sentences

_ANY_LENGTH = phrases.Length(0.0, math.inf)
_PLANS = 20
_PLAN_MARGIN, _RECORD_MARGIN = 8.0, 4.0  # how far below the best plan, and the best record for a place, others may lie


@dataclass(frozen=True)
class PlannerSettings(AlignmentSettings, PlanSettings):
    """The settings of a plan grammar and of the rules below it."""

    plan_iterations: Annotated[int, Meta(ge=0, le=1000)] = option(
        3, "EM iterations of the field and word rules with each text's plan fixed."
    )
    plan_values: bool = option(True, "Let a record's values change the odds that a plan mentions it.")


class Planner:
    """A plan grammar, ready to decode with."""

    def __init__(self, grammar: PlanGrammar, lengths: dict[str, phrases.Length], odds: Odds) -> None:
        self.grammar, self._lengths, self._odds = grammar, lengths, odds

    @classmethod
    def train(
        cls,
        aligner: AlignmentGrammar,
        examples: Sequence[Example],
        texts: Sequence[Sequence[str]],
        settings: PlannerSettings,
    ) -> tuple[Self, AlignmentGrammar]:
        """Learn from the tokens of each example's first reference. Also returns the rules that write its leaves."""
        aligned = zip(examples, texts, aligner.spans(examples, texts), strict=True)
        documents = [document(example, tokens, spans, aligner.tokeniser) for example, tokens, spans in aligned]
        grammar, units = induce(documents, settings), phrases.phrases_of(examples, documents)
        refitted = phrases.refit(aligner, units, settings, settings.plan_iterations)
        odds = learn_odds(examples, documents) if settings.plan_values else {}
        return cls(grammar, phrases.lengths(aligner, units), odds), refitted

    def state(self) -> State:
        return State(self.grammar.state().data | {"lengths": self._lengths, "odds": self._odds})

    @classmethod
    def restore(cls, state: State) -> Self:
        lengths = msgspec.convert(state.data["lengths"], dict[str, phrases.Length])
        return cls(PlanGrammar.restore(state), lengths, state.data["odds"])

    def lattice(self, example: Example, length: int) -> Lattice:
        """The best plans for a text of about that many words. No path uses a record twice."""
        lattice = _lattice(self, tuple(record.type for record in example.records), length)
        odds = np.array([log_odds(self._odds, record) for record in example.records])
        return lattice._replace(log_p=lattice.log_p + odds[lattice.record])

    def tree(self, example: Example, plan: Plan) -> str:
        """The bracketed tree of a generated text's plan."""
        return self.grammar.tree([[example.records[i].type for i, _ in groupby(items, record_of)] for items in plan])

    def plans(self, types: Sequence[str], length: int) -> list[Found]:
        """The grammar's plans for records of these types, or the chain's if it has none."""
        held = Counter(types)
        found = self._search.plans(held, length, partial(self.grammar.log_length_ratio, length=length))
        found = found or self._chain_search.plans(held, length, lambda root: 0.0)
        return [
            p for p in found[:_PLANS] if p.log_p + p.log_length > found[0].log_p + found[0].log_length - _PLAN_MARGIN
        ]

    def slots(self, types: Sequence[str], sentences: list[list[str]]) -> list[Slot]:
        """The last place of a type may take any record that is left; an earlier one takes the likeliest."""
        left = {name: [i for i, other in enumerate(types) if other == name] for name in set(types)}
        places = Counter(name for sentence in sentences for name in sentence)
        slots = []
        for sentence in sentences:
            for i, name in enumerate(sentence):
                choices = self._choices(name, left[name])
                places[name] -= 1
                if places[name]:
                    choices = choices[:1]
                    left[name].remove(choices[0][0])
                mean, variance = self._lengths.get(phrases.place(sentence, i)) or self._lengths.get(name, _ANY_LENGTH)
                slots.append(Slot(choices, i + 1 == len(sentence), mean, 0.5 / variance))
        return slots

    def _choices(self, name: str, records: list[int]) -> tuple[tuple[int, float], ...]:
        """Texts favour some of a type's records by their place in the input, such as the first one left."""
        usage = self.grammar.statistics.usage.get(name)
        seen = (usage.ranks if usage else []) + [0] * len(records)
        weights = [count + 1 / len(records) for count in seen[: len(records)]]
        ranked = sorted(zip(records, (math.log(w / sum(weights)) for w in weights), strict=True), key=lambda p: -p[1])
        return tuple(choice for choice in ranked if choice[1] > ranked[0][1] - _RECORD_MARGIN)

    @cached_property
    def _search(self) -> PlanSearch:
        return PlanSearch(self.grammar.rules, self.grammar.statistics.usage)

    @cached_property
    def _chain_search(self) -> PlanSearch:
        return PlanSearch(self.grammar.chain, self.grammar.statistics.usage)


@lru_cache(maxsize=1 << 12)
def _lattice(planner: Planner, types: tuple[str, ...], length: int) -> Lattice:
    plans = [(planner.slots(types, to_sentences(p.string)), p.log_p) for p in planner.plans(types, length)]
    return pack(plans or [([Slot(((i, 0.0),), True) for i in range(len(types))], 0.0)])
