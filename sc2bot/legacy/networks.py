"""The networks of earlier releases, giving one output for each combined action as today's agents expect."""

from typing import Any

import tensorflow as tf

from sc2bot.envs.task import TaskSpec
from sc2bot.legacy.ring_network import RingNetwork
from sc2bot.networks.action_space import is_offered, log_prior
from sc2bot.networks.factory import NetworkFactory
from sc2bot.networks.keras_model import from_keras_model
from sc2bot.networks.network import Network
from sc2bot.settings.dqn import DqnSettings
from sc2bot.settings.network import AgentSettings


class LegacyNetworkFactory(NetworkFactory):
    def __init__(self, spec: TaskSpec, settings: AgentSettings) -> None:
        super().__init__(spec, settings)
        self._has_choices = bool(getattr(spec.codec, "choices", None))

    @property
    def uses_layer_lists(self) -> bool:
        return not self.spec.network and (self.settings.has_layer_lists or not self._has_choices)

    def build(self, seed: int, with_value: bool, first_output_scale: float) -> Network:
        spec = self.spec
        if self.uses_layer_lists or spec.network:
            network = super().build(seed, with_value, first_output_scale)
        else:
            network = from_keras_model(
                spec, lambda _: RingNetwork(spec, self.settings.width), seed, with_value
            )
        # Release 0.2's soft rule multiplied the outputs by a factor that grew over the run.
        gain = tf.Variable(1.0, trainable=False)
        # Only the ring network's logits had a prior, and every agent now adds one.
        has_no_prior = self._has_choices and (self.uses_layer_lists or spec.network)
        cancels_prior = has_no_prior and not isinstance(self.settings, DqnSettings)

        def call(observation: dict[str, Any]) -> tuple[tf.Tensor, tf.Tensor | None]:
            outputs, value = network(observation)
            if cancels_prior and spec.codec:
                prior = log_prior(spec.codec, observation)
                outputs -= tf.where(is_offered(prior), prior, 0.0)
            return gain * outputs, value

        scaled = Network(network.model, network.variables, call, network.has_value)
        scaled.gain = gain  # type: ignore[attr-defined]
        return scaled
