"""A hypothesis, and the non-local scores of extending it: the language model's, the DMV's and the reranker's."""

import math
from typing import NamedTuple

import numpy as np

from decoders.published import features
from decoders.published.features import CONTEXT, LEX, NO_FIELD, NO_WORD, STR, Weights, mix
from decoders.published.forest import CLOSING, ENDING, Forest
from decoders.published.leaves import NO_TAG
from grammars.alignment.chart import NEW_FIELD, NEW_RECORD
from grammars.engine.jit import Row, helper, inlined, int64
from grammars.lm.tables import BEGIN, END, Tables, advance

NOTHING = -1

HYPOTHESIS = np.dtype(
    [
        ("score", np.float64),
        ("signature", np.int64),
        ("covers", np.int64),  # the values that it has used
        ("text", np.int64),  # a hash of its words
        ("edge", np.int32),
        ("left", np.int32),  # the hypothesis that it extends, or NOTHING
        ("leaf", np.int32),  # the leaf edge whose words it adds, or NOTHING
        ("state", np.int32),  # of the LM
        ("arc", np.int32),  # of the unfinished record, if a plan gives it a length; and its words so far
        ("run", np.int32),
        ("words", np.int32, (CONTEXT + 1,)),  # the last ones, for the reranker
        ("older", np.int32),  # the last two fields of the unfinished record, and how many it has had
        ("field", np.int32),
        ("fields", np.int32),
        ("head", np.int16),  # the tag of the unfinished record's head, and whether that is its last word
        ("head_last", np.bool_),
    ],
    align=True,
)


class Scorer(NamedTuple):
    """The models whose scores do not decompose over the forest's edges."""

    lm: Tables
    lm_weight: float
    dmv_weight: float  # 1 − λ
    attachments: np.ndarray  # [left tag, right tag, adjacent]: P_dep
    left_governs: np.ndarray  # bool, of the same shape
    weights: Weights


@helper
def begin(scorer: Scorer, new: Row) -> None:
    """The hypothesis with no words but `<s>`."""
    new.covers, new.text, new.arc, new.run, new.state = 0, 0, NOTHING, 0, scorer.lm.start
    new.older, new.field, new.fields = NO_FIELD, NO_FIELD, 0
    new.head, new.head_last = NO_TAG, False
    for i in range(CONTEXT):
        new.words[i] = NO_WORD
    new.words[CONTEXT] = BEGIN


@inlined
def extend(scorer: Scorer, forest: Forest, leaves: np.ndarray, new: Row) -> bool:
    """Take a copy of the left tail's hypothesis over `new.edge` and `new.leaf`, unless it would use a value twice."""
    kind, slot = forest.labels[new.edge].kind, forest.slots[forest.labels[new.edge].slot]
    if kind in (NEW_FIELD, NEW_RECORD):
        if new.covers & slot.bit:
            return False
        if slot.worded:
            new.covers |= slot.bit
        if kind == NEW_RECORD and forest.phrases[forest.labels[new.edge].item, 1]:
            new.arc = forest.labels[new.edge].item
        if scorer.weights.level >= STR:
            older, last, field = int64(new.older), int64(new.field), int64(slot.field)
            new.score += features.field_opened(scorer.weights, 0.0, older, last, field, slot.bit == 0)
            new.older, new.field, new.fields = last, field, new.fields + 1
    if new.leaf != NOTHING:
        label = forest.labels[new.leaf]
        if leaves[label.item].states:
            if new.covers & slot.bit:
                return False
            new.covers |= slot.bit
        if new.arc != NOTHING:
            new.score += _stretch(forest, new, 1.0)
            new.run += label.words
            new.score -= _stretch(forest, new, 1.0)
        for i in range(label.item, label.item + label.words):
            _add_word(scorer, new, int64(leaves[i].word), int64(leaves[i].tag))
            new.text = mix(new.text, int64(leaves[i].token))
    if kind == CLOSING:
        if new.arc != NOTHING:
            new.score -= _stretch(forest, new, -1.0)
            new.arc, new.run = NOTHING, 0
        if scorer.weights.level >= STR:
            new.score += features.record_closed(scorer.weights, 0.0, int64(slot.type), int64(new.fields))
            new.older, new.field, new.fields = NO_FIELD, NO_FIELD, 0
        new.head, new.head_last = NO_TAG, False
    elif kind == ENDING:
        _add_word(scorer, new, int64(END), int64(NO_TAG))
    return True


@inlined
def _stretch(forest: Forest, new: Row, direction: float) -> float:
    """What a planned phrase pays for being too long, as it grows, or in the other direction, too short."""
    return forest.phrases[new.arc, 1] * max(direction * (new.run - forest.phrases[new.arc, 0]), 0.0) ** 2


@inlined
def _add_word(scorer: Scorer, new: Row, word: int, tag: int) -> None:
    """A join weighs λ P_LM + (1 − λ) P_dep, and the likelier of its two heads governs. Without heads it weighs P_LM."""
    log_p, new.state = advance(scorer.lm, int64(new.state), word)
    if tag != NO_TAG:
        first, adjacent = new.head == NO_TAG, int64(new.head_last)
        if not first:
            p_dep = scorer.attachments[new.head, tag, adjacent]
            log_p = math.log((1 - scorer.dmv_weight) * math.exp(log_p) + scorer.dmv_weight * p_dep)
        new.head_last = first or not scorer.left_governs[new.head, tag, adjacent]
        if new.head_last:
            new.head = tag
    new.score += scorer.lm_weight * log_p
    if scorer.weights.level >= LEX:
        for i in range(CONTEXT):
            new.words[i] = new.words[i + 1]
        new.words[CONTEXT] = word
        new.score += features.ngrams(scorer.weights, 0.0, new.words)


@inlined
def signature(scorer: Scorer, h: Row) -> int:
    """A hash of what later edges can see. Of two hypotheses that share it, only the better can be in the best text.

    Repeated bigrams and trigrams, which look further back, are left out of it.
    """
    code = mix(mix(mix(int64(1), h.covers), int64(h.state)), int64(h.run))
    code = mix(code, 2 * h.head + h.head_last)
    if scorer.weights.level >= LEX:
        code = mix(mix(code, int64(h.words[CONTEXT])), int64(h.words[CONTEXT - 1]))
        code = mix(mix(mix(code, int64(h.older)), int64(h.field)), int64(h.fields))
    return code
