"""Make a system that only rescores with a plan grammar follow one that the user wrote."""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from functools import lru_cache

from msgspec import structs

from c2t.generation import Generation
from c2t.records import Example, Plan, PlanItem, record_of
from c2t.tokens import Tokeniser
from grammars.plans.grammar import PlanGrammar
from grammars.plans.search import PlanSearch
from grammars.plans.symbols import to_sentences, to_string

Write = Callable[[Sequence[Example]], list[list[Generation]]]


def following(
    grammar: PlanGrammar, by_field: bool, tokeniser: Tokeniser, write: Write, examples: Sequence[Example]
) -> list[list[Generation]]:
    """Texts whose plans the rules do not derive are written again, to the rules' best plan for the same content.

    An example keeps its text if it has a plan of its own, or lacks what every plan of the rules needs.
    """
    written = write(examples)
    replanned = {
        index: structs.replace(example, plan=plan)
        for index, (example, (text, *_)) in enumerate(zip(examples, written, strict=True))
        if not example.plan and (plan := _replan(grammar, by_field, example, text, len(tokeniser.split(text.text))))
    }
    for index, texts in zip(replanned, write(list(replanned.values())), strict=True):
        written[index] = texts
    return written


def _replan(grammar: PlanGrammar, by_field: bool, example: Example, text: Generation, length: int) -> Plan | None:
    names: dict[PlanItem, str] = (
        {(0, field): field for field in example.records[0].fields}
        if by_field
        else {i: record.type for i, record in enumerate(example.records)}
    )
    said: list[PlanItem] = []
    sentences = []
    for sentence in text.plan:
        items = dict.fromkeys(item if by_field else record_of(item) for item in sentence)
        fresh = [item for item in items if item in names and item not in said]
        sentences.append([names[item] for item in fresh])
        said += fresh
    if grammar.rules.log_probability(to_string(sentences)) > -math.inf:
        return None
    for left in (said, list(dict.fromkeys([*said, *names]))):
        if found := _search(grammar).plans(Counter(map(names.__getitem__, left)), length, lambda root: 0.0):
            queues = {name: [item for item in left if names[item] == name] for name in names.values()}
            return [[queues[name].pop(0) for name in sentence] for sentence in to_sentences(found[0].string)]
    return None


@lru_cache(maxsize=4)
def _search(grammar: PlanGrammar) -> PlanSearch:
    return PlanSearch(grammar.rules, grammar.statistics.usage)
