"""The network of a policy-gradient agent: a distribution over actions and, with a critic, a value."""

from typing import Any, NamedTuple

import keras
import numpy as np
import tensorflow as tf

from sc2bot.envs.task import TaskSpec, is_bounded
from sc2bot.errors import UserError
from sc2bot.networks.action_space import log_prior
from sc2bot.networks.builder import NetworkBuilder
from sc2bot.networks.distributions import Categorical, Distribution, Gaussian
from sc2bot.networks.factory import network_factory
from sc2bot.networks.layers import Symbol
from sc2bot.networks.network import Network
from sc2bot.settings.policy_gradient import CriticSettings, PolicyGradientSettings, PpoSettings

_POLICY_SCALE = 0.01  # so that all actions start about equally likely
_NEEDS_VALUE = (
    "This agent needs a network that gives a pair: the actions' outputs, and the state's value, such as a "
    "Dense(1) of its last features."
)


class Outputs(NamedTuple):
    distribution: Distribution
    value: tf.Tensor  # [B]; zero without a critic
    state: tf.Tensor  # [S, state_size]


class ActionRange(NamedTuple):
    """The range of continuous actions, as [A] arrays. An unbounded action has centre 0 and radius 1."""

    centre: np.ndarray
    radius: np.ndarray
    bounded: np.ndarray

    @classmethod
    def between(cls, low: np.ndarray, high: np.ndarray) -> "ActionRange":
        bounded = is_bounded(low, high)
        low, high = np.where(bounded, low, -1), np.where(bounded, high, 1)
        return cls((high + low) / 2, np.maximum((high - low) / 2, 1e-6), bounded)


class PolicyNetwork:
    """Takes an Observation. A recurrent one also takes `state` and `first`, shaped as for `Lstm`.

    `groups` holds the variables of each optimiser: the policy's, then a separate critic's.
    """

    def __init__(self, spec: TaskSpec, settings: PolicyGradientSettings, seed: int) -> None:
        self._spec, self._settings = spec, settings
        self._lstm_units = settings.lstm_units if isinstance(settings, PpoSettings) else 0
        if not isinstance(settings, CriticSettings):
            layout = [["policy"]]
        else:
            layout = [["policy"], ["value"]] if settings.separate_networks else [["policy", "value"]]
        self.layout = layout  # the heads of each tower
        self._towers = [self._tower(heads, 2 * seed + index) for index, heads in enumerate(layout)]
        self.state_size = 2 * self._lstm_units * len(layout)
        self.groups = [list(tower.variables) for tower in self._towers]
        self.variables = [variable for group in self.groups for variable in group]
        # The weights' names in checkpoints. Layer lists and users' models store weights by position.
        self.names = [
            f"{'critic/' * index}{name}" for index, tower in enumerate(self._towers) for name in tower.names
        ]
        self.labels = {
            f"{'critic/' * index}{name}": labels
            for index, tower in enumerate(self._towers)
            for name, labels in tower.labels.items()
        }
        self.model, self.sees_clock = self._towers[0].model, self._towers[-1].sees_clock
        self.family: type[Distribution] = Categorical if spec.codec else Gaussian
        if spec.action_bounds is not None:
            self.action_range = ActionRange.between(*spec.action_bounds)
            self._log_std = keras.Variable(
                np.log(settings.initial_std * self.action_range.radius), dtype="float32"
            )
            self.groups[0].append(self._log_std)
            self.variables.append(self._log_std)

    def __call__(self, inputs: dict[str, Any]) -> Outputs:
        observation = {name: inputs[name] for name in self._spec.observations}
        outputs = []
        for index, tower in enumerate(self._towers):
            if self.state_size:
                observation["state"] = tf.split(inputs["state"], len(self._towers), 1)[index]
                observation["first"] = inputs["first"]
            outputs.append(tower(observation))
        policy, value = outputs[0][0], outputs[-1][1]
        return Outputs(
            self._distribution(policy, observation),
            tf.zeros_like(policy[:, 0]) if value is None else value,
            tf.concat([each[2] for each in outputs], 1) if self.state_size else policy[:, :0],
        )

    def _distribution(self, policy: tf.Tensor, observation: dict[str, Any]) -> Distribution:
        if codec := self._spec.codec:
            return Categorical(tf.nn.log_softmax(policy + log_prior(codec, observation)))
        mean = policy * self.action_range.radius + self.action_range.centre
        return Gaussian(tf.concat([mean, tf.zeros_like(mean) + self._log_std], 1))

    def _tower(self, heads: list[str], seed: int) -> Network:
        """Build a network that returns (policy outputs, value, LSTM state). A missing head gives None."""
        factory = network_factory(self._spec, self._settings)
        if not factory.uses_layer_lists:
            if self._lstm_units:
                raise UserError("lstm_units needs a network of layer lists, such as --config=fullyconv.")
            network = factory.build(seed, "value" in heads, _POLICY_SCALE)
            if "value" in heads and not network.has_value:
                raise UserError(_NEEDS_VALUE)
            return network
        builder = factory.builder(seed)
        trunk, state = builder.trunk(), None
        if self._lstm_units:
            trunk, state = builder.remember(trunk, self._lstm_units)
        policy = self._policy_head(builder, trunk) if "policy" in heads else None
        return builder.model(policy, builder.value(trunk) if "value" in heads else None, state)

    def _policy_head(self, builder: NetworkBuilder, trunk: Symbol) -> Symbol:
        if self._spec.action_bounds is None:
            return builder.actions(trunk, _POLICY_SCALE)
        features = builder.block("other_head", self._settings.other_head, trunk)
        return builder.output(features, len(self._spec.action_bounds[0]), _POLICY_SCALE)
