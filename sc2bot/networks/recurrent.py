"""An LSTM between a network's trunk and its heads."""

from typing import Any

import keras
import tensorflow as tf


class Lstm(keras.layers.Layer):
    """Runs over S sequences of L steps, laid end to end, and resets its state where an episode begins."""

    def __init__(self, units: int, seed: int) -> None:
        super().__init__()
        self.units = units
        self._cell = keras.layers.LSTMCell(
            units,
            kernel_initializer=keras.initializers.GlorotUniform(seed),
            recurrent_initializer=keras.initializers.Orthogonal(seed=seed),
        )

    def build(self, shapes: Any) -> None:
        self._cell.build(shapes[0])

    def compute_output_shape(self, shapes: Any) -> Any:
        return (None, self.units), (None, 2 * self.units)

    def call(self, inputs: list[tf.Tensor]) -> tuple[tf.Tensor, tf.Tensor]:
        """Features [S * L, D], state [S, 2U] and first [S * L], to outputs [S * L, U] and the last state."""
        features, state, first = inputs
        sequences, kept = state.shape[0], 1 - tf.cast(first[:, None], tf.float32)

        def step(state: tf.Tensor, now: tuple[tf.Tensor, tf.Tensor]) -> tf.Tensor:
            features, kept = now
            return tf.concat(self._cell(features, tf.split(kept * state, 2, 1))[1], 1)

        def by_time(x: tf.Tensor) -> tf.Tensor:
            return tf.transpose(tf.reshape(x, [sequences, -1, x.shape[1]]), [1, 0, 2])

        if features.shape[0] == sequences:
            state = step(state, (features, kept))
            return state[:, : self.units], state
        states = tf.scan(step, (by_time(features), by_time(kept)), state)
        return tf.reshape(tf.transpose(states[..., : self.units], [1, 0, 2]), [-1, self.units]), states[-1]
