"""The grammar's multinomials, and the M-step."""

from typing import NamedTuple

import numpy as np

from grammars.alignment.inventory import Inventory
from grammars.alignment.settings import AlignmentSettings
from grammars.engine.jit import inlined

STOP = 0
"""The column of `rules` that ends a chain. Column 1 + i draws type i, or the i-th field of the row's type."""
GENERIC, OWN = 0, 1
EXACT, ROUND_UP, ROUND_DOWN, ROUND_NEAREST, NOISE_UP, NOISE_DOWN = range(6)


class Parameters(NamedTuple):
    """Probabilities over T types, F fields and V words, or their expected counts."""

    rules: np.ndarray  # [F + T + T + 1, choices]: both chains; the functions below give the rows
    sources: np.ndarray  # [F, 2]: a field's word is GENERIC, or its value's OWN
    generic: np.ndarray  # [V]
    words: np.ndarray  # [V, T + category values]: p(w | null field of t), then p(w | f, v)
    methods: np.ndarray  # [F, 6]: how a number is written
    noise: np.ndarray  # [F, up or down, 2]: the geometric distance stops or goes on
    bigrams: np.ndarray  # [pairs of words, F]: p_f(w | previous word)


class Stage(NamedTuple):
    """Which chains are in force. Without one, each draw is independent of the last and STOP weighs 1."""

    field_chain: bool
    type_chain: bool


@inlined
def first_field_row(first_field: np.ndarray, record_type: int) -> int:
    """The row of p_t(f | START). That of p_t(f | g) is g."""
    return first_field[-1] + record_type


@inlined
def type_row(first_field: np.ndarray, previous: int) -> int:
    """The row of p(t | previous), where START is numbered after the last type."""
    return first_field[-1] + len(first_field) - 1 + previous


class Estimator:
    """The shape of a grammar's parameters, with the outcomes that each distribution allows."""

    def __init__(self, inventory: Inventory, settings: AlignmentSettings, contexts: np.ndarray) -> None:
        """`contexts` holds the first word of each modelled bigram."""
        self._settings, self._contexts = settings, contexts
        self._words, self._columns = len(inventory.words), len(inventory.kinds) + len(inventory.values)
        types, fields, sizes = len(inventory.kinds), len(inventory.fields), np.diff(inventory.first_field)
        self._first_type_row = fields + types
        owners = np.repeat(np.arange(types), sizes)
        self._start_rows = np.concatenate(
            [fields + owners, fields + np.arange(types), [fields + 2 * types] * (types + 1)]
        )
        choices = np.concatenate([sizes[owners], sizes, [types] * (types + 1)])
        self._allowed = np.arange(choices.max() + 1) <= choices[:, None]
        self._allowed[self._start_rows, STOP] = False
        real = np.flatnonzero([field.name is not None for field in inventory.fields])
        self._allowed[real, 1 + real - inventory.first_field[owners[real]]] = False
        if settings.single_record:
            self._allowed[self._first_type_row : -1, STOP + 1 :] = False
        generic = [settings.generic_words and field.kind in ("number", "category") for field in inventory.fields]
        self._sources = np.stack([generic, [True] * fields], axis=1)

    def zeros(self) -> Parameters:
        """No counts."""
        fields = len(self._sources)
        shapes = (self._words,), (self._words, self._columns), (fields, 6), (fields, 2, 2)
        bigrams = len(self._contexts), fields
        return Parameters(*map(np.zeros, (self._allowed.shape, self._sources.shape, *shapes, bigrams)))

    def maximise(self, counts: Parameters, stage: Stage) -> Parameters:
        """The M-step for a model with the chains of `stage`. A distribution without counts is uniform."""
        return Parameters(
            self._rules(counts.rules, stage),
            self._normalised(counts.sources, allowed=self._sources),
            self._normalised(counts.generic),
            self._normalised(counts.words, axis=0),
            self._normalised(counts.methods),
            self._normalised(counts.noise),
            self._bigrams(counts.bigrams) if stage.field_chain else np.ones_like(counts.bigrams),
        )

    def _rules(self, counts: np.ndarray, stage: Stage) -> np.ndarray:
        pooled = np.zeros_like(counts)
        np.add.at(pooled, self._start_rows, counts)
        independent = self._normalised(pooled, allowed=self._allowed)[self._start_rows]
        independent[:, STOP] = 1
        chained = np.where(np.arange(len(counts)) < self._first_type_row, stage.field_chain, stage.type_chain)
        return np.where(chained[:, None], self._normalised(counts, allowed=self._allowed), independent * self._allowed)

    def _bigrams(self, counts: np.ndarray) -> np.ndarray:
        totals = np.zeros((self._words, counts.shape[1]))
        np.add.at(totals, self._contexts[1:], counts[1:])
        added = max(self._settings.smoothing, 1e-100)
        weights = self._ratio(counts + added, totals[self._contexts] + added * self._words)
        weights[0] = 1
        return weights

    def _normalised(self, counts: np.ndarray, axis: int = -1, allowed: np.ndarray | None = None) -> np.ndarray:
        counts = counts + max(self._settings.smoothing, 1e-100)
        if allowed is None:
            return self._ratio(counts, counts.sum(axis, keepdims=True))
        return self._ratio(counts, (counts * allowed).sum(axis, keepdims=True)) * allowed

    def _ratio(self, counts: np.ndarray, totals: np.ndarray) -> np.ndarray:
        if not self._settings.variational:
            return counts / totals
        from scipy.special import digamma

        return np.exp(np.maximum(digamma(counts) - digamma(totals), -60))
