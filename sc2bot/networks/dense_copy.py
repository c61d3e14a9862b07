"""A NumPy copy of a dense PolicyNetwork, for acting: calling TensorFlow costs more than the arithmetic."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from sc2bot.envs.task import Observation, TaskSpec
from sc2bot.networks.distributions import IMPOSSIBLE
from sc2bot.networks.policy import PolicyNetwork
from sc2bot.settings.network import Layer
from sc2bot.settings.policy_gradient import PolicyGradientSettings


def _sigmoid(x: np.ndarray) -> np.ndarray:
    return 0.5 + 0.5 * np.tanh(0.5 * x)


_ACTIVATIONS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "relu": lambda x: np.maximum(x, 0),
    "leaky_relu": lambda x: np.maximum(x, 0.2 * x),
    "elu": lambda x: np.maximum(x, np.expm1(np.minimum(x, 0))),
    "silu": lambda x: x * _sigmoid(x),
    "tanh": np.tanh,
    "sigmoid": _sigmoid,
    "linear": lambda x: x,
}


def can_copy(spec: TaskSpec, network: PolicyNetwork) -> bool:
    """Tell whether a DenseCopy can stand in. Without a screen, the builder accepts only dense layers."""
    return "screen" not in spec.observations and not network.state_size and not spec.network


class DenseCopy:
    """A copy is immutable, so one thread can act with it while another thread makes the next copy."""

    def __init__(
        self, network: PolicyNetwork, settings: PolicyGradientSettings, weights: Sequence[np.ndarray]
    ) -> None:
        """`weights` are the values of `network.variables`."""
        self._network, self._settings, self._weights = network, settings, weights

    def __call__(self, observation: Observation) -> np.ndarray:
        """[N, P + 1]: the distribution's parameters, then the value."""
        settings, weights = self._settings, iter(self._weights)
        value = np.zeros((len(observation["vector"]), 1), np.float32)
        for heads in self._network.layout:
            trunk = _block(settings.trunk, observation["vector"], weights)
            if "policy" in heads:
                policy = _linear(_block(settings.other_head, trunk, weights), weights)
            if "value" in heads:
                value = _linear(_block(settings.value_head, trunk, weights), weights)
        if "available" in observation:
            logits = np.where(observation["available"], policy, IMPOSSIBLE)
            return np.concatenate([logits - np.logaddexp.reduce(logits, 1, keepdims=True), value], 1)
        centre, radius, _ = self._network.action_range
        return np.concatenate([policy * radius + centre, np.zeros_like(policy) + next(weights), value], 1)


def _linear(x: np.ndarray, weights: Iterator[np.ndarray]) -> np.ndarray:
    return x @ next(weights) + next(weights)


def _block(layers: Sequence[Layer], x: np.ndarray, weights: Iterator[np.ndarray]) -> np.ndarray:
    for layer in layers:
        y = _ACTIVATIONS[layer.activation](_linear(x, weights))
        x = x + y if layer.residual else y
    return x
