"""A policy-gradient agent's network and optimisers, and the steps that are compiled from them."""

import threading
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import tensorflow as tf

from sc2bot.agents.policy_gradient import losses
from sc2bot.envs.task import TaskSpec
from sc2bot.networks.dense_copy import DenseCopy, can_copy
from sc2bot.networks.distributions import Distribution, Gaussian
from sc2bot.networks.graphs import gradients_of, graph_function
from sc2bot.networks.network import join, split
from sc2bot.networks.optimizers import create_optimizer
from sc2bot.networks.policy import PolicyNetwork
from sc2bot.settings.policy_gradient import CriticSettings, PolicyGradientSettings

# The network's inputs, and "action", "advantage" and "mask". With a critic, also "return" and "parameters".
Batch = dict[str, Any]
UpdateMetrics = dict[str, Any]  # to log: scalars, and arrays for histograms
Loss = Callable[[Batch], UpdateMetrics]  # one of the metrics is "loss"


class PolicyLearner:
    def __init__(self, spec: TaskSpec, settings: PolicyGradientSettings, seed: int) -> None:
        self._settings = settings
        # XLA compiles a step for one device, and SOAP stays on the CPU.
        is_split = settings.optimizer == "soap" and bool(tf.config.list_logical_devices("GPU"))
        self._xla = settings.xla and not is_split
        self.network = PolicyNetwork(spec, settings, seed)
        self._acts_from_copy = can_copy(spec, self.network)
        self.forward = self.compile(self._forward)
        self.weights_changed()
        self._tracing = threading.Lock()
        self.optimizers = [create_optimizer(settings.optimizer, group) for group in self.network.groups]

    def compile(self, function: Callable[..., Any]) -> Callable[..., Any]:
        """Compile `function` to take and return NumPy arrays, once per set of shapes. Thread-safe."""
        by_shapes: dict[tuple[Any, ...], Callable[..., Any]] = {}

        def call(*arguments: Any) -> Any:
            shapes = tuple(leaf.shape for leaf in tf.nest.flatten(arguments))
            if shapes not in by_shapes:
                with self._tracing:
                    if shapes not in by_shapes:
                        specs = tf.nest.map_structure(lambda x: tf.TensorSpec(x.shape, x.dtype), arguments)
                        by_shapes[shapes] = graph_function(function, specs, self._xla)
            result = by_shapes[shapes](*arguments)
            if isinstance(result, dict):
                return {name: each.numpy() for name, each in result.items()}
            return result.numpy()

        return call

    def total_loss(
        self, distribution: Distribution, value: tf.Tensor, policy_loss: tf.Tensor, batch: Batch
    ) -> UpdateMetrics:
        """Adds the terms that all the agents share to `policy_loss`."""
        settings, mask = self._settings, batch["mask"]
        metrics = {"policy_loss": policy_loss, "entropy": losses.masked_mean(distribution.entropy(), mask)}
        loss = policy_loss - settings.entropy_weight * metrics["entropy"]
        if isinstance(settings, CriticSettings):
            metrics["value_loss"] = losses.value_loss(value, batch["return"], mask)
            loss += settings.value_weight * metrics["value_loss"]
        if isinstance(distribution, Gaussian):
            metrics["bound_loss"] = losses.bound_loss(distribution.mean, self.network.action_range, mask)
            loss += settings.bound_weight * metrics["bound_loss"]
        return metrics | {"loss": loss}

    def policy_gradient_loss(self, batch: Batch) -> UpdateMetrics:
        """The loss of REINFORCE, A2C and A3C."""
        distribution, value, _ = self.network(batch)
        log_probability = distribution.log_probability(batch["action"])
        policy_loss = losses.policy_gradient_loss(log_probability, batch["advantage"], batch["mask"])
        return self.total_loss(distribution, value, policy_loss, batch)

    def compute_gradients(self, loss: Loss, batch: Batch) -> tuple[list[tf.Tensor], UpdateMetrics]:
        with tf.GradientTape() as tape:
            metrics = loss(batch)
        gradients = gradients_of(tape, metrics["loss"], self.network.variables)
        return [tf.convert_to_tensor(each) for each in gradients], metrics

    def apply_gradients(self, gradients: Sequence[tf.Tensor], rate_factor: tf.Tensor) -> UpdateMetrics:
        settings, norms = self._settings, []
        gradient_of = dict(zip(map(id, self.network.variables), gradients, strict=True))
        value_rate = getattr(settings, "value_learning_rate", None) or settings.learning_rate
        rates = settings.learning_rate, value_rate
        for optimizer, group, rate in zip(self.optimizers, self.network.groups, rates, strict=False):
            own = [gradient_of[id(variable)] for variable in group]
            norms.append(tf.linalg.global_norm(own))
            if settings.max_gradient_norm:
                own, _ = tf.clip_by_global_norm(own, settings.max_gradient_norm, use_norm=norms[-1])
            optimizer.learning_rate = rate * rate_factor
            optimizer.apply(own, group)
        return {"gradient_norm": tf.norm(tf.stack(norms))}

    def weights_changed(self, joined: np.ndarray | None = None) -> None:
        """Refresh the NumPy copy after the weights change. Passing `joined` saves reading them again."""
        if self._acts_from_copy:
            variables = self.network.variables
            weights = split(join(variables).numpy() if joined is None else joined, variables)
            self.forward = DenseCopy(self.network, self._settings, weights)

    def _forward(self, inputs: Batch) -> tf.Tensor:
        """Return parameters, value and state as one tensor, since each returned tensor costs time."""
        distribution, value, state = self.network(inputs)
        return tf.concat([distribution.parameters, value[:, None], state], 1)


class TwoPartUpdate:
    """A gradient step on `policy_gradient_loss`, compiled in two halves: `compute` and `apply`.

    REINFORCE sums several gradients before it applies them, and A3C's workers lock only for `apply`.
    """

    def __init__(self, learner: PolicyLearner) -> None:
        def compute(batch: Batch) -> UpdateMetrics:
            gradients, metrics = learner.compute_gradients(learner.policy_gradient_loss, batch)
            return metrics | {"gradients": join(gradients)}

        def apply(gradients: tf.Tensor, rate_factor: tf.Tensor) -> UpdateMetrics:
            metrics = learner.apply_gradients(split(gradients, learner.network.variables), rate_factor)
            return metrics | {"weights": join(learner.network.variables)}

        self.compute, self._apply = learner.compile(compute), learner.compile(apply)
        self._learner, self._applying = learner, threading.Lock()

    def apply(self, gradients: np.ndarray, rate_factor: np.float32) -> UpdateMetrics:
        with self._applying:
            metrics = self._apply(gradients, rate_factor)
            self._learner.weights_changed(metrics["weights"])
        return metrics
