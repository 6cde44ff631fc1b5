"""Which rule has been seen after which, within a sentence.

Rules chain freely, and "The 900 sq ft include" ends in the same slot as "It offers 900 sq ft". A chain that training
never had therefore costs what Witten and Bell's estimate gives to something new after those words.
"""

from typing import NamedTuple

import numpy as np

from grammars.engine.jit import helper
from grammars.phrases.tables import RuleSet
from grammars.phrases.walk import STOP

NEVER = 1e4
"""The cost of a new slot, or a full stop, after words that many texts follow in only a few ways."""
_RIGID = 15


class Sequels(NamedTuple):
    """Rules with the same words and the same slot after them share an entry."""

    entries: np.ndarray  # [rule]
    surprise: np.ndarray  # [entry, 2]: the cost of a new rule after it, and the further cost of a new right label
    seen: np.ndarray  # sorted keys of an entry with a rule, or with a right label


def count_sequels(rules: RuleSet, steps: np.ndarray) -> Sequels:
    """The sequels among the steps of the training paths."""
    _, entries = np.unique(rules.right.astype(np.int64) << 32 | rules.bridge, return_inverse=True)
    first, second = steps[:-1], steps[1:]
    chained = (first["cell"] != STOP) & (first["rule"] >= 0) & (second["rule"] >= 0)
    before, after = entries[first["rule"][chained]].astype(np.int64), second["rule"][chained]
    keys = [np.unique(before << 32 | after * 2), np.unique(before << 32 | rules.right[after] * 2 + 1)]
    uses = np.bincount(before, minlength=entries.max() + 1)
    kinds = np.column_stack([np.bincount(seen >> 32, minlength=len(uses)) for seen in keys])
    surprise = np.log1p(uses[:, None] / np.maximum(kinds, 1)).astype(np.float32)
    surprise[(kinds[:, 1] <= 3) & (uses >= _RIGID * np.maximum(kinds[:, 1], 1)), 1] = NEVER
    return Sequels(entries.astype(np.int32), surprise, np.sort(np.concatenate(keys)))


@helper
def surprise(sequels: Sequels, before: int, following: int, is_label: int) -> float:
    """The cost of a rule, or of a right label, after the rule `before`; 0 if training had it there."""
    entry = np.int64(sequels.entries[before])
    wanted, low, high = entry << 32 | following * 2 + is_label, 0, len(sequels.seen)
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if sequels.seen[middle] < wanted else (low, middle)
    return 0.0 if low < len(sequels.seen) and sequels.seen[low] == wanted else sequels.surprise[entry, is_label]
