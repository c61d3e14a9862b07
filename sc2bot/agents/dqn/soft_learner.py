"""The soft DQN's network and its compiled steps, shared among the cores or among devices."""

import contextlib
import functools
import math
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import keras
import numpy as np
import tensorflow as tf

from sc2bot.agents.base import Arrays
from sc2bot.agents.dqn import losses
from sc2bot.agents.dqn.target_buffer import columns
from sc2bot.agents.on_choices import ChoiceCodec
from sc2bot.cores import even_parts, map_on_cores
from sc2bot.envs.task import Observation, TaskSpec
from sc2bot.errors import UserError
from sc2bot.networks.builder import Network, NetworkBuilder, action_mask, input_signature
from sc2bot.networks.distributions import Categorical
from sc2bot.networks.given import NEEDS_VALUE, given_network
from sc2bot.networks.graphs import graph_function
from sc2bot.networks.soap import Soap
from sc2bot.networks.two_head import log_choice_counts
from sc2bot.settings.dqn import DqnSettings

# Rows that go through the network at once on a CPU. They fit a core's cache, and since their number is fixed,
# our own sums are the same on any number of cores. A whole run can still differ.
SHARD, ACTING_SHARD = 128, 64
_FIRST_OUTPUT_SCALE = 0.1


class Evaluation(NamedTuple):
    """A function's clicks share its probability, however many there are. Preferences leave that out."""

    log_probabilities: np.ndarray  # [N, A]
    preferences: np.ndarray  # [N, A]: each log-probability plus the log of its function's number of actions
    value: np.ndarray  # [N]
    mean_preference: np.ndarray  # [N], under those probabilities


def soft_network(spec: TaskSpec, settings: DqnSettings, seed: int) -> Network:
    """Gives the advantages, [B, A], and the value, [B]. On a map, `spec.network` builds a TwoHeadNetwork."""
    if spec.network:
        return given_network(spec, seed, _require_value)
    builder = NetworkBuilder(spec, settings, seed)
    trunk = builder.trunk()
    return builder.model(
        [builder.actions(trunk, _FIRST_OUTPUT_SCALE), builder.value(trunk, _FIRST_OUTPUT_SCALE)]
    )


def _require_value(advantages: tf.Tensor, value: tf.Tensor | None) -> tuple[tf.Tensor, tf.Tensor]:
    if value is None:
        raise UserError(NEEDS_VALUE)
    return advantages, value


