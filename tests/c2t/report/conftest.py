import re
import shutil
from dataclasses import replace

import pytest

from c2t.evaluation import Score, evaluate
from c2t.generation import Generation, Span
from c2t.records import Example, Record
from c2t.report import Comparison
from c2t.verifier.claims import Claim

MARKUP = "</script><script>document.title='run'</script><img src=x onerror=\"document.title='run'\">"


def game(number):
    records = [Record("player", {"points": 20 + number, "rebounds": 7}, "Ana Ruiz"), Record("venue", {"note": "dry"})]
    return Example(f"game-{number}", records, [f"🏀 Ana Ruiz had {20 + number} points and 7 rebounds."])


def claims(example, text):
    """A reader for these texts alone, so that the page's tests do not depend on what a verifier learns."""
    held = example.records[0].fields
    return [
        Claim(*found.span(1), 0, found[2], int(found[1]) == held[found[2]], int(found[1]), held[found[2]], "player")
        for found in re.finditer(r"(\d+) (points|rebounds)", text)
    ]


def careful(example):
    text = example.text[0]
    details = {
        "plan_tree": "(D (Elaboration player venue))",
        "dynamic_plan": {
            "items": [(0, "points"), (0, "rebounds")],
            "tokens": ["had", "points", "rebounds"],
            "weights": [[0.5, 0.5], [1, 0], [0.2, 0.8]],
        },
        "dependencies": [{"word": "Ana", "tag": "N", "head": 1}, {"word": "had", "tag": "V", "head": -1}],
    }
    spans = [Span(claim.start, claim.end, 0, claim.field) for claim in claims(example, text)]
    return Generation(example.id, text, [[0], [1]], spans, details=details)


@pytest.fixture(scope="session")
def comparison():
    """200 games. "careless" errs in game 150, says nothing much in game 3, and game 7 is full of markup."""
    examples = [game(number) for number in range(200)]
    examples[7] = Example(
        MARKUP, [examples[7].records[0], Record(MARKUP, {MARKUP: MARKUP}, MARKUP)], [f"{examples[7].text[0]} {MARKUP}"]
    )
    texts = [example.text[0] for example in examples]
    texts[150] = "Ana Ruiz had 99 points. She was very good tonight. She was very good tonight."
    texts[3] = "Nothing (much) to say."
    outputs = {
        "careful": [careful(example) for example in examples],
        "<i>careless": [Generation("", text, [], []) for text in texts],
    }
    evaluations = [
        replace(
            one,
            scores=one.scores | {"rg_precision": Score(truth, (truth - 1, truth))},
            claims=[claims(x, written.text) for x, written in zip(examples, outputs[one.name], strict=True)],
            reference_claims=[[claims(x, x.text[0])] for x in examples],
        )
        for one, truth in zip(evaluate(outputs, examples, resamples=50), (100, 90), strict=True)
    ]
    return Comparison(examples, outputs, evaluations, {"careful": 1234.0}, ["A note."])


@pytest.fixture(scope="package")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("Chromium is not installed")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)
