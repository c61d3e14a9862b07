"""The DQN's online and target networks, and the compiled steps that act and learn with them."""

import contextlib
import functools
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import tensorflow as tf

from sc2bot.agents.dqn import targets
from sc2bot.agents.dqn.replay_buffer import Transitions
from sc2bot.agents.dqn.targets import QValues
from sc2bot.cores import even_parts, map_on_cores, shard_count
from sc2bot.envs.task import Observation, TaskSpec
from sc2bot.networks.action_space import is_offered, log_prior
from sc2bot.networks.distributions import IMPOSSIBLE
from sc2bot.networks.factory import network_factory
from sc2bot.networks.graphs import graph_function, input_signature
from sc2bot.networks.network import split
from sc2bot.networks.optimizers import create_optimizer
from sc2bot.settings.dqn import DqnSettings

# The most rows that go through the network at once on a CPU: few enough to fit a core's cache.
_LEARNING_SHARD, _ACTING_SHARD = 128, 64
_FIRST_OUTPUT_SCALE = 0.1  # the maximum over many cells starts near 0, not far above it


class Prediction(NamedTuple):
    value: np.ndarray  # [B], as in QValues
    gaps: np.ndarray  # [B, A], as in QValues, but IMPOSSIBLE for an action that is not on offer
    log_prior: np.ndarray  # [B, A]


class Update(NamedTuple):
    loss: float
    errors: np.ndarray  # [T steps, S sequences]: the target less Q


