"""The settings of plan grammars, which the systems that use one inherit."""

from dataclasses import dataclass
from typing import Annotated, Literal

from msgspec import Meta

from c2t.errors import C2TError
from c2t.settings import option


@dataclass(frozen=True)
class PlanSettings:
    """How a plan grammar is learnt."""

    plan: Literal["markov", "rse", "rst"] = option(
        "markov", "The document plan: a chain of record types, record sequences (G_RSE) or discourse trees (G_RST)."
    )
    plan_context: Literal["auto", "none", "near", "wide", "whole"] = option(
        "auto", "How much a plan rule remembers; whole keeps whole plans, and auto chooses by held-out likelihood."
    )
    plan_em: Annotated[int, Meta(ge=0, le=1000)] = option(
        0, "Iterations of inside-outside that refine the plan rules' counted weights."
    )
    plan_trees: str | None = option(None, "A folder of your own RST trees, each file named by its example's id.")
    plan_grammar: str | None = option(None, "A plan grammar in NLTK's PCFG text, used in place of the induced one.")

    def __post_init__(self) -> None:
        if self.plan_trees and (self.plan != "rst" or self.plan_grammar):
            raise C2TError("plan_trees gives the trees that G_RST is learnt from: use --plan rst, and no plan_grammar")
        if self.plan == "markov" and (self.plan_grammar or self.plan_em or self.plan_context != "auto"):
            raise C2TError("plan_grammar, plan_context and plan_em need a plan grammar: add --plan rse or --plan rst")
