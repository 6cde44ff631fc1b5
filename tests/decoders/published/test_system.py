from dataclasses import replace

import pytest
from msgspec import structs

import c2t
from c2t import C2TError, Example, Record, sample
from c2t.facts.numbers import numeral
from c2t.tokens import key
from decoders.published import oracle, search
from grammars.alignment.emission import rounded
from grammars.alignment.model import references
from grammars.lm.arpa import write_arpa
from grammars.lm.external import KenLM
from grammars.lm.model import LanguageModel

CITIES = ["oslo", "lima", "rome", "kyiv", "bern"]


def paper(examples, **settings):
    return c2t.train(examples, preset="paper", settings=settings)


def writer_of(model):
    return model.part().system.writer


def trip(origin, target, fare):
    records = [Record("route", {"from": f"c_{origin}", "to": f"c_{target}"}), Record("price", {"fare": fare})]
    return Example(f"{origin}-{target}", records, [f"fly from {origin} to {target} . it costs {fare} euros ."])


@pytest.fixture(scope="module")
def trips():
    pairs = [(a, b) for a in CITIES for b in CITIES if a != b] * 5
    return [trip(a, b, 11 + 5 * i) for i, (a, b) in enumerate(pairs)]


@pytest.fixture(scope="module")
def flights(trips):
    return paper(trips)


@pytest.fixture(scope="module")
def examples():
    return sample.examples(90)


@pytest.fixture(scope="module")
def model(examples):
    return paper(examples[:80])


@pytest.mark.parametrize("fare", [0, -7, 1234, 2.5])
def test_a_number_is_written_whatever_its_sign_or_size(flights, fare):
    (text,) = flights.generate([trip("oslo", "rome", fare)])
    assert f"it costs {fare} euros" in text.text
    assert any(s.field == "fare" and str(fare) in text.text[s.start : s.end] for s in text.spans)


def test_an_unseen_category_is_offered_as_a_copy(flights):
    assert {"new", "town"} <= set(writer_of(flights).search([trip("oslo", "new_town", 5)]).tokens)


def test_no_text_has_a_number_that_its_input_lacks(model, examples):
    checked = 0
    for example, text in zip(examples[80:], model.generate(examples[80:]), strict=True):
        for span in text.spans:
            value = example.records[span.record].fields.get(span.field)
            for token in writer_of(model).grammar.tokeniser.split(text.text[span.start : span.end]):
                if (number := numeral(key(token))) is not None:
                    checked += 1
                    forms = [rounded(value, method) for method in range(4)] if type(value) in (int, float) else []
                    assert number in forms or key(token) in str(value)
    assert checked


def test_n_best_lists_differ_and_begin_with_the_best(model, examples):
    for best, texts in zip(model.generate(examples[80:84]), model.n_best(examples[80:84], 5), strict=True):
        assert texts[0] == best
        assert len({text.text for text in texts}) == len(texts) > 1
        assert [text.score for text in texts] == sorted((text.score for text in texts), reverse=True)


def test_a_text_does_not_depend_on_the_others_in_its_call(model, examples):
    assert model.generate(examples[80:]) == [model.generate([example])[0] for example in examples[80:]]


def test_one_best_without_the_lm_repeats_the_likeliest_words(trips, flights):
    inputs = trips[:20]
    one_best, k_best = (m.generate(inputs) for m in (paper(trips, k=1, lm_weight=0), flights))
    worse, better = c2t.evaluate({"one": one_best, "k": k_best}, inputs, resamples=0)
    assert better["bleu"] > worse["bleu"] + 30


def test_a_users_plan_fixes_the_records_their_order_and_their_fields(flights):
    (text,) = flights.generate([structs.replace(trip("oslo", "rome", 5), plan=[[1], [(0, "to")]])])
    assert text.plan == [[1], [0]]
    assert "from" not in {span.field for span in text.spans}


def test_alignment_traces_the_texts_own_characters(flights):
    (aligned,) = flights.align([trip("lima", "bern", 99)])
    assert any((s.record, s.field) == (1, "fare") and "99" in aligned.text[s.start : s.end] for s in aligned.spans)


