"""Words about one of many named records, which only the numbers of that record and of its group support."""

import random

import pytest

import c2t
from c2t.records import Example, Record

NAMES = [f"{first}{last}" for first in ("Al", "Bo", "Cy", "Di") for last in ("ford", "ham", "ley", "ton", "wick")]


def match(number, rng):
    sides, scores = ["home", "away"], rng.sample(range(60, 99), 2)
    clubs = zip(rng.sample(["Owls", "Rams", "Bees", "Elks", "Jays"], 2), sides, scores, strict=True)
    teams = [Record("team", {"side": side, "score": score}, name) for name, side, score in clubs]
    players, sentences = [], []
    for index, name in enumerate(rng.sample(NAMES, 6)):
        goals, saves, side = rng.randint(2, 30), rng.randint(31, 59), index % 2
        players.append(Record("player", {"side": sides[side], "goals": goals, "saves": saves}, name))
        endings = ["", " in the victory" if scores[side] > scores[1 - side] else " in the defeat"]
        endings += [" for a full house"] * 3 * (goals > 20 and saves > 48)
        sentences.append(f"{name} had {goals} goals and {saves} saves{rng.choice(endings)}.")
    return Example(str(number), [*players, *teams], [" ".join(sentences[:4])])


@pytest.fixture(scope="module")
def sentences():
    """Each sentence written about new matches, with its player's fields and whether that side won."""
    rng, found = random.Random(0), []
    matches = [match(number, rng) for number in range(290)]
    for example, texts in zip(matches[250:], c2t.train(matches[:250]).n_best(matches[250:], 6), strict=True):
        winner = max(example.records[-2:], key=lambda team: team.fields["score"]).fields["side"]
        for sentence in (sentence for text in texts for sentence in text.text.split(". ")):
            named = [player.fields for player in example.records[:6] if player.entity in sentence]
            found += [(sentence, fields, fields["side"] == winner) for fields in named]
    return found


def test_a_player_is_in_the_victory_only_if_the_team_won(sentences):
    assert {won for sentence, _, won in sentences if "victory" in sentence} == {True}
    assert {won for sentence, _, won in sentences if "defeat" in sentence} == {False}


def test_a_phrase_that_needs_two_numbers_gets_both(sentences):
    full = [fields for sentence, fields, _ in sentences if "full house" in sentence]
    assert full and all(fields["goals"] > 20 and fields["saves"] > 48 for fields in full)
