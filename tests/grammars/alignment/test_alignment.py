import math
import pickle
from collections import Counter
from itertools import pairwise, product

import numpy as np
import pytest

from c2t import sample
from c2t.errors import C2TError
from c2t.records import Example, Record
from c2t.schema import Schema
from c2t.tokens import Tokeniser
from grammars.alignment import em, inventory
from grammars.alignment.chart import CONTINUED, NEW_FIELD, NEW_RECORD
from grammars.alignment.emission import rounded
from grammars.alignment.encoding import Encoder
from grammars.alignment.inventory import Inventory
from grammars.alignment.model import AlignmentGrammar, best_steps, encode, references
from grammars.alignment.parameters import Estimator, Parameters, Stage
from grammars.alignment.settings import AlignmentSettings
from grammars.engine.hypergraph import from_edges
from grammars.engine.inside_outside import inside

SCHEMA = Schema({"a": {"n": "number", "c": "category"}, "b": {"s": "string", "y": "symbol"}})
RECORDS = [
    Record("a", {"n": -7}),
    Record("a", {"n": 0, "c": "u"}),
    Record("a", {"c": "v"}),
    Record("b", {"s": "x y x"}),
    Record("b", {"y": "y"}),
]
WORDS = ["x", "y", ",", "-5", "-7", "0", "2"]
PLAIN = Tokeniser()


def random_case(seed):
    """A short text about two records, under random parameters."""
    rng = np.random.default_rng(seed)
    example = Example("", [RECORDS[i] for i in rng.choice(len(RECORDS), 2)])
    text = [WORDS[i] for i in rng.choice(len(WORDS), rng.integers(1, 4))]
    settings = AlignmentSettings(null_record=seed % 3 == 0)
    known = Inventory.learn([Example("", RECORDS)], [WORDS], SCHEMA, settings.null_record)
    encoder = Encoder(known, PLAIN)
    (shard,) = encode(encoder, [example], [text])
    estimator = Estimator(known, settings, em.number_bigrams([shard], len(known.words), len(known.fields)))
    p = estimator.maximise(Parameters(*(rng.random(table.shape) for table in estimator.zeros())), Stage(True, True))
    return p, encoder, shard, text


