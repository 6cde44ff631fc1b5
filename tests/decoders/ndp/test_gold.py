"""Gold plans, on the start of the paper's own example (its Tables 1 and 2)."""

import pytest

from c2t import Example, Record
from c2t.facts.lexicon import Lexicon
from c2t.schema import Schema
from c2t.tokens import Tokeniser
from decoders.ndp import gold
from decoders.ndp.gold import Link, Linked
from decoders.ndp.support import learn_endings, supported
from decoders.ndp.tables import Tables
from neural.batches import BREAK, END, PAD
from neural.settings import PAPER, NeuralSettings

TOKENS = "LeBron James posted 25 points . Kevin Love had 20 and five boards . He played 31 minutes .".split()  # noqa: SIM905
SAID = [(0, 2, 0, "entity"), (3, 4, 0, "PTS"), (6, 8, 1, "entity"), (9, 10, 1, "PTS"), (11, 12, 1, "REB")]


def scripted(settings, said=(*SAID, (16, 17, 1, "MIN"))):
    records = [
        Record("player", {"FIRST": "LeBron", "SECOND": "James", "PTS": 25}, "LeBron James"),
        Record("player", {"FIRST": "Kevin", "SECOND": "Love", "PTS": 20, "REB": 5, "MIN": 31}, "Kevin Love"),
    ]
    game = Example("1", records, [" ".join(TOKENS)])
    schema = Schema.infer([game])
    lexicon = Lexicon.learn([game], schema, Tokeniser())
    sheet = Tables(schema, lexicon, settings).sheet(game)
    links = [Link(start, end, sheet.positions()[record, field], " copy") for start, end, record, field in said]
    script = gold.script(sheet, Linked(TOKENS, links, [(0, 6), (6, 14), (14, 19)]), lexicon, settings)
    return script, [sheet.cell(cell).value if cell > END else cell for cell in script.plan.cells]


def test_the_published_plan_has_names_in_parts_and_no_value_without_its_name():
    script, plan = scripted(NeuralSettings(**PAPER))
    assert plan == ["LeBron", "James", 25, "Kevin", "Love", 20, 5, END]
    assert script.copies[:12].tolist() == [0, 1, PAD, 2, PAD, PAD, 3, 4, PAD, 5, PAD, PAD]  # "five" is generated


def test_a_word_takes_the_record_of_the_next_word_that_matches_one():
    script, _ = scripted(NeuralSettings(**PAPER))
    assert script.dynamic.tolist() == [0, 1, 2, 2, 3, 3, 3, 4, 5, 5, 6, 6] + [7] * 8


def test_a_followed_plan_has_every_mention_and_sentence_break():
    script, plan = scripted(NeuralSettings())
    assert plan == ["LeBron James", 25, BREAK, "Kevin Love", 20, 5, BREAK, 31, END]
    assert script.cursors[:8].tolist() == [0, 1, 1, 2, 2, 2, 3, 4]


def test_an_allusion_takes_only_free_words_and_unstated_cells():
    links = [Link(3, 4, 7, " copy")]
    merged = gold.with_allusions(links, [Link(0, 2, 7, None), Link(3, 7, 9, None)], TOKENS)
    assert merged == [*links, Link(4, 5, 9, None)]


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("The Heat won by 98 - 90 at Amway . So it goes .", ["The Heat won by 98 - 90 .", "So it goes ."]),
        ("The Heat won at Amway by 98 - 90 . So it goes .", ["So it goes ."]),
    ],
)
def test_a_sentence_is_cut_before_what_is_unsupported_only_where_sentences_end(text, kept):
    tokens = text.split()
    endings = learn_endings([["It", "was", "7", "-", "5", "."]] * 4)
    linked = supported(Linked(tokens, [], Tokeniser().sentences(tokens)), [tokens.index("Amway")], endings)
    assert [" ".join(linked.tokens[start:end]) for start, end in linked.sentences] == kept
