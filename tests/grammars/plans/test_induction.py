import math
from xml.etree import ElementTree

import networkx
import nltk
import pytest
from hypothesis import given
from hypothesis import strategies as st

from c2t.errors import C2TError
from c2t.generation import TokenSpan
from c2t.records import Example, Record
from c2t.tokens import Tokeniser
from grammars.plans.documents import document
from grammars.plans.drawing import graphml, svg
from grammars.plans.grammar import PlanGrammar
from grammars.plans.held_out import fit_of
from grammars.plans.induction import induce
from grammars.plans.pcfg_text import write_pcfg
from grammars.plans.settings import PlanSettings
from grammars.plans.symbols import to_string
from grammars.plans.trees import CONTEXTS

TOKENISER = Tokeniser()
PLANS = st.lists(
    st.lists(st.sampled_from(["sky", "high wind", "降水"]), min_size=1, max_size=3), min_size=1, max_size=3
)


def planned(sentences, name="d"):
    """A document with two words for each record."""
    records, tokens, spans = [], [], []
    for sentence in sentences:
        for record_type in sentence:
            spans.append(TokenSpan(len(tokens), len(tokens) + 2, len(records), "n"))
            tokens += ["word", str(len(records))]
            records.append(Record(record_type, {"n": len(records)}))
        tokens.append(".")
    return document(Example(name, records), tokens, spans, TOKENISER)


def read_off(text, records, spans, alignment=None, by_field=False):
    example = Example("d", records, [text], alignment)
    return document(example, text.split(), [TokenSpan(*span) for span in spans], TOKENISER, by_field)


SKY, WIND, OK = Record("sky", {"cover": 1}), Record("wind", {"speed": 5}), Record("click", {"name": "ok"})


def test_a_record_is_planned_once_where_its_value_stands():
    found = read_off(
        "today is clear . wind 5 .", [SKY, WIND], [(0, 2, 1, None), (2, 4, 0, "cover"), (4, 7, 1, "speed")]
    )
    assert found.sentences == [["sky"], ["wind"]]
    assert [(unit.start, unit.end) for sentence in found.units for unit in sentence] == [(0, 4), (4, 7)]


def test_a_lone_mark_joins_its_neighbour():
    assert read_off("clear .", [SKY, WIND], [(0, 1, 0, "cover"), (1, 2, 1, "speed")]).sentences == [["sky"]]


def test_equal_records_share_their_mentions():
    spans = [(0, 1, 1, "name"), (1, 3, 1, "name"), (3, 5, 1, "name")]
    found = read_off("ok ok . ok .", [OK, OK], spans)
    assert [[unit.rank for unit in sentence] for sentence in found.units] == [[0, 0]]


def test_the_corpus_says_what_is_mentioned_and_the_spans_say_where():
    spans = [(0, 1, 0, "cover"), (1, 4, 1, "speed")]
    assert read_off("clear wind 5 .", [SKY, WIND, OK], spans, [[1, 2, 0]]).sentences == [["sky", "wind", "click"]]
    assert read_off("clear wind 5 .", [SKY, WIND, OK], spans, [[2], [1]]).sentences == [["sky", "wind"]]


def test_a_flat_row_is_planned_by_field():
    spans = [(0, 1, 0, "name"), (1, 2, 0, None), (3, 4, 0, "price")]
    row = Record("row", {"name": "Rose", "price": 5})
    assert read_off("Rose sells . 5 .", [row], spans, by_field=True).sentences == [["name"], ["price"]]


@pytest.mark.parametrize("kind", ["rse", "rst"])
@given(st.lists(PLANS, min_size=1, max_size=3), st.sampled_from(CONTEXTS))
def test_a_grammar_derives_its_training_plans_and_nltk_reads_it(kind, plans, context):
    learnt = induce([planned(plan) for plan in plans], PlanSettings(plan=kind, plan_context=context))
    grammar = PlanGrammar.restore(learnt.state())
    assert nltk.PCFG.fromstring(write_pcfg(grammar.rules)).start().symbol() == "D"
    for plan in plans:
        assert grammar.rules.log_probability(to_string(plan)) > -math.inf
        assert nltk.Tree.fromstring(grammar.tree(plan)).leaves() == [t.replace(" ", "_") for s in plan for t in s]


