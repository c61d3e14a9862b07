"""Release 0.2's default network. Its checkpoints hold the weights in the order of the attributes below.

B is the batch, U the listed units, R the ring of bearings around the selected units, and W the width.
"polar" is the screen's planes summed by bearing and distance, and "summary" counts the units by type.
"""

import math
from typing import Any

import keras
import numpy as np
import tensorflow as tf

from sc2bot.envs.task import TaskSpec
from sc2bot.legacy.features import BEARINGS, UNIT_FEATURES
from sc2bot.legacy.observations import LegacyCodec

_COLUMN = {name: index for index, name in enumerate(UNIT_FEATURES)}
_HEAD_GAIN = 0.05  # of the heads' first weights, so that all actions start about equal
_REACH = 7 / 8  # of a unit's neighbours: 7 cells, and the list's x and y count 8 as one


def dense(units: int, gain: float = math.sqrt(2)) -> keras.Layer:
    return keras.layers.Dense(units, kernel_initializer=keras.initializers.VarianceScaling(gain**2))


class RingConv(keras.Layer):
    """A circular convolution of size 3 over [B, R, channels], as one product: XLA's own is slow on a CPU."""

    def __init__(self, filters: int) -> None:
        super().__init__()
        self.kernel = dense(filters)

    def call(self, ring: tf.Tensor) -> tf.Tensor:
        return self.kernel(tf.concat([tf.roll(ring, 1, 1), ring, tf.roll(ring, -1, 1)], -1))


class RingNetwork(keras.Model):
    """Gives an advantage for each of the observation's "choices", at its combined action, and the value."""

    def __init__(self, spec: TaskSpec, width: int) -> None:
        super().__init__()
        assert isinstance(spec.codec, LegacyCodec) and spec.codec.choices is not None
        self.layout, self.num_actions = spec.codec.choices, spec.codec.size
        self.function_of_choice = np.eye(spec.codec.num_slots, dtype=np.float32)[self.layout.slots]
        self.unit_1, self.unit_2, self.unit_3 = dense(width), dense(width), dense(width)
        self.from_neighbours = dense(width, 0.7)
        self.context_1, self.context_2 = dense(2 * width), dense(2 * width)
        self.to_units, self.to_ring, self.to_map_head = (dense(width, 0.5) for _ in range(3))
        self.ring_1, self.ring_2, self.ring_3 = dense(width), RingConv(width), dense(width)
        self.unit_clicks = dense(max(len(self.layout.on_units), 1), _HEAD_GAIN)
        self.ring_clicks = dense(len(self.layout.on_ground) + self.unit_clicks.units, _HEAD_GAIN)
        self.functions = dense(spec.codec.num_slots, _HEAD_GAIN)
        self.value_1, self.value_2 = dense(2 * width), dense(1, 0.3)

    def call(self, observation: dict[str, Any]) -> tuple[tf.Tensor, tf.Tensor]:
        listed, relu = observation["units"], tf.nn.relu
        present = listed[..., _COLUMN["present"], None]

        # Each unit by itself and with its neighbours, [B, U, W], then what they add up to, [B, 2W].
        units = relu(self.unit_1(listed))
        units = relu(self.unit_2(units) + self.from_neighbours(_nearness(listed) @ units))
        totals = [_by_side(listed, units), observation["summary"], observation.get("vector")]
        context = relu(_normalized(self.context_1(tf.concat([x for x in totals if x is not None], 1))))
        units = relu(self.unit_3(units) + self.to_units(context)[:, None]) * present

        # The screen's planes and the units, by bearing, through convolutions around the ring: [B, R, W].
        bearings = _bearings(listed)
        ring = tf.concat([observation["polar"], bearings @ units], -1)
        ring = relu(self.ring_1(ring) + self.to_ring(context)[:, None])
        ring += relu(self.ring_2(ring))
        pooled = tf.concat([context, tf.reduce_mean(ring, 1), tf.reduce_max(units, 1)], 1)
        context += relu(_normalized(self.context_2(pooled)))

        # The map head says where to click: on which unit, or on the ground at which bearing and distance.
        ring = relu(self.ring_3(ring) + self.to_map_head(context)[:, None])
        on_ground, toward_units = tf.split(self.ring_clicks(ring), [-1, self.unit_clicks.units], -1)
        on_units = self.unit_clicks(units) + tf.matmul(bearings, toward_units, transpose_a=True)
        clicks = [_flat(on_units[..., : len(self.layout.on_units)]), _flat(on_ground)]

        # The other head values each non-spatial action, and each spatial function as a whole.
        advantages = tf.pad(tf.concat(clicks, 1), [[0, 0], [self.layout.other_size, 0]])
        advantages += self.functions(context) @ self.function_of_choice.T
        value = self.value_2(relu(self.value_1(context)))[:, 0]
        return _scattered(advantages, observation["choices"], self.num_actions), value


def _scattered(advantages: tf.Tensor, choices: tf.Tensor, size: int) -> tf.Tensor:
    """[B, choices] to [B, size]. The actions that are not on offer keep the mean, which dueling subtracts."""
    offered = tf.cast(choices >= 0, tf.float32)
    total = size * tf.reduce_mean(advantages, 1, True) - tf.reduce_sum(offered * advantages, 1, True)
    rest = total / tf.maximum(size - tf.reduce_sum(offered, 1, True), 1.0)
    places = tf.range(tf.shape(choices)[0])[:, None] * size + tf.maximum(choices, 0)
    spread = tf.scatter_nd(places[..., None], offered * (advantages - rest), [tf.shape(choices)[0] * size])
    return rest + tf.reshape(spread, [-1, size])


def _nearness(listed: tf.Tensor) -> tf.Tensor:
    """[B, U, U]: the weights of a graph convolution. Each row's sum grows as the root of its neighbours."""
    x, y, present = (listed[..., _COLUMN[name]] for name in ("x", "y", "present"))
    squares = (x[:, None] - x[..., None]) ** 2 + (y[:, None] - y[..., None]) ** 2
    near = tf.nn.relu(1 - squares / _REACH**2) ** 2 * present[:, None] * (1 - tf.eye(listed.shape[1]))
    return near * tf.math.rsqrt(1 + tf.reduce_sum(near, -1, keepdims=True))


def _by_side(listed: tf.Tensor, units: tf.Tensor) -> tf.Tensor:
    """[B, 3W]: sums over the own, other and selected units, which grow as the root of their number."""
    present, own, selected = (listed[..., _COLUMN[name]] for name in ("present", "own", "selected"))
    members = tf.stack([own, present - own, selected], 1)
    return _flat(members * 0.5 * tf.math.rsqrt(tf.reduce_sum(members, -1, keepdims=True) + 1) @ units)


def _bearings(listed: tf.Tensor) -> tf.Tensor:
    """[B, R, U]: each unit is shared between the two bearings nearest to its own."""
    steps = tf.abs(listed[:, None, :, _COLUMN["bearing"]] * BEARINGS - tf.range(float(BEARINGS))[:, None])
    off_centre = tf.cast(listed[:, None, :, _COLUMN["distance"]] > 1e-3, tf.float32)
    return 0.5 * off_centre * tf.nn.relu(1 - tf.minimum(steps, BEARINGS - steps))


def _normalized(features: tf.Tensor) -> tf.Tensor:
    features -= tf.reduce_mean(features, -1, keepdims=True)
    return features * tf.math.rsqrt(tf.reduce_mean(features**2, -1, keepdims=True) + 1e-5)


def _flat(features: tf.Tensor) -> tf.Tensor:
    return tf.reshape(features, [tf.shape(features)[0], features.shape[1] * features.shape[2]])
