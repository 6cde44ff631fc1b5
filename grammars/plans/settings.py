"""The settings of plan grammars, which the systems that use one inherit."""

from dataclasses import dataclass
from typing import Literal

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
    plan_em: int = option(0, "Iterations of inside-outside that refine the plan rules' counted weights.")
    plan_trees: str | None = option(None, "A folder of your own RST trees, each file named by its example's id.")
    plan_grammar: str | None = option(None, "A plan grammar in NLTK's PCFG text, used in place of the induced one.")
