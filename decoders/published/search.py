"""Build and search the forests of a shard of inputs."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from c2t.errors import C2TError
from c2t.generation import TokenSpan
from c2t.records import Example
from decoders.published import cube, forest
from decoders.published.cube import CANDIDATE, POPS, STEP, Chart, Pruning
from decoders.published.features import CONTEXT
from decoders.published.forest import LABEL, Forest, Limits, Source
from decoders.published.hypotheses import HYPOTHESIS, Scorer
from decoders.published.leaves import COPY, GROUPS, Wording
from decoders.published.records import Automaton
from decoders.published.settings import PublishedSettings
from grammars.alignment.encoding import Encoder
from grammars.alignment.model import AlignmentGrammar, SpanReader
from grammars.engine.heap import HEAP
from grammars.engine.hypergraph import allocate

_LEVEL_BEAM = 2.0  # times the beam
_MOST_EDGES = 40_000_000


class Found(NamedTuple):
    """A derivation."""

    score: float
    steps: np.ndarray  # of STEP


class Search:
    """The encoded inputs, their leaves, and room to work in. One thread uses it at a time."""

    def __init__(
        self, grammar: AlignmentGrammar, wording: Wording, settings: PublishedSettings, examples: Sequence[Example]
    ) -> None:
        self._settings, self._examples = settings, examples
        self.encoder = Encoder(grammar.inventory, grammar.tokeniser)
        self.inputs = inputs = self.encoder.inputs(examples)
        self.values = self.encoder.values()
        self.leaves, self.tokens = wording.leaves(self.encoder)
        self._source = Source(grammar.log_rules, grammar.inventory.first_field, self.values, inputs, self.leaves)
        sizes = np.diff(self.leaves.first).reshape(-1, GROUPS)
        self._slots = np.diff(inputs.first_slot).astype(np.int64)
        self._copied, self._leaves = (
            np.diff(np.cumsum(np.append(0, column[inputs.slots]))[inputs.first_slot])
            for column in (sizes[:, COPY], sizes.sum(1))
        )
        self._types: list[int] = inputs.slots[inputs.first_slot[:-1]].tolist()
        self._bounds: list[int] = inputs.first_record.tolist()
        self._reader = SpanReader(grammar.inventory, self.values, inputs)
        self._room = (0,) * 9

    def types(self, index: int) -> tuple[int, ...]:
        """The type of each record of an input."""
        return tuple(self._types[self._bounds[index] : self._bounds[index + 1]])

    def positions(self, index: int) -> np.ndarray:
        """Where each record of an input stands in its example."""
        return self.inputs.position[self._bounds[index] : self._bounds[index + 1]]

    def best(self, scorer: Scorer, index: int, records: Automaton, length: int, n: int = 1) -> list[Found]:
        """Up to n derivations of different texts, best first. They have `length` words, or else as nearly as can be."""
        phrase = self._settings.record_words + self._copied[self._bounds[index] : self._bounds[index + 1]]
        for shortest, longest in ((length, length), (1, length + int(phrase.sum()))):
            limits = Limits(length, shortest, longest, np.minimum(phrase, longest))
            self._make_room(index, records, limits, max(self._settings.k, n))
            nodes = forest.build(self._source, scorer.weights, index, records, limits, self._forest)
            if found := self._prune(scorer, nodes, self._settings.k, recombine=True)[:1]:
                break
        if found and n > 1:
            # Recombination finds the better text, but leaves few others.
            best, text = found[0].score, self.words(found[0])
            others = self._prune(scorer, nodes, max(self._settings.k, n), recombine=False)
            found += [other for other in others if other.score <= best + 1e-9 and self.words(other) != text]
        return found[:n]

    def words(self, found: Found) -> list[str]:
        """The tokens of a derivation."""
        return [self.tokens[token] for token in self.leaves.leaves["token"][found.steps["leaf"]].tolist()]

    def spans(self, found: Found) -> list[TokenSpan]:
        """The field segments of a derivation."""
        return self._reader.spans(found.steps["slot"].tolist(), found.steps["opens"].tolist())

    def _prune(self, scorer: Scorer, nodes: int, k: int, recombine: bool) -> list[Found]:
        if not nodes:
            return []
        beam, chart = self._settings.beam, self._chart
        chart = chart._replace(inside=chart.inside[:nodes], outside=chart.outside[:nodes])
        count = cube.prune(
            scorer, self._forest, self.leaves.leaves, Pruning(k, beam, _LEVEL_BEAM * beam, recombine), chart
        )
        found, first = [], chart.first[nodes - 1]
        for root in chart.ranked[first : first + (min(count, 1) if recombine else count)].tolist():
            steps = np.empty(chart.kept["length"][root] - 2, STEP)
            cube.unfold(self._forest, chart.kept, root, steps)
            found.append(Found(float(chart.kept["score"][root]), steps))
        return found

    def _make_room(self, index: int, records: Automaton, limits: Limits, k: int) -> None:
        """Arrays for the largest forest that these sizes allow. Their untouched pages cost nothing."""
        own = slice(self._bounds[index], self._bounds[index + 1])
        slots, words, phrase = self._slots[own].tolist(), limits.longest + 1, max(limits.phrase.tolist(), default=0)
        leaves, arcs = sum(self._leaves[own].tolist()), len(records.arcs)
        nodes = 2 * leaves + phrase * (sum(slots) + 4 * len(slots)) + words * records.states + 4
        widest = max(slots, default=0)
        edges = 2 * leaves + phrase * sum(4 * s * s + s + 2 for s in slots) + words * (2 * arcs * phrase + arcs + 1) + 2
        if edges > _MOST_EDGES:
            raise C2TError(
                f"{self._examples[index].where}: the forest for {limits.longest} words about {len(slots)} records "
                f"could have {edges:,} edges; the limit is {_MOST_EDGES:,}"
            )
        incoming = max(leaves, widest * widest + 2 * widest, arcs * (2 * phrase + 1), words)
        needed = nodes, edges, incoming + 2 * POPS * k, widest, len(slots), phrase + 1, words, records.states, k
        if any(need > room for need, room in zip(needed, self._room, strict=True)):
            self._room = nodes, edges, incoming, widest, count, phrase, words, states, k = tuple(
                map(max, needed, self._room)
            )
            tables = (widest, GROUPS), (widest, phrase), (count, phrase, 2), (words, states)
            self._forest = Forest(
                allocate(nodes, edges),
                np.empty(edges, LABEL),
                np.empty(nodes, np.int32),
                np.zeros(1, np.int64),
                *(np.empty(shape, np.int32) for shape in tables),
            )
            self._chart = Chart(
                np.empty(nodes * k + 2, HYPOTHESIS),
                np.empty(nodes * k, np.int32),
                np.zeros(nodes + 1, np.int32),
                np.empty(k, np.int64),
                np.empty(incoming, CANDIDATE),
                np.empty(incoming, HEAP),
                np.empty(nodes),
                np.empty(nodes),
                np.empty(words),
                np.empty(2 * CONTEXT, np.int32),
            )
