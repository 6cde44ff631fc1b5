"""The forest and cube pruning, against a list of every derivation."""

import math
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest

from c2t.records import Example, Record
from c2t.schema import Schema
from c2t.systems import Training
from c2t.tokens import Tokeniser
from decoders.published import features, oracle, perceptron, records
from decoders.published.cube import STEP
from decoders.published.leaves import COPY, GROUPS, PLAIN, for_lm
from decoders.published.search import Found
from decoders.published.settings import PublishedSettings
from decoders.published.system import PublishedGenerator
from grammars.alignment.chart import CONTINUED, NEW_FIELD, NEW_RECORD
from grammars.alignment.parameters import Estimator, Parameters, Stage
from grammars.dmv.model import DependencyModel
from grammars.dmv.tables import join

SCHEMA = Schema({"a": {"n": "number", "c": "category"}, "b": {"s": "string"}})
RECORDS = [Record("a", {"n": 5}), Record("a", {"c": "u"}), Record("b", {"s": "x z"}), Record("b", {})]
TEXTS = ["x y , 5 .", "y y x z", "x z . x 5 y", "z x y x .", "y , x"]
EXHAUSTIVE = PublishedSettings(
    word_iterations=1, field_iterations=1, record_iterations=1, k=1000, beam=1e6, field_words=2
)


def random_writer(seed, **changes):
    rng = np.random.default_rng(seed)
    settings = replace(EXHAUSTIVE, lm_order=1 + seed % 4, null_record=seed % 5 == 0)
    examples = [Example("", RECORDS, [text]) for text in TEXTS]
    writer = PublishedGenerator.train(Training(examples, [], SCHEMA, Tokeniser()), settings).writer
    estimator = Estimator(writer.grammar.inventory, settings, np.zeros(1, int))
    counts = Parameters(*(rng.random(table.shape) ** 3 for table in estimator.zeros()))
    grammar = replace(writer.grammar, parameters=estimator.maximise(counts, Stage(True, True)))
    example = Example("", [RECORDS[i] for i in rng.choice(len(RECORDS), 2, replace=False)])
    writer = replace(writer, grammar=grammar, **changes)
    return writer, writer.search([example])


def derivations(writer, search, length):
    """The steps and the grammar's log probability of every derivation that uses no value twice."""
    rules, first = writer.grammar.log_rules, writer.grammar.inventory.first_field
    types, fields, slots, record_types = len(first) - 1, first[-1], search.inputs.slots, search.types(0)
    owners = np.repeat(np.arange(len(record_types)), np.diff(search.inputs.first_slot))
    field_of, leaves = search.values.field[slots], search.leaves.leaves

    def pieces(slot):
        for group in range(GROUPS):
            start, end = search.leaves.first[slots[slot] * GROUPS + group :][:2]
            for piece in [range(start, end)] if group == COPY else ([leaf] for leaf in range(start, end)):
                if piece:
                    yield group, piece

    def grow(steps, log_p, used, ended):
        last = steps[-1][0] if steps else None
        previous = record_types[owners[last]] if steps else types
        stop = rules[field_of[last], 0] if steps else 0.0
        if len(steps) == length:
            yield np.array(steps, STEP), log_p + stop + rules[fields + types + previous, 0]
        for slot in range(len(slots) if len(steps) < length else 0):
            t = record_types[owners[slot]]
            column, worded = 1 + field_of[slot] - first[t], search.values.column[slots[slot]] >= types
            entry = (
                rules[fields + types + previous, 1 + t] - math.log(record_types.count(t)) + rules[fields + t, column]
            )
            moves = [] if slot in used else [(NEW_RECORD, stop + entry)]
            if not ended and slot == last and any(group == PLAIN for group, _ in pieces(slot)):
                moves.append((CONTINUED, 0.0))
            elif not ended and slot != last and owners[slot] == owners[last] and slot not in used:
                moves.append((NEW_FIELD, rules[field_of[last], column]))
            for opens, weight in moves:
                for group, piece in pieces(slot):
                    states = leaves["states"][piece[0]]
                    if not (states and slot in used):
                        more = [(slot, opens if leaf == piece[0] else CONTINUED, leaf) for leaf in piece]
                        score = log_p + weight + leaves["log_p"][piece].sum()
                        taken = used | {slot} if states or worded else used
                        yield from grow(steps + more, score, taken, group not in (PLAIN, COPY))

    return list(grow([], 0.0, frozenset(), True))


