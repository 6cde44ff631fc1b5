"""The published models on top of the phrase grammar: each adds to the scores of its best texts."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, Self

from c2t.generation import TokenSpan
from c2t.records import Example
from c2t.systems import State
from c2t.tokens import Tokeniser
from decoders.phrases.consensus import ngrams
from grammars.dmv.model import DependencyModel
from grammars.lm.external import KenLM
from grammars.lm.model import LanguageModel
from grammars.plans.documents import document
from grammars.plans.grammar import PlanGrammar

Text = tuple[list[str], list[TokenSpan]]


@dataclass(frozen=True)
class Rescorer:
    """A plan grammar, a dependency model, a user's language model and a reranker, as far as there are any."""

    tokeniser: Tokeniser = field(default_factory=Tokeniser)
    plans: PlanGrammar | None = None
    by_field: bool = False
    dmv: DependencyModel | None = None
    lm: LanguageModel | KenLM | None = None
    reranker: dict[str, float] = field(default_factory=dict)
    weights: dict[str, float] = field(default_factory=dict)  # by the name of a model that is there

    def __bool__(self) -> bool:
        return bool(self.weights)

    def scores(self, example: Example, texts: Sequence[Text]) -> list[float]:
        """What each text gains."""
        totals = [0.0] * len(texts)
        for name, weight in self.weights.items():
            totals = [
                total + weight * score for total, score in zip(totals, self._scores(name, example, texts), strict=True)
            ]
        return totals

    def details(self, example: Example, tokens: list[str], spans: list[TokenSpan]) -> dict[str, Any]:
        """A text's plan tree and dependencies, as far as there are models for them."""
        details: dict[str, Any] = {"dependencies": self.dmv.dependencies(tokens)} if self.dmv else {}
        if self.plans and (sentences := self._sentences(example, (tokens, spans))):
            details["plan_tree"] = self.plans.tree(sentences)
        return details

    def state(self) -> State:
        """The models as plain data."""
        own = State({"by_field": self.by_field, "reranker": self.reranker, "weights": self.weights})
        models = {"plans": self.plans, "dmv": self.dmv, "kenlm" if isinstance(self.lm, KenLM) else "lm": self.lm}
        return State.of(rescoring=own, **{name: model.state() for name, model in models.items() if model})

    @classmethod
    def restore(cls, state: State, tokeniser: Tokeniser) -> Self:
        """The inverse of `state`."""
        plans = PlanGrammar.restore(state.part("plans")) if "plans" in state.data else None
        dmv = DependencyModel.restore(state.part("dmv"), tokeniser) if "dmv" in state.data else None
        kinds: dict[str, type[LanguageModel | KenLM]] = {"lm": LanguageModel, "kenlm": KenLM}
        lm = next((kind.restore(state.part(name)) for name, kind in kinds.items() if name in state.data), None)
        return cls(tokeniser, plans, dmv=dmv, lm=lm, **state.data["rescoring"])

    def _scores(self, name: str, example: Example, texts: Sequence[Text]) -> Iterable[float]:
        if name == "plans" and self.plans:
            return [self.plans.log_probability(self._sentences(example, text)) for text in texts]
        if name == "dmv" and self.dmv:
            return self.dmv.log_probabilities([tokens for tokens, _ in texts]).tolist()
        if name == "lm" and isinstance(lm := self.lm, LanguageModel):
            return [lm.score(lm.words[lm.nearest_id(token)] for token in tokens) for tokens, _ in texts]
        if name == "lm" and self.lm:
            return [self.lm.score(tokens) for tokens, _ in texts]
        return [sum(self.reranker.get(name, 0) * n for name, n in features(*text).items()) for text in texts]

    def _sentences(self, example: Example, text: Text) -> list[list[str]]:
        return document(Example(example.id, example.records), *text, self.tokeniser, self.by_field).sentences


def features(tokens: Sequence[str], spans: Sequence[TokenSpan]) -> Counter[str]:
    """The reranker's features: n-grams of words and of fields."""
    fields = [f"<{span.field}>" for span in spans]
    return Counter(
        {" ".join(gram): count for gram, count in (ngrams(tokens) + ngrams(fields)).items() if len(gram) < 4}
    )
