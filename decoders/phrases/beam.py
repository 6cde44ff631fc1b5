"""Beam search over paths. Hypotheses that have just ended a sentence have a beam of their own, so that a text can
always be finished."""

from typing import NamedTuple

import numpy as np

from decoders.phrases.following import follow_plan, unmet
from grammars.engine.jit import helper, inlined, kernel
from grammars.phrases import network
from grammars.phrases.inputs import Inputs
from grammars.phrases.network import Choice, Tables
from grammars.phrases.sequels import Sequels, surprise
from grammars.phrases.walk import END, FIRST_SLOT, MISQUOTED, STEP, STOP, Walk, begin, take

HYPOTHESIS = np.dtype(
    [("score", np.float64), *STEP.descr]
    + [(name, np.int32) for name in ("parent", "characters", "depth", "item", "steps")]
)
BRIDGE = np.dtype(
    [
        *((name, np.int32) for name in ("words", "characters", "opens", "closes", "final", "verb")),
        ("once", np.uint64),
        ("once_in_all", np.uint64),
    ]
)
TARGET = np.dtype([("cell", np.int64), ("label", np.int64), ("item", np.int64), ("score", np.float64)])
WHOLE_TEXT, DONE = -1, -2

_MARGIN = 9.0  # how far below the best a cell or wording may score and still be tried
_TARGETS, _CHILDREN = 5, 4  # cells tried after a hypothesis, and rules kept before each wording
_MISPLACED = 3.0  # a wording beside a rule that was seen only with one or two others
_SPLICED = 2.0
_TWICE = 6.0  # a word that sentences or texts do not repeat, repeated
_SHORT = 8.0  # for each fact fewer than expected


class Weights(NamedTuple):
    """What is added to a path's log probability; tuned on held-out data."""

    word: float = 0.0
    coverage: float = 0.0  # for a stated cell, times the share of such cells that texts state
    reuse: float = 0.0  # taken off for each earlier use of a rule, for every four of its words
    novelty: float = 1.5  # times the surprise of a chain of rules that training never had
    fullness: float = 0.0  # a text states at least this multiple of the expected number of facts


class Limits(NamedTuple):
    """What the grammar and the request allow for a batch."""

    bridges: np.ndarray  # of BRIDGE
    term_starts: np.ndarray  # [rule + 1], into `terms`
    terms: np.ndarray  # the guarded terms of each rule
    bound: np.ndarray  # [slot, 2]: the styles that fit only where they were seen, and those that lend no rules
    sequels: Sequels
    fragment: float  # the cost of a sentence without a verb
    banned: np.ndarray  # [example + 2 * record + side, byte]: a bit for each term
    once_in_all: np.ndarray  # [wording], as for a bridge
    costs: np.ndarray  # [example, bridge]
    missing: np.ndarray  # [cell]: the cost of not stating it
    expected: np.ndarray  # [example]: facts
    characters: int


class Beams(NamedTuple):
    """Room for a search, and its results."""

    hypotheses: np.ndarray  # [2, open + closed] of HYPOTHESIS: the last step's and the next one's
    paths: np.ndarray  # [2, open + closed, steps] of STEP
    closed: int  # where the closed beam starts
    targets: np.ndarray  # of TARGET
    wordings: np.ndarray  # of TARGET
    finished: np.ndarray  # [example, k] of HYPOTHESIS; a score of -inf marks an empty place
    finished_paths: np.ndarray  # [example, k, steps]
    prefixes: np.ndarray  # [example, steps] of STEP: whole sentences that a path must start with
    lengths: np.ndarray  # [example]: of its prefix, after which one more sentence is sought; or WHOLE_TEXT, or DONE


def new_beams(examples: int, width: int, k: int, steps: int) -> Beams:
    """Room for the `k` best paths of some examples."""
    size = width + (width + 1) // 2
    finished = np.zeros((examples, k), HYPOTHESIS)
    finished["score"] = -np.inf
    scratch = (np.zeros(_TARGETS, TARGET), np.zeros(3, TARGET))
    paths = (np.zeros((2, size, steps), STEP), np.zeros((examples, k, steps), STEP))
    prefixes = np.zeros((examples, steps), STEP)
    return Beams(
        np.zeros((2, size), HYPOTHESIS),
        paths[0],
        width,
        *scratch,
        finished,
        paths[1],
        prefixes,
        np.full(examples, WHOLE_TEXT),
    )


