"""Against Keras's own layers, with the same weights."""

import keras
import numpy as np
import pytest
import tensorflow as tf

from sc2bot.networks import matmul_layers


def assert_same(quick, plain, shape):
    rng = np.random.default_rng(0)
    inputs, results = tf.constant(rng.normal(size=shape), tf.float32), []
    for layer in (quick, plain):
        layer.build(shape)
    weights = [rng.normal(size=each.shape) for each in plain.weights]
    for layer in (quick, plain):
        layer.set_weights(weights)
        with tf.GradientTape() as tape:
            tape.watch(inputs)
            outputs = layer(inputs)
            loss = tf.sin(outputs)
        results.append([outputs, *tape.gradient(loss, [inputs, *layer.weights])])
    for ours, theirs in zip(*results, strict=True):
        np.testing.assert_allclose(ours, theirs, atol=2e-3, strict=True)


@pytest.mark.parametrize("shape", [(2, 5), (2, 3, 5), (2, 3, 4, 5)])
def test_dense(shape):
    assert_same(matmul_layers.Dense(6, "relu"), keras.layers.Dense(6, "relu"), shape)


@pytest.mark.parametrize("size", [(6, 9), (7, 4), (1, 2)])
@pytest.mark.parametrize("kernel", [1, 3, 5])
def test_a_convolution_with_a_stride_of_one(kernel, size):
    layers = (kind(4, kernel, padding="same") for kind in (matmul_layers.Conv2D, keras.layers.Conv2D))
    assert_same(*layers, (2, *size, 3))


@pytest.mark.parametrize(("kernel", "size"), [(2, (6, 8)), (3, (6, 9)), (3, (7, 11)), (4, (2, 5))])
def test_a_convolution_over_blocks_starts_at_the_corner(kernel, size):
    padding = keras.layers.ZeroPadding2D([(0, -side % kernel) for side in size])
    plain = keras.Sequential([padding, keras.layers.Conv2D(4, kernel, kernel)])
    assert_same(matmul_layers.Conv2D(4, kernel, kernel, "same"), plain, (2, *size, 3))
