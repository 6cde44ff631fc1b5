import re
from concurrent.futures import ThreadPoolExecutor

import pytest

import c2t
from c2t.errors import C2TError
from c2t.records import Example, Record
from c2t.style import Style


def fields(generation):
    return [span.field for span in generation.spans]


def test_a_plan_fixes_what_is_said_and_in_which_order(model, changed):
    plan = [[(0, "town"), (0, "bedrooms")], [(0, "price")], [(0, "acres")]]
    generation = model.generate([changed(plan=plan)])[0]
    assert fields(generation) == ["town", "bedrooms", "price", "acres"]
    assert generation.plan == plan


def test_the_plan_of_an_aligned_text_gives_its_values_back(model, cabins):
    aligned = model.align(cabins[240:250])
    planned = [Example(x.id, x.records, plan=found.plan) for x, found in zip(cabins[240:250], aligned, strict=True)]
    assert list(map(fields, model.generate(planned))) == list(map(fields, aligned))


def test_n_best_texts_differ_in_their_phrases(model, changed):
    texts = [generation.text for generation in model.n_best([changed()], 4)[0]]
    assert len(set(texts)) == 4 and texts[0] == model.generate([changed()])[0].text
    assert len({text.split()[0] for text in texts}) > 1


def test_the_search_avoids_banned_phrases_and_keeps_the_facts(model, changed):
    for banned, other in (("it costs", "The price is"), ("the price", "It costs")):
        assert other in model.generate([changed()], style=Style(ban=(banned,)))[0].text


def test_a_capped_text_is_made_of_whole_sentences(model, changed):
    generation = model.generate([changed()], style=Style(max_characters=70, require=("price",)))[0]
    assert len(generation.text) <= 70 and generation.text.endswith(".") and "price" in fields(generation)


def test_a_sentence_is_never_cut_short_to_fit(model, changed):
    text = model.generate([changed(bedrooms=None)])[0].text
    assert not re.search(r"(cabin in|^In) \w+( Bay)?\.", text) and changed().records[0].fields["town"] in text


def test_an_input_that_no_rule_fits_is_still_stated(model):
    assert "Nessie" in model.generate([Example("x", [Record("boat", {"name": "Nessie"})])])[0].text


def test_phrases_name_the_rows_that_they_came_from(model, cabins):
    texts = {example.id: example.text[0] for example in cabins}
    phrase = next(phrase for phrase in model.part().system.phrases() if phrase.text.startswith("It costs"))
    assert phrase.count > 50 and all("It costs" in texts[row] for row in phrase.rows)


def test_a_saved_model_writes_the_same_from_several_threads(model, cabins, tmp_path):
    model.save(tmp_path)
    loaded = c2t.load(tmp_path)
    with ThreadPoolExecutor(4) as pool:
        alone = [texts[0] for texts in pool.map(lambda example: loaded.generate([example]), cabins[240:])]
    assert alone == model.generate(cabins[240:])


def test_the_published_models_score_on_top(cabins, tmp_path):
    c2t.train(cabins[:80], settings={"plan": "rst", "dmv": True, "rerank": True}).save(tmp_path)
    generation = c2t.load(tmp_path).generate(cabins[250:251])[0]
    assert "price" in generation.details["plan_tree"]
    assert [word["head"] for word in generation.details["dependencies"]].count(-1) == generation.text.count(".")


def test_a_setting_of_the_other_grammar_is_refused(cabins):
    with pytest.raises(C2TError, match="--preset paper"):
        c2t.train(cabins[:5], settings={"k": 10})


@pytest.mark.parametrize("size", [1, 2, 6])
def test_a_handful_of_examples_gives_a_true_text(cabins, changed, size):
    text = c2t.train(cabins[:size]).generate([changed(town="Quarn")])[0].text
    assert "Quarn" in text and cabins[0].records[0].fields["town"] not in text.replace(
        changed().records[0].fields["ferry from"], ""
    )
