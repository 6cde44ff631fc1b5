"""Write texts with a phrase grammar: search, rescore, choose, and vary."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial

from c2t.generation import Generation, trace
from c2t.records import Example
from c2t.shards import map_threads, ranges
from c2t.style import Style
from c2t.systems import Request
from decoders.phrases.beam import Weights
from decoders.phrases.consensus import expected_bleu
from decoders.phrases.limits import Limiter
from decoders.phrases.realisation import Draft
from decoders.phrases.rescoring import Rescorer
from decoders.phrases.search import Search
from grammars.phrases.grammar import PhraseGrammar

_SHARD = 32
_WIDER = 5
_STRETCH = 1.1  # votes differ among themselves, so the text that agrees best with them all tends to be short
_VARIED = 1.2  # the cost of a rule for each earlier text of an n-best list that used it
_FURTHEST = 8.0  # no text of such a list scores much further below the first


@dataclass(frozen=True)
class Writer:
    """A grammar with the weights of its search. With a `sharpness`, the choice is by expected BLEU,
    in which `agreement` is the share of the nearest training texts."""

    limiter: Limiter
    beam: int
    weights: Weights = field(default_factory=Weights)
    sharpness: float = 0.0
    agreement: float = 0.0
    rescorer: Rescorer = field(default_factory=Rescorer)

    @property
    def grammar(self) -> PhraseGrammar:
        return self.limiter.grammar

    def write(self, examples: Sequence[Example], request: Request) -> list[list[Generation]]:
        """For each example its best text, then others that share as few rules as they can."""
        shards = [examples[start:end] for start, end in ranges(len(examples), _SHARD)]
        return [texts for shard in map_threads(partial(self._write, request=request), shards) for texts in shard]

    def search(self, examples: Sequence[Example], style: Style) -> Search:
        """A search with this writer's weights."""
        return Search.of(self.limiter, examples, style, self.weights)

    def votes(self, search: Search) -> list[list[list[str]]]:
        """For each example, the texts beside its own candidates that BLEU is expected against."""
        return search.precedents() if self.agreement else [[] for _ in search.examples]

    def generation(self, search: Search, index: int, draft: Draft, whole: bool = True) -> Generation:
        """The text of a path."""
        example = search.examples[index]
        tokens, spans = search.realise(index, draft, whole)
        generation = trace(example.id, tokens, spans, self.grammar.lexicon.tokeniser)
        generation.score = draft.score if draft.steps else None
        generation.details = self.rescorer.details(example, tokens, spans) if whole else {}
        return generation

    def _write(self, examples: Sequence[Example], request: Request, widened: bool = False) -> list[list[Generation]]:
        """An example whose best text lacks something that it owes gets one more search, with a wider beam."""
        search = self.search(examples, request.style)
        found = search.drafts(
            self.beam * (_WIDER if widened else 1), self.beam if self.sharpness or self.rescorer else 1
        )
        votes = self.votes(search)
        chosen = [[self._choose(search, index, drafts, votes[index])] for index, drafts in enumerate(found)]
        if request.n_best > 1:
            self._vary(search, chosen, request.n_best)
        written = []
        for index, drafts in enumerate(chosen):
            if not widened and (not drafts[0].steps or search.lacking(index, drafts[0])):
                written += self._write([examples[index]], request, widened=True)
            else:
                texts = [self.generation(search, index, draft) for draft in drafts]
                written.append([text for i, text in enumerate(texts) if all(text.text != t.text for t in texts[:i])])
        return written

    def _choose(self, search: Search, index: int, drafts: list[Draft], votes: list[list[str]]) -> Draft:
        if len(drafts) == 1:
            return drafts[0]
        scores = [draft.score for draft in drafts]
        if self.rescorer:
            extra = self.rescorer.scores(search.examples[index], [search.realise(index, d, False) for d in drafts])
            scores = [score + more for score, more in zip(scores, extra, strict=True)]
        if self.sharpness:
            texts, stretch = list(map(search.words, drafts)), _STRETCH if votes else 1.0
            scores = expected_bleu(texts, scores, self.sharpness, votes, self.agreement, stretch)
        return drafts[scores.index(max(scores))]

    def _vary(self, search: Search, chosen: list[list[Draft]], n: int) -> None:
        """Search again and again, each time with a cost on the rules of the texts so far."""
        newest, costs = [drafts[0] for drafts in chosen], search.limits.costs
        for _ in range(n + 2):
            if all(len(drafts) == n for drafts in chosen):
                return
            for own, draft in zip(costs, newest, strict=True):
                own[[step[-1] for step in draft.steps]] += _VARIED
            for index, found in enumerate(search.drafts(max(self.beam // 3, 2), 3)):
                known = [draft.steps for draft in chosen[index]]
                newest[index] = draft = next((draft for draft in found if draft.steps not in known), found[0])
                score = draft.score + float(costs[index, [step[-1] for step in draft.steps]].sum())
                floor = chosen[index][0].score - _FURTHEST - 0.25 * len(draft.steps)
                if len(known) < n and draft.steps not in known and score > floor:
                    chosen[index].append(draft._replace(score=score))
