import random
from dataclasses import replace

import pytest

import c2t
from c2t.records import Example, Record
from c2t.style import Style
from c2t.systems import Request


def day(high, *text):
    return Example(str(high), [Record("day", {"high": high})], list(text))


@pytest.fixture(scope="module")
def writer():
    rng, examples = random.Random(0), []
    for number in range(200):
        high = rng.randint(10, 60)
        verb = "soars to" if high > 40 else rng.choice(["reaches", "comes to"])
        examples.append(day(high, f"The heat {verb} {high} degrees. Ask Officer{number} for the rest."))
    return c2t.train(examples).part("hypergraph").system.writer


def test_the_nearest_texts_vote_with_the_new_values_and_without_words_that_no_rule_has(writer):
    hot, cold = writer.search([day(77), day(3)], Style()).precedents()
    assert {" ".join(vote[:6]) for vote in hot} == {"the heat soars to 77 degrees"}
    assert len(cold) >= 3
    for vote in cold:
        assert "3" in vote and "" in vote and not any(word.startswith(("Officer", "soars")) for word in vote)


def test_votes_choose_among_the_grammars_own_texts(writer, monkeypatch):
    search = writer.search([day(25)], Style())
    first, second, *_ = search.drafts(writer.beam, writer.beam)[0]
    for draft in (first, second):
        monkeypatch.setattr(type(search), "precedents", lambda _, draft=draft: [[[*search.words(draft), "unheard"]]])
        written = replace(writer, agreement=1.0).write([day(25)], Request())[0][0]
        assert written.text == writer.generation(search, 0, draft).text
