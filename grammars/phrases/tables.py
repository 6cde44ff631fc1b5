"""Rules as arrays."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from grammars.phrases import network
from grammars.phrases.filler import Words
from grammars.phrases.inputs import Encoder
from grammars.phrases.network import BAG, Tables
from grammars.phrases.rules import Rule
from grammars.phrases.walk import FIRST_SLOT, RELATIONS

RULE = np.dtype(
    [
        *((name, np.uint64) for name in ("left_styles", "right_styles")),
        *((name, np.float32) for name in ("log_p", "cumulative", "uses")),
        ("bridge", np.int32),
    ]
)


class RuleSet(NamedTuple):
    """Rules in columns, sorted by their labels. A bridge is a rule's words, which rules may share."""

    left: np.ndarray
    right: np.ndarray
    bridge: np.ndarray
    counts: np.ndarray
    left_styles: np.ndarray
    right_styles: np.ndarray
    bonus: np.ndarray  # added to the log probability in decoding


def to_columns(rules: Sequence[Rule]) -> tuple[RuleSet, list[Words]]:
    """The columns of sorted rules, and their bridges."""
    bridges = {words: index for index, words in enumerate(dict.fromkeys(rule.words for rule in rules))}
    rows = [(r.left, r.right, bridges[r.words], r.count, r.left_styles, r.right_styles, 0.0) for r in rules]
    types = (np.int32, np.int32, np.int32, np.float32, np.uint64, np.uint64, np.float32)
    return RuleSet(*(np.array([row[i] for row in rows], kind) for i, kind in enumerate(types))), list(bridges)


def words_of(bridges: Sequence[Words]) -> list[str]:
    """The grammar's vocabulary."""
    return list(dict.fromkeys(word for words in bridges for word in words))


def compile_tables(
    rules: RuleSet, bridges: Sequence[Words], encoder: Encoder, texts: int, weights: np.ndarray | None = None
) -> Tables:
    """Tables for training, or, given the trained `weights`, for decoding, where a bridge's rows are summed into one."""
    vocabulary = {word: index for index, word in enumerate(words_of(bridges))}
    slots = len(encoder.slots.slots)
    sizes = (len(encoder.traits.known), slots, encoder.slots.first_style[-1], len(bridges), len(vocabulary))
    roles = network.role_rows(*sizes)
    words = np.array([vocabulary[word] for bridge in bridges for word in bridge], np.int32)
    word_starts = np.cumsum([0, *map(len, bridges)], dtype=np.int32)
    own = roles[network.OUT_BRIDGE] + np.arange(len(bridges), dtype=np.int32)
    firsts = word_starts[:-1][np.diff(word_starts) > 0]
    rows = np.concatenate([own, roles[network.OUT_WORD] + words, roles[network.OUT_FIRST_WORD] + words[firsts]])
    word_owners = np.repeat(np.arange(len(bridges)), np.diff(word_starts))
    owners = np.concatenate([np.arange(len(bridges)), word_owners, word_owners[firsts]])
    order = np.argsort(owners, kind="stable")
    rows, row_starts = rows[order], np.searchsorted(owners[order], np.arange(len(bridges) + 1)).astype(np.int32)
    if weights is None:
        weights = np.zeros((roles[-1], 0), np.float32)
    elif len(bridges):
        weights = weights.astype(np.float32)
        weights[own] = (1 - BAG) * weights[own] + BAG * np.add.reduceat(weights[rows], row_starts[:-1])
        rows, row_starts = own, np.arange(len(bridges) + 1, dtype=np.int32)
    shape = (FIRST_SLOT + slots, 1 + slots * RELATIONS)
    pairs = rules.left.astype(np.int64) * shape[1] + rules.right
    totals = np.bincount(pairs, rules.counts, shape[0] * shape[1])
    starts = np.searchsorted(pairs, np.arange(len(totals) + 1)).astype(np.int32)
    table = np.zeros(len(pairs), RULE)
    shares = rules.counts / totals[pairs]
    running = np.concatenate([[0], np.cumsum(shares)])
    table["log_p"], table["cumulative"] = np.log(shares) + rules.bonus, running[1:] - running[starts[pairs]]
    table["left_styles"], table["right_styles"] = rules.left_styles, rules.right_styles
    table["bridge"], table["uses"] = rules.bridge, rules.counts
    with np.errstate(divide="ignore"):
        prior = np.log(totals).reshape(shape).astype(np.float32)
    return Tables(weights, roles, word_starts, words, row_starts, rows, table, starts, prior, float(np.log(texts)))
