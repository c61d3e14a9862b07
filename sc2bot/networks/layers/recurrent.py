"""An LSTM between a network's trunk and its heads."""

from typing import Any

import keras
import tensorflow as tf

from sc2bot.errors import UserError
from sc2bot.networks.builder import NetworkBuilder
from sc2bot.networks.layers.builder import MAX_PARAMETERS, Symbol, apply
from sc2bot.settings.network import Layer


class Lstm(keras.layers.Layer):
    """Runs over S sequences of L steps, laid end to end, and forgets wherever an episode begins."""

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


class RecurrentBuilder(NetworkBuilder):
    def remember(self, trunk: Symbol, units: int) -> tuple[Symbol, Symbol]:
        """What the heads see in place of `trunk`, and the next state. Adds the inputs `state` and `first`."""
        state = self._inputs["state"] = keras.Input((2 * units,), name="state")
        first = self._inputs["first"] = keras.Input((), dtype="bool", name="first")
        is_image = len(trunk.shape) == 4
        features = self.block("trunk", [Layer(kind="global_pool")], trunk) if is_image else trunk
        self._parameters += 4 * units * (features.shape[-1] + units)
        if self._parameters > MAX_PARAMETERS:
            raise UserError(f"With lstm_units, the network passes the limit of {MAX_PARAMETERS:,} weights.")
        lstm = Lstm(units, self._seed())
        self._weighted.append(lstm)
        output, state = lstm([features, state, first])
        if is_image:
            # The map head needs an image, so the memory is added to each of its cells.
            output = apply(
                lambda image, row: image + row[:, None, None], trunk, self.output(output, trunk.shape[-1])
            )
        return output, state
