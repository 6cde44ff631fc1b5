"""The rule W(r, f) → word: how each kind of field writes a word."""

import math

from grammars.alignment.encoding import NO_COLUMN, Texts, Values
from grammars.alignment.parameters import GENERIC, NOISE_UP, OWN, ROUND_DOWN, ROUND_NEAREST, ROUND_UP, Parameters
from grammars.engine.jit import helper, inlined


def rounded(number: float, method: int) -> float:
    """A number as one of the four exact methods writes it. Rounding is to fives, and holds for negatives too."""
    if method == ROUND_UP:
        return 5.0 * math.ceil(number / 5)
    if method == ROUND_DOWN:
        return 5.0 * math.floor(number / 5)
    return 5.0 * math.floor(number / 5 + 0.5) if method == ROUND_NEAREST else number


_rounded = inlined(rounded)


@helper
def _method_probability(p: Parameters, field: int, method: int, value: float, written: float) -> float:
    if method < NOISE_UP:
        return p.methods[field, method] if _rounded(value, method) == written else 0.0
    distance = written - value if method == NOISE_UP else value - written
    if distance <= 0:
        return 0.0
    side = method - NOISE_UP
    return p.methods[field, method] * p.noise[field, side, 0] * p.noise[field, side, 1] ** (math.ceil(distance) - 1.0)


@inlined
def own_probability(p: Parameters, values: Values, value: int, texts: Texts, token: int) -> float:
    """p(word | value): a word distribution, a sum over the six methods, or a count among a string's tokens."""
    if values.column[value] != NO_COLUMN:
        return p.words[texts.words[token], values.column[value]]
    total = 0.0
    if math.isnan(values.number[value]):
        for i in range(values.first_key[value], values.first_key[value + 1]):
            total += values.keys[i] == texts.keys[token]
    elif not math.isnan(texts.numbers[token]):
        for method in range(6):
            total += _method_probability(p, values.field[value], method, values.number[value], texts.numbers[token])
    return total


@inlined
def probability(p: Parameters, values: Values, value: int, texts: Texts, token: int) -> float:
    """The weight with which a field that holds `value` writes a token."""
    field = values.field[value]
    own = p.sources[field, OWN] * own_probability(p, values, value, texts, token)
    return (own + p.sources[field, GENERIC] * p.generic[texts.words[token]]) * p.bigrams[texts.bigrams[token], field]


@inlined
def count(
    p: Parameters, values: Values, value: int, texts: Texts, token: int, times: float, counts: Parameters
) -> None:
    """Share out among the parameters that a field wrote a token so many `times`."""
    field, word = values.field[value], texts.words[token]
    generic = p.sources[field, GENERIC] * p.generic[word]
    own = p.sources[field, OWN] * own_probability(p, values, value, texts, token)
    scale = times / (generic + own)
    counts.bigrams[texts.bigrams[token], field] += times
    counts.sources[field, GENERIC] += scale * generic
    counts.sources[field, OWN] += scale * own
    counts.generic[word] += scale * generic
    if values.column[value] != NO_COLUMN:
        counts.words[word, values.column[value]] += scale * own
    elif own > 0 and not math.isnan(values.number[value]):
        number, written = values.number[value], texts.numbers[token]
        for method in range(6):
            share = scale * p.sources[field, OWN] * _method_probability(p, field, method, number, written)
            counts.methods[field, method] += share
            if method >= NOISE_UP:
                counts.noise[field, method - NOISE_UP, 0] += share
                counts.noise[field, method - NOISE_UP, 1] += share * (math.ceil(abs(written - number)) - 1.0)
