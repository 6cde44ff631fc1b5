"""Join the two parents: whole texts at once where they are short, and a sentence at a time where they are long."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from c2t.generation import Generation
from c2t.records import Example, Plan, PlanItem
from c2t.style import Style
from c2t.systems import Request
from decoders.hybrid.mixture import Candidate, Mixture, Pool
from decoders.ndp.system import Ndp
from decoders.phrases.realisation import Draft
from decoders.phrases.search import Search
from decoders.phrases.writer import Writer
from grammars.phrases.inputs import NAME
from grammars.phrases.walk import STOP

_VOTES = 3
_SENTENCES = 5  # wordings of a sentence that the decoder chooses among
_AHEAD = 2  # planned sentences that compete for the next place
_OUT_OF_TURN = 0.4  # what each token of a sentence pays for coming before its place in the plan
_UNFIT = -60.0
_TOPPED_UP = 1.3  # at most this multiple of the usual number of facts is demanded beyond a plan
_PLANNED = {"word": 0.9, "reuse": 0.4}  # under a plan, a bonus for words cannot add facts, only fuller phrases


@dataclass(frozen=True)
class HybridWriter:
    """With `plans` off the grammar chooses the content, and with `rescores` off the wording."""

    grammar: Writer
    neural: Ndp
    plans: bool
    rescores: bool
    mixture: Mixture

    def pools(self, examples: Sequence[Example], style: Style) -> list[Pool]:
        """The grammar's best texts, with and without the neural plan. One that lacks what it owes is left out."""
        search, width = self.grammar.search(examples, style), self.grammar.beam
        free = search.drafts(width, width)
        planned: list[list[Draft]] = [[] for _ in examples]
        if self.plans:
            planned = search.planned(self._plans(examples, style)).drafts(width, width // 2)
        found = []
        for index, (own, followed) in enumerate(zip(free, planned, strict=True)):
            owed = len(search.lacking(index, own[0]))
            followed = [d for d in followed if d.steps and len(search.lacking(index, d)) <= owed]
            paths = [draft.steps for draft in followed]
            drafts = own + [draft for draft in followed if all(draft.steps != other.steps for other in own)]
            found.append([self._candidate(search, index, draft, draft.steps in paths) for draft in drafts])
        votes = self.grammar.votes(search)
        if not self.rescores:
            return list(map(Pool, found, votes))
        split = self.grammar.grammar.lexicon.tokeniser.split
        for own_votes, texts in zip(votes, self.neural.generate(examples, Request(_VOTES)), strict=True):
            own_votes += [split(text.text) for text in texts]
        return list(map(Pool, self._scored(examples, found), votes))

    def short_texts(self, examples: Sequence[Example], request: Request) -> list[list[Generation]]:
        """For each example its best texts. Where the search found none, the grammar's own last resort."""
        written = []
        for example, pool in zip(examples, self.pools(examples, request.style), strict=True):
            ranked = pool.ranked(self.mixture) if pool.candidates[0].draft.steps else []
            texts = list({candidate.text.text: candidate.text for candidate in ranked}.values())
            written.append(texts[: request.n_best] or self.grammar.write([example], request)[0])
        return written

    def long_texts(self, examples: Sequence[Example], request: Request) -> list[list[Generation]]:
        """Each next sentence is one of the first that the plan has left, as the text so far suits it best. When the
        plan is spent, the grammar goes on if it has said less than a usual text."""
        search = self.grammar.search(examples, request.style)
        if self.plans:
            weights = search.weights._replace(fullness=min(search.weights.fullness, _TOPPED_UP), **_PLANNED)
            search = replace(search, weights=weights)
        waiting = [list(plan) for plan in self._plans(examples, request.style)]
        texts = [Draft(0.0, []) for _ in examples]
        going = set(range(len(examples)))
        while going:
            found = self._next_sentences(search, texts, waiting, going)
            scored = self._scored(examples, [[candidate for _, candidate in options] for options in found])
            for index in sorted(going):
                options = [(turn, candidate) for (turn, _), candidate in zip(found[index], scored[index], strict=True)]
                if not options:
                    if waiting[index]:
                        del waiting[index][0]
                    else:
                        going.remove(index)
                    continue
                turn, best = self._best_sentence(options)
                del waiting[index][turn : turn + 1]
                texts[index] = Draft(texts[index].score + best.draft.score, best.draft.steps)
        return [[self.grammar.generation(search, index, text)] for index, text in enumerate(texts)]

    def _next_sentences(
        self, search: Search, texts: list[Draft], waiting: list[Plan], going: set[int]
    ) -> list[list[tuple[int, Candidate]]]:
        """Candidates for each text's next sentence, each with the place of its content in what is left of the plan."""
        found: list[list[tuple[int, Candidate]]] = [[] for _ in texts]
        for turn in range(_AHEAD):
            plans = [_unsaid(search, text, plan[turn : turn + 1]) for text, plan in zip(texts, waiting, strict=True)]
            asked = [i in going and (bool(plan) or (turn == 0 and not waiting[i])) for i, plan in enumerate(plans)]
            prefixes = [text if ask else None for text, ask in zip(texts, asked, strict=True)]
            drafts = search.planned(plans).drafts(self.grammar.beam // 2, _SENTENCES, prefixes)
            for index in np.flatnonzero(asked).tolist():
                done = len(texts[index].steps)
                if plans[index] or len(drafts[index][0].steps) > done:
                    longer = [draft for draft in drafts[index] if len(draft.steps) > done and draft.score > _UNFIT]
                    sentences = (self._sentence(search, index, draft, done) for draft in longer)
                    said = " ".join(search.words(texts[index]))
                    found[index] += [(turn, new) for new in sentences if " ".join(new.tokens) not in said]
        return found

    def _sentence(self, search: Search, index: int, draft: Draft, done: int) -> Candidate:
        """The decoder reads a new sentence after the one before it."""
        start = max(
            (at + 1 for at, step in enumerate(draft.steps[: done - 1 if done else 0]) if step[0] == STOP), default=0
        )
        text = self.grammar.generation(search, index, Draft(0.0, draft.steps[start:]), whole=False)
        return Candidate(draft, text, search.words(Draft(0.0, draft.steps[done:])), True)

    def _best_sentence(self, options: Sequence[tuple[int, Candidate]]) -> tuple[int, Candidate]:
        """Both parents choose each content's wording. The contents differ in size, so they compare by the token."""
        turns = sorted({turn for turn, _ in options})
        best = [max((c for t, c in options if t == turn), key=lambda c: c.score(self.mixture)) for turn in turns]
        rates = [c.draft.score / len(c.tokens) - _OUT_OF_TURN * turn for turn, c in zip(turns, best, strict=True)]
        chosen = rates.index(max(rates))
        return turns[chosen], best[chosen]

    def _plans(self, examples: Sequence[Example], style: Style) -> list[Plan]:
        plans = self.neural.plan(examples, style) if self.plans else [[] for _ in examples]
        return [example.plan or plan for example, plan in zip(examples, plans, strict=True)]

    def _candidate(self, search: Search, index: int, draft: Draft, planned: bool) -> Candidate:
        text = self.grammar.generation(search, index, draft)
        return Candidate(draft, text, self.grammar.grammar.lexicon.tokeniser.split(text.text), planned)

    def _scored(self, examples: Sequence[Example], found: list[list[Candidate]]) -> list[list[Candidate]]:
        asked = [index for index, candidates in enumerate(found) if len(candidates) > 1 and self.rescores]
        scores = self.neural.score([examples[i] for i in asked], [[c.text for c in found[i]] for i in asked])
        scored = list(found)
        for index, own in zip(asked, scores, strict=True):
            scored[index] = [
                candidate._replace(log_p=log_p) for candidate, log_p in zip(found[index], own, strict=True)
            ]
        return scored


def _unsaid(search: Search, text: Draft, plan: Plan) -> Plan:
    """A planned sentence without the facts that the text has stated already."""
    cells, kinds = search.batch.cells, search.batch.inputs.cells["kind"]
    said = {cells[step[0]][:2] for step in text.steps if step[0] >= 0 and kinds[step[0]] != NAME}
    items: list[PlanItem] = [item for sentence in plan for item in sentence if item not in said]
    return [items] if items else []
