import pytest

from c2t.evaluation.content import plan_tallies, selection_and_order


def scores(chosen, wanted):
    return [tally.score() for tally in selection_and_order(chosen, wanted)]


def test_selection_is_pooled_and_order_is_averaged():
    assert scores(["ab", "wxyz"], [["abcd"], ["w"]]) == pytest.approx([50, 60, (50 + 25) / 2])


def test_repeats_are_dropped():
    assert scores(["abab"], [["ab"]]) == [100, 100, 100]


def test_swapped_neighbours_cost_one_edit():
    assert scores(["bacd"], [["abcd"]])[2] == 75


def test_two_empty_lists_are_in_the_same_order():
    assert scores([""], [[""]])[2] == 100


def test_references_share_an_examples_weight():
    assert scores(["a", "b"], [["a", "a", "a"], ["c"]]) == pytest.approx([50, 50, 50])


def test_plans_are_compared_by_field_only_if_both_sides_name_fields():
    plan = [[(0, "min")], [(1, "max")]]
    assert plan_tallies([plan], [[[(0, "max"), (1, "max")]]])["plan_precision"].score() == 50
    assert plan_tallies([plan], [[[0, 1]]])["plan_precision"].score() == 100


def test_example_without_alignment_is_left_out_of_plan_scores():
    assert [t.score() for t in plan_tallies([[[0]], [[1]]], [[[0]], None]).values()] == [100, 100, 100]
