"""A two-head network made of the layer lists in a config."""

from collections.abc import Callable, Sequence
from typing import Any

import keras
import tensorflow as tf

from sc2bot.envs.minigame.actions import ActionCodec
from sc2bot.envs.task import TaskSpec
from sc2bot.networks.layers.builder import LayerBuilder, Symbol, apply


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
                cells = functions[..., None] + points
            return tf.concat([other, tf.reshape(cells, [-1, size])], 1)

        return apply(combined, other, cells)

    def value(self, trunk: Symbol, scale: float = 1.0) -> Symbol:
        """[B]."""
        value = self.output(self.block("value_head", self._settings.value_head, trunk), 1, scale)
        return apply(lambda column: column[:, 0], value)

    def model(self, outputs: Any) -> "Network":
        return Network(
            keras.Model(self._inputs, outputs),
            [weight for layer in self._weighted for weight in layer.weights],
        )


class Network:
    """A model that takes an Observation. Checkpoints rely on `variables` being in the config's order."""

    def __init__(self, model: Callable[[dict[str, Any]], Any], variables: Sequence[Any]) -> None:
        self._model, self.variables = model, list(variables)

    def __call__(self, observation: dict[str, Any]) -> Any:
        return self._model({name: each for name, each in observation.items() if name != "available"})


def input_signature(spec: TaskSpec) -> dict[str, tf.TensorSpec]:
    """An Observation of any batch size."""
    return {name: tf.TensorSpec((None, *each.shape), each.dtype) for name, each in spec.observations.items()}


def action_mask(codec: ActionCodec, observation: dict[str, Any]) -> tf.Tensor:
    """`codec.mask` inside a graph."""
    available, cells = observation["available"], codec.height * codec.width
    parts = [available[:, : codec.other_size]]
    for slot in range(codec.other_size, codec.num_slots):
        allowed = tf.ones([1, cells], tf.bool)
        if slot in codec.aims:
            allowed = tf.reshape(codec.aimed_cells(slot, observation["screen"]), [-1, cells])
        parts.append(allowed & available[:, slot, None])
    return tf.concat(parts, 1)
