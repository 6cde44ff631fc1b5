"""`evaluate`: every metric that the data allows, for one output or many."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from c2t.errors import C2TError
from c2t.evaluation.content import claim_tallies, plan_tallies
from c2t.evaluation.metrics import METRICS
from c2t.evaluation.outputs import Output, pair
from c2t.evaluation.overlap import Overlap
from c2t.evaluation.surface import surface_tallies
from c2t.evaluation.tally import Score, Tally, summarise
from c2t.generation import Generation
from c2t.model import Model
from c2t.progress import log
from c2t.records import Example
from c2t.tokens import Tokeniser
from c2t.verifier.checking import verifier_name, verify
from c2t.verifier.claims import Claim


@dataclass(frozen=True)
class Evaluation:
    """The scores of one output. `evaluation["bleu"]` is a value; the names are those of `METRICS`."""

    name: str
    scores: dict[str, Score]
    signatures: dict[str, str]  # how BLEU and chrF were computed, in sacreBLEU's words
    tallies: dict[str, Tally]
    claims: list[list[Claim]] | None = None  # for each example, if there was a verifier
    reference_claims: list[list[list[Claim]]] | None = None  # for each example and each of its references

    def __getitem__(self, metric: str) -> float:
        return self.scores[metric].value

    def __repr__(self) -> str:
        return f"Evaluation({self.name!r}, {', '.join(f'{metric}={self[metric]:.2f}' for metric in self.scores)})"

    def per_example(self, metric: str) -> list[float]:
        """A metric on each example alone."""
        tally = self.tallies[metric]
        return tally.formula(tally.counts).tolist()

    def as_json(self) -> dict[str, Any]:
        """Each value under its metric's name, beside "intervals", "p_values" and "signatures"."""
        return {
            "name": self.name,
            "examples": len(self.tallies["length"].counts),
            **{metric: score.value for metric, score in self.scores.items()},
            "intervals": {metric: score.interval for metric, score in self.scores.items() if score.interval},
            "p_values": {metric: score.p for metric, score in self.scores.items() if score.p is not None},
            "signatures": self.signatures,
        }


def evaluate(
    outputs: Output | Mapping[str, Output],
    examples: Iterable[Example],
    model: Model | None = None,
    *,
    paper_bleu: bool = False,
    tokenize: str | None = None,
    resamples: int = 1000,
    seed: int = 0,
) -> list[Evaluation]:
    """Score one output, or several by name, each tested against the first.

    RG, CS and CO need a `model` that holds a verifier. BLEU is lower-cased, on sacreBLEU's 13a tokens or those of
    `tokenize`; `paper_bleu` makes it cased and unsmoothed, on the tokens as they stand. With no `resamples` there are
    no intervals or p-values.
    """
    examples = list(examples)
    if not examples:
        raise C2TError("there are no examples to evaluate on")
    named = outputs if isinstance(outputs, Mapping) else {"output": outputs}
    paired = {name: pair(output, examples, name) for name, output in named.items()}
    references = _references(examples)
    overlap = Overlap(references, paper_bleu, tokenize) if any(references) else None
    written = [text for texts in references for text in texts] or [g.text for one in paired.values() for g in one]
    tokeniser = Tokeniser.learn(written)
    if model and not verifier_name(model):
        log.warning("the model has no verifier, so there is no RG, CS or CO; `c2t train --system verifier` adds one")
        model = None
    wanted = (
        [verify(own, [x] * len(own), model) for x, own in zip(examples, references, strict=True)] if model else None
    )
    evaluations: list[Evaluation] = []
    for name, generations in paired.items():
        texts = [generation.text for generation in generations]
        tallies = surface_tallies(texts, examples, tokeniser) | _plans(generations, examples)
        tallies |= overlap.tallies(texts) if overlap else {}
        claims = verify(texts, examples, model) if model else None
        tallies |= claim_tallies(claims, wanted) if claims and wanted else {}
        first = evaluations[0].tallies if evaluations else {}
        scores = {m: summarise(tallies[m], first.get(m), resamples, seed) for m in METRICS if m in tallies}
        evaluations.append(Evaluation(name, scores, overlap.signatures if overlap else {}, tallies, claims, wanted))
    return evaluations


def _references(examples: Sequence[Example]) -> list[list[str]]:
    references = [[text for text in example.text if text.strip()] for example in examples]
    if bare := [example for example, texts in zip(examples, references, strict=True) if not texts]:
        message = "%d of %d examples have no reference, and count in no score that needs one; the first is %s"
        log.warning(message, len(bare), len(examples), bare[0].where)
    return references


def _plans(generations: Sequence[Generation], examples: Sequence[Example]) -> dict[str, Tally]:
    plans, alignments = [generation.plan for generation in generations], [example.alignment for example in examples]
    return plan_tallies(plans, alignments) if any(plans) and any(alignments) else {}
