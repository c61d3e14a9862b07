"""A two-head network made of the layer lists in a config."""

import math
from typing import Any

import keras
import tensorflow as tf

from sc2bot.networks.layers.builder import LayerBuilder, Symbol, apply
from sc2bot.networks.network import Network


class NetworkBuilder(LayerBuilder):
    """Builds one model: `trunk`, then any of the heads, then `model`. The config lists each part's layers."""

    def trunk(self) -> Symbol:
        start = self._planes if "screen" in self._inputs else self._inputs["vector"]
        return self.block("trunk", self._settings.trunk, start)

    def actions(self, trunk: Symbol, scale: float = 1.0) -> Symbol:
        """[B, codec.size], in the codec's order. `scale` multiplies the last layers' first weights."""
        codec = self._spec.codec
        assert codec is not None
        by_function = self._shared is not None
        other = self.block("other_head", self._settings.other_head, trunk)
        other = self.output(other, codec.num_slots if by_function else codec.other_size, scale)
        if not codec.spatial_size:
            return other
        cells = self.block("map_head", self._settings.map_head, trunk)
        last = keras.layers.Dense(codec.spatial_size, kernel_initializer=self._small(scale))
        count, size = codec.height * codec.width, codec.size - codec.other_size
        if len(cells.shape) == 2:
            cells = apply(lambda row: tf.tile(row[:, :, None], [1, 1, count]), self._add_weights(last, cells))
        elif self._points and cells.shape[1:3] == (1, self._points[0].rows):
            points, taken = self._points
            cells = apply(points.spread, self._add_weights(last, cells), taken)
        else:
            cells = self._add_weights(last, self._to_grid(cells))
            cells = apply(lambda image: tf.transpose(image, [0, 3, 1, 2]), cells)

        def combined(other: tf.Tensor, cells: tf.Tensor) -> tf.Tensor:
            if by_function:
                # As in FullyConv: a function, then its point. Otherwise the cells crowd out all else.
                other, functions = tf.split(other, [codec.other_size, codec.spatial_size], 1)
                points = tf.nn.log_softmax(tf.reshape(cells, [-1, codec.spatial_size, count]))
                cells = functions[..., None] + points + (math.log(count) if codec.clicks_share_weight else 0)
            return tf.concat([other, tf.reshape(cells, [-1, size])], 1)

        return apply(combined, other, cells)

    def value(self, trunk: Symbol, scale: float = 1.0) -> Symbol:
        """[B]."""
        value = self.output(self.block("value_head", self._settings.value_head, trunk), 1, scale)
        return apply(lambda column: column[:, 0], value)

    def model(self, actions: Symbol | None, value: Symbol | None, *others: Symbol | None) -> Network:
        """It gives a tuple like these arguments. Checkpoints rely on the weights being in the config's order."""
        outputs = actions, value, *others
        model = keras.Model(self._inputs, [each for each in outputs if each is not None])

        def call(observation: dict[str, Any]) -> tuple[Any, ...]:
            results = iter(tf.nest.flatten(model({name: observation[name] for name in self._inputs})))
            return tuple(None if each is None else next(results) for each in outputs)

        return Network(model, [weight for layer in self._weighted for weight in layer.weights], call, value is not None)
