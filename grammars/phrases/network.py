"""The probabilities of a step: which cell, in which wording, after which rule.

One small network makes all three choices. The traits of the input and the path so far are summed into a hidden
vector; a candidate's score is its count-based log prior plus that vector's product with the candidate's own rows.
"""

import math
from typing import NamedTuple

import numpy as np
from numba import njit

from grammars.engine.jit import helper, inlined
from grammars.phrases.inputs import NAME, Inputs
from grammars.phrases.traits import NAMED
from grammars.phrases.walk import (
    BARRED,
    BOUNDARY,
    END,
    FIRST_SLOT,
    MISQUOTED,
    RELATIONS,
    STOP,
    Walk,
    may_stop,
    relation_of,
    right_label,
)

LEAK = 0.2
BAG = 0.4
"""The weight of each member of a set of features."""

(SHARED, LEFT_RECORD, RIGHT_RECORD, LEFT_TRAIT, RIGHT_TRAIT, OUT_RECORD, OUT_TRAIT) = range(7)
(LEFT, FAR_LEFT, IN_SENTENCE, SAID, UNSAID, UPCOMING, RIGHT, OUT_SLOT) = range(7, 15)
(LEFT_STYLE, RIGHT_STYLE, OUT_STYLE) = range(15, 18)
(LAST_BRIDGE, OPENING, OUT_BRIDGE) = range(18, 21)
(LAST_WORDS, SENTENCE_WORDS, EARLIER_WORDS, OUT_WORD, OUT_FIRST_WORD) = range(21, 26)
(CHOICE, SENTENCES, STEPS, REMAINING, FACTS, RELATION, OUT_RELATION, OUT_ORDER, OUT_ENDING) = range(26, 35)
"""The roles in which a trait, slot, style, bridge, word or small number has a row of weights."""
_SMALL = 16
_MISQUOTED_ROW = 4  # after those of the endings
_MEMORY = 14  # steps before the present sentence that are remembered

vectorised = njit(
    nogil=True, error_model="numpy", _nrt=False, fastmath={"reassoc", "contract", "nsz"}, forceinline=True
)


class Tables(NamedTuple):
    """A grammar for kernels."""

    weights: np.ndarray  # [row, width]
    roles: np.ndarray  # the first row of each role
    word_starts: np.ndarray  # [bridge + 1], into `words`
    words: np.ndarray
    row_starts: np.ndarray  # [bridge + 1], into `rows`
    rows: np.ndarray  # the rows that make up a bridge as a candidate
    rules: np.ndarray  # of `rules.RULE`, sorted by left and right label
    rule_starts: np.ndarray  # [left * rights + right + 1], into `rules`
    pair_prior: np.ndarray  # [left, right]
    ending_prior: float


class Choice(NamedTuple):
    """Room for one choice. `rows` and `scales` list the context's features, then each candidate's."""

    rows: np.ndarray
    scales: np.ndarray
    starts: np.ndarray  # [candidate + 1], into `rows`
    candidates: np.ndarray
    labels: np.ndarray
    log_p: np.ndarray  # priors going in, and probabilities coming out
    context: np.ndarray  # the sum of the features that a step's three choices share
    hidden: np.ndarray


def role_rows(traits: int, slots: int, styles: int, bridges: int, words: int) -> np.ndarray:
    """The first row of each role, and last the number of rows."""
    sizes = [traits] * 7 + [slots + FIRST_SLOT] * 8 + [styles] * 3 + [bridges] * 3 + [words] * 5 + [_SMALL] * 9
    return np.cumsum([0, *sizes], dtype=np.int32)


def new_choice(tables: Tables, inputs: Inputs, most_steps: int) -> Choice:
    """Room for any choice about a batch."""
    cells = int(np.diff(inputs.examples["cell"]).max())
    own = int((inputs.records["traits_end"] - inputs.records["trait"]).max())
    shared = int((inputs.examples["traits_end"] - inputs.examples["trait"]).max())
    longest = int(np.diff(tables.word_starts).max(initial=0)) + 3
    candidates = cells + int(np.diff(tables.rule_starts).max()) + 64
    size = shared + 2 * own + cells + (most_steps + 2) * longest + candidates * max(longest, own + 8) + 64
    integers = (np.zeros(candidates + 1, np.int32) for _ in range(3))
    vectors = (np.zeros(tables.weights.shape[1], np.float32) for _ in range(2))
    return Choice(np.zeros(size, np.int32), np.ones(size, np.float32), *integers, np.zeros(candidates), *vectors)  # type: ignore[call-arg]


@vectorised
def add_row(target: np.ndarray, weights: np.ndarray, row: int, scale: float) -> None:
    for d in range(len(target)):
        target[d] += scale * weights[row, d]


@vectorised
def dot_row(vector: np.ndarray, weights: np.ndarray, row: int) -> float:
    total = np.float32(0)
    for d in range(len(vector)):
        total += vector[d] * weights[row, d]
    return total  # type: ignore[return-value]


