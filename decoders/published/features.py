"""The reranker's features. Each is hashed to its place in one vector of weights.

The search reads them edge by edge; `visit` lists the same ones for a whole derivation.
"""

from typing import NamedTuple

import numpy as np

from grammars.alignment.chart import CONTINUED, NEW_RECORD
from grammars.alignment.parameters import STOP, first_field_row, type_row
from grammars.engine.jit import helper, inlined, int64, kernel

NONE, ALIGN, LEX, STR = range(4)
"""Feature sets, each of which includes those before it."""
SIZE = 1 << 18
CONTEXT = 5
"""Words that a feature can look back over."""
NO_WORD = NO_FIELD = -1
_RULE, _VALUE_WORD, _FIELD_WORD, _WORDS_PER_FIELD, _BIGRAM, _TRIGRAM, _REPEAT = range(7)
_FIELD_TRIGRAM, _FIELDS_PER_RECORD, _NO_VALUE = range(7, 10)
_RATES = (5.0, 20.0, 1.0, 1.0, 1.0, 1.0, 10.0, 5.0, 5.0, 1.0)
"""How fast each kind learns. References differ in wording for no reason that a model can find, so n-grams go slowly."""


class Weights(NamedTuple):
    """A derivation scores its log probability plus the sum of its features' weights."""

    values: np.ndarray  # float64[SIZE], or [1] without a reranker
    level: int  # the feature set


NO_WEIGHTS = Weights(np.zeros(1), NONE)

WORD = np.dtype([("word", np.int32), ("field", np.int32), ("detail", np.int32), ("opens", np.int32)])
"""A word of a derivation: its LM id, its field, the distribution or method that wrote it, and what begins with it."""


@inlined
def mix(a: int, b: int) -> int:
    """A hash of two integers."""
    product = (np.uint64(a) ^ (np.uint64(a) >> np.uint64(29)) ^ np.uint64(b)) * np.uint64(0x9E3779B97F4A7C15)
    return int64(product + np.uint64(1))


@inlined
def _feature(weights: Weights, step: float, parts: tuple[int, int, int, int]) -> float:
    """A feature's weight, after a `step` of learning."""
    code = mix(mix(mix(mix(int64(1), parts[0]), parts[1]), parts[2]), parts[3])
    place = (code >> 40) & (len(weights.values) - 1)
    if step:
        weights.values[place] += step * _RATES[parts[0]]
    return weights.values[place]


@inlined
def _weigh(weights: Weights, step: float, level: int, kind: int, a: int, b: int, c: int) -> float:
    if weights.level < level:
        return 0.0
    return _feature(weights, step, (int64(kind), int64(a), int64(b), int64(c)))


@inlined
def rule(weights: Weights, step: float, row: int, column: int) -> float:
    """ALIGN: a transition between record types or between fields, which is also the field bigram."""
    return _weigh(weights, step, ALIGN, _RULE, row, column, 0)


@helper
def emission(weights: Weights, step: float, field: int, detail: int, word: int) -> float:
    """ALIGN: the word with its value or method, and with its field alone. LEX: the number of words per field."""
    return (
        _weigh(weights, step, ALIGN, _VALUE_WORD, field, detail, word)
        + _weigh(weights, step, ALIGN, _FIELD_WORD, field, word, 0)
        + _weigh(weights, step, LEX, _WORDS_PER_FIELD, field, 0, 0)
    )


@inlined
def ngrams(weights: Weights, step: float, words: np.ndarray) -> float:
    """LEX: the bigram, the trigram and the immediate repeats that end some CONTEXT + 1 words."""
    total = _weigh(weights, step, LEX, _BIGRAM, words[CONTEXT - 1], words[CONTEXT], 0)
    total += _weigh(weights, step, LEX, _TRIGRAM, words[CONTEXT - 2], words[CONTEXT - 1], words[CONTEXT])
    for size in range(1, 4):
        same = 0
        while same < size and words[CONTEXT - same] == words[CONTEXT - size - same]:
            same += 1
        if same == size:
            total += _weigh(weights, step, LEX, _REPEAT, size, 0, 0)
    return total


@inlined
def field_opened(weights: Weights, step: float, older: int, last: int, field: int, valueless: bool) -> float:
    """STR: the field trigram within a record, and the use of a field with no value."""
    total = _weigh(weights, step, STR, _FIELD_TRIGRAM, older, last, field)
    return total + _weigh(weights, step, STR, _NO_VALUE, field, 0, 0) if valueless else total


@inlined
def record_closed(weights: Weights, step: float, record_type: int, fields: int) -> float:
    """STR: the number of fields per record."""
    return _weigh(weights, step, STR, _FIELDS_PER_RECORD, record_type, fields, 0)


@kernel
def visit(weights: Weights, step: float, first_field: np.ndarray, derivation: np.ndarray, words: np.ndarray) -> float:
    """Move the weight of each feature of a derivation, which is an array of WORD, by a `step`. Returns their sum.

    `words` holds CONTEXT entries that end with `<s>`, the derivation's words, and `</s>`.
    """
    total, record_type, stop = 0.0, len(first_field) - 1, int64(STOP)
    older = last = int64(NO_FIELD)
    fields = int64(0)
    for i in range(len(derivation) + 1):
        total += ngrams(weights, step, words[i:])
        if i > 0 and (i == len(derivation) or derivation[i].opens == NEW_RECORD):
            total += rule(weights, step, last, stop) + record_closed(weights, step, record_type, fields)
        if i == len(derivation):
            break
        word, field = derivation[i], int64(derivation[i].field)
        total += emission(weights, step, field, int64(word.detail), int64(word.word))
        row = last
        if word.opens == NEW_RECORD:
            previous, record_type = record_type, int64(0)
            while first_field[record_type + 1] <= field:
                record_type += 1
            total += rule(weights, step, type_row(first_field, previous), 1 + record_type)
            row, older, last, fields = first_field_row(first_field, record_type), NO_FIELD, NO_FIELD, 0
        if word.opens != CONTINUED:
            total += rule(weights, step, row, 1 + field - first_field[record_type])
            total += field_opened(weights, step, older, last, field, field == first_field[record_type])
            older, last, fields = last, field, fields + 1
    return total + rule(weights, step, type_row(first_field, record_type), stop)
