import math

import pytest

from c2t.records import Example, Record
from decoders.baselines.chooser import Candidate, Chooser, Decision
from decoders.baselines.neighbours import Neighbours, counterparts


def test_chooser_recovers_the_odds_of_its_decisions():
    candidates = [Candidate("a", [""]), Candidate("b", [""])]
    weights = Chooser.learn([Decision(candidates, i % 4 == 0) for i in range(400)], 1e-6, 0).weights
    assert weights["a"][""] - weights["b"][""] == pytest.approx(math.log(3), abs=1e-3)


def test_top_scorer_is_paired_with_top_scorer():
    def players(*points):
        return {index: Record("player", {"points": own}) for index, own in enumerate(points)}

    assert counterparts(players(30, 5, 12), players(2, 9, 4)) == {0: 1, 1: 0, 2: 2}


def test_records_that_are_alike_are_paired_in_order():
    old = dict(enumerate(Record("click", {"name": name}) for name in "abc"))
    new = dict(enumerate([Record("type", {}), *(Record("click", {"name": name}) for name in "xy")]))
    assert counterparts(old, new) == {0: 1, 1: 2}


def test_filled_fields_count_for_more_than_values():
    held = [{"name": "A", "area": "north"}, {"name": "B", "food": "fish"}, {"name": "C", "food": "rice"}]
    index = Neighbours.learn([Example(own["name"], [Record("inn", own)], ["text"]) for own in held])
    [found] = index.nearest([[Record("inn", {"name": "A", "food": "rice"})]], 3)
    assert [example.id for example in found] == ["C", "B", "A"]
