"""The settings of the alignment grammar."""

from dataclasses import dataclass
from typing import Annotated

from msgspec import Meta

from c2t.settings import option


@dataclass(frozen=True)
class AlignmentSettings:
    """What the grammar holds, and the stages of its EM."""

    word_iterations: Annotated[int, Meta(ge=0, le=1000)] = option(
        5, "EM iterations in which each word draws its own record and field."
    )
    field_iterations: Annotated[int, Meta(ge=0, le=1000)] = option(
        5, "Further iterations with segments of several words and the field chain."
    )
    record_iterations: Annotated[int, Meta(ge=0, le=1000)] = option(
        5, "Further iterations with the chain of record types too."
    )
    smoothing: Annotated[float, Meta(ge=0, le=100)] = option(0.01, "What the M-step adds to every count.")
    variational: bool = option(False, "Use the variational M-step, which favours sparse distributions.")
    word_bigrams: bool = option(False, "In training, weigh a field's words by a bigram model of that field too.")
    null_record: bool = option(False, "Let words come from no record.")
    generic_words: bool = option(True, "Let a number or category field write words that do not depend on its value.")
    single_record: bool = option(False, "Each text speaks of exactly one record.")
