"""Run several systems on the same examples, and score them together with outputs from elsewhere."""

import time
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from c2t.errors import C2TError
from c2t.evaluation import METRICS, Evaluation, Score, evaluate
from c2t.evaluation.metrics import Metric
from c2t.evaluation.outputs import Output, pair
from c2t.evaluation.tables import Style, score_table
from c2t.generation import Generation
from c2t.model import Model
from c2t.progress import log
from c2t.records import Example
from c2t.training import train
from c2t.verifier.checking import verifier_name

SPEED = Metric("Texts/s", 1, "texts written in a second on this machine, once the system is loaded")


@dataclass(frozen=True)
class Comparison:
    """The texts and scores of several systems. Significance is against the first."""

    examples: Sequence[Example]
    outputs: dict[str, list[Generation]]
    evaluations: list[Evaluation]
    speeds: dict[str, float]  # of the systems that were run
    notes: list[str]  # how the scores were made

    @property
    def scores(self) -> dict[str, dict[str, Score]]:
        """By system and metric, with "speed" among the metrics."""
        timed = {name: {"speed": Score(speed)} for name, speed in self.speeds.items()}
        return {one.name: one.scores | timed.get(one.name, {}) for one in self.evaluations}

    @property
    def metrics(self) -> dict[str, Metric]:
        """The metrics that any system has."""
        measured = {name for scores in self.scores.values() for name in scores}
        return {name: metric for name, metric in (METRICS | {"speed": SPEED}).items() if name in measured}

    def table(self, style: Style = "table") -> str:
        """The scores for a terminal, or as Markdown or LaTeX."""
        return score_table(self.scores, {name: m.title for name, m in self.metrics.items()}, style, self.notes)


def compare(
    examples: Iterable[Example],
    model: Model | None = None,
    systems: Sequence[str] = (),
    outputs: Mapping[str, Output] | None = None,
    *,
    paper_bleu: bool = False,
    tokenize: str | None = None,
) -> Comparison:
    """Run the named `systems` of a model, or all of them, and set `outputs` from elsewhere beside them.

    Statements are checked by the model's verifier; if it has none, one is learnt from the examples' references.
    """
    examples = list(examples)
    if not examples:
        raise C2TError("there are no examples to compare on")
    names = _names(model, systems, outputs or {})
    given = {name: pair(output, examples, name) for name, output in (outputs or {}).items()}
    written, speeds = {}, {}
    if model and names:
        examples = list(model.conform(examples, names[0]))  # so that spans and tables spell fields alike
        for name in names:
            written[name], speeds[name] = _run(model, name, examples)
    verifier, note = _verifier(model, examples)
    log.info("scoring %d texts", len(examples) * (len(written) + len(given)))
    evaluations = evaluate(written | given, examples, verifier, paper_bleu=paper_bleu, tokenize=tokenize)
    signatures = [f"{METRICS[name].title}: {signature}" for name, signature in evaluations[0].signatures.items()]
    return Comparison(examples, written | given, evaluations, speeds, [note, *signatures])


def _names(model: Model | None, systems: Sequence[str], outputs: Mapping[str, Output]) -> list[str]:
    """Which systems to run. Every fault shows here, before the first of them has taken its time."""
    if systems and not model:
        raise C2TError(f"a model is needed to run {systems[0]!r}")
    held = sorted(model.generators, key=lambda name: name != "hypergraph") if model else []
    names = list(dict.fromkeys(systems)) or held
    if not names and not outputs:
        raise C2TError("there is nothing to compare: give a model that holds a system, or output files")
    for name in names:
        if name in outputs:
            raise C2TError(f"{name!r} names both a system and an output")
        if model:
            model.part(name)
    return names


def _run(model: Model, name: str, examples: Sequence[Example]) -> tuple[list[Generation], float]:
    log.info("running %s", name)
    model.generate(examples[:1], name)  # loading and compiling are not decoding
    started = time.perf_counter()
    generations = model.generate(examples, name)
    return generations, len(examples) / (time.perf_counter() - started)


def _verifier(model: Model | None, examples: Sequence[Example]) -> tuple[Model | None, str]:
    if model and verifier_name(model):
        return model, "Statements are checked by the model's verifier, which can itself be wrong."
    described = [example for example in examples if any(text.strip() for text in example.text)]
    if not described:
        return None, "No statement is checked: that needs references, or a model with `c2t train --system verifier`."
    log.info("learning a verifier from the references; `c2t train --system verifier` makes one that is kept")
    note = f"Statements are checked by a verifier learnt from these {len(described):,} examples, which can be wrong."
    return train(described, "verifier"), note
