import numpy as np
import pytest
import tensorflow as tf

from sc2bot.agents.policy_gradient import losses
from sc2bot.networks.policy import ActionRange

REAL = tf.constant([True, True, False])


def vector(*values):
    return tf.constant(values, tf.float32)


def test_losses_by_hand_leave_out_what_is_not_real():
    advantage = vector(2, -1, 99)
    assert losses.policy_gradient_loss(vector(-1, -3, -9), advantage, REAL) == -(-2 + 3) / 2
    assert losses.surrogate_loss(vector(1.5, 0.5, 9), advantage, REAL) == -(3 - 0.5) / 2
    assert losses.value_loss(vector(1, 2, 3), vector(2, 5, 99), REAL) == (1 + 9) / 2
    assert losses.masked_mean(advantage, tf.zeros(3, bool)) == 0


@pytest.mark.parametrize(
    ("ratio", "advantage", "objective"),
    [(1.5, 2, 2.4), (0.5, 2, 1.0), (1.5, -2, -3.0), (0.5, -2, -1.6), (1.1, 2, 2.2)],
)
def test_clipping_caps_a_gain_and_never_a_loss(ratio, advantage, objective):
    loss = losses.clipped_loss(vector(ratio), vector(advantage), REAL[:1], 0.2)
    assert float(loss) == pytest.approx(-objective)


def test_the_hinge_starts_at_twice_the_target():
    assert losses.kl_hinge(vector(0.015, 0.05), 0.01).numpy() == pytest.approx([0, 0.03**2])


@pytest.mark.parametrize(
    ("beta", "kl", "expected"),
    [(3, 0.021, 4.5), (3, 0.019, 3), (3, 0.006, 3), (3, 0.004, 2), (30, 1, 35), (0.03, 0, 1 / 35)],
)
def test_beta_adapts_within_its_limits(beta, kl, expected):
    assert losses.adapted_beta(beta, kl, 0.01) == expected


def test_only_a_mean_far_outside_a_real_bound_is_penalised():
    action_range = ActionRange.between(np.float32([0, -np.inf]), np.float32([4, np.inf]))
    means = tf.constant([[4.5, 100], [9, -100], [99, 0]])
    assert losses.bound_loss(means, action_range, REAL) == (0 + (3.5 - 1.5) ** 2) / 2


def test_a_column_is_not_broadcast_against_a_vector():
    with pytest.raises(ValueError, match="incompatible"):
        losses.value_loss(tf.zeros(3), tf.zeros([3, 1]), REAL)