def best_by_text(writer, search, length, extra=lambda found: 0.0):
    best = {}
    for steps, log_p in derivations(writer, search, length):
        found = Found(log_p, steps)
        text = tuple(search.words(found))
        best[text] = max(best.get(text, -math.inf), log_p + extra(found))
    scored = {text: score + writer.lm.score(map(for_lm, text)) for text, score in best.items()}
    return sorted(scored.items(), key=lambda pair: -pair[1])


def decoded(writer, search, length, n=1):
    found = search.best(writer.scorer, 0, writer.markov(search.types(0)), length, 0.0, n)
    return [(tuple(search.words(one)), one.score) for one in found]


@pytest.mark.parametrize("seed", range(10))
def test_a_large_k_finds_the_exact_best_texts_under_the_lm(seed):
    writer, search = random_writer(seed)
    expected, found = best_by_text(writer, search, 3), decoded(writer, search, 3, 5)
    assert [score for _, score in found] == pytest.approx([score for _, score in expected[:5]], abs=1e-5)
    assert all(dict(expected)[text] == pytest.approx(score, abs=1e-5) for text, score in found)
    assert len({text for text, _ in found}) == 5


@pytest.mark.parametrize("level", [features.ALIGN, features.LEX, features.STR])
@pytest.mark.parametrize("seed", range(2))
def test_features_at_inner_nodes_add_up_to_those_of_the_whole_derivation(seed, level):
    weights = features.Weights(np.random.default_rng(seed).normal(size=features.SIZE), level)
    writer, search = random_writer(seed + 1, weights=weights)

    def extra(found):
        words = oracle.derivation(search, found)
        return features.visit(weights, 0.0, writer.grammar.inventory.first_field, words, perceptron.padded(words))

    assert decoded(writer, search, 3)[0][1] == pytest.approx(best_by_text(writer, search, 3, extra)[0][1], abs=1e-5)


@pytest.mark.parametrize("seed", range(1, 4))
def test_the_dmv_scores_every_join(seed):
    dmv = DependencyModel.learn([Example("", RECORDS, [text]) for text in TEXTS], Tokeniser(), 2)
    writer, search = random_writer(seed, dmv=dmv, dmv_weight=0.7)

    def extra(found):
        tokens = search.words(found)
        tags, p_lm, gain = dmv.tag(tokens), np.exp(writer.lm.log_probabilities(map(for_lm, tokens))), 0.0
        for head, *others in np.split(np.arange(len(tags)), np.flatnonzero(found.steps["opens"] == NEW_RECORD)[1:]):
            for word in others:
                p_dep, governs = join(dmv.tables, tags[head], tags[word], word == head + 1)
                gain += math.log((0.3 * p_lm[word] + 0.7 * p_dep) / p_lm[word])
                head = head if governs else word
        return gain

    assert decoded(writer, search, 3)[0][1] == pytest.approx(best_by_text(writer, search, 3, extra)[0][1], abs=1e-5)


@pytest.mark.parametrize("seed", range(1, 5))
def test_an_automaton_fixes_the_order_the_full_stops_and_the_likely_lengths(seed):
    writer, search = random_writer(seed)
    plan = records.sequence([records.CLOSED, records.OPEN])
    for first_length in (1, 4):
        plan.arcs["words"], plan.arcs["stiffness"] = (first_length, 5 - first_length), 100
        (found,) = search.best(writer.scorer, 0, plan, 5, 0.0, 1)
        assert [span.record for span in search.spans(found) for _ in range(span.start, span.end)] == (
            [0] * first_length + [1] * (5 - first_length)
        )
        stops = [i for i, token in enumerate(search.words(found)) if token == "."]
        assert stops == [first_length - 1]


def test_the_nearest_length_is_taken_when_no_text_has_the_right_one():
    writer, search = random_writer(1)
    (found,) = search.best(writer.scorer, 0, records.sequence([records.EITHER] * 2), 1, 0.0, 1)
    assert len(found.steps) in (2, 3)


def test_the_whole_parse_decides_between_texts_that_score_alike():
    dmv = DependencyModel.learn([Example("", RECORDS, ["x y z"])] * 9, Tokeniser(), 5)
    writer, _ = random_writer(1, dmv=dmv, dmv_weight=0.1)
    search = SimpleNamespace(words=lambda found: found.steps)
    found = [Found(-3.0, ["z", "z", "x"]), Found(-3.01, ["x", "y", "z"])]
    assert writer._best_parsed(search, found) is found[1]
    assert replace(writer, dmv_weight=0.0)._best_parsed(search, found) is found[0]
