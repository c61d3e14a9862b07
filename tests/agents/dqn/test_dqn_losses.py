import numpy as np
import pytest
import tensorflow as tf

from sc2bot.agents.dqn import losses


def floats(*rows):
    return tf.constant(rows, tf.float32)


ALL = tf.ones((2, 3), tf.bool)
ONLINE = floats([1, 5, 2], [0, -1, 3])
TARGET = floats([4, 2, 9], [7, 1, 5])


def test_a_plain_target_takes_the_maximum():
    target = losses.td_target(floats(1, -1), floats(0.5, 0.25), TARGET, TARGET, ALL)
    assert target.numpy().tolist() == [1 + 0.5 * 9, -1 + 0.25 * 7]


def test_double_q_values_the_online_choice_with_the_target_network():
    target = losses.td_target(floats(1, -1), floats(0.5, 0.25), ONLINE, TARGET, ALL)
    assert target.numpy().tolist() == [1 + 0.5 * 2, -1 + 0.25 * 5]


def test_a_target_passes_over_unavailable_actions_and_stops_at_a_termination():
    mask = tf.constant([[True, True, False], [True, True, True]])
    target = losses.td_target(floats(1, -1), floats(0.5, 0), TARGET, TARGET, mask)
    assert target.numpy().tolist() == [1 + 0.5 * 4, -1]


def test_dueling_centres_the_advantages():
    assert losses.dueling_q(floats(10, 0), floats([1, 2, 6], [3, 3, 3])).numpy().tolist() == [
        [8, 9, 13],
        [0, 0, 0],
    ]


@pytest.mark.parametrize(
    ("huber", "expected"), [(True, (0.125 + 0.5 * 2.5) / 2), (False, (0.125 + 0.5 * 4.5) / 2)]
)
def test_the_loss_is_weighted(huber, expected):
    assert float(losses.td_loss(floats(0.5, -3), floats(1, 0.5), huber)) == expected


@pytest.mark.parametrize(("huber", "expected"), [(True, [0.25, -0.5]), (False, [0.25, -1.5])])
def test_the_slope_of_the_loss(huber, expected):
    error = floats(0.5, -3)
    with tf.GradientTape() as tape:
        tape.watch(error)
        loss = losses.td_loss(error, floats(1, 1), huber)
    np.testing.assert_allclose(tape.gradient(loss, error), expected)


def test_a_column_is_refused_where_it_would_broadcast():
    with pytest.raises(ValueError, match="rank 1"):
        losses.td_loss(floats(1, 2), floats([1], [1]), True)


@pytest.mark.parametrize("value", [np.nan, np.inf, -np.inf])
def test_diverged_values_still_have_a_best_action(value):
    best = losses.is_best(tf.fill([1, 3], value), tf.constant([[False, True, True]]))
    assert best.numpy().tolist() == [[False, True, True]]
