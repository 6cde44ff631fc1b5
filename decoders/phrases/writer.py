"""Write texts with a phrase grammar: search, rescore, choose, and vary."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from c2t.generation import Generation, trace
from c2t.records import Example
from c2t.shards import map_shards, ranges
from c2t.style import Style
from c2t.systems import Request
from decoders.phrases.beam import Limits, Weights, new_beams, search
from decoders.phrases.consensus import expected_bleu
from decoders.phrases.limits import UNLIMITED, Limiter
from decoders.phrases.realisation import Draft, Realiser
from decoders.phrases.rescoring import Rescorer
from grammars.phrases.grammar import PhraseGrammar
from grammars.phrases.inputs import NAME, Batch
from grammars.phrases.network import new_choice
from grammars.phrases.walk import new_walk

_SHARD = 32
_WIDER = 5
_RIVALS = 7.0  # a text that scores this far below the best has left something out, or is unlikely
_FURTHEST = 8.0  # and no text of an n-best list scores much further below
_VARIED = 1.2  # the cost of a rule for each earlier text of an n-best list that used it


@dataclass(frozen=True)
class Writer:
    """A grammar with the weights of its search. With a `sharpness`, the choice is by expected BLEU."""

    grammar: PhraseGrammar
    limiter: Limiter
    beam: int
    weights: Weights = field(default_factory=Weights)
    sharpness: float = 0.0
    rescorer: Rescorer = field(default_factory=Rescorer)

    def write(self, examples: Sequence[Example], request: Request) -> list[list[Generation]]:
        """For each example its best text, then others that share as few rules as they can."""
        shards = [examples[start:end] for start, end in ranges(len(examples), _SHARD)]
        return [texts for shard in map_shards(partial(self._write, request=request), shards) for texts in shard]

    def finalists(self, examples: Sequence[Example], style: Style) -> list[list[Generation]]:
        """For each example the texts that the search ranks near its best, with their scores."""
        batch = self.grammar.encoder.encode(examples)
        limits = self.limiter.limits(examples, batch, style)
        found = self._search(batch, limits, self.beam, self.beam)
        return [
            [self._generation(example, index, draft, batch, limits) for draft in drafts]
            for index, (example, drafts) in enumerate(zip(examples, found, strict=True))
        ]

    def _write(self, examples: Sequence[Example], request: Request, widened: bool = False) -> list[list[Generation]]:
        """An example whose best text lacks something that it owes gets one more search, with a wider beam."""
        batch = self.grammar.encoder.encode(examples)
        limits = self.limiter.limits(examples, batch, request.style)
        width = self.beam * (_WIDER if widened else 1)
        found = self._search(batch, limits, width, self.beam if self.sharpness or self.rescorer else 1)
        chosen = [[self._choose(example, drafts, batch)] for example, drafts in zip(examples, found, strict=True)]
        if request.n_best > 1:
            self._vary(chosen, request.n_best, batch, limits)
        written = []
        for index, (example, drafts) in enumerate(zip(examples, chosen, strict=True)):
            if not widened and (not drafts[0].steps or _lacking(index, drafts[0], batch, limits)):
                written += self._write([example], request, widened=True)
                continue
            texts = (self._generation(example, index, draft, batch, limits) for draft in drafts)
            written.append(list({text.text: text for text in texts}.values()))
        return written

    def _search(self, batch: Batch, limits: Limits, width: int, k: int) -> list[list[Draft]]:
        inputs, tables = batch.inputs, self.grammar.tables
        cells = np.diff(inputs.examples["cell"])
        items = np.diff(inputs.examples["item"])
        steps = (
            2 * self.grammar.learnt.longest + 3 * int(max(limits.expected.max(), items.max(), min(cells.max(), 20))) + 8
        )
        beams = new_beams(len(cells), width, k, steps)
        search(tables, inputs, limits, self.weights, new_walk(inputs), new_choice(tables, inputs, steps), beams)
        found = []
        for finished, paths in zip(beams.finished[["score", "steps"]].tolist(), beams.finished_paths, strict=True):
            floor = max(finished)[0] - _RIVALS
            drafts = [
                Draft(score, paths[i, :length].tolist()) for i, (score, length) in enumerate(finished) if score > floor
            ]
            found.append(sorted(drafts, reverse=True) or [Draft(0.0, [])])
        return found

    def _choose(self, example: Example, drafts: list[Draft], batch: Batch) -> Draft:
        if len(drafts) == 1:
            return drafts[0]
        realiser = Realiser(self.grammar, batch)
        scores = [draft.score for draft in drafts]
        if self.rescorer:
            extra = self.rescorer.scores(example, [realiser.realise(example, draft, ()) for draft in drafts])
            scores = [score + more for score, more in zip(scores, extra, strict=True)]
        if self.sharpness:
            scores = expected_bleu([realiser.words(draft) for draft in drafts], scores, self.sharpness)
        return drafts[scores.index(max(scores))]

    def _vary(self, chosen: list[list[Draft]], n: int, batch: Batch, limits: Limits) -> None:
        """Search again and again, each time with a cost on the rules of the texts so far."""
        newest = [drafts[0] for drafts in chosen]
        for _ in range(n + 2):
            if all(len(drafts) == n for drafts in chosen):
                return
            for costs, draft in zip(limits.costs, newest, strict=True):
                costs[[step[-1] for step in draft.steps]] += _VARIED
            for index, found in enumerate(self._search(batch, limits, max(self.beam // 3, 2), 3)):
                known = [draft.steps for draft in chosen[index]]
                newest[index] = draft = next((draft for draft in found if draft.steps not in known), found[0])
                score = draft.score + float(limits.costs[index, [step[-1] for step in draft.steps]].sum())
                floor = chosen[index][0].score - _FURTHEST - 0.25 * len(draft.steps)
                if len(known) < n and draft.steps and draft.steps not in known and score > floor:
                    chosen[index].append(draft._replace(score=score))

    def _generation(self, example: Example, index: int, draft: Draft, batch: Batch, limits: Limits) -> Generation:
        lacking = _lacking(index, draft, batch, limits) if limits.characters == UNLIMITED else []
        tokens, spans = Realiser(self.grammar, batch).realise(example, draft, lacking)
        generation = trace(example.id, tokens, spans, self.grammar.lexicon.tokeniser)
        generation.score, generation.details = draft.score, self.rescorer.details(example, tokens, spans)
        return generation


def _lacking(index: int, draft: Draft, batch: Batch, limits: Limits) -> list[int]:
    """The cells that an example's text must state, and that a path does not."""
    first, last = batch.inputs.examples[index : index + 2]
    owed = (first["cell"] + np.flatnonzero(limits.missing[first["cell"] : last["cell"]])).tolist()
    planned = batch.inputs.items["cell"][first["item"] : last["item"]].tolist()
    owed += [cell for cell in planned if cell >= 0 and batch.inputs.cells[cell]["kind"] != NAME]
    said = {step[0] for step in draft.steps}
    return [cell for cell in dict.fromkeys(owed) if cell not in said]