@kernel
def search(
    tables: Tables, inputs: Inputs, limits: Limits, weights: Weights, walk: Walk, choice: Choice, beams: Beams
) -> None:
    """Fill in `beams.finished` for each example."""
    for example in range(len(inputs.examples) - 1):
        now, ahead = beams.hypotheses[0], beams.hypotheses[1]
        paths, next_paths = beams.paths[0], beams.paths[1]
        _clear(now)
        first = now[0]
        first.score, first.characters, first.depth, first.steps = 0.0, 0, 0, 0
        first.item = inputs.examples[example].item - 1
        given = max(beams.lengths[example], 0)
        for step in range(given):
            paths[0, step] = beams.prefixes[example, step]
            first.bridge = paths[0, step].bridge
            first.characters += limits.bridges[first.bridge].characters
            if paths[0, step].cell >= 0:
                first.characters += inputs.wordings[paths[0, step].wording].characters
        for steps in range(given, 0 if beams.lengths[example] == DONE else paths.shape[1]):
            _clear(ahead)
            for parent in range(len(now)):
                if now[parent].score > -np.inf:
                    begin(walk, inputs, example)
                    for step in range(steps):
                        take(walk, inputs, np.int64(paths[parent, step].cell))
                    _expand(
                        tables, inputs, limits, weights, example, walk, choice, beams, now, parent, paths[parent], ahead
                    )
            finished, alive = beams.finished[example], False
            floor = finished[_worst(finished, 0, len(finished))].score
            for i in range(len(ahead)):
                new = ahead[i]
                if new.score < floor - 2:
                    new.score = -np.inf
                if new.score > -np.inf:
                    alive = True
                    for step in range(steps):
                        next_paths[i, step] = paths[new.parent, step]
                    last = next_paths[i, steps]
                    last.cell, last.wording, last.style = new.cell, new.wording, new.style
                    last.rule, last.bridge = new.rule, new.bridge
                    if new.cell == STOP and beams.lengths[example] != WHOLE_TEXT:
                        _keep(
                            beams,
                            example,
                            new.score - unmet(inputs, example, np.int64(new.item)),
                            next_paths[i],
                            steps + 1,
                        )
                        new.score = -np.inf
            if not alive:
                break
            now, ahead, paths, next_paths = ahead, now, next_paths, paths


@inlined
def _clear(pool: np.ndarray) -> None:
    for i in range(len(pool)):
        pool[i].score = -np.inf


@inlined
def _worst(pool: np.ndarray, start: int, end: int) -> int:
    worst = start
    for i in range(start + 1, end):
        if pool[i].score < pool[worst].score:
            worst = i
    return worst


