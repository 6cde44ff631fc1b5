"""A hypothesis, and the non-local scores of joining two: the language model, the DMV and the reranker's."""

from typing import NamedTuple

import numpy as np

from decoders.published import features
from decoders.published.features import CONTEXT, LEX, NO_FIELD, NO_WORD, STR, Weights, mix
from decoders.published.forest import BEGINNING, CLOSING, WORD, Forest
from decoders.published.leaves import NO_TAG
from grammars.alignment.chart import NEW_FIELD
from grammars.engine.jit import helper, inlined
from grammars.lm.tables import BEGIN, EMPTY, END, Tables, advance

NOTHING = -1

HYPOTHESIS = np.dtype(
    [
        ("score", np.float64),
        ("estimate", np.float64),  # the LM score so far of the words that are `waiting`
        ("covers", np.int64),
        ("opening", np.int64),  # a hash of the waiting words
        ("text", np.uint64),  # a hash of all the words
        ("edge", np.int32),
        ("left", np.int32),  # the hypotheses that it was joined from, or NOTHING
        ("right", np.int32),
        ("length", np.int32),
        ("waiting", np.int32),  # how many of the first words still lack some of their context
        ("state", np.int32),  # of the LM
        ("older", np.int32),  # the last two fields of an unfinished record, and how many it has
        ("field", np.int32),
        ("fields", np.int16),
        ("head", np.int16),  # its tag, and whether it is the first word, and the last
        ("head_first", np.bool_),
        ("head_last", np.bool_),
        ("anchored", np.bool_),  # it begins with <s>
        ("first", np.int32, (CONTEXT,)),
        ("last", np.int32, (CONTEXT,)),  # kept only for the reranker; padded on the left
    ],
    align=True,
)


class Scorer(NamedTuple):
    """The models whose scores do not decompose over the forest's edges."""

    lm: Tables
    lm_weight: float
    attachments: np.ndarray  # [left tag, right tag, adjacent]: the DMV's weighted log P_dep
    left_governs: np.ndarray  # bool, of the same shape
    first_field: np.ndarray
    weights: Weights


@helper
def start(scorer: Scorer, forest: Forest, leaves: np.ndarray, new: np.void) -> None:
    """Fill in the hypothesis of a leaf."""
    label = forest.labels[new.edge]
    word, token, new.head = (BEGIN if label.kind == BEGINNING else END), 0, NO_TAG
    if label.kind == WORD:
        word, token, new.head = leaves[label.item].word, leaves[label.item].token, leaves[label.item].tag
    new.estimate, new.state, new.anchored = 0.0, scorer.lm.start, label.kind == BEGINNING
    if not new.anchored:
        new.estimate, new.state = advance(scorer.lm, np.int64(EMPTY), np.int64(word))
    new.score = forest.graph.weights[new.edge] + scorer.lm_weight * new.estimate
    new.waiting = not new.anchored and scorer.lm.order > 1
    if not new.waiting:
        new.estimate = 0.0
    new.covers, new.length, new.head_first, new.head_last = label.covers, 1, True, True
    new.opening, new.text = mix(np.int64(1), np.int64(word)) * new.waiting, mix(np.int64(1), np.int64(token))
    new.older, new.field, new.fields = NO_FIELD, NO_FIELD, 0
    for i in range(CONTEXT):
        new.first[i] = new.last[i] = NO_WORD
    new.first[0] = new.last[CONTEXT - 1] = word


