"""The DQN's networks and their compiled steps."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import keras
import numpy as np
import tensorflow as tf

from sc2bot.agents.dqn import losses
from sc2bot.agents.dqn.replay_buffer import Batch
from sc2bot.envs.task import Observation, TaskSpec
from sc2bot.networks.builder import Network, NetworkBuilder, action_mask, input_signature
from sc2bot.networks.given import given_network
from sc2bot.networks.graphs import gradients_of, graph_function
from sc2bot.networks.layers.builder import apply
from sc2bot.networks.soap import Soap
from sc2bot.settings.dqn import DqnSettings

_OPTIMIZERS = {"adam": keras.optimizers.Adam, "soap": Soap, "sgd": keras.optimizers.SGD}
_FIRST_OUTPUT_SCALE = 0.1  # the maximum over many cells starts near 0, not far above it


class Update(NamedTuple):
    loss: Any
    errors: Any  # [B], target less Q


def q_network(spec: TaskSpec, settings: DqnSettings, seed: int) -> Network:
    if spec.network:
        return given_network(spec, seed, lambda q, value: q if value is None else losses.dueling_q(value, q))
    builder = NetworkBuilder(spec, settings, seed)
    trunk = builder.trunk()
    q = builder.actions(trunk, _FIRST_OUTPUT_SCALE)
    if settings.dueling:
        q = apply(losses.dueling_q, builder.value(trunk, _FIRST_OUTPUT_SCALE), q)
    return builder.model(q)


def batch_signature(spec: TaskSpec) -> Batch:
    observation, floats = input_signature(spec), tf.TensorSpec([None])
    return Batch(observation, tf.TensorSpec([None], tf.int32), floats, floats, observation, floats, floats)


class Learner:
    """`update` is one compiled step. Its parts are offered singly too, for use across devices."""

    def __init__(self, spec: TaskSpec, settings: DqnSettings, seed: int) -> None:
        assert spec.codec is not None
        self._spec, self._codec, self._settings, self._seed = spec, spec.codec, settings, seed
        self.online = q_network(spec, settings, seed)

    @cached_property
    def target(self) -> Network:
        if not self._settings.target_update:
            return self.online
        return q_network(self._spec, self._settings, self._seed)

    @cached_property
    def optimizer(self) -> keras.Optimizer:
        optimizer = _OPTIMIZERS[self._settings.optimizer]()
        optimizer.build(self.online.variables)
        return optimizer

    def act(self, observation: Observation) -> tuple[np.ndarray, np.ndarray]:
        """Whether each action is a best available one, and all Q values. Both are [N, A]."""
        best, q = self._compiled_act(observation)
        return np.asarray(best), np.asarray(q)

    def update(self, batch: Batch, learning_rate: float) -> Update:
        loss, errors = self._compiled_update(batch, np.float32(learning_rate))
        return Update(float(loss), errors.numpy())

    def compute_gradients(self, batch: Batch) -> tuple[list[tf.Tensor], Update]:
        targets = self._targets(batch)
        with tf.GradientTape() as tape:
            q = self.online(batch.observation)
            taken = losses.chosen(q, batch.action)
            if self._settings.gap_weight:
                gap = losses.best_value(q, self._mask(batch.observation)) - taken
                targets -= self._settings.gap_weight * tf.stop_gradient(gap)
            errors = targets - taken
            loss = losses.td_loss(errors, tf.convert_to_tensor(batch.weight), self._settings.loss == "huber")
            if self._settings.demonstration_steps:
                mask, temperature = self._mask(batch.observation), self._settings.imitation_temperature
                unlike = losses.imitation_loss(q, taken, mask, temperature)
                loss += tf.reduce_mean(batch.demonstrated * unlike)
        return gradients_of(tape, loss, self.online.variables), Update(loss, errors)

    def apply_gradients(self, gradients: Sequence[tf.Tensor], learning_rate: float | tf.Tensor) -> None:
        if self._settings.max_gradient_norm:
            gradients, _ = tf.clip_by_global_norm(gradients, self._settings.max_gradient_norm)
        self.optimizer.learning_rate = learning_rate
        self.optimizer.apply(gradients, self.online.variables)

    def sync_target(self) -> None:
        for target, online in zip(self.target.variables, self.online.variables, strict=True):
            target.assign(online)

    def _targets(self, batch: Batch) -> tf.Tensor:
        valuing = choosing = self.target(batch.next_observation)
        if self._settings.double_q and self.target is not self.online:
            choosing = self.online(batch.next_observation)
        reward, discount = tf.convert_to_tensor(batch.reward), tf.convert_to_tensor(batch.discount)
        return losses.td_target(reward, discount, choosing, valuing, self._mask(batch.next_observation))

    def _mask(self, observation: Observation) -> tf.Tensor:
        return action_mask(self._codec, observation)

    @cached_property
    def _compiled_act(self) -> Callable[..., Any]:
        def act(observation: Observation) -> tuple[tf.Tensor, tf.Tensor]:
            q = self.online(observation)
            return losses.is_best(q, self._mask(observation)), q

        return graph_function(act, [input_signature(self._spec)], self._settings.xla)

    @cached_property
    def _compiled_update(self) -> Callable[..., Any]:
        compute_gradients, xla = self.compute_gradients, self._settings.xla
        if self._settings.optimizer == "soap":  # XLA's eigendecomposition is slow
            compute_gradients, xla = tf.function(compute_gradients, jit_compile=xla, autograph=False), False

        def update(batch: Batch, learning_rate: tf.Tensor) -> Update:
            gradients, result = compute_gradients(batch)
            self.apply_gradients(gradients, learning_rate)
            return result

        _ = self.target, self.optimizer  # variables cannot be made while tracing
        return graph_function(update, [batch_signature(self._spec), tf.TensorSpec([])], xla)
