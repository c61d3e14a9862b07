import keras
import numpy as np
import pytest
import tensorflow as tf

from sc2bot.networks.soap import Soap

RNG = np.random.default_rng(0)
# Correlated inputs, on which a step for each weight by itself makes slow progress.
MIXING = np.linalg.qr(RNG.normal(size=(12, 12)))[0] * np.geomspace(1, 0.01, 12)[:, None]
INPUTS = (RNG.normal(size=(64, 12)) @ MIXING).astype(np.float32)
ANSWER = RNG.normal(size=(12, 4)).astype(np.float32)


def fitting(optimizer):
    weights = keras.Variable(np.zeros_like(ANSWER))
    optimizer.build([weights])

    @tf.function
    def step():
        optimizer.apply([INPUTS.T @ INPUTS @ (weights - ANSWER) / len(INPUTS)])

    def fit(steps):
        for _ in range(steps):
            step()
        return weights.numpy()

    return fit, [weights, *optimizer.variables]


def test_it_fits_correlated_inputs_far_sooner_than_adam():
    rivals = Soap(0.05), keras.optimizers.Adam(0.05, beta_2=0.99)
    soap, adam = (np.abs(fitting(each)[0](200) - ANSWER).mean() for each in rivals)
    assert soap < adam / 3


def test_its_variables_are_all_that_it_needs_to_go_on():
    (fit, state), (resumed, its_state) = fitting(Soap(0.05)), fitting(Soap(0.05))
    fit(25)
    for target, source in zip(its_state, state, strict=True):
        target.assign(source)
    np.testing.assert_array_equal(resumed(20), fit(20))


@pytest.mark.parametrize("shape", [(), (5,), (5, 1), (3, 3, 2, 4), (100_000, 2)])
def test_a_weight_of_any_shape_moves_against_its_gradient_and_nan_raises_nothing(shape):
    weights, optimizer = keras.Variable(np.zeros(shape, np.float32)), Soap()
    optimizer.apply([tf.ones(shape)], [weights])
    assert weights.numpy().sum() < 0
    optimizer.apply([tf.fill(shape, np.nan)], [weights])
    assert np.isnan(weights).all()