def ways_to_write(encoder, value, token, bigram):
    """Each way for a value to write a token, as the parameters that it multiplies."""
    field, column, number = encoder.fields[value], encoder.columns[value], encoder.numbers[value]
    word, own = encoder.inventory.word_ids[token], [("sources", (field, 1))]
    ways = [[("sources", (field, 0)), ("generic", word)]]
    if column >= 0:
        ways.append([*own, ("words", (word, column))])
    elif math.isnan(number):
        ways += [own] * encoder.copies[value].count(token)
    elif token[-1].isdigit():
        v, written = int(number), int(token)
        exact = v, -(-v // 5) * 5, v // 5 * 5, (v + 2) // 5 * 5
        ways += [[*own, ("methods", (field, method))] for method in range(4) if exact[method] == written]
        if written != v:
            side = int(written < v)
            noise = [("noise", (field, side, 0))] + [("noise", (field, side, 1))] * (abs(written - v) - 1)
            ways.append([*own, ("methods", (field, 4 + side)), *noise])
    return [[*way, ("bigrams", (bigram, field))] for way in ways]


def derivations(encoder, shard, text, segments):
    """Every choice of a slot for each word and of what begins with it: its steps, its 1/n_t, and its chain rules."""
    first, slots = shard.first_field, shard.inputs.slots
    types, fields = len(first) - 1, first[-1]
    records = np.repeat(np.arange(len(shard.inputs.position)), np.diff(shard.inputs.first_slot))
    record_types = slots[shard.inputs.first_slot[:-1]]
    for steps in product(product(range(len(slots)), (CONTINUED, NEW_FIELD, NEW_RECORD)), repeat=len(text)):
        rules, share, last, previous = [], 1.0, None, types
        for i, (slot, opens) in enumerate(steps):
            t, field = record_types[records[slot]], encoder.fields[slots[slot]]
            if opens == NEW_RECORD:
                rules += [] if last is None else [(encoder.fields[slots[last]], 0)]
                rules += [(fields + types + previous, 1 + t), (fields + t, 1 + field - first[t])]
                share /= (record_types == t).sum()
            elif i == 0 or not segments or text[i - 1] == "," or records[slot] != records[last]:
                break
            elif opens == NEW_FIELD:
                rules.append((encoder.fields[slots[last]], 1 + field - first[t]))
            elif slot != last:
                break
            last, previous = slot, t
        else:
            rules += [(encoder.fields[slots[last]], 0), (fields + types + previous, 0)]
            yield steps, share, [("rules", rule) for rule in rules]


def brute_force(p, encoder, shard, text, segments=True):
    """The weight of each derivation, and the expected count of each parameter."""

    def weight(used):
        return math.prod(getattr(p, table)[index] for table, index in used)

    written = {
        (i, slot): [(way, weight(way)) for way in ways_to_write(encoder, value, token, shard.texts.bigrams[i])]
        for (i, token), (slot, value) in product(enumerate(text), enumerate(shard.inputs.slots))
    }
    weights, counts = {}, Parameters(*map(np.zeros_like, p))
    for steps, share, rules in derivations(encoder, shard, text, segments):
        words = [written[i, slot] for i, (slot, _) in enumerate(steps)]
        total = weights[steps] = share * weight(rules) * math.prod(sum(w for _, w in ways) for ways in words)
        shares = [(way, w / sum(w for _, w in ways)) for ways in words for way, w in ways if w]
        for used, part in [(rules, 1.0), *shares]:
            for table, index in used:
                getattr(counts, table)[index] += total * part
    return weights, Parameters(*(table / sum(weights.values()) for table in counts))


@pytest.mark.parametrize("segments", [True, False])
@pytest.mark.parametrize("seed", range(20))
def test_likelihood_and_expected_counts_equal_brute_force(seed, segments):
    p, encoder, shard, text = random_case(seed)
    weights, expected = brute_force(p, encoder, shard, text, segments)
    log_likelihood, counts = em.expected_counts(p, segments, shard)
    assert log_likelihood == pytest.approx(math.log(sum(weights.values())))
    for table, brute in zip(counts, expected, strict=True):
        np.testing.assert_allclose(table, brute, atol=1e-9)


@pytest.mark.parametrize("seed", range(20))
def test_viterbi_finds_the_best_derivation(seed):
    p, encoder, shard, text = random_case(seed)
    weights, _ = brute_force(p, encoder, shard, text)
    assert weights[tuple(best_steps(p, shard).tolist())] == pytest.approx(max(weights.values()))


def test_a_long_text_has_the_engines_inside_score():
    """With one record and one field, a word continues the field, begins it again, or begins the record again."""
    text = ["x", "y"] * 400
    examples = [Example("", [Record("a", {})])]
    grammar = AlignmentGrammar.fit(examples * 2, [text[:9], ["x"]], Schema({"a": {}}), PLAIN, AlignmentSettings())
    (field, first, after, start), words = grammar.log_rules, np.log(grammar.parameters.words[1:, 0])
    nodes = [[((), start[1] + first[1] + words[0])]]
    for i in range(1, len(text)):
        nodes.append([((i - 1,), step + words[i % 2]) for step in (0, field[1], field[0] + after[1] + first[1])])
    nodes.append([((len(text) - 1,), field[0] + after[0])])
    (shard,) = encode(Encoder(grammar.inventory, PLAIN), examples, [text])
    assert em.expected_counts(grammar.parameters, True, shard)[0] == pytest.approx(inside(from_edges(nodes))[-1])


@pytest.fixture(scope="module")
def corpus():
    examples = sample.examples(120, aligned=True)
    return examples, Schema.infer(examples), Tokeniser.learn([text for x in examples for text in x.text])


@pytest.mark.parametrize("bigrams", [False, True])
@pytest.mark.parametrize("stages", [(8, 0, 0), (0, 8, 0), (0, 0, 8)])
def test_plain_em_never_lowers_the_likelihood(corpus, stages, bigrams):
    examples, schema, tokeniser = corpus
    settings = AlignmentSettings(*stages, smoothing=0, null_record=True)
    examples, texts = references(examples[:40], tokeniser)
    known = Inventory.learn(examples, texts, schema, settings.null_record)
    shards = encode(Encoder(known, tokeniser), examples, texts)
    contexts = em.number_bigrams(shards, len(known.words), len(known.fields)) if bigrams else np.zeros(1, int)
    # The first iteration of a chain starts from weights that are no distribution.
    likelihoods = [value for value, _ in em.iterate(Estimator(known, settings, contexts), shards, settings)][1:]
    assert all(after >= before - 1e-6 for before, after in pairwise(likelihoods))
    assert likelihoods[-1] > likelihoods[0]


def test_em_finds_the_records_that_texts_mention(corpus):
    examples, schema, tokeniser = corpus
    grammar = AlignmentGrammar.learn(examples, schema, tokeniser, AlignmentSettings())
    hits = Counter()
    texts = [tokeniser.split(x.text[0]) for x in examples]
    for x, tokens, spans in zip(examples, texts, grammar.spans(examples, texts), strict=True):
        assert [at for span in spans for at in range(span.start, span.end)] == list(range(len(tokens)))
        for span, token in ((s, token) for s in spans for token in tokens[s.start : s.end]):
            if token.isdigit() and any(int(token) in record.fields.values() for record in x.records):
                hits[x.records[span.record].fields.get(span.field) == int(token)] += 1
    assert hits[True] > 4 * hits[False]


def test_training_does_not_depend_on_the_number_of_threads(corpus, monkeypatch):
    trained = []
    for threads in "13":
        monkeypatch.setenv("C2T_THREADS", threads)
        trained.append(AlignmentGrammar.learn(*corpus, AlignmentSettings(2, 1, 1, word_bigrams=True)).parameters)
    assert all(map(np.array_equal, *trained))


def test_a_shard_can_be_sent_to_another_process():
    p, _, shard, _ = random_case(1)
    assert em.expected_counts(*pickle.loads(pickle.dumps((p, True, shard))))[0] == em.expected_counts(p, True, shard)[0]


@pytest.mark.parametrize("options", [{"single_record": True}, {"single_record": True, "variational": True}])
def test_a_single_record_takes_the_whole_text(options):
    examples = [Example("", [Record("a", {"c": c}), Record("b", {"s": "x"})], [f"{c} , {c} ."]) for c in "uvuv"]
    grammar = AlignmentGrammar.learn(examples, SCHEMA, PLAIN, AlignmentSettings(**options))
    assert len({span.record for span in grammar.spans(examples, [["u", "x", "v"]] * 4)[0]}) == 1


def test_words_and_records_unseen_in_training_are_aligned():
    examples = [Example("", [Record("b", {"s": name})], [f"go to {name}"]) for name in ("x", "y z", "w")]
    grammar = AlignmentGrammar.learn(examples, SCHEMA, PLAIN, AlignmentSettings())
    new = [Example("", [Record("?", {}), Record("b", {"s": "New Place", "?": 1})]), Example("", [Record("?", {})])]
    texts = [["go", "to", "new", "place"], ["go"]]
    assert grammar.spans(new, texts) == [[(0, 2, 1, None, ()), (2, 4, 1, "s", ())], []]


def test_the_rarest_categories_are_copied_when_the_table_is_full(monkeypatch):
    monkeypatch.setattr(inventory, "LARGEST_TABLE", 3)
    examples = [Example("", [Record("a", {"c": c})]) for c in ("u", "u", "far_off")]
    encoder = Encoder(Inventory.learn(examples, [["x", "y"]], SCHEMA, False), PLAIN)
    encoder.inputs(examples)
    assert encoder.copies[-2:] == [[], ["far", "off"]]


@pytest.mark.parametrize(
    ("number", "forms"), [(-7, [-7, -5, -10, -5]), (-8, [-8, -5, -10, -10]), (13, [13, 15, 10, 15])]
)
def test_rounding_holds_for_negative_numbers(number, forms):
    assert [rounded(number, method) for method in range(4)] == forms


def test_no_iterations_is_refused(corpus):
    with pytest.raises(C2TError, match="cannot all be 0"):
        AlignmentGrammar.learn(*corpus, AlignmentSettings(0, 0, 0))


def test_a_text_past_the_limit_is_refused():
    wide = Example("wide", [Record("r", {f"f{i}": i for i in range(500)})], ["word " * 1000])
    with pytest.raises(C2TError, match="example wide: aligning the text would take 251,001,000 steps"):
        AlignmentGrammar.learn([wide], Schema.infer([wide]), PLAIN, AlignmentSettings())
