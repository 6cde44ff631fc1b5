"""Semirings, chosen by an integer: passing functions to a kernel would defeat Numba's cache."""

import math

from grammars.engine.jit import inlined

PROBABILITY = 0
"""(+, ×). With weights of 1 it counts derivations."""
VITERBI = 1
"""(max, ×)."""
LOG = 2
"""(log-sum-exp, +), over log weights."""
TROPICAL = 3
"""(max, +), over log weights."""


@inlined
def zero(semiring: int) -> float:
    return -math.inf if semiring >= LOG else 0.0


@inlined
def one(semiring: int) -> float:
    return 0.0 if semiring >= LOG else 1.0


@inlined
def times(semiring: int, a: float, b: float) -> float:
    return a + b if semiring >= LOG else a * b


@inlined
def plus(semiring: int, a: float, b: float) -> float:
    if semiring == PROBABILITY:
        return a + b
    larger, smaller = (a, b) if a > b else (b, a)
    if semiring == LOG and smaller > -math.inf:
        return larger + math.log1p(math.exp(smaller - larger))
    return larger
