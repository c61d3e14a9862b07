"""A two-head network made of the layer lists in a config."""

import math
from typing import Any

import keras
import tensorflow as tf

from sc2bot.envs.minigame.actions import ActionCodec
from sc2bot.errors import UserError
from sc2bot.networks.layers import MAX_PARAMETERS, LayerBuilder, Symbol, apply
from sc2bot.networks.network import Network
from sc2bot.networks.recurrent import Lstm
from sc2bot.settings.network import Layer


class NetworkBuilder(LayerBuilder):
    """Builds one model: `trunk`, then any of the heads, then `model`. The config lists each part's layers."""

    def trunk(self) -> Symbol:
        start = self._planes if "screen" in self._inputs else self._inputs["vector"]
        return self.block("trunk", self._settings.trunk, start)

    def actions(self, trunk: Symbol, scale: float = 1.0) -> Symbol:
        """Return [B, codec.size] in the codec's order. `scale` scales the output layers' first weights."""
        codec = self._spec.codec
        assert codec is not None
        by_function = self._shared is not None
        other = self.block("other_head", self._settings.other_head, trunk)
        other = self.output(other, codec.num_slots if by_function else codec.other_size, scale)
        if not codec.spatial_size:
            return other
        cells = self._map_head(self.block("map_head", self._settings.map_head, trunk), codec, scale)
        count, size = codec.height * codec.width, codec.size - codec.other_size

        def combined(other: tf.Tensor, cells: tf.Tensor) -> tf.Tensor:
            if by_function:
                # As in FullyConv: pick a function, then its point, or the many cells would dominate.
                other, functions = tf.split(other, [codec.other_size, codec.spatial_size], 1)
                points = tf.nn.log_softmax(tf.reshape(cells, [-1, codec.spatial_size, count]))
                cells = functions[..., None] + points + (math.log(count) if codec.clicks_share_weight else 0)
            return tf.concat([other, tf.reshape(cells, [-1, size])], 1)

        return apply(combined, other, cells)

    def value(self, trunk: Symbol, scale: float = 1.0) -> Symbol:
        """Return the state's value, [B]."""
        value = self.output(self.block("value_head", self._settings.value_head, trunk), 1, scale)
        return apply(lambda column: column[:, 0], value)

    def remember(self, trunk: Symbol, units: int) -> tuple[Symbol, Symbol]:
        """Add an LSTM, with the inputs `state` and `first`. Return the heads' input and the next state."""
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

    def model(self, actions: Symbol | None, value: Symbol | None, *others: Symbol | None) -> Network:
        """Build a network that returns a tuple like these arguments. Its weights keep the config's order."""
        outputs = actions, value, *others
        model = keras.Model(self._inputs, [each for each in outputs if each is not None])

        def call(observation: dict[str, Any]) -> tuple[Any, ...]:
            results = iter(tf.nest.flatten(model({name: observation[name] for name in self._inputs})))
            return tuple(None if each is None else next(results) for each in outputs)

        return Network(
            model, [weight for layer in self._weighted for weight in layer.weights], call, value is not None
        )

    def _map_head(self, cells: Symbol, codec: ActionCodec, scale: float) -> Symbol:
        """Return [B, spatial functions, H, W]. With a vector input, a function's cells share one output."""
        if len(cells.shape) == 2:
            tiles = [1, 1, codec.height * codec.width]
            outputs = self._linear(cells, codec.spatial_size, scale)
            return apply(lambda row: tf.tile(row[:, :, None], tiles), outputs)
        cells = self._linear(self._to_grid(cells), codec.spatial_size, scale)
        return apply(lambda image: tf.transpose(image, [0, 3, 1, 2]), cells)
