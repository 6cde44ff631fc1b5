from itertools import product

import numpy as np
import pytest

from c2t.evaluation.tally import interval, mean, p_value, percent


def test_interval_of_a_mean_is_the_normal_one():
    values = np.random.default_rng(0).normal(10, 2, size=400)
    margin = 1.96 * values.std() / 20
    assert interval(mean(values), 4000, 0) == pytest.approx((values.mean() - margin, values.mean() + margin), abs=0.02)


def test_p_value_approaches_that_of_every_trade():
    one, other = np.array([3, 1, 4, 1, 5, 9, 2, 6]), np.array([4, 3, 4, 0, 8, 9, 4, 7])
    gaps = [abs(np.dot(signs, one - other)) for signs in product((1, -1), repeat=8)]
    exact = np.mean([gap >= abs((one - other).sum()) for gap in gaps])
    assert p_value(mean(one), mean(other), 20_000, 0) == pytest.approx(exact, abs=0.01)


def test_output_does_not_differ_from_itself():
    tally = percent([(1, 3), (2, 2), (0, 5)])
    assert p_value(tally, tally, 100, 0) == 1


def test_share_of_nothing_is_zero():
    assert percent([(0, 0)]).score() == 0