class SoftLearner:
    """The weights are one vector and an argument of each compiled step, so any device can run it."""

    def __init__(self, spec: TaskSpec, settings: DqnSettings, seed: int) -> None:
        assert spec.codec is not None
        self._spec, self._codec, self._settings = spec, spec.codec, settings
        self._network = soft_network(spec, settings, seed)
        self._shapes = [tuple(each.shape) for each in self._network.variables]
        self._weights = self._joined()
        self.sharpness = 1.0  # the advantages are multiplied by it
        self.devices: Sequence[str] = [each.name for each in tf.config.list_logical_devices("GPU")[:1]]

    @property
    def variables(self) -> list[Any]:
        """After changing them, call `adopt_variables`."""
        return self._network.variables

    def adopt_variables(self) -> None:
        self._weights = self._joined()

    @cached_property
    def optimizer(self) -> keras.Optimizer:
        adam = functools.partial(keras.optimizers.Adam, beta_2=0.99, epsilon=1e-6)
        optimizer = {"soap": Soap, "adam": adam, "sgd": keras.optimizers.SGD}[self._settings.optimizer]()
        optimizer.build(self.variables)
        return optimizer

    def evaluate(self, observation: Observation) -> Evaluation:
        forward, count = self._compiled_forward, len(observation["available"])

        def work(rows: slice) -> np.ndarray:
            part = {name: each[rows] for name, each in observation.items()}
            return forward(self._weights, part, self.sharpness).numpy()

        parts = 1 if self.devices else -(-count // ACTING_SHARD)
        outputs = np.concatenate(map_on_cores(work, even_parts(count, parts)))
        log_probabilities, preferences = np.split(outputs[:, 2:], 2, axis=1)
        return Evaluation(log_probabilities, preferences, outputs[:, 0], outputs[:, 1])

    def update(
        self, memory: Arrays, rows: np.ndarray, temperature: float, td_std: float, rate: float
    ) -> Arrays:
        """One step on those `rows` of the memory. Gives half the squared TD error, and the entropy."""
        gradient_of = self._compiled_gradient
        scales = np.array([temperature, td_std, self.sharpness], np.float32)
        parts = even_parts(len(rows), len(self.devices) or -(-len(rows) // SHARD))

        def work(index: int) -> np.ndarray:
            own = rows[parts[index]]
            batch = {name: each[own] for name, each in memory.items()}
            with tf.device(self.devices[index]) if self.devices else contextlib.nullcontext():
                return gradient_of(self._weights, batch, scales).numpy() * (len(own) / len(rows))

        total = functools.reduce(np.add, map_on_cores(work, range(len(parts))))
        self._weights = self._compiled_apply(total[2:], np.float32(rate))
        return {"loss": total[0], "entropy": total[1]}

    def _forward(
        self, weights: tf.Tensor, observation: Observation, sharpness: tf.Tensor
    ) -> tuple[Categorical, tf.Tensor, tf.Tensor]:
        """The policy, the preferences and the value."""
        with keras.StatelessScope(list(zip(self._network.variables, self._split(weights), strict=True))):
            advantages, value = self._network({name: observation[name] for name in self._spec.observations})
        mask, log_counts = action_mask(self._codec, observation), 0.0
        if isinstance(self._codec, ChoiceCodec):
            log_counts = log_choice_counts(mask, self._codec.function_of_slot)
        policy = Categorical.masked(sharpness * advantages - log_counts, mask)
        return policy, policy.parameters + log_counts, value

    def _joined(self) -> tf.Tensor:
        return tf.concat([tf.reshape(each, [-1]) for each in self.variables], 0)

    def _split(self, weights: tf.Tensor) -> list[tf.Tensor]:
        parts = tf.split(weights, [math.prod(shape) for shape in self._shapes])
        return [tf.reshape(part, shape) for part, shape in zip(parts, self._shapes, strict=True)]

    @cached_property
    def _compiled_forward(self) -> Callable[..., Any]:
        def forward(weights: tf.Tensor, observation: Observation, sharpness: tf.Tensor) -> tf.Tensor:
            policy, preferences, value = self._forward(weights, observation, sharpness)
            mean = tf.reduce_sum(tf.exp(policy.parameters) * preferences, 1)
            return tf.concat([tf.stack([value, mean], 1), policy.parameters, preferences], 1)

        return self._compile(forward, input_signature(self._spec), tf.TensorSpec([]))

    @cached_property
    def _compiled_gradient(self) -> Callable[..., Any]:
        def gradient(weights: tf.Tensor, batch: Arrays, scales: tf.Tensor) -> tf.Tensor:
            with tf.GradientTape() as tape:
                tape.watch(weights)
                policy, preferences, value = self._forward(weights, batch, scales[2])
                now = tf.reduce_sum(preferences * tf.one_hot(batch["action"], self._codec.size), 1)
                loss, errors = losses.soft_loss(
                    batch["target"], batch["advantage"], value, now, batch["preference"],
                    scales[0], scales[1], self._settings.max_change,
                )  # fmt: skip
            figures = [0.5 * tf.reduce_mean(errors**2), tf.reduce_mean(policy.entropy())]
            return tf.concat([figures, tape.gradient(loss, weights)], 0)

        stored = {
            name: tf.TensorSpec([None, *shape], dtype) for name, (shape, dtype) in columns(self._spec).items()
        }
        return self._compile(gradient, stored, tf.TensorSpec([3]))

    @cached_property
    def _compiled_apply(self) -> Callable[..., Any]:
        optimizer, limit = self.optimizer, self._settings.max_gradient_norm

        def apply(gradient: tf.Tensor, rate: tf.Tensor) -> tf.Tensor:
            optimizer.learning_rate = rate
            optimizer.apply(self._split(tf.clip_by_norm(gradient, limit) if limit else gradient))
            return self._joined()

        # XLA's eigendecomposition is slow.
        return graph_function(apply, [tf.TensorSpec(self._weights.shape), tf.TensorSpec([])], xla=False)

    def _compile(self, function: Callable[..., Any], *signature: Any) -> Callable[..., Any]:
        return graph_function(function, [tf.TensorSpec(self._weights.shape), *signature], self._settings.xla)
