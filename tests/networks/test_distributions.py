import math

import numpy as np
import pytest
import tensorflow as tf

from sc2bot.networks.distributions import IMPOSSIBLE, Categorical, Gaussian

LOGITS = [[0.0, 50.0, math.log(3)]]


def masked(logits):
    return Categorical(tf.nn.log_softmax(logits + tf.constant([0, IMPOSSIBLE, 0])))


def test_a_masked_action_has_probability_zero_and_is_never_chosen():
    parameters = masked(tf.constant(LOGITS)).parameters.numpy()
    assert np.exp(parameters[0]) == pytest.approx([0.25, 0, 0.75])
    counts = np.bincount(Categorical.sample(parameters.repeat(4000, 0), np.random.default_rng(0)))
    assert np.exp(parameters[0, 1]) == counts[1] == 0
    assert counts[2] / 4000 == pytest.approx(0.75, abs=0.02)
    assert Categorical.mode(parameters) == [2]


def test_a_mask_gives_no_nan_in_any_figure_or_gradient():
    logits, even = tf.Variable(LOGITS), masked(tf.zeros([1, 3]))
    with tf.GradientTape() as tape:
        policy = masked(logits)
        figures = tf.concat(
            [policy.log_probability([2]), policy.entropy(), policy.kl_from(even.parameters)], 0
        )
    entropy = -0.25 * math.log(0.25) - 0.75 * math.log(0.75)
    kl = 0.5 * math.log(0.5 / 0.25) + 0.5 * math.log(0.5 / 0.75)
    assert figures.numpy() == pytest.approx([math.log(0.75), entropy, kl], abs=1e-6)
    gradient = tape.gradient(figures, logits).numpy()[0]
    assert np.isfinite(gradient).all()
    assert gradient[1] == 0 != gradient[0]


def test_the_gaussian_by_hand():
    policy = Gaussian(tf.constant([[1, 0, math.log(2), 0]]))
    standard = tf.zeros([1, 4])
    density = math.exp(-0.5) / (2 * math.tau)
    assert policy.log_probability(tf.constant([[3.0, 0]])).numpy() == pytest.approx([math.log(density)])
    assert policy.entropy().numpy() == pytest.approx([math.log(2 * math.tau * math.e)])
    assert policy.kl_from(standard).numpy() == pytest.approx([math.log(2) + (1 + 1) / 8 - 0.5])


def test_gaussian_samples_have_its_mean_and_deviation():
    parameters = np.float32([[1, -4, math.log(2), 0]])
    samples = Gaussian.sample(parameters.repeat(8000, 0), np.random.default_rng(0))
    assert [*samples.mean(0), *samples.std(0)] == pytest.approx([1, -4, 2, 1], abs=0.06)
    assert Gaussian.mode(parameters).tolist() == [[1, -4]]