class DqnLearner:
    """A set of weights is one vector, and an argument of each compiled step.

    So one network serves as the online and the target network, and any thread or device can run it.
    """

    def __init__(self, spec: TaskSpec, settings: DqnSettings, seed: int) -> None:
        assert spec.codec is not None
        self._spec, self._codec, self._settings = spec, spec.codec, settings
        with tf.device("CPU"):  # the variables stay with the optimiser
            self.network = network_factory(spec, settings).build(seed, settings.dueling, _FIRST_OUTPUT_SCALE)
        self.weights = self.target_weights = self.network.joined()
        self.devices: Sequence[str] = [each.name for each in tf.config.list_logical_devices("GPU")[:1]]

    @cached_property
    def optimizer(self) -> Any:
        """It works on the CPU, as SOAP must, and so serves any number of devices."""
        with tf.device("CPU"):
            return create_optimizer(self._settings.optimizer, self.network.variables)

    def predict(self, weights: tf.Tensor, observation: Observation) -> Prediction:
        forward, count = self._compiled_forward, len(observation["available"])

        def work(rows: slice) -> list[np.ndarray]:
            return [
                np.asarray(x) for x in forward(weights, {name: x[rows] for name, x in observation.items()})
            ]

        shards = even_parts(count, 1 if self.devices else shard_count(count, _ACTING_SHARD))
        return Prediction(*map(np.concatenate, zip(*map_on_cores(work, shards), strict=True)))

    def forward(self, weights: tf.Tensor, observation: Observation) -> Prediction:
        """`predict` inside a graph."""
        q = self._q(weights, observation)
        return Prediction(q.value, tf.where(is_offered(q.log_prior), q.gaps, IMPOSSIBLE), q.log_prior)

    def update(self, batch: Transitions, alpha: float, error_scale: float, learning_rate: float) -> Update:
        """`alpha` weighs the played action's gap in a target. `error_scale` is the unit of the TD errors."""
        gradient, result = self.compute_gradient(batch, alpha, error_scale)
        self.apply_gradient(gradient, learning_rate)
        return result

    def shards_of(self, batch: Transitions) -> list[slice]:
        """The batch's sequences are shared among the devices, or else among the cores."""
        sequences = batch.action.shape[1]
        count = len(self.devices) or shard_count(batch.action.size, _LEARNING_SHARD)
        return even_parts(sequences, min(count, sequences))

    def compute_gradient(
        self, batch: Transitions, alpha: float, error_scale: float
    ) -> tuple[np.ndarray, Update]:
        gradient_of, shards = self._compiled_gradient, self.shards_of(batch)
        target_weights = self.target_weights if self._settings.target_update else self.weights

        def work(index: int) -> list[np.ndarray]:
            shard = tf.nest.map_structure(lambda each: each[:, shards[index]], batch)
            with tf.device(self.devices[index]) if self.devices else contextlib.nullcontext():
                return [
                    np.asarray(x)
                    for x in gradient_of(self.weights, target_weights, shard, alpha, error_scale)
                ]

        gradients, losses, errors = zip(*map_on_cores(work, range(len(shards))), strict=True)
        return functools.reduce(np.add, gradients), Update(float(sum(losses)), np.concatenate(errors, 1))

    def apply_gradient(self, gradient: np.ndarray, learning_rate: float) -> None:
        self.weights = self._compiled_apply(gradient, learning_rate)

    def sync_target(self) -> None:
        self.target_weights = self.weights

    def load_target(self, weights: np.ndarray) -> None:
        self.target_weights = tf.constant(weights.reshape(self.weights.shape), tf.float32)

    def _q(self, weights: tf.Tensor, observation: Observation) -> QValues:
        outputs, value = self.network.with_weights(weights, observation)
        prior = log_prior(self._codec, observation)
        if self._settings.learning_rule == "soft":
            return targets.soft_q(outputs, value, prior, self._settings.munchausen_tau)
        return targets.hard_q(outputs, value, prior)

    def _td_targets(
        self, weights: tf.Tensor, target_weights: tf.Tensor, batch: Transitions, alpha: tf.Tensor
    ) -> tf.Tensor:
        """[T, S]: the lambda-return from the target network, plus alpha x its gap of the action played."""
        settings, steps = self._settings, batch.action.shape[0]
        is_soft = settings.learning_rule == "soft"
        widens_gaps = is_soft or settings.gap_weight > 0
        first = 0 if widens_gaps else 1  # only the gaps need the first observation
        observation = _steps_of(batch.observation, slice(first, None))
        target = self._q(target_weights, observation)
        online = self._q(weights, observation) if settings.double_q else None
        if is_soft:
            values = targets.soft_state_value(target, online, settings.munchausen_tau, alpha)
        else:
            values = targets.hard_state_value(target, online)
        next_values = tf.reshape(values, [steps + 1 - first, -1])[-steps:]
        # A return stops at the end of an episode, and before a random action.
        lambdas = settings.td_lambda * tf.cast(batch.continues, tf.float32)
        returns = targets.lambda_returns(batch.reward, batch.discount, next_values, lambdas)
        if widens_gaps:
            actions = tf.reshape(tf.pad(batch.action, [[0, 1], [0, 0]]), [-1])
            returns += alpha * tf.reshape(targets.at_action(target.gaps, actions), [steps + 1, -1])[:-1]
        return returns

    def _gradient(
        self,
        weights: tf.Tensor,
        target_weights: tf.Tensor,
        batch: Transitions,
        alpha: tf.Tensor,
        error_scale: tf.Tensor,
    ) -> tuple[tf.Tensor, tf.Tensor, tf.Tensor]:
        td_targets = self._td_targets(weights, target_weights, batch, alpha)
        with tf.GradientTape() as tape:
            tape.watch(weights)
            q = self._q(weights, _steps_of(batch.observation, slice(None, -1)))
            played = q.value + targets.at_action(q.gaps, tf.reshape(batch.action, [-1]))
            errors = tf.where(batch.weight > 0, td_targets - tf.reshape(played, tf.shape(td_targets)), 0.0)
            losses = targets.td_loss(errors / error_scale, huber=self._settings.loss == "huber")
            loss = error_scale * tf.reduce_sum(batch.weight * losses) / self._settings.batch_size
        return tape.gradient(loss, weights), loss, errors

    @cached_property
    def _compiled_forward(self) -> Callable[..., Any]:
        return graph_function(
            self.forward, [tf.TensorSpec(self.weights.shape), input_signature(self._spec)], self._settings.xla
        )

    @cached_property
    def _compiled_gradient(self) -> Callable[..., Any]:
        steps, weights, number = self._settings.n_step, tf.TensorSpec(self.weights.shape), tf.TensorSpec([])
        floats, actions, flags = (
            tf.TensorSpec([steps, None], each) for each in (tf.float32, tf.int32, tf.bool)
        )
        batch = Transitions(
            input_signature(self._spec, (steps + 1, None)), actions, floats, floats, flags, floats
        )
        return graph_function(self._gradient, [weights, weights, batch, number, number], self._settings.xla)

    @cached_property
    def _compiled_apply(self) -> Callable[..., Any]:
        optimizer, limit = self.optimizer, self._settings.max_gradient_norm

        def apply(gradient: tf.Tensor, learning_rate: tf.Tensor) -> tf.Tensor:
            with tf.device("CPU"):
                optimizer.learning_rate = learning_rate
                clipped = tf.clip_by_norm(gradient, limit) if limit else gradient
                optimizer.apply(split(clipped, self.network.variables))
                return self.network.joined()

        # XLA's eigendecomposition is slow.
        return graph_function(apply, [tf.TensorSpec(self.weights.shape), tf.TensorSpec([])], xla=False)


def _steps_of(observation: Observation, steps: slice) -> Observation:
    """Some steps of [T + 1, S, ...] as one batch."""
    return {name: tf.reshape(each[steps], [-1, *each.shape[2:]]) for name, each in observation.items()}
