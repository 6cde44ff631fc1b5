"""A log-linear classifier over candidates that differ from one decision to the next."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from random import Random
from typing import NamedTuple, Self, TypeVar

import numpy as np
from msgspec import Struct
from scipy.optimize import minimize
from scipy.sparse import csr_array
from scipy.special import softmax

T = TypeVar("T")

_RIVALS = 24  # of a decision's wrong candidates, so many are sampled to learn from
_ITERATIONS = 80


class Candidate(NamedTuple):
    """A label has one weight for each feature."""

    label: str
    features: Sequence[str]


class Decision(NamedTuple):
    """Candidates, and the position of the right one."""

    candidates: Sequence[Candidate]
    chosen: int


class Chooser(Struct):
    """Weights by label and feature."""

    weights: dict[str, dict[str, float]]

    @classmethod
    def learn(cls, decisions: Sequence[Decision], penalty: float, seed: int) -> Self:
        """Maximise the likelihood less an L2 `penalty`. A label gets weights for the features it was chosen with."""
        open_ones = [decision for decision in decisions if len(decision.candidates) > 1]
        ids: dict[str, dict[str, int]] = defaultdict(dict)
        size = 0
        for candidates, chosen in open_ones:
            own = ids[candidates[chosen].label]
            for feature in candidates[chosen].features:
                size += own.setdefault(feature, size) == size
        if not size:
            return cls({})
        rng = Random(seed)
        columns: list[int] = []
        rows, firsts = [0], []
        for candidates, chosen in open_ones:
            firsts.append(len(rows) - 1)
            rivals = [*candidates[:chosen], *candidates[chosen + 1 :]]
            for label, features in [candidates[chosen], *rng.sample(rivals, min(len(rivals), _RIVALS))]:
                own = ids.get(label, {})
                columns += [own[feature] for feature in features if feature in own]
                rows.append(len(columns))
        matrix = csr_array((np.ones(len(columns)), np.array(columns, np.int64), rows), (len(rows) - 1, size))
        fitted = _fit(matrix, np.array(firsts), penalty).round(4).tolist()
        return cls({label: {feature: fitted[i] for feature, i in own.items()} for label, own in ids.items()})

    def probabilities(self, candidates: Mapping[T, Candidate]) -> dict[T, float]:
        """How likely each candidate is to be the right one."""
        scores = softmax([self._score(*candidate) for candidate in candidates.values()])
        return dict(zip(candidates, scores.tolist(), strict=True))

    def choose(self, candidates: Mapping[T, Candidate]) -> T:
        """The likeliest candidate; of equals, the first."""
        return max(candidates, key=lambda own: self._score(*candidates[own]))

    def _score(self, label: str, features: Sequence[str]) -> float:
        weights = self.weights.get(label, {})
        return sum([weights.get(feature, 0.0) for feature in features])


def _fit(matrix: csr_array, firsts: np.ndarray, penalty: float) -> np.ndarray:
    """`matrix` is (candidates, features); a decision's rows start at `firsts`, with the right one."""
    decision = np.repeat(np.arange(len(firsts)), np.diff(firsts, append=matrix.shape[0]))

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        scores = matrix @ weights
        scores -= np.maximum.reduceat(scores, firsts)[decision]
        totals = np.add.reduceat(np.exp(scores), firsts)
        errors = np.exp(scores) / totals[decision]
        errors[firsts] -= 1
        value = np.log(totals).sum() - scores[firsts].sum() + penalty / 2 * weights @ weights
        return value, matrix.T @ errors + penalty * weights

    start = np.zeros(matrix.shape[1])
    return minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": _ITERATIONS}).x
