"""The beam search against an enumeration of every path."""

import random

import numpy as np
import pytest
from numba import njit

import c2t
from c2t.records import Example, Record
from c2t.style import Style
from decoders.phrases.beam import Weights
from decoders.phrases.search import Search
from grammars.phrases import network
from grammars.phrases.walk import END, STEP, STOP, begin, new_walk, take

FRAMES = ["we saw {a} near {b} .", "near {b} sat {a} .", "we saw {a} . it was near {b} .", "there sat {a} near {b} ."]


@njit(cache=True, _nrt=False)
def weigh_next(tables, inputs, walk, choice, path, cell, label):
    """Leave in `choice` the probabilities of the next cell or, given a cell and its label, of the rule before it."""
    begin(walk, inputs, np.int64(0))
    for step in range(len(path)):
        take(walk, inputs, np.int64(path[step].cell))
    shared = network.list_context(tables, inputs, np.int64(0), walk, path, choice)
    network.sum_context(tables, choice, shared)
    if cell == END:
        count = network.list_cells(tables, inputs, np.int64(0), walk, choice, shared)
    else:
        n = network.list_target(tables, inputs, np.int64(0), cell, label, choice, shared)
        first, last = network.rules_between(tables, walk.at[0].left, label)
        count = last - first
        for i in range(count):
            choice.candidates[i], choice.log_p[i] = first + i, tables.rules[first + i].log_p
        style = inputs.wordings[inputs.cells[cell].wording].style if cell >= 0 else np.int32(-1)
        network.list_rules(tables, style, choice, n, count)
    if count:
        network.weigh(tables, choice, shared, count)
    return count


def every_path(search, steps=(), score=0.0):
    tables, inputs = search.grammar.tables, search.batch.inputs
    choice = network.new_choice(tables, inputs, 20)

    def options(cell, label):
        count = weigh_next(tables, inputs, new_walk(inputs), choice, np.array(list(steps), STEP), cell, label)
        assert not count or np.exp(choice.log_p[:count]).sum() == pytest.approx(1, abs=1e-3)
        return list(
            zip(*(column[:count].tolist() for column in (choice.candidates, choice.labels, choice.log_p)), strict=True)
        )

    for cell, label, log_p in options(END, 0):
        if cell == END:
            yield score + log_p, list(steps)
            continue
        wording = -1 if cell == STOP else int(inputs.cells[cell]["wording"])
        style = -1 if cell == STOP else int(inputs.wordings[wording]["style"])
        for rule, _, rule_p in options(cell, label):
            if tables.rules[rule]["uses"] >= 1:
                step = (cell, wording, style, rule, int(tables.rules[rule]["bridge"]))
                yield from every_path(search, (*steps, step), score + log_p + rule_p)


def test_a_wide_beam_finds_the_best_paths_in_order():
    rng = random.Random(0)
    values = [{"a": f"cat{rng.randrange(999)}x", "b": f"pond{rng.randrange(999)}x"} for _ in range(61)]
    examples = [Example(str(i), [Record("seen", v)], [rng.choice(FRAMES).format(**v)]) for i, v in enumerate(values)]
    writer = c2t.train(examples[:60]).part().system.writer
    search = Search.of(writer.limiter, examples[60:], Style(), Weights(novelty=0.0))
    search = Search(search.grammar, search.examples, search.batch, search.limits._replace(fragment=0.0), search.weights)
    complete = [(score, steps) for score, steps in every_path(search) if {0, 1} <= {step[0] for step in steps}]
    wanted = sorted(complete, reverse=True)[:4]
    found = search.drafts(200, 4)[0]
    assert [draft.steps for draft in found] == [steps for _, steps in wanted]
    assert [draft.score for draft in found] == pytest.approx([score for score, _ in wanted], abs=1e-4)
    assert {" ".join(search.words(draft)) for draft in found} == {frame.format(**values[60]) for frame in FRAMES}