@helper
def _expand(
    tables: Tables,
    inputs: Inputs,
    limits: Limits,
    weights: Weights,
    example: int,
    walk: Walk,
    choice: Choice,
    beams: Beams,
    now: np.ndarray,
    parent: int,
    path: np.ndarray,
    ahead: np.ndarray,
) -> None:
    """Offer the best steps after one hypothesis to the next beam, and its end to the finished ones."""
    at, old, targets = walk.at[0], now[parent], beams.targets
    shared = network.list_context(tables, inputs, example, walk, path, choice)
    network.sum_context(tables, choice, shared)
    count = network.list_cells(tables, inputs, example, walk, choice, shared)
    if count == 0:
        return
    network.weigh(tables, choice, shared, count)
    planned = inputs.examples[example + 1].item > inputs.examples[example].item
    is_over = at.steps > 0 and at.left < FIRST_SLOT and limits.bridges[old.bridge].final == 1
    is_full = not planned and at.facts >= limits.expected[example] * max(weights.fullness, 1.0) + 4
    _clear(targets)
    best = -np.inf
    for c in range(count):
        cell, score, item = np.int64(choice.candidates[c]), old.score + choice.log_p[c], np.int64(old.item)
        if cell == END:
            _finish(inputs, limits, weights, example, walk, old.score if planned else score, item, path, beams)
            continue
        if planned:
            cost, item = follow_plan(inputs, example, walk, cell, item)
            score += cost
        if at.left >= FIRST_SLOT:
            score -= weights.novelty * (1 + (cell == STOP)) * surprise(limits.sequels, old.rule, choice.labels[c], 1)
        if cell >= 0 and walk.said[cell - at.first_cell] == 0:
            if is_full and limits.missing[cell] == 0:
                continue
            score += weights.coverage * inputs.cells[cell].rate
        place = targets[_worst(targets, 0, len(targets))]
        if not is_over and score > place.score:
            place.cell, place.label, place.item, place.score = cell, choice.labels[c], item, score
            best = max(best, score)
    for t in range(len(targets)):
        target = targets[t]
        start, end = (beams.closed, len(ahead)) if target.cell == STOP else (0, beams.closed)
        if target.score <= ahead[_worst(ahead, start, end)].score - 8 * max(weights.word, 0.0):
            continue
        if target.score < best - _MARGIN and target.cell != STOP and limits.missing[target.cell] == 0:
            continue
        n = network.list_target(tables, inputs, example, target.cell, target.label, choice, shared)
        _choose_wordings(tables, inputs, target.cell, choice, shared, n, beams.wordings)
        for w in range(len(beams.wordings)):
            wording = beams.wordings[w]
            if wording.score > -_MARGIN:
                first, last = network.rules_between(tables, at.left, target.label)
                for i in range(last - first):
                    choice.candidates[i], choice.log_p[i] = first + i, tables.rules[first + i].log_p
                style = inputs.wordings[wording.cell].style if wording.cell >= 0 else np.int32(-1)
                network.list_rules(tables, style, choice, n, last - first)
                network.weigh(tables, choice, shared, last - first)
                pool = ahead[start:end]
                _offer(tables, inputs, limits, weights, example, walk, choice, now, parent, path, target, wording, pool)


@helper
def _choose_wordings(
    tables: Tables, inputs: Inputs, cell: int, choice: Choice, shared: int, n: int, best: np.ndarray
) -> None:
    _clear(best)
    if cell == STOP:
        best[0].cell, best[0].score = -1, 0.0
        return
    count = network.list_wordings(tables, inputs, cell, choice, n)
    if count > 1:
        network.weigh(tables, choice, shared, count)
    for c in range(count):
        place = best[_worst(best, 0, len(best))]
        if choice.log_p[c] > place.score and choice.candidates[c] != MISQUOTED:
            place.cell, place.score = choice.candidates[c], choice.log_p[c]


