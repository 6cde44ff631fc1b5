"""Each loss on a case small enough to work by hand."""

from math import log

import pytest
import torch

from neural import losses
from neural.batches import PAD, Text
from neural.decoder import Choices
from neural.dynamic import DynamicPlanner, log_tau
from neural.layers import hide
from neural.losses import EPSILON


def logs(values):
    return torch.tensor(values).log()


def test_static_plan_loss_sums_the_gold_pointers():
    pointers = logs([[[0.5, 0.25, 0.25], [0.1, 0.8, 0.1], [0.3, 0.3, 0.4]]])
    assert losses.static_plan_loss(pointers, torch.tensor([[2, 1, PAD]])).item() == pytest.approx(-log(0.25 * 0.8))


def test_dynamic_plan_loss_rewards_the_gold_record_and_punishes_the_others():
    logits = torch.tensor([[[0.8, 0.4, 0.9], [0.3, 0.6, 0.9], [0.5, 0.5, 0.5]]]).logit()
    loss = losses.dynamic_plan_loss(logits, torch.tensor([[0, 1, PAD]]), torch.tensor([[True, True, False]]))
    assert loss.item() == pytest.approx(-(log(0.8 * 0.6) + log(0.7 * 0.6)) / 2)


@pytest.mark.parametrize("gamma", [0, 0.05])
def test_text_loss_has_the_regulariser_of_equation_16(gamma):
    loss = losses.text_loss(logs([[0.2, 0.6, 0.01]]), torch.tensor([[True, True, False]]), gamma)
    assert loss.item() == pytest.approx(-log(0.2 * 0.6) / 2 - gamma * log(0.2 + EPSILON))


def test_regulariser_is_finite_where_a_probability_equals_the_mean():
    loss = losses.text_loss(logs([[0.5, 0.5]]), torch.tensor([[True, True]]), 0.05)
    assert loss.item() == pytest.approx(-log(0.5) - 0.05 * log(EPSILON))


def test_reconstruction_loss_compares_elements_with_their_own_record():
    log_p = logs([[[0.1, 0.3, 0.5, 0.7], [0.9, 0.9, 0.9, 0.1]]])
    expected = -log(0.1 * 0.3 * 0.5 * 0.7) / 4 - 0.05 * (log(0.3 + EPSILON) + log(0.1 + EPSILON)) / 2
    assert losses.reconstruction_loss(log_p, torch.tensor([[True, False]]), 0.05).item() == pytest.approx(expected)


@pytest.mark.parametrize(("joint", "expected"), [(False, [0.3, 0.15]), (True, [0.3 + 0.1 + 0.45, 0.15])])
def test_conditional_copy_is_told_the_source_and_joint_copy_sums_over_it(joint, expected):
    choices = Choices(logs([[[0.25, 0.75]] * 2]), logs([[[0.6]] * 2]), logs([[[0.1, 0.3]] * 2]))
    words, copies, unused = torch.tensor([[1, 0]]), torch.tensor([[1, PAD]]), torch.zeros(1, 2)
    log_p = losses.action_log_probabilities(choices, Text(words, copies, unused, unused, torch.tensor([[1, 1]])), joint)
    assert log_p.exp()[0].tolist() == pytest.approx(expected)


def test_tau_normalises_the_sigmoids_over_the_plan():
    tau = log_tau(torch.tensor([[[0.6, 0.2, 0.9]]]).logit(), hide(torch.tensor([[True, True, False]]))).exp()
    assert tau[0, 0].tolist() == pytest.approx([0.75, 0.25, 0])


@pytest.mark.parametrize("interact", [False, True])
def test_only_the_interacting_planner_lets_the_state_reorder_records(interact):
    torch.manual_seed(0)
    logits = DynamicPlanner(8, interact)(torch.randn(1, 20, 8), torch.randn(1, 5, 8), torch.zeros(1, 20, dtype=int))
    assert (len(logits[0].argsort(1).unique(dim=0)) > 1) == interact
