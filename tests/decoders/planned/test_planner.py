import math

import nltk
import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec import structs

import c2t
from c2t import sample
from c2t.errors import C2TError
from c2t.records import Example, Record
from grammars.plans.lattice import Slot, pack

TRAINING, NEW = sample.examples(100), sample.examples(6, seed=1)


def trained(examples=TRAINING, **settings):
    return c2t.train(examples, preset="paper", settings=settings)


@pytest.fixture(scope="module", params=["rse", "rst"])
def model(request):
    return trained(plan=request.param)


def paths(lattice, state=0):
    if lattice.final[state] > -math.inf:
        yield (), lattice.final[state]
    for arc in range(lattice.first_arc[state], lattice.first_arc[state + 1]):
        assert lattice.target[arc] > state
        for rest, weight in paths(lattice, lattice.target[arc]):
            yield ((lattice.record[arc], lattice.closes[arc]), *rest), lattice.log_p[arc] + weight


STEPS = st.lists(st.tuples(st.integers(0, 2), st.booleans()), min_size=1, max_size=4).map(tuple)


@given(st.dictionaries(STEPS, st.floats(-9, 0), min_size=1, max_size=8))
def test_a_lattice_holds_just_its_plans_with_their_weights(plans):
    slots = [([Slot(((record, 0.0),), closes) for record, closes in plan], weight) for plan, weight in plans.items()]
    assert dict(paths(pack(slots))) == pytest.approx(plans)


def test_no_plan_uses_a_record_twice(model):
    planner = model.part().system.writer.planner
    for example in NEW:
        for length in (5, 40, 200):
            for path, _ in paths(planner.lattice(example, length)):
                assert len({record for record, _ in path}) == len(path)


def test_a_text_has_the_tree_of_its_plan_and_survives_saving(model, tmp_path):
    model.save(tmp_path)
    texts = model.generate(NEW)
    assert c2t.load(tmp_path).generate(NEW) == texts
    for example, text in zip(NEW, texts, strict=True):
        records = [record for sentence in text.plan for record in sentence]
        assert len(set(records)) == len(records) > 1
        assert text.text.endswith(".")
        assert nltk.Tree.fromstring(text.details["plan_tree"]).leaves() == [example.records[r].type for r in records]


def test_an_input_that_no_stored_plan_fits_gets_a_text(model):
    for record in NEW[0].records:
        text = model.generate([structs.replace(NEW[0], records=[record])])[0]
        assert text.text and nltk.Tree.fromstring(text.details["plan_tree"]).leaves() == [record.type]


@pytest.mark.parametrize("preset", ["paper", "default"])
def test_an_edited_grammar_decides_the_plan(tmp_path, preset):
    first, second = (record.type for record in NEW[0].records[:2])
    (tmp_path / "g.pcfg").write_text(f"D -> '{second}' '.' Then [1.0]\nThen -> '{first}' '.' [1.0]")
    settings = {"plan": "rse", "plan_grammar": str(tmp_path / "g.pcfg")}
    text = c2t.train(TRAINING, preset=preset, settings=settings).generate(NEW[:1])[0]
    assert text.plan == [[1], [0]]
    assert text.details["plan_tree"] == f"(D {second} (Then {first}))"


def test_the_record_of_a_type_is_chosen_by_its_place_in_the_input():
    def keys(*names):
        records = [Record("key", {"name": name}, kinds={"name": "string"}) for name in names]
        return Example("", records, [f"press {names[1]} ."])

    model = trained([keys(f"k{i}", f"k{i + 1}", f"k{i + 2}") for i in range(30)], plan="rse")
    assert model.generate([keys("k5", "k9", "k2")])[0].text == "press k9 ."


def test_values_decide_what_is_mentioned():
    def day(gust, rain):
        records = [Record("gust", {"speed": gust}), Record("rain", {"depth": rain})]
        return Example("", records, [f"gusts reach {gust} ." if gust else f"rain totals {rain} ."])

    days = [one for n in range(20, 40) for one in (day(n, 0), day(0, n))]
    assert [text.spans[0].record for text in trained(days, plan="rse").generate(days[:2])] == [0, 1]
    first, second = trained(days, plan="rse", plan_values=False).generate(days[:2])
    assert first.spans[0].record == second.spans[0].record


def test_plan_settings_without_a_plan_grammar_are_refused():
    with pytest.raises(C2TError, match="add --plan rse"):
        trained(plan_grammar="g.pcfg")
