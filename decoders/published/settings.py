"""The settings of the published generator."""

from dataclasses import dataclass
from typing import Annotated, Literal

from msgspec import Meta

from c2t.settings import option
from decoders.planned.planner import PlannerSettings
from grammars.lm.model import MAX_ORDER


@dataclass(frozen=True)
class PublishedSettings(PlannerSettings):
    """The search, and the models that score inside it."""

    k: Annotated[int, Meta(ge=1, le=1000)] = option(40, "Hypotheses kept at each node of the forest.")
    beam: Annotated[float, Meta(gt=0)] = option(5.0, "How far in log score they may lag the best of their length.")
    field_words: Annotated[int, Meta(ge=1, le=1000)] = option(12, "How many of its likeliest words a field offers.")
    length_slack: Annotated[float, Meta(ge=0, le=1)] = option(
        0.1, "The share by which a text may miss its predicted length, rounded up to whole words."
    )
    lm: str | None = option(None, "Your own language model: an ARPA file, or a KenLM binary file.")
    lm_order: Annotated[int, Meta(ge=1, le=MAX_ORDER)] = option(3, "The order of the Kneser-Ney language model.")
    lm_weight: Annotated[float, Meta(ge=0, le=100)] = option(1.0, "The weight of the language model's log score.")
    dmv: bool = option(False, "Score each join with a dependency model too.")
    dmv_weight: Annotated[float, Meta(ge=0, le=1)] | None = option(
        None, "Its share of a join; else tuned on held-out data."
    )
    rerank: bool = option(False, "Rerank the forest with an averaged structured perceptron.")
    rerank_features: Literal["align", "lex", "str"] = option(
        "str", "The reranker's features: align is BASE+ALIGN, lex adds LEX to them, and str adds STR as well."
    )
    rerank_epochs: Annotated[int, Meta(ge=1, le=1000)] = option(15, "Passes of the perceptron over the texts.")
    rerank_step: Annotated[float, Meta(gt=0, le=100)] = option(
        0.003, "What one update adds to the weight of an n-gram."
    )
    rerank_texts: Annotated[int, Meta(ge=1)] = option(5000, "The most texts that it learns from.")