@pytest.mark.parametrize("kind", ["rse", "rst"])
def test_whole_plans_have_their_relative_frequencies(kind):
    plans = [[["a"], ["b", "c"]]] * 3 + [[["a", "b"], ["c"]]]
    rules = induce([planned(plan) for plan in plans], PlanSettings(plan=kind, plan_context="whole")).rules
    assert [math.exp(rules.log_probability(to_string(plan))) for plan in plans[2:]] == pytest.approx([0.75, 0.25])


def test_held_out_plans_choose_a_context_that_sees_far_enough():
    plans = [[["a"], ["x"], ["x"], ["b"]], [["c"], ["x"], ["x"], ["d"]]] * 20
    grammar = induce([planned(plan) for plan in plans], PlanSettings(plan="rse"))
    assert grammar.statistics.context == "whole"
    assert grammar.statistics.fits["whole"].log_likelihood == pytest.approx(math.log(0.5), abs=0.05)
    unseen = [["a"], ["x"], ["x"], ["d"]]
    assert fit_of(grammar, [to_string(plans[0]), to_string(unseen)]).coverage == 0.5
    assert -math.inf < grammar.log_probability([["new"]]) < grammar.log_probability(plans[0])
    assert -math.inf < grammar.log_probability([]) < grammar.log_probability(plans[0])


def test_plans_that_never_recur_have_no_held_out_coverage():
    grammar = induce([planned([["a"] * n]) for n in range(1, 8)], PlanSettings(plan="rse"))
    assert {fit.coverage for fit in grammar.statistics.fits.values()} == {0}


def test_a_plan_too_long_to_parse_is_left_out(caplog):
    long, settings = planned([["a"]] * 51, "saga"), PlanSettings(plan="rse")
    assert induce([long, planned([["a"]])], settings).statistics.documents == 1
    assert "saga" in caplog.text
    with pytest.raises(C2TError, match="at most 50 sentences"):
        induce([long], settings)


def test_a_root_rule_knows_the_lengths_of_its_texts():
    grammar = induce([planned([["a"]]), planned([["b"] * 9])] * 9, PlanSettings(plan="rse"))
    assert grammar.log_length_ratio(("SENT<a>",), 3) > 0 > grammar.log_length_ratio(("SENT<a>",), 19)
    assert grammar.log_length_ratio(("other",), 3) == 0


def test_the_users_tree_replaces_the_parsers(tmp_path):
    settings = PlanSettings(plan="rst", plan_trees=str(tmp_path))
    documents = [planned([["a", "b"], ["c"]], "one")]
    with pytest.raises(C2TError, match=r"one\.dis"):
        induce(documents, settings)
    (tmp_path / "one.txt").write_text("(my.cause-SN (aim-NS (EDU Word 0) (x-NN (EDU word) (EDU 1.))) (EDU Word 2.))")
    assert induce(documents, settings).tree([["a", "b"], ["c"]]) == "(D (my_cause-SN (aim-NS a b) (SENT c)))"
    (tmp_path / "one.txt").write_text("(cause-SN (EDU other) (EDU words))")
    with pytest.raises(C2TError, match="not the text of example one"):
        induce(documents, settings)


def test_an_edited_grammar_is_refined_by_em(tmp_path):
    (tmp_path / "g").write_text("D -> 'a' '.' [0.5] | 'b' '.' [0.5]")
    documents = [planned([[name]]) for name in "aaabc"]
    grammar = induce(documents, PlanSettings(plan="rse", plan_grammar=str(tmp_path / "g"), plan_em=1))
    assert [rule.probability for rule in grammar.rules.rules] == [0.75, 0.25]


def test_drawings_keep_names_as_text():
    name = "<b>&'\x01"
    grammar = induce([planned([[name, "b"]])], PlanSettings(plan="rse"))
    drawn = ElementTree.fromstring(svg(grammar.nodes([[name, "b"]]), "<script>"))
    assert [text.text for text in drawn.findall("{*}text")] == ["D", "SENT", "<b>&' ", "b", "<script>"]
    graph = networkx.parse_graphml(graphml(grammar.rules))
    assert {data["label"] for _, data in graph.nodes(data=True) if data["kind"] == "terminal"} == {"<b>&' ", "b", "."}
