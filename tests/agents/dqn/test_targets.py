"""Each function against a plain NumPy loop."""

import numpy as np
import pytest
import tensorflow as tf

from sc2bot.agents.dqn import targets
from sc2bot.networks.distributions import IMPOSSIBLE

STATES, ACTIONS, TAU = 12, 5, 0.3
RNG = np.random.default_rng(0)
ONLINE, TARGET = RNG.normal(size=(2, STATES, ACTIONS)).astype(np.float32)
VALUE = RNG.normal(size=STATES).astype(np.float32)
OFFERED = (RNG.random((STATES, ACTIONS)) < 0.6) | (np.arange(ACTIONS) == 2)
PRIOR = np.where(OFFERED, RNG.choice([1, 0.25], OFFERED.shape), 0)
LOG_PRIOR = tf.constant(np.log(PRIOR, where=OFFERED, out=np.full(PRIOR.shape, IMPOSSIBLE)), tf.float32)


def hard(outputs, value=None):
    return targets.hard_q(tf.constant(outputs), value, LOG_PRIOR)


def soft(outputs, value=None):
    return targets.soft_q(tf.constant(outputs), value, LOG_PRIOR, TAU)


def whole(q):
    return (q.value[:, None] + q.gaps).numpy()


def policy(q, state):
    weights = PRIOR[state] * np.exp(q[state] / TAU)
    return weights / weights.sum()


def assert_close(actual, expected):
    np.testing.assert_allclose(actual, expected, rtol=1e-5, atol=1e-5)


@pytest.mark.parametrize("dueling", [False, True])
def test_hard_q_is_the_outputs_and_its_value_is_the_best_on_offer(dueling):
    q = hard(ONLINE, VALUE if dueling else None)
    expected = VALUE[:, None] + ONLINE - ONLINE.mean(1, keepdims=True) if dueling else ONLINE
    assert_close(whole(q), expected)
    assert_close(q.value, [row[offered].max() for row, offered in zip(expected, OFFERED, strict=True)])
    assert (q.value < expected.max(1) - 0.1).numpy().any()


def test_the_gradient_of_hard_q_reaches_only_the_action_played():
    outputs, actions = tf.Variable(ONLINE), tf.fill([STATES], 2)
    with tf.GradientTape() as tape:
        q = targets.hard_q(tf.identity(outputs), None, LOG_PRIOR)
        played = q.value + targets.at_action(q.gaps, actions)
    assert_close(tape.gradient(played, outputs), np.eye(ACTIONS)[actions])


@pytest.mark.parametrize("dueling", [False, True])
def test_soft_q_has_the_soft_maximum_as_its_value_and_tau_times_the_log_policy_as_its_gaps(dueling):
    q = soft(ONLINE, VALUE if dueling else None)
    soft_maximum = TAU * np.log((PRIOR * np.exp(whole(q) / TAU)).sum(1))
    assert_close(q.value, soft_maximum)
    assert_close(*((q.value, VALUE) if dueling else (whole(q), TAU * ONLINE)))
    for state, offered in enumerate(OFFERED):
        ratio = policy(TAU * ONLINE, state)[offered] / PRIOR[state, offered]
        assert_close(q.gaps.numpy()[state, offered], TAU * np.log(ratio))


@pytest.mark.parametrize("double_q", [False, True])
def test_the_hard_state_value_is_the_target_network_s_q_of_the_chooser_s_best_action(double_q):
    expected = []
    for state, offered in enumerate(OFFERED):
        chooser = (ONLINE if double_q else TARGET)[state]
        expected.append(TARGET[state, max(np.flatnonzero(offered), key=chooser.__getitem__)])
    assert_close(targets.hard_state_value(hard(TARGET), hard(ONLINE) if double_q else None), expected)


@pytest.mark.parametrize("alpha", [0.0, 0.9, 1.0])
@pytest.mark.parametrize("double_q", [False, True])
def test_the_soft_state_value_is_the_expected_q_less_munchausen_s_term(double_q, alpha):
    expected = np.zeros(STATES)
    for state, offered in enumerate(OFFERED):
        chances = policy(TAU * (ONLINE if double_q else TARGET), state)
        for action in np.flatnonzero(offered):
            term = alpha * TAU * np.log(chances[action] / PRIOR[state, action])
            expected[state] += chances[action] * (TAU * TARGET[state, action] - term)
    online = soft(ONLINE) if double_q else None
    assert_close(targets.soft_state_value(soft(TARGET), online, TAU, tf.constant(alpha)), expected)


@pytest.mark.parametrize("td_lambda", [0.0, 0.7, 1.0])
@pytest.mark.parametrize("steps", [1, 2, 9])
def test_lambda_returns_follow_their_recursion(steps, td_lambda):
    rng = np.random.default_rng(steps)
    rewards, next_values = rng.normal(size=(2, steps, 20))
    discounts, lambdas = (each * (rng.random((steps, 20)) < 0.8) for each in (0.9, td_lambda))
    expected = np.zeros((steps, 20))
    for run in range(20):
        later = next_values[-1, run]
        for t in reversed(range(steps)):
            mixed = (1 - lambdas[t, run]) * next_values[t, run] + lambdas[t, run] * later
            later = expected[t, run] = rewards[t, run] + discounts[t, run] * mixed
    arrays = (tf.constant(each, tf.float32) for each in (rewards, discounts, next_values, lambdas))
    assert_close(targets.lambda_returns(*arrays), expected)


def test_a_column_is_refused_where_it_would_broadcast():
    runs = tf.ones([3, 2])
    with pytest.raises(ValueError, match="incompatible"):
        targets.lambda_returns(runs, runs, tf.ones([3, 1]), runs)
    with pytest.raises(tf.errors.InvalidArgumentError, match="not compatible"):
        targets.at_action(runs, tf.zeros([3, 1], tf.int32))


@pytest.mark.parametrize(
    ("huber", "losses", "slopes"), [(True, [0.125, 2.5], [0.5, -1]), (False, [0.125, 4.5], [0.5, -3])]
)
def test_the_loss_and_its_slope(huber, losses, slopes):
    errors = tf.Variable([0.5, -3.0])
    with tf.GradientTape() as tape:
        loss = targets.td_loss(errors, huber)
    assert_close(loss, losses)
    assert_close(tape.gradient(loss, errors), slopes)