@inlined
def weigh(
    scorer: Scorer, forest: Forest, kept: np.ndarray, edge: int, left: int, right: int, window: np.ndarray
) -> float:
    """The score of the hypothesis that an edge makes from these. `window` is room for 2 * CONTEXT words."""
    a, label, weights = kept[left], forest.labels[edge], scorer.weights
    score = forest.graph.weights[edge] + a.score
    if weights.level >= STR:
        if label.kind == NEW_FIELD:
            valueless = label.item == scorer.first_field[label.type]
            score += features.field_opened(
                weights, 0.0, np.int64(a.older), np.int64(a.field), np.int64(label.item), valueless
            )
        elif label.kind == CLOSING:
            score += features.record_closed(weights, 0.0, np.int64(label.type), np.int64(a.fields))
    if right == NOTHING:
        return score
    b = kept[right]
    state, rescored = np.int64(a.state), -b.estimate
    for i in range(b.waiting):
        log_p, state = advance(scorer.lm, state, np.int64(b.first[i]))
        rescored += log_p
    score += b.score + scorer.lm_weight * rescored
    if a.head != NO_TAG and b.head != NO_TAG:
        score += scorer.attachments[a.head, b.head, np.int64(a.head_last and b.head_first)]
    if weights.level >= LEX:
        for i in range(CONTEXT):
            window[i], window[CONTEXT + i] = a.last[i], b.first[i]
        for i in range(min(b.length, CONTEXT)):
            score += features.ngrams(weights, 0.0, window, CONTEXT + i, i)
    return score


@inlined
def join(scorer: Scorer, forest: Forest, kept: np.ndarray, place: int, edge: int, left: int, right: int) -> None:
    """Write at `kept[place]` the hypothesis that an edge makes from these, all but its score."""
    kept[place] = kept[left]
    new, a, label = kept[place], kept[left], forest.labels[edge]
    new.edge, new.left, new.right = edge, left, right
    new.covers |= label.covers
    if scorer.weights.level >= STR:
        if label.kind == NEW_FIELD:
            new.older, new.field, new.fields = a.field, label.item, a.fields + 1
        elif label.kind == CLOSING:
            new.older, new.field, new.fields = NO_FIELD, NO_FIELD, 0
    if right == NOTHING:
        return
    b, context = kept[right], scorer.lm.order - 1
    new.covers |= b.covers
    new.length += b.length
    turn = np.uint64(7 * b.length & 63)
    new.text = ((a.text << turn) | (a.text >> (np.uint64(64) - turn & np.uint64(63)))) ^ b.text
    state = np.int64(a.state)
    if b.length < context or (a.length < context and not a.anchored):
        for i in range(b.waiting):
            log_p, state = advance(scorer.lm, state, np.int64(b.first[i]))
            if a.length + i < context and not a.anchored:
                new.estimate, new.waiting = new.estimate + log_p, new.waiting + 1
                new.opening = mix(new.opening, np.int64(b.first[i]))
    new.state = state if b.length < context else b.state
    for i in range(a.length, CONTEXT):
        new.first[i] = b.first[i - a.length]
    if scorer.weights.level >= LEX:
        for i in range(CONTEXT):
            new.last[i] = a.last[i + b.length] if i + b.length < CONTEXT else b.last[i]
    if b.head != NO_TAG:
        new.head_last = False
        if a.head == NO_TAG or not scorer.left_governs[a.head, b.head, np.int64(a.head_last and b.head_first)]:
            new.head, new.head_first, new.head_last = b.head, False, b.head_last


@inlined
def signature(scorer: Scorer, hypothesis: np.void) -> int:
    """A hash of what later joins can see. Of two hypotheses that share it, only the better can be in the best text.

    Repeated bigrams and trigrams, which look further back, are left out of it.
    """
    h = hypothesis
    code = mix(mix(h.opening, h.covers), np.int64(h.state))
    if h.head != NO_TAG:
        code = mix(code, 4 * h.head + 2 * (h.head_first and not h.anchored) + h.head_last)
    if scorer.weights.level >= LEX:
        code = mix(mix(code, np.int64(h.last[CONTEXT - 1])), np.int64(h.last[CONTEXT - 2]))
        code = mix(mix(code, np.int64(h.first[0])), np.int64(0 if h.anchored else h.first[1]))
        code = mix(mix(mix(code, np.int64(h.older)), np.int64(h.field)), np.int64(h.fields))
    return code
