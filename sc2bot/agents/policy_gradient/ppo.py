"""Proximal policy optimisation (Schulman et al. 2017). All epochs over a rollout are one compiled call."""

from typing import Any

import numpy as np
import tensorflow as tf

from sc2bot.agents.base import Arrays
from sc2bot.agents.policy import Decision
from sc2bot.agents.policy_gradient import losses
from sc2bot.agents.policy_gradient.agent import CriticAgent, critic_metrics
from sc2bot.agents.policy_gradient.learner import Batch, UpdateMetrics
from sc2bot.agents.policy_gradient.rollouts import padded, sequences
from sc2bot.agents.returns import standardized
from sc2bot.envs.task import Observation, Step, TaskSpec
from sc2bot.networks.network import join
from sc2bot.settings.policy_gradient import PpoSettings
from sc2bot.settings.run import RunSettings

_KL_LIMIT = 4  # the epochs stop early once the KL exceeds this multiple of kl_target


class Ppo(CriticAgent[PpoSettings]):
    def __init__(self, spec: TaskSpec, settings: PpoSettings, run: RunSettings) -> None:
        super().__init__(spec, settings, run)
        self.beta = settings.kl_beta
        self._optimize = self.learner.compile(self._epochs)

    def begin(self, observation: Observation) -> None:
        self._collector = self.new_collector(self.rng)

    def act(self, observation: Observation, first: np.ndarray) -> Decision:
        return self._collector.policy.act(observation, first)

    def learn(self, observation: Observation, decision: Decision, step: Step) -> None:
        self.steps += len(step.reward)
        if rollout := self._collector.add(decision.actions, step):
            self.update(rollout)

    def update(self, rollout: Arrays) -> None:
        settings = self.settings
        # Without an LSTM, each step is a sequence of its own.
        length = min(settings.sequence_length, settings.n_step) if settings.lstm_units else 1
        data = sequences(rollout | {"advantage": standardized(rollout["advantage"], rollout["mask"])}, length)
        minibatches = -(-len(data["mask"]) // max(settings.batch_size // length, 1))
        data = padded(data, minibatches)
        order = self.rng.permuted(np.tile(np.arange(len(data["mask"])), (settings.epochs, 1)), axis=1)
        metrics = self._optimize(
            data,
            order.reshape(settings.epochs, minibatches, -1),
            np.float32(self.decayed(settings.final_rate_share)),
            np.float32(settings.clip_range * self.decayed(settings.final_clip_share)),
            np.float32(self.beta),
        )
        self.learner.weights_changed(metrics["weights"])
        if settings.use_kl_loss:
            metrics["kl_beta"] = self.beta
            self.beta = losses.adapted_beta(self.beta, float(metrics["kl"]), settings.kl_target)
        self.count_update(metrics | critic_metrics(rollout))

    def loss(self, minibatch: Batch, clip_range: tf.Tensor, beta: tf.Tensor) -> UpdateMetrics:
        """`minibatch` is [S, L, ...], as `sequences` lays it out."""
        settings = self.settings
        batch = {name: tf.reshape(each, [-1, *each.shape[2:]]) for name, each in minibatch.items()}
        action, advantage, mask = batch["action"], batch["advantage"], batch["mask"]
        new, value, _ = self.learner.network(batch)
        old = self.learner.network.family(batch["parameters"])
        # Masked before the exponential, which could overflow on padding and poison the gradient.
        ratio = tf.exp(tf.where(mask, new.log_probability(action) - old.log_probability(action), 0.0))
        kl = losses.masked_mean(new.kl_from(old.parameters), mask)
        hinge = losses.kl_hinge(kl, settings.kl_target)
        if settings.use_kl_loss:
            policy_loss = losses.surrogate_loss(ratio, advantage, mask) + beta * kl + settings.kl_eta * hinge
        else:
            policy_loss = losses.clipped_loss(ratio, advantage, mask, clip_range)
        clipped_share = losses.masked_mean(tf.cast(tf.abs(ratio - 1) > clip_range, tf.float32), mask)
        metrics = self.learner.total_loss(new, value, policy_loss, batch)
        return metrics | {"kl": kl, "hinge": hinge, "clipped_share": clipped_share}

    def memory_bytes(self) -> int:
        order = 8 * self.settings.epochs * self.settings.n_step * self.run.num_envs
        return super().memory_bytes() + 3 * order

    def training_state(self) -> tuple[dict[str, Any], Arrays]:
        values, arrays = super().training_state()
        return values | {"kl_beta": self.beta}, arrays

    def load_training_state(self, values: dict[str, Any], arrays: Arrays) -> None:
        super().load_training_state(values, arrays)
        self.beta = float(values["kl_beta"])

    def _epochs(
        self, data: Batch, order: tf.Tensor, rate_factor: tf.Tensor, clip_range: tf.Tensor, beta: tf.Tensor
    ) -> UpdateMetrics:
        """Run the epochs. `order` is [epochs, minibatches, S]. Metrics are means over the last epoch run."""
        epochs, minibatches, size = order.shape
        order = tf.reshape(order, [-1, size])
        names = self._metric_names()

        def step(done: tf.Tensor, means: UpdateMetrics) -> tuple[tf.Tensor, UpdateMetrics]:
            minibatch = {name: tf.gather(each, order[done]) for name, each in data.items()}
            gradients, metrics = self.learner.compute_gradients(
                lambda batch: self.loss(batch, clip_range, beta), minibatch
            )
            metrics |= self.learner.apply_gradients(gradients, rate_factor) | {"gradients": join(gradients)}
            kept = tf.cast(done % minibatches > 0, tf.float32)
            return done + 1, {name: kept * means[name] + metrics[name] / minibatches for name in means}

        def should_continue(done: tf.Tensor, means: UpdateMetrics) -> tf.Tensor:
            kl_limit = _KL_LIMIT * self.settings.kl_target or np.inf
            return (done < epochs * minibatches) & ((done % minibatches > 0) | (means["kl"] <= kl_limit))

        means = dict.fromkeys(names, tf.zeros([]))
        if self.settings.histograms:
            means["gradients"] = tf.zeros_like(join(self.learner.network.variables))
        done, means = tf.while_loop(should_continue, step, (0, means), parallel_iterations=1)
        return means | {"epochs": done // minibatches, "weights": join(self.learner.network.variables)}

    def _metric_names(self) -> list[str]:
        names = [
            "loss",
            "policy_loss",
            "value_loss",
            "entropy",
            "kl",
            "hinge",
            "clipped_share",
            "gradient_norm",
        ]
        return names if self.spec.codec else [*names, "bound_loss"]
