"""Fit the network to the training paths, by AdaGrad with dropout on the context."""

import math
from functools import partial
from typing import NamedTuple

import numpy as np

from c2t.progress import log
from c2t.shards import map_threads
from grammars.engine.jit import helper, inlined, kernel
from grammars.phrases import network
from grammars.phrases.inputs import Inputs
from grammars.phrases.network import Choice, Tables, add_row, vectorised
from grammars.phrases.walk import END, NONE, Walk, begin, new_walk, take

_SIZES = np.log([2_000, 20_000, 200_000])
"""Numbers of training steps. The more there are, the faster the network may learn without learning them by heart."""
_RATES, _CONTEXT_RATES, _DROPOUTS = (0.035, 0.04, 0.035), (0.04, 0.1, 0.7), (0.25, 0.2, 0.1)
_MEMBERS = 2
_NARROW, _WIDE, _MANY = 64, 128, 120_000  # hidden units of each, and the steps from which it is wide
_FIRST_SQUARE = 1e-3
_SAMPLED = 24  # among more rules than this, the right one is set against a sample drawn by their counts
_UPDATES = 1_600_000
_EPOCHS = (3, 14)


class Paths(NamedTuple):
    """Training paths, end to end."""

    owners: np.ndarray  # the example of each
    starts: np.ndarray
    steps: np.ndarray  # of `walk.STEP`; a wording or rule that is not in the grammar is -1


class _Optimiser(NamedTuple):
    squares: np.ndarray  # for each row, the sum of its squared gradients
    gradient: np.ndarray  # [2, width]: of the hidden vector, and a copy of that vector
    random: np.ndarray  # one uint64
    loss: np.ndarray
    dropout: float
    inner: float  # the rate of the context's rows, as a share of the candidates'


def fit(tables: Tables, inputs: Inputs, paths: Paths, seed: int) -> np.ndarray:
    """The weights of one network whose scores are the mean of several, each fitted from a start of its own."""
    is_output = np.zeros(len(tables.weights), bool)
    for role in (getattr(network, name) for name in dir(network) if name.startswith("OUT_")):
        is_output[tables.roles[role] : tables.roles[role + 1]] = True
    streams = np.random.default_rng(seed).spawn(_MEMBERS)
    weights = np.stack(list(map_threads(partial(_fit_member, tables, inputs, paths, is_output), streams)), axis=1)
    weights[is_output] /= _MEMBERS
    weights[:, 0, 0], weights[:, 1:, 0] = weights[:, :, 0].sum(1), 0  # the first unit of each is a bias: keep one
    return weights.reshape(len(weights), -1)


