"""How much each parent counts, and the choice among a short text's candidates."""

from collections.abc import Sequence
from typing import NamedTuple

from msgspec import Struct

from c2t.generation import Generation
from decoders.phrases.consensus import expected_bleu
from decoders.phrases.realisation import Draft


class Mixture(Struct, frozen=True):
    """Weights that are tuned on held-out examples."""

    planned: float = 1.0  # added for following the neural plan
    fluency: float = 0.5  # times the neural decoder's log probability
    word: float = 0.5  # added for each token, times `fluency`: the decoder prefers short texts
    agreement: float = 0.3  # the votes, as a share of those that BLEU is expected against
    sharpness: float = 0.4


class Candidate(NamedTuple):
    """A text of the grammar's, with what the neural parts make of it."""

    draft: Draft
    text: Generation
    tokens: list[str]
    planned: bool
    log_p: float = 0.0

    def score(self, mixture: Mixture) -> float:
        """The scores of both parents."""
        neural = self.log_p + mixture.word * len(self.tokens)
        return self.draft.score + mixture.planned * self.planned + mixture.fluency * neural


class Pool(NamedTuple):
    """An example's candidates, and texts that only vote: the neural system's own, and the grammar's precedents."""

    candidates: list[Candidate]
    votes: Sequence[list[str]]

    def ranked(self, mixture: Mixture) -> list[Candidate]:
        """The candidates by expected BLEU."""
        texts = [candidate.tokens for candidate in self.candidates]
        scores = [candidate.score(mixture) for candidate in self.candidates]
        gains = expected_bleu(texts, scores, mixture.sharpness, self.votes, mixture.agreement)
        return [self.candidates[index] for index in sorted(range(len(texts)), key=lambda index: -gains[index])]
