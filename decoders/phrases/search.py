"""A search over one batch of examples, from Python."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from c2t.generation import TokenSpan
from c2t.records import Example, Plan
from c2t.style import Style
from decoders.phrases import beam
from decoders.phrases.limits import UNLIMITED, Limiter
from decoders.phrases.realisation import Draft, Realiser
from grammars.phrases.grammar import PhraseGrammar
from grammars.phrases.inputs import NAME, Batch
from grammars.phrases.network import new_choice
from grammars.phrases.sequels import NEVER
from grammars.phrases.walk import new_walk

RIVALS = 7.0
"""A text that scores this far below the best has left something out, or is unlikely."""


@dataclass(frozen=True)
class Search:
    """Examples in the form that the kernel takes."""

    grammar: PhraseGrammar
    examples: Sequence[Example]
    batch: Batch
    limits: beam.Limits
    weights: beam.Weights

    @classmethod
    def of(cls, limiter: Limiter, examples: Sequence[Example], style: Style, weights: beam.Weights) -> Self:
        """Prepare a search."""
        batch = limiter.grammar.encoder.encode(examples)
        return cls(limiter.grammar, examples, batch, limiter.limits(examples, batch, style), weights)

    def planned(self, plans: Sequence[Plan | None]) -> Self:
        """The same search under other plans. What a text owes stays as it was."""
        return replace(self, batch=self.batch.planned(plans))

    def drafts(self, width: int, k: int, prefixes: Sequence[Draft | None] | None = None) -> list[list[Draft]]:
        """For each example up to `k` paths, best first; an empty one if there is none.

        With `prefixes`, each path is its prefix and one more sentence, or just the prefix where the text ends. The
        score is that of the new part. An example whose prefix is None is passed over.
        """
        inputs, tables = self.batch.inputs, self.grammar.tables
        cells, items = np.diff(inputs.examples["cell"]), np.diff(inputs.examples["item"])
        steps = 2 * self.grammar.learnt.longest + 3 * int(
            max(self.limits.expected.max(), items.max(), min(cells.max(), 20))
        )
        steps += max((len(prefix.steps) for prefix in prefixes or () if prefix), default=0) + 8
        beams = beam.new_beams(len(cells), width, k, steps)
        for index, prefix in enumerate(prefixes or ()):
            beams.lengths[index] = len(prefix.steps) if prefix else beam.DONE
            if prefix and prefix.steps:
                beams.prefixes[index, : len(prefix.steps)] = prefix.steps
        beam.search(
            tables, inputs, self.limits, self.weights, new_walk(inputs), new_choice(tables, inputs, steps), beams
        )
        found = []
        for finished, paths in zip(beams.finished[["score", "steps"]].tolist(), beams.finished_paths, strict=True):
            floor = max(max(finished)[0] - RIVALS, -NEVER / 2)
            drafts = [Draft(score, paths[i, :n].tolist()) for i, (score, n) in enumerate(finished) if score > floor]
            found.append(sorted(drafts, reverse=True) or [Draft(-np.inf, [])])
        return found

    def lacking(self, index: int, draft: Draft) -> list[int]:
        """The cells that an example's text must state, and that a path does not."""
        inputs = self.batch.inputs
        first, last = inputs.examples[index : index + 2]
        owed = (first["cell"] + np.flatnonzero(self.limits.missing[first["cell"] : last["cell"]])).tolist()
        planned = inputs.items["cell"][first["item"] : last["item"]].tolist()
        owed += [cell for cell in planned if cell >= 0 and inputs.cells[cell]["kind"] != NAME]
        said = {step[0] for step in draft.steps}
        return [cell for cell in dict.fromkeys(owed) if cell not in said]

    def precedents(self) -> list[list[list[str]]]:
        """For each example, how the nearest training texts would put it."""
        return self.grammar.precedents.texts(self.grammar.encoder, self.batch, self.grammar.words)

    def words(self, draft: Draft) -> list[str]:
        """A path's tokens, for comparing it with others."""
        return Realiser(self.grammar, self.batch).words(draft)

    def realise(self, index: int, draft: Draft, whole: bool = True) -> tuple[list[str], list[TokenSpan]]:
        """A path's tokens and spans. A `whole` text states what it owes, unless its length is capped."""
        lacking = self.lacking(index, draft) if whole and self.limits.characters == UNLIMITED else []
        return Realiser(self.grammar, self.batch).realise(self.examples[index], draft, lacking)