def _fit_member(
    tables: Tables, inputs: Inputs, paths: Paths, is_output: np.ndarray, random: np.random.Generator
) -> np.ndarray:
    size = np.log(len(paths.steps))
    top, inner, dropout = (float(np.interp(size, _SIZES, values)) for values in (_RATES, _CONTEXT_RATES, _DROPOUTS))
    width = _WIDE if len(paths.steps) > _MANY else _NARROW
    weights = random.standard_normal((len(is_output), width), np.float32) * 0.03
    weights[is_output] = 0
    tables = tables._replace(weights=weights)
    state = random.integers(1, 1 << 62, 1, np.uint64)
    optimiser = _Optimiser(
        np.full(len(weights), _FIRST_SQUARE, np.float32),
        np.zeros((2, width), np.float32),
        state,
        np.zeros(1),
        dropout,
        inner / top,
    )
    walk, choice = new_walk(inputs), network.new_choice(tables, inputs, int(np.diff(paths.starts).max()))
    epochs = int(np.clip(_UPDATES // len(paths.steps), *_EPOCHS))
    for epoch in range(epochs):
        optimiser.loss[0] = 0
        for part, order in enumerate(np.array_split(random.permutation(len(paths.owners)), 8)):
            rate = top * min(1, 2 - 2 * (epoch + part / 8) / epochs)
            _epoch(tables, inputs, paths, order, walk, choice, optimiser, rate)
        log.debug("epoch %d: loss %.3f a step", epoch + 1, optimiser.loss[0] / len(paths.steps))
    weights[optimiser.squares == np.float32(_FIRST_SQUARE)] = 0
    return weights


@inlined
def _uniform(state: np.ndarray) -> float:
    state[0] = state[0] * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
    return (state[0] >> np.uint64(40)) / 16777216.0


@vectorised
def _descend(
    weights: np.ndarray, row: int, optimiser: _Optimiser, which: int, scale: float, size: float, rate: float
) -> None:
    optimiser.squares[row] += scale * scale * size
    step = np.float32(rate * scale / math.sqrt(optimiser.squares[row]))
    for d in range(weights.shape[1]):
        weights[row, d] -= step * optimiser.gradient[which, d]


@helper
def _learn(
    tables: Tables, choice: Choice, shared: int, count: int, right: int, optimiser: _Optimiser, rate: float
) -> None:
    """One step of descent towards the candidate `right`, if it is listed."""
    gold = 0
    while gold < count and choice.candidates[gold] != right:
        gold += 1
    if gold == count or count == 1:
        return
    network.weigh(tables, choice, shared, count)
    optimiser.loss[0] -= choice.log_p[gold]
    if choice.log_p[gold] > -0.003:
        return
    gradient, size = optimiser.gradient[0], 0.0
    for d in range(len(gradient)):
        gradient[d], optimiser.gradient[1, d] = 0, choice.hidden[d]
        size += choice.hidden[d] ** 2 / len(gradient)
    for c in range(count):
        error = math.exp(choice.log_p[c]) - (c == gold)
        if abs(error) > 0.002:
            for i in range(choice.starts[c], choice.starts[c + 1]):
                add_row(gradient, tables.weights, choice.rows[i], np.float32(error * choice.scales[i]))
                _descend(tables.weights, choice.rows[i], optimiser, 1, error * choice.scales[i], size, rate)
    size = 0.0
    for d in range(len(gradient)):
        gradient[d] *= (d > 0) * (1.0 if choice.hidden[d] > 0 else network.LEAK)
        size += gradient[d] ** 2 / len(gradient)
    inner = rate * optimiser.inner / math.sqrt(choice.starts[0])
    for i in range(choice.starts[0]):
        if choice.scales[i] > 0:
            _descend(tables.weights, choice.rows[i], optimiser, 0, np.float64(choice.scales[i]), size, inner)


@helper
def _draw_rules(tables: Tables, first: int, last: int, rule: int, choice: Choice, random: np.ndarray) -> int:
    """Drawing rules by their prior takes its place in the score."""
    if last - first <= _SAMPLED:
        for i in range(last - first):
            choice.candidates[i], choice.log_p[i] = first + i, tables.rules[first + i].log_p
        return last - first
    choice.candidates[0], choice.log_p[0] = rule, 0.0
    for i in range(1, _SAMPLED):
        low, high, share = first, last - 1, _uniform(random)
        while low < high:
            middle = (low + high) // 2
            low, high = (middle + 1, high) if tables.rules[middle].cumulative < share else (low, middle)
        choice.candidates[i], choice.log_p[i] = low, 0.0
    return _SAMPLED


@kernel
def _epoch(
    tables: Tables,
    inputs: Inputs,
    paths: Paths,
    order: np.ndarray,
    walk: Walk,
    choice: Choice,
    optimiser: _Optimiser,
    rate: float,
) -> None:
    for number in order:
        example, path = np.int64(paths.owners[number]), paths.steps[paths.starts[number] : paths.starts[number + 1]]
        begin(walk, inputs, example)
        for position in range(len(path) + 1):
            shared = network.list_context(tables, inputs, example, walk, path, choice)
            for i in range(shared):
                choice.scales[i] *= (_uniform(optimiser.random) > optimiser.dropout) / (1 - optimiser.dropout)
            network.sum_context(tables, choice, shared)
            count = network.list_cells(tables, inputs, example, walk, choice, shared)
            cell = np.int64(path[position].cell) if position < len(path) else END
            _learn(tables, choice, shared, count, cell, optimiser, rate)
            if cell == END:
                break
            step, label = path[position], np.int64(-1)
            for c in range(count):
                if choice.candidates[c] == cell:
                    label = choice.labels[c]
            if label >= 0:
                n = network.list_target(tables, inputs, example, cell, label, choice, shared)
                if step.wording != NONE:
                    count = network.list_wordings(tables, inputs, cell, choice, n)
                    _learn(tables, choice, shared, count, np.int64(step.wording), optimiser, rate)
                first, last = network.rules_between(tables, walk.at[0].left, label)
                if first <= step.rule < last:
                    count = _draw_rules(tables, first, last, step.rule, choice, optimiser.random)
                    network.list_rules(tables, step.style, choice, n, count)
                    _learn(tables, choice, shared, count, np.int64(step.rule), optimiser, rate)
            take(walk, inputs, cell)
