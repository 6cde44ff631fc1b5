"""The length of a text, predicted from its records by ridge regression."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from c2t.systems import State
from grammars.alignment.encoding import Inputs, Values
from grammars.alignment.inventory import Inventory

_MOST_CATEGORIES = 300
_RIDGE = 3.0


@dataclass(frozen=True)
class LengthModel:
    """Each field has three features: how often it is filled, the tokens of its strings, and the sum of its numbers.

    The commonest category values have one each: how often they occur.
    """

    fields: np.ndarray  # [F, 3]
    columns: np.ndarray  # [word distributions + 1]; the last, for NO_COLUMN, is 0
    limits: np.ndarray  # the intercept, and the shortest and longest lengths in training

    @classmethod
    def fit(cls, inventory: Inventory, values: Values, inputs: Inputs, lengths: np.ndarray) -> Self:
        """Learn from the number of tokens in a text about each input."""
        fields = 3 * len(inventory.fields)
        slots, owners = inputs.slots, _owners(inputs)
        categories = values.column[slots][values.column[slots] >= len(inventory.kinds)]
        common = np.argsort(-np.bincount(categories), kind="stable")[: min(_MOST_CATEGORIES, len(set(categories)))]
        places = np.full(len(inventory.kinds) + len(inventory.values) + 1, len(common))
        places[common] = np.arange(len(common))
        width = fields + len(common) + 1
        where = np.column_stack([3 * values.field[:, None] + np.arange(3), fields + places[values.column]])
        amounts = np.column_stack([_amounts(values), np.ones(len(where))])
        x = np.bincount((owners[:, None] * width + where[slots]).ravel(), amounts[slots].ravel(), len(lengths) * width)
        x = x.reshape(len(lengths), width)[:, :-1]
        means, scales = x.mean(0), np.maximum(x.std(0), 1)
        x = (x - means) / scales
        weights = np.linalg.solve(x.T @ x + _RIDGE * np.eye(width - 1), x.T @ (lengths - lengths.mean())) / scales
        limits = np.array([lengths.mean() - weights @ means, lengths.min(), lengths.max()])
        return cls(weights[:fields].reshape(-1, 3), np.append(weights[fields:], 0)[places], limits)

    def predict(self, values: Values, inputs: Inputs) -> np.ndarray:
        """The number of tokens to write about each input."""
        shares = (self.fields[values.field] * _amounts(values)).sum(1) + self.columns[values.column]
        intercept, shortest, longest = self.limits
        lengths = intercept + np.bincount(_owners(inputs), shares[inputs.slots], len(inputs.first_record) - 1)
        return np.clip(np.rint(lengths), shortest, longest).astype(np.int64)

    def state(self) -> State:
        """The model as plain data."""
        return State({}, {"fields": self.fields, "columns": self.columns, "limits": self.limits})

    @classmethod
    def restore(cls, state: State) -> Self:
        """The inverse of `state`."""
        return cls(**state.arrays)


def _amounts(values: Values) -> np.ndarray:
    return np.column_stack([np.ones(len(values.field)), np.diff(values.first_key), np.nan_to_num(values.number)])


def _owners(inputs: Inputs) -> np.ndarray:
    """The input of each slot."""
    sizes = np.diff(inputs.first_slot[inputs.first_record])
    return np.repeat(np.arange(len(sizes)), sizes)
