import math
from collections import Counter, defaultdict
from itertools import pairwise, product

import nltk
import pytest
from hypothesis import given
from hypothesis import strategies as st

from c2t.errors import C2TError
from grammars.plans.chain import type_chain
from grammars.plans.grammar import Usage
from grammars.plans.pcfg import Pcfg
from grammars.plans.pcfg_text import read_pcfg, write_pcfg
from grammars.plans.search import PlanSearch
from grammars.plans.symbols import STOP, terminal, to_string

A, B = terminal("a"), terminal("b")
USAGE = {"a": Usage(3, 1, [1]), "b": Usage(5, 2, [1])}


@st.composite
def grammars(draw):
    """Ambiguous, and recursive on either side."""
    symbols = st.sampled_from([A, B, "X", "Y"])
    rules = [("D", ("X", STOP)), ("D", ("Y", STOP, "D")), ("X", ("Y",)), ("Y", (A,)), ("X", (B,))]
    rules += draw(
        st.lists(st.tuples(st.sampled_from("XY"), st.lists(symbols, min_size=2, max_size=3).map(tuple)), max_size=4)
    )
    return Pcfg.from_counts({rule: draw(st.integers(1, 5)) for rule in rules})


def derivations(grammar, longest):
    """The probability and rules of each derivation of each short string."""
    found, pending = defaultdict(list), [(("D",), 1.0, [])]
    while pending:
        form, probability, used = pending.pop()
        at = next((i for i, symbol in enumerate(form) if symbol[0] != "'"), None)
        if at is None:
            found[form].append((probability, used))
            continue
        for rule in grammar.rules:
            if rule.lhs == form[at] and len(form) + len(rule.rhs) - 1 <= longest:
                pending.append((form[:at] + rule.rhs + form[at + 1 :], probability * rule.probability, [*used, rule]))
    return found


@given(grammars())
def test_inside_and_viterbi_equal_brute_force(grammar):
    found = derivations(grammar, 4)
    for string in [(*start, STOP) for size in (1, 2, 3) for start in product([A, B, STOP], repeat=size)]:
        probabilities = [p for p, _ in found.get(string, [])]
        assert math.exp(grammar.log_probability(string)) == pytest.approx(sum(probabilities))
        parse = grammar.parse(string)
        if probabilities:
            assert parse in [used for p, used in found[string] if p == pytest.approx(max(probabilities))]
        else:
            assert parse == []


@given(grammars())
def test_em_takes_brute_force_counts_and_never_lowers_the_likelihood(grammar):
    found = derivations(grammar, 4)
    strings = {string: 1 + i % 3 for i, string in enumerate(found)}
    counts = Counter()
    for string, frequency in strings.items():
        for probability, used in found[string]:
            for rule in used:
                counts[rule[:2]] += frequency * probability / sum(p for p, _ in found[string])
    wanted = {rule[:2]: rule.probability for rule in Pcfg.from_counts(counts).rules}
    assert {rule[:2]: rule.probability for rule in grammar.refined(strings, 1)[0].rules} == pytest.approx(wanted)
    assert all(after >= before - 1e-9 for before, after in pairwise(grammar.refined(strings, 4)[1]))


@given(grammars(), st.integers(0, 2), st.integers(0, 1), st.integers(3, 12))
def test_a_wide_search_finds_just_the_plans_that_the_records_allow(grammar, a, b, length):
    found = derivations(grammar, 2 * (a + b))
    allowed = {s: sum(p for p, _ in ways) for s, ways in found.items() if s.count(A) <= a and s.count(B) <= b}
    plans = PlanSearch(grammar, USAGE, beam=1000, margin=math.inf).plans({"a": a, "b": b}, length, lambda root: 0.0)
    assert {plan.string: math.exp(plan.log_p) for plan in plans} == pytest.approx(allowed)


def test_the_search_suits_its_plan_to_the_length():
    search = PlanSearch(Pcfg.from_counts({("D", (A, STOP, "D")): 1, ("D", (A, STOP)): 1}), USAGE)
    assert [search.plans({"a": 30}, length, lambda root: 0.0)[0].string.count(A) for length in (3, 9)] == [1, 3]
    assert search.plans({"a": 30}, 60, lambda root: 0.0)[0].string.count(A) > 14


def test_the_chain_derives_plans_that_it_never_saw():
    chain = type_chain({to_string([["a", "b"]]): 5})
    seen, unseen = (chain.log_probability(to_string(plan)) for plan in ([["a", "b"]], [["b"], ["b", "a", "a"]]))
    assert -math.inf < unseen < seen < 0


@given(grammars(), st.text(min_size=1, max_size=6).filter(lambda name: name not in (".", "b")))
def test_exported_rules_read_back_here_and_in_nltk(tmp_path_factory, grammar, name):
    renamed = Pcfg(r._replace(rhs=tuple(terminal(name) if s == A else s for s in r.rhs)) for r in grammar.rules)
    path = tmp_path_factory.getbasetemp() / "exported.pcfg"
    path.write_text(write_pcfg(renamed), encoding="utf-8")
    wanted = {rule[:2]: rule.probability for rule in renamed.rules}
    assert {rule[:2]: rule.probability for rule in read_pcfg(path).rules} == pytest.approx(wanted, rel=1e-4)
    assert len(nltk.PCFG.fromstring(write_pcfg(renamed)).productions()) == len(wanted)


def test_edited_weights_are_scaled_and_dead_ends_dropped(tmp_path):
    (tmp_path / "g").write_text("\ufeffD -> 'a' '.' [0.3] | 'b' '.' [0.1]\r\nD -> X [0.6]\r\nX -> 'a' X [1]\r\n")
    assert [rule.probability for rule in read_pcfg(tmp_path / "g").rules] == pytest.approx([0.75, 0.25])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("# note\nD => 'a' [1.0]", "g:2: not a rule"),
        ("D -> 'a' '.'", "g:1: a rule must end with its weight"),
        ("D -> [1.0]", "g:1: a rule must have"),
        ("D -> SENT [1]\nSENT -> wind '.' [1]", "g:2: no rule has wind on its left"),
        ("S -> 'a' '.' [1]", "start symbol D"),
        ("", "start symbol D"),
        ("D -> X [1]\nX -> D [0.5] | 'a' '.' [0.5]", "round for ever"),
        ("D -> 'a' [1]", "must end with '.'"),
        ("D -> '.' [1]", "a sentence with no record"),
        ("D -> X '.' [1]\nX -> 'a' '.' [1]", "a sentence with no record"),
    ],
)
def test_a_faulty_grammar_is_refused_with_its_cause(tmp_path, text, message):
    (tmp_path / "g").write_text(text)
    with pytest.raises(C2TError, match=message):
        read_pcfg(tmp_path / "g")
