"""Binary RST trees as flat lists of nodes, and the Parseval scores between them."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple


class Edu(NamedTuple):
    """An elementary discourse unit."""

    words: Sequence[str]
    ends_sentence: bool


class Node(NamedTuple):
    """A relation between the units `start:split` and `split:end`."""

    start: int
    split: int
    end: int
    relation: str
    nuclearity: str  # NS, SN or NN: which sides are nuclei


Tree = list[Node]
"""The n - 1 nodes over n units, each before its children."""


class Discourse(NamedTuple):
    """A parsed text."""

    units: list[str]
    tree: Tree


class Parseval(NamedTuple):
    """F1 in percent over inner nodes. Binary trees on the same units have equal precision and recall."""

    span: float
    nuclearity: float
    relation: float


def parseval(gold: Iterable[Tree], predicted: Iterable[Tree]) -> Parseval:
    """Micro-averaged original Parseval: leaves, which every parser gets right, do not count."""
    total = spans = nuclearities = relations = 0
    for wanted, found in zip(gold, predicted, strict=True):
        by_span = {(node.start, node.end): node for node in found}
        total += len(wanted)
        for node in wanted:
            if match := by_span.get((node.start, node.end)):
                spans += 1
                nuclearities += match.nuclearity == node.nuclearity
                relations += match.relation == node.relation
    return Parseval(*(100 * count / max(total, 1) for count in (spans, nuclearities, relations)))


def right_branching(units: int, relation: str, nuclearity: str) -> Tree:
    """The baseline tree."""
    return [Node(start, start + 1, units, relation, nuclearity) for start in range(units - 1)]


def project(tree: Tree, anchors: Sequence[int], ends_sentence: Sequence[bool]) -> Tree:
    """The tree over other units, of which the i-th lies in the tree's unit `anchors[i]`.

    Two neighbours are related as their lowest common node says. Sentences stay whole, since a plan closes them.
    """
    same_unit = (len(tree), Node(0, 0, 0, "same-unit", "NN"))
    at_split = {node.split: (rank, node) for rank, node in enumerate(tree)}
    between = {
        k: min((at_split[split] for split in range(anchors[k - 1] + 1, anchors[k] + 1)), default=same_unit)
        for k in range(1, len(anchors))
    }
    projected, spans = [], [(0, len(anchors))]
    while spans:
        start, end = spans.pop()
        if end - start > 1:
            *_, split = min((not ends_sentence[k - 1], between[k][0], k) for k in range(start + 1, end))
            projected.append(between[split][1]._replace(start=start, split=split, end=end))
            spans += [(split, end), (start, split)]
    return projected