@pytest.mark.parametrize(
    ("settings", "detail"),
    [({"dmv": True, "rerank": True, "rerank_epochs": 2}, "dependencies"), ({"plan": "rse"}, "plan_tree")],
)
def test_options_survive_the_model_folder(trips, tmp_path, settings, detail):
    trained = paper(trips, **settings)
    trained.save(tmp_path)
    texts = c2t.load(tmp_path).generate(trips[:3])
    assert texts == trained.generate(trips[:3])
    assert all(text.details[detail] for text in texts)


def test_an_oracle_has_the_score_that_the_search_gives_it(flights, trips):
    writer = writer_of(flights)
    inputs, texts = references(trips[:20], writer.grammar.tokeniser)
    searched, compared = writer.search(inputs), 0
    for index, words, score in oracle.oracles_of(writer, searched, texts):
        (found,) = searched.best(writer.scorer, index, writer.markov(searched.types(index)), len(words), 0.0, 1)
        if oracle.derivation(searched, found).tolist() == words.tolist():
            compared += 1
            assert found.score == pytest.approx(score, abs=1e-4)
    assert compared


def test_the_reranker_learns_what_the_grammar_cannot_see():
    """The order of the two records depends on a value, which the chain of types ignores."""
    examples = [
        Example(str(i), [Record("sky", {"mode": mode}), Record("wind", {})], [text])
        for i in range(60)
        for mode, text in [("c_dry", "sun shines wind blows"), ("c_wet", "wind blows rain falls")][: 1 + (i % 6 == 0)]
    ]
    base, reranked = (paper(examples, rerank=rerank, rerank_step=0.05).generate(examples[:2]) for rerank in (0, 1))
    assert [text.text for text in reranked] == [example.text[0] for example in examples[:2]]
    assert base[1].text != reranked[1].text


def test_a_users_arpa_model_decides_the_wording(tmp_path):
    examples = [Example("", [Record("r", {})], [text]) for text in ["we leave now"] * 6 + ["now we leave"] * 4]
    write_arpa(LanguageModel.train([["leave", "we", "now"]] * 50), tmp_path / "own.arpa")
    paper(examples, lm=str(tmp_path / "own.arpa"), length_slack=0).save(tmp_path / "model")
    (tmp_path / "own.arpa").unlink()
    assert c2t.load(tmp_path / "model").generate(examples[:1])[0].text == "leave we now"
    assert paper(examples, length_slack=0).generate(examples[:1])[0].text == "we leave now"


def test_kenlm_rescores_the_best_texts(tmp_path):
    pytest.importorskip("kenlm")
    examples = [Example("", [Record("r", {})], [text]) for text in ["we leave now"] * 6 + ["now we leave"] * 4]
    own = LanguageModel.train([["now", "we", "leave"]] * 50)
    write_arpa(own, tmp_path / "own.arpa")
    kenlm = KenLM.restore(KenLM(tmp_path / "own.arpa").state())
    assert kenlm.score(["Now", "we", "go"]) == pytest.approx(own.score(["now", "we", "go"]), abs=1e-4)
    ((text,),) = replace(writer_of(paper(examples, length_slack=0)), kenlm=kenlm).write(examples[:1], 1)
    assert text.text == "now we leave"


@pytest.mark.parametrize(
    ("content", "cause"),
    [(None, "could not be read"), (b"words", "not an ARPA file"), (b"mmap lm http://broken", "KenLM|kenlm")],
)
def test_a_bad_language_model_is_named(trips, tmp_path, content, cause):
    if content:
        (tmp_path / "own.lm").write_bytes(content)
    with pytest.raises(C2TError, match=cause):
        paper(trips, lm=str(tmp_path / "own.lm"))


def test_an_input_of_unknown_records_gets_an_empty_text_and_a_warning(flights, caplog):
    unknown, known = flights.generate([Example("x", [Record("hotel", {"stars": 3})]), trip("oslo", "rome", 5)])
    assert (unknown.text, bool(known.text)) == ("", True)
    assert "example x: no record type" in caplog.text


def test_a_forest_past_the_limit_is_refused(flights, monkeypatch):
    monkeypatch.setattr(search, "_MOST_EDGES", 100)
    with pytest.raises(C2TError, match="the limit is 100"):
        flights.generate([trip("oslo", "rome", 5)])