@helper
def _offer(
    tables: Tables,
    inputs: Inputs,
    limits: Limits,
    weights: Weights,
    example: int,
    walk: Walk,
    choice: Choice,
    now: np.ndarray,
    parent: int,
    path: np.ndarray,
    target: np.void,
    wording: np.void,
    pool: np.ndarray,
) -> None:
    """Put the best of the rules just weighed into a beam, as far as they are allowed here."""
    at, old = walk.at[0], now[parent]
    first, last = network.rules_between(tables, at.left, target["label"])
    cell, index = target["cell"], wording["cell"]
    words, characters = (inputs.wordings[index].words, inputs.wordings[index].characters) if index >= 0 else (0, 0)
    base = target["score"] + wording["score"] + weights.word * words
    if cell >= 0 and at.left >= FIRST_SLOT and at.record == inputs.cells[cell].record:
        base -= _TWICE * (0 < inputs.wordings[index].loose == inputs.wordings[old.wording].loose)
    floor = pool[_worst(pool, 0, len(pool))].score
    fragment, used = limits.fragment * (cell == STOP), np.uint64(0)
    said = np.uint64(0)
    for step in range(at.steps):
        said |= limits.bridges[path[step].bridge].once_in_all
        said |= limits.once_in_all[path[step].wording] if path[step].cell >= 0 else np.uint64(0)
    base -= _TWICE * (cell >= 0 and said & limits.once_in_all[index] != 0)
    for step in range(at.opening, at.steps):
        fragment *= 1 - limits.bridges[path[step].bridge].verb
        used |= limits.bridges[path[step].bridge].once
    for i in range(last - first):
        rule = tables.rules[first + i]
        bridge = limits.bridges[rule.bridge]
        score = base + choice.log_p[i] + weights.word * bridge.words - limits.costs[example, rule.bridge]
        score -= fragment * (1 - bridge.verb) + _TWICE * (used & bridge.once | said & bridge.once_in_all != 0)
        choice.log_p[i] = -np.inf
        depth = old.depth - bridge.closes
        if score <= floor or depth < 0 or (cell == STOP and depth + bridge.opens > 0):
            continue
        if old.characters + characters + bridge.characters > limits.characters:
            continue
        if at.left >= FIRST_SLOT:
            score -= weights.novelty * surprise(limits.sequels, old.rule, first + i, 0)
            score -= _misfit(
                rule.left_styles, rule.uses, inputs.wordings[old.wording], limits.bound[at.left - FIRST_SLOT]
            )
        if cell >= 0:
            score -= _misfit(
                rule.right_styles, rule.uses, inputs.wordings[index], limits.bound[inputs.cells[cell].slot]
            )
        for step in range(at.steps if bridge.words else 0):
            if path[step].bridge == rule.bridge:
                score -= np.inf if cell == STOP and at.left < FIRST_SLOT else weights.reuse * bridge.words / 4
        if not _is_banned(inputs, limits, example, walk, cell, first + i):
            choice.log_p[i] = score - _SPLICED * (rule.uses < 1)
    for _ in range(_CHILDREN if at.steps else len(pool)):
        best = 0
        for i in range(last - first):
            best = i if choice.log_p[i] > choice.log_p[best] else best
        new = pool[_worst(pool, 0, len(pool))]
        if choice.log_p[best] <= new.score:
            return
        new.score, new.parent, new.item = choice.log_p[best], parent, target["item"]
        new.cell, new.wording, new.style = cell, index, inputs.wordings[index].style if index >= 0 else -1
        new.rule, new.bridge = first + best, tables.rules[first + best].bridge
        bridge = limits.bridges[new.bridge]
        new.characters = old.characters + characters + bridge.characters
        new.depth = old.depth - bridge.closes + bridge.opens
        choice.log_p[best] = -np.inf


@inlined
def _misfit(seen: int, uses: float, wording: np.void, bound: np.ndarray) -> float:
    """The cost of a wording beside a rule that was `seen` beside some styles.

    The more often the two should have met by chance, the more it means that they never did.
    """
    one, bit = np.uint64(1), wording["bit"]
    own = one << np.uint64(bit)
    if seen & own and bit < 63:
        return 0.0
    lenders = seen & ~bound[1]
    if bound[0] & own or not lenders:
        return np.inf
    lenders &= lenders - one
    return max(0.5 if lenders & (lenders - one) else _MISPLACED, min(uses * wording["share"], 8.0))


@inlined
def _is_banned(inputs: Inputs, limits: Limits, example: int, walk: Walk, cell: int, rule: int) -> bool:
    at, records = walk.at[0], len(inputs.examples) - 1
    left = records + 2 * at.record if at.left >= FIRST_SLOT else example
    right = records + 2 * inputs.cells[cell].record + 1 if cell >= 0 else example
    for i in range(limits.term_starts[rule], limits.term_starts[rule + 1]):
        byte = limits.terms[i] >> 3
        if (limits.banned[example, byte] | limits.banned[left, byte] | limits.banned[right, byte]) >> (
            limits.terms[i] & 7
        ) & 1:
            return True
    return False


@helper
def _finish(
    inputs: Inputs,
    limits: Limits,
    weights: Weights,
    example: int,
    walk: Walk,
    score: float,
    item: int,
    path: np.ndarray,
    beams: Beams,
) -> None:
    at = walk.at[0]
    for index in range(at.first_cell, inputs.examples[example + 1].cell):
        score -= limits.missing[index] * (walk.said[index - at.first_cell] == 0)
    score -= unmet(inputs, example, item)
    score -= _SHORT * max(limits.expected[example] * weights.fullness - at.facts, 0.0)
    _keep(beams, example, score, path, np.int64(at.steps))


@helper
def _keep(beams: Beams, example: int, score: float, path: np.ndarray, steps: int) -> None:
    finished = beams.finished[example]
    place = _worst(finished, 0, len(finished))
    if score > finished[place].score:
        finished[place].score, finished[place].steps = score, steps
        for step in range(steps):
            beams.finished_paths[example, place, step] = path[step]
