"""Build and search the forests of a shard of inputs."""

import math
from collections.abc import Callable, Sequence
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from c2t.errors import C2TError
from c2t.generation import TokenSpan
from c2t.records import Example
from decoders.published import cube, forest
from decoders.published.cube import STEP, Chart, Pruning
from decoders.published.forest import LABEL, SLOT, Forest, Lengths, Source
from decoders.published.hypotheses import HYPOTHESIS, Scorer
from decoders.published.leaves import GROUPS, Wording
from decoders.published.records import Automaton
from grammars.alignment.encoding import Encoder
from grammars.alignment.model import AlignmentGrammar, SpanReader
from grammars.engine.heap import HEAP
from grammars.engine.hypergraph import allocate

_WORD_REWARD = 1.0  # without it, texts come out some 7% short
_MOST_EDGES, _MOST_HYPOTHESES = 20_000_000, 40_000_000


class Found(NamedTuple):
    """A derivation."""

    score: float
    steps: np.ndarray  # of STEP


def at_length(score: float, words: int, length: int) -> float:
    """The score of a text of so many `words`, scaled so that it can be compared with one of the predicted `length`."""
    return score * (length + 1) / (words + 1) + _WORD_REWARD * (words - length) - (words - length) ** 2 / length


class Search:
    """The encoded inputs, their leaves, and room to work in. One thread uses it at a time."""

    def __init__(
        self, grammar: AlignmentGrammar, wording: Wording, k: int, beam: float, examples: Sequence[Example]
    ) -> None:
        self._k, self._beam, self._examples = k, beam, examples
        self.encoder = Encoder(grammar.inventory, grammar.tokeniser)
        self.inputs = inputs = self.encoder.inputs(examples)
        self.values = self.encoder.values()
        self.leaves, self.tokens = wording.leaves(self.encoder)
        self._source = Source(grammar.log_rules, grammar.inventory.first_field, self.values, inputs, self.leaves)
        leaves = np.diff(self.leaves.first[::GROUPS])[inputs.slots]
        self._first_slot: list[int] = inputs.first_slot[inputs.first_record].tolist()
        self._leaves: list[int] = np.diff(np.cumsum(np.append(0, leaves))[self._first_slot]).tolist()
        self._types: list[int] = inputs.slots[inputs.first_slot[:-1]].tolist()
        self._bounds: list[int] = inputs.first_record.tolist()
        self._reader = SpanReader(grammar.inventory, self.values, inputs)
        self._room: tuple[int, ...] = (0,) * 9

    def types(self, index: int) -> tuple[int, ...]:
        """The type of each record of an input."""
        return tuple(self._types[self._bounds[index] : self._bounds[index + 1]])

    def positions(self, index: int) -> np.ndarray:
        """Where each record of an input stands in its example."""
        return self.inputs.position[self._bounds[index] : self._bounds[index + 1]]

    def copied(self, index: int) -> np.ndarray:
        """How many words the strings of each record of an input have."""
        first_slot = self.inputs.first_slot[self._bounds[index] : self._bounds[index + 1] + 1]
        words = np.diff(self.values.first_key)[self.inputs.slots[first_slot[0] : first_slot[-1]]]
        return np.add.reduceat(words, first_slot[:-1] - first_slot[0])

    def best(
        self,
        scorer: Scorer,
        index: int,
        records: Automaton,
        length: int,
        slack: float,
        n: int,
        choose: Callable[[list[Found]], Found] = itemgetter(0),
    ) -> list[Found]:
        """Up to n derivations of different texts, best first, of `length` words give or take the share `slack`.

        The first is what `choose` takes among the best of each ending, which it gets best first.
        """
        k, beam, leeway = self._k, self._beam, math.ceil(slack * length)
        near, any_length = Lengths(max(length - leeway, 1), length + leeway), Lengths(1, 2 * length + records.states)
        for lengths, width in ((near, beam), (any_length, 2 * beam), (any_length, math.inf)):
            pruning = Pruning(k, width, True)
            self._make_room(index, records, lengths.longest + 1, max(k, n))
            nodes = forest.build(self._source, scorer.weights, index, records, lengths, self._forest)
            if found := self._prune(scorer, index, nodes, pruning, length):
                found = [choose(found)]
                break
        if found and n > 1:
            # Recombination finds the better text, but leaves few others.
            best, text = found[0].score, self.words(found[0])
            others = self._prune(scorer, index, nodes, pruning._replace(k=max(k, n), recombine=False), length)
            found += [other for other in others if other.score <= best + 1e-9 and self.words(other) != text]
        return found[:n]

    def words(self, found: Found) -> list[str]:
        """The tokens of a derivation."""
        return [self.tokens[leaf] for leaf in found.steps["leaf"].tolist()]

    def spans(self, found: Found) -> list[TokenSpan]:
        """The field segments of a derivation."""
        return self._reader.spans(found.steps["slot"].tolist(), found.steps["opens"].tolist())

    def _prune(self, scorer: Scorer, index: int, nodes: int, pruning: Pruning, length: int) -> list[Found]:
        if not nodes:
            return []
        chart = self._chart._replace(outside=self._chart.outside[:nodes])
        count = cube.prune(scorer, self._forest, self.leaves.leaves, pruning, chart)
        found, first = [], int(chart.first[nodes - 1])
        for place in range(first, first + count):
            steps = np.empty(len(self._forest.texts), STEP)
            steps = steps[cube.unfold(self._forest, chart.kept, place, steps) :]
            steps["slot"] += self._first_slot[index]
            found.append(Found(at_length(float(chart.kept["score"][place]), len(steps), length), steps))
        return sorted(found, key=lambda one: -one.score)

    def _make_room(self, index: int, records: Automaton, levels: int, k: int) -> None:
        """Arrays for the largest forest that these sizes allow. Their untouched pages cost nothing."""
        sizes = np.diff(self.inputs.first_slot[self._bounds[index] : self._bounds[index + 1] + 1])
        on_arcs = np.append(sizes, 0)[records.arcs["record"]]
        leaves, items, arcs = self._leaves[index], int(on_arcs.sum()), len(records.arcs)
        nodes = leaves + levels * (2 * items + records.states) + 2
        edges = leaves + levels * (int(on_arcs @ on_arcs) + 6 * items + arcs + 1) + 1
        for size, what, limit in ((edges, "edges", _MOST_EDGES), (nodes * k, "hypotheses", _MOST_HYPOTHESES)):
            if size > limit:
                raise C2TError(
                    f"{self._examples[index].where}: the forest for {levels - 1} words about {len(sizes)} records "
                    f"could have {size:,} {what}; the limit is {limit:,}"
                )
        cells = max(leaves, 3 * items + arcs + 1, levels) + 2
        needed = nodes, edges, cells, int(sizes.sum()) + 1, items, arcs, records.states, levels, k
        if all(need <= room for need, room in zip(needed, self._room, strict=True)):
            return
        self._room = nodes, edges, cells, slots, items, arcs, states, levels, k = tuple(map(max, needed, self._room))
        self._forest = Forest(
            allocate(nodes, edges),
            np.empty(edges, LABEL),
            np.empty(nodes, np.int32),
            np.empty(slots, SLOT),
            np.empty((arcs, 2)),
            np.zeros(1, np.int64),
            *(np.empty(shape, np.int32) for shape in (items, states, (levels, items), levels)),
        )
        kept, first = np.empty(nodes * k + 2, HYPOTHESIS), np.zeros(nodes + 1, np.int32)
        self._chart = Chart(kept, first, np.empty(cells, HEAP), np.zeros(nodes), np.empty(nodes))