@inlined
def _one(choice: Choice, n: int, first_row: int, symbol: int) -> int:
    if symbol < 0:
        return n
    choice.rows[n], choice.scales[n] = first_row + symbol, 1.0
    return n + 1


@helper
def _bag(choice: Choice, n: int, first_row: int, symbols: np.ndarray, start: int, end: int) -> int:
    for i in range(start, end):
        choice.rows[n], choice.scales[n] = first_row + symbols[i], BAG
        n += 1
    return n


@helper
def list_context(tables: Tables, inputs: Inputs, example: int, walk: Walk, path: np.ndarray, choice: Choice) -> int:
    """List the features of the input and of the path so far; returns how many there are."""
    roles, at, own = tables.roles, walk.at[0], inputs.examples[example]
    n = _bag(choice, np.int64(0), roles[SHARED], inputs.traits, own.trait, own.traits_end)
    n = _one(choice, n, roles[LEFT], at.left)
    for i in range(max(at.opening - _MEMORY, 0), at.steps):
        step, inside, last = path[i], i >= at.opening, i == at.steps - 1
        if step.cell >= 0:
            role = FAR_LEFT if i == at.steps - 2 else IN_SENTENCE if inside else SAID
            n = _one(choice, n, roles[role], FIRST_SLOT + inputs.cells[step.cell].slot)
        if step.bridge >= 0:
            role = LAST_WORDS if last else SENTENCE_WORDS if inside else EARLIER_WORDS
            n = _bag(choice, n, roles[role], tables.words, *_span(tables.word_starts, step.bridge))
            n = _one(choice, n, roles[LAST_BRIDGE], step.bridge if last else -1)
            n = _one(choice, n, roles[OPENING], step.bridge if i == at.opening else -1)
        if last and step.cell >= 0:
            n = _one(choice, n, roles[LEFT_STYLE], step.style)
            n = _one(choice, n, roles[LEFT_TRAIT], inputs.cells[step.cell].fine)
            n = _one(choice, n, roles[LEFT_TRAIT], inputs.cells[step.cell].coarse)
    if at.record >= 0:
        record = inputs.records[at.record]
        n = _bag(choice, n, roles[LEFT_RECORD], inputs.traits, record.trait, record.traits_end)
    remaining = 0
    for index in range(own.cell, inputs.examples[example + 1].cell):
        cell = inputs.cells[index]
        if walk.said[index - own.cell] == 0 and (inputs.records[cell.record].mode < NAMED or cell.record == at.subject):
            n = _one(choice, n, roles[UNSAID], FIRST_SLOT + cell.slot)
            choice.scales[n - 1] = BAG if inputs.records[cell.record].mode > 0 else 1.0
            remaining += 1
    n = _one(choice, n, roles[REMAINING], min(remaining, 8))
    n = _one(choice, n, roles[SENTENCES], min(at.sentence, _SMALL - 1))
    n = _one(choice, n, roles[STEPS], min(at.steps - at.opening, _SMALL - 1))
    return _one(choice, n, roles[FACTS], min(at.facts // 3, _SMALL - 1))


@helper
def sum_context(tables: Tables, choice: Choice, n: int) -> None:
    """Add up the first `n` features."""
    for d in range(len(choice.context)):
        choice.context[d] = 0
    for i in range(n):
        add_row(choice.context, tables.weights, choice.rows[i], choice.scales[i])


@helper
def list_cells(tables: Tables, inputs: Inputs, example: int, walk: Walk, choice: Choice, n: int) -> int:
    """List as candidates the cells that may come next, a full stop and the end; returns how many."""
    roles, at = tables.roles, walk.at[0]
    n = _one(choice, n, roles[CHOICE], 0)
    count, passed = 0, 0
    for index in range(END, inputs.examples[example + 1].cell - at.first_cell):
        choice.starts[count] = n
        if index < 0:
            prior = tables.ending_prior if index == END else tables.pair_prior[at.left, 0]
            if prior == -np.inf or not (at.left == BOUNDARY if index == END else may_stop(walk)):
                continue
            n = _one(choice, n, roles[OUT_ENDING], index - END + 2 * (at.left < FIRST_SLOT))
            choice.candidates[count], choice.labels[count], choice.log_p[count] = index, 0, prior
            count += 1
            continue
        cell, relation = inputs.cells[at.first_cell + index], relation_of(walk, inputs, at.first_cell + index)
        label = right_label(cell.slot, relation)
        if relation != BARRED and tables.pair_prior[at.left, label] > -np.inf:
            record = inputs.records[cell.record]
            n = _one(choice, n, roles[OUT_SLOT], FIRST_SLOT + cell.slot)
            n = _one(choice, n, roles[OUT_RELATION], relation + RELATIONS * (walk.said[index] > 0))
            n = _one(choice, n, roles[OUT_TRAIT], cell.fine)
            n = _one(choice, n, roles[OUT_TRAIT], cell.coarse)
            known = walk.named[cell.record - at.first_record] > 0
            order = 3 if record.mode >= NAMED else min(passed, 2) + 4 * (cell.record < at.record)
            n = _one(choice, n, roles[OUT_ORDER], order + 8 * known)
            if cell.kind == NAME:
                n = _bag(choice, n, roles[OUT_RECORD], inputs.traits, record.trait, record.traits_end)
            choice.candidates[count], choice.labels[count] = at.first_cell + index, label
            choice.log_p[count] = tables.pair_prior[at.left, label]
            count += 1
        passed += walk.said[index] == 0 and cell.record >= at.record
    choice.starts[count] = n
    return count


@helper
def list_target(tables: Tables, inputs: Inputs, example: int, index: int, label: int, choice: Choice, n: int) -> int:
    """Add the features of the chosen cell to the first `n`."""
    roles = tables.roles
    if index == STOP:
        return _one(choice, n, roles[CHOICE], 1)
    cell = inputs.cells[index]
    record = inputs.records[cell.record]
    n = _one(choice, n, roles[RIGHT], FIRST_SLOT + cell.slot)
    n = _one(choice, n, roles[RELATION], (label - 1) % RELATIONS)
    n = _one(choice, n, roles[RIGHT_TRAIT], cell.fine)
    n = _one(choice, n, roles[RIGHT_TRAIT], cell.coarse)
    if record.mode < NAMED:
        following = FIRST_SLOT + inputs.cells[index + 1].slot if index + 1 < inputs.examples[example + 1].cell else 0
        n = _one(choice, n, roles[UPCOMING], following)
    return _bag(choice, n, roles[RIGHT_RECORD], inputs.traits, record.trait, record.traits_end)


@helper
def list_wordings(tables: Tables, inputs: Inputs, index: int, choice: Choice, n: int) -> int:
    """List a cell's wordings as candidates; returns how many.

    Where texts misquote a field, that is one more: so of two cells, the one that texts state exactly is preferred.
    """
    n = _one(choice, n, tables.roles[CHOICE], 2)
    cell = inputs.cells[index]
    count = cell.wordings_end - cell.wording
    for i in range(count):
        wording = inputs.wordings[cell.wording + i]
        choice.starts[i], choice.candidates[i], choice.log_p[i] = n, cell.wording + i, wording.log_p
        n = _one(choice, n, tables.roles[OUT_STYLE], wording.style)
    if inputs.wordings[cell.wording].misquoted:
        choice.starts[count], choice.candidates[count], choice.log_p[count] = n, MISQUOTED, 0.0
        n = _one(choice, n, tables.roles[OUT_ENDING], _MISQUOTED_ROW)
        count += 1
    choice.starts[count] = n
    return count


@helper
def list_rules(tables: Tables, style: int, choice: Choice, n: int, count: int) -> None:
    """List the features of the rules in `choice.candidates`, to come before a wording of some style."""
    n = _one(choice, n, tables.roles[RIGHT_STYLE], style)
    for i in range(count):
        choice.starts[i] = n
        first, last = _span(tables.row_starts, tables.rules[choice.candidates[i]].bridge)
        for j in range(first, last):
            choice.rows[n], choice.scales[n] = tables.rows[j], 1.0 if j == first else BAG
            n += 1
    choice.starts[count] = n


@inlined
def _span(starts: np.ndarray, index: int) -> tuple[int, int]:
    return starts[index], starts[index + 1]


@inlined
def rules_between(tables: Tables, left: int, right: int) -> tuple[int, int]:
    """Where the rules between two labels start and end."""
    return _span(tables.rule_starts, left * tables.pair_prior.shape[1] + right)


@helper
def weigh(tables: Tables, choice: Choice, shared: int, count: int) -> None:
    """Turn the candidates' priors into log probabilities. The first `shared` features are summed already."""
    hidden = choice.hidden
    for d in range(len(hidden)):
        hidden[d] = choice.context[d]
    for i in range(shared, choice.starts[0]):
        add_row(hidden, tables.weights, choice.rows[i], choice.scales[i])
    for d in range(len(hidden)):
        hidden[d] = max(hidden[d], np.float32(LEAK) * hidden[d])
    hidden[0] = 1
    best = -np.inf
    for c in range(count):
        for i in range(choice.starts[c], choice.starts[c + 1]):
            choice.log_p[c] += choice.scales[i] * dot_row(hidden, tables.weights, choice.rows[i])
        best = max(best, choice.log_p[c])
    total = 0.0
    for c in range(count):
        if choice.log_p[c] > best - 12:
            total += math.exp(choice.log_p[c] - best)
    normaliser = best + math.log(total)
    for c in range(count):
        choice.log_p[c] -= normaliser
