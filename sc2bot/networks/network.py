"""A Keras model as the agents use it, whoever built it."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import keras
import numpy as np
import tensorflow as tf

from sc2bot.networks.weight_labels import WeightLabels


class Network:
    def __init__(
        self,
        model: keras.Model,
        variables: Sequence[Any],
        call: Callable[[dict[str, Any]], Any],
        has_value: bool,
    ) -> None:
        """`call` maps an Observation to an output for each action, and the state's value or None."""
        self.model, self.variables, self._call, self.has_value = model, list(variables), call, has_value
        # The weights' names in checkpoints. Layer lists and users' models store weights by position
        # instead, since Keras's automatic names depend on what the process has built before.
        self.names: list[str] = []
        self.labels: WeightLabels = {}
        self.sees_clock = False  # it reads "history", which says how much of the episode has passed

    def __call__(self, observation: dict[str, Any]) -> Any:
        return self._call(observation)

    def with_weights(self, joined: tf.Tensor, observation: dict[str, Any]) -> Any:
        """Call the network with the weights in `joined` in place of its own."""
        with keras.StatelessScope(list(zip(self.variables, split(joined, self.variables), strict=True))):
            return self._call(observation)

    def joined(self) -> tf.Tensor:
        """The variables' values as one vector."""
        return join(self.variables)


def join(tensors: Sequence[Any]) -> tf.Tensor:
    """Weights or their gradients as one vector."""
    return tf.concat([tf.reshape(each, [-1]) for each in tensors], 0)


def split(joined: Any, variables: Sequence[Any]) -> list[Any]:
    """The inverse of `join`, for a tensor or an array."""
    sizes = [math.prod(each.shape) for each in variables]
    if isinstance(joined, np.ndarray):
        parts, reshape = np.split(joined, np.cumsum(sizes[:-1], dtype=int)), np.reshape
    else:
        parts, reshape = tf.split(joined, sizes), tf.reshape
    return [reshape(part, each.shape) for part, each in zip(parts, variables, strict=True)]
