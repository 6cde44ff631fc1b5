"""A plan's tree in G_RSE and in G_RST, as the rules that derive it.

The context is how much a nonterminal remembers:

| context | G_RSE: the rest of the document | G_RST: a relation         |
| none    | nothing                         | nothing                   |
| near    | the sentence before             | its parent's relation     |
| wide    | the two sentences before        | its first and last leaves |
| whole   | all the sentences to come       | all its leaves            |
"""

from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

from grammars.discourse.trees import Tree
from grammars.plans.documents import Sentences
from grammars.plans.pcfg import Rule
from grammars.plans.symbols import REST, SENTENCE, START, STOP, annotated, is_terminal, plain, terminal

CONTEXTS = ("none", "near", "wide", "whole")


class Step(NamedTuple):
    """One use of a rule, over the units `start:end` of a document."""

    lhs: str
    rhs: tuple[str, ...]
    start: int
    end: int


def record_sequences(sentences: Sentences, context: str) -> list[Step]:
    """G_RSE: D → SENT ... SENT, binarised to the right and markovised, and SENT → its record types and a stop."""
    labels = [annotated(SENTENCE, map(plain, sentence)) for sentence in sentences]
    names = [label.removeprefix(SENTENCE) for label in labels]
    starts = [0, *accumulate(map(len, sentences))]

    def rest(i: int) -> str:
        remembered = names[i:] if context == "whole" else names[max(0, i - CONTEXTS.index(context)) : i]
        return REST + "".join(remembered) if i else START

    steps = []
    for i, (label, sentence) in enumerate(zip(labels, sentences, strict=True)):
        steps.append(Step(rest(i), (label, rest(i + 1)) if i + 1 < len(labels) else (label,), starts[i], starts[-1]))
        steps.append(Step(label, (*map(terminal, sentence), STOP), starts[i], starts[i + 1]))
    return steps


def rhetorical_structure(sentences: Sentences, tree: Tree, context: str) -> list[Step]:
    """G_RST: a discourse tree in which each sentence is a subtree, with each unit replaced by its record's type.

    A relation's label says whether it joins sentences, is one (`/sentence`) or lies inside one (`/clause`).
    """
    leaves = [name for sentence in sentences for name in sentence]
    bounds = [0, *accumulate(map(len, sentences))]
    whole_sentences = set(pairwise(bounds))
    nodes = {(node.start, node.end): node for node in tree}
    steps = []

    def label(start: int, end: int, parent: str) -> str:
        is_sentence = (start, end) in whole_sentences
        if end - start == 1:
            return annotated(SENTENCE, [plain(leaves[start])]) if is_sentence else terminal(leaves[start])
        level = "/sentence" if is_sentence else "" if start in bounds and end in bounds else "/clause"
        name = relation(start, end) + level
        if context == "whole":
            return annotated(name, (plain(leaves[i]) + "^" * (i + 1 in bounds) for i in range(start, end)))
        if context == "wide":
            return annotated(name, (plain(leaves[start]), plain(leaves[end - 1])))
        return f"{name}^{parent}" if context == "near" else name

    def relation(start: int, end: int) -> str:
        return f"{plain(nodes[start, end].relation)}-{nodes[start, end].nuclearity}"

    pending = [(label(0, len(leaves), START), 0, len(leaves))]
    steps.append(Step(START, (pending[0][0],), 0, len(leaves)))
    while pending:
        lhs, start, end = pending.pop()
        stop = (STOP,) if (start, end) in whole_sentences else ()
        if end - start > 1:
            split, parent = nodes[start, end].split, relation(start, end)
            left, right = label(start, split, parent), label(split, end, parent)
            steps.append(Step(lhs, (left, right, *stop), start, end))
            pending += [(right, split, end), (left, start, split)]
        elif stop:
            steps.append(Step(lhs, (terminal(leaves[start]), STOP), start, end))
    return steps


def steps_of(parse: Sequence[Rule]) -> list[Step]:
    """The steps of a parse in any grammar, from its rules in preorder."""
    steps: list[Step] = []
    rules = iter(parse)

    def walk(start: int) -> int:
        (lhs, rhs, _), end, place = next(rules), start, len(steps)
        for symbol in rhs:
            end = end + (symbol != STOP) if is_terminal(symbol) else walk(end)
        steps.insert(place, Step(lhs, rhs, start, end))
        return end

    if parse:
        walk(0)
    return steps
