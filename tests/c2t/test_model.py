from concurrent.futures import ThreadPoolExecutor

import pytest

import c2t
from c2t import C2TError, sample

EXAMPLES = sample.examples(24)


@pytest.fixture(scope="module")
def model():
    return c2t.train(EXAMPLES[:20], "retrieval")


def test_a_loaded_model_writes_what_the_trained_one_wrote_also_from_threads(model, tmp_path):
    model.save(tmp_path)
    loaded = c2t.load(tmp_path)
    with ThreadPoolExecutor(4) as pool:
        texts = [text for [text] in pool.map(lambda example: loaded.generate([example]), EXAMPLES[20:])]
    assert texts == model.generate(EXAMPLES[20:])


def test_a_loaded_model_saves_the_same_bytes(model, tmp_path):
    model.save(tmp_path / "a")
    c2t.load(tmp_path / "a").save(tmp_path / "b")
    assert len({(tmp_path / name / "retrieval.safetensors").read_bytes() for name in "ab"}) == 1


def test_variants_lie_side_by_side_and_must_be_named(model, tmp_path):
    model.save(tmp_path)
    c2t.train(EXAMPLES[:2], "retrieval", name="small", settings={"neighbours": 1}).save(tmp_path)
    loaded = c2t.load(tmp_path)
    assert loaded.descriptions["small"].settings["neighbours"] == 1
    assert loaded.generate(EXAMPLES[20:], "retrieval") != loaded.generate(EXAMPLES[20:], "small")
    with pytest.raises(C2TError, match=r"name a system: .* holds retrieval, small"):
        loaded.generate(EXAMPLES)
    with pytest.raises(C2TError, match="did you mean 'small'"):
        loaded.generate(EXAMPLES, "smal")


def test_the_n_best_differ_and_start_with_the_best(model):
    [texts] = model.n_best(EXAMPLES[-1:], 3)
    assert len({one.text for one in texts}) == 3
    assert texts[0] == model.generate(EXAMPLES[-1:])[0]


def test_no_examples_give_no_texts(model):
    assert model.generate(iter(())) == []


def test_what_a_system_cannot_do_is_refused(model):
    with pytest.raises(C2TError, match="1 or more"):
        model.n_best(EXAMPLES, 0)
    with pytest.raises(C2TError, match="cannot align"):
        model.align(EXAMPLES)
