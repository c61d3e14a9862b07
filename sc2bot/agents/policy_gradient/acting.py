"""From observations to actions, for one batch of games."""

from typing import NamedTuple

import numpy as np

from sc2bot.agents.normalizers import RunningMoments
from sc2bot.agents.policy import Decision
from sc2bot.agents.policy_gradient.learner import PolicyLearner
from sc2bot.agents.random_agent import RandomPolicy
from sc2bot.envs.minigame.actions import ActionCodec
from sc2bot.envs.task import Observation, TaskSpec


class Estimate(NamedTuple):
    inputs: Observation  # as the network saw them
    parameters: np.ndarray  # [N, P], of the distribution over actions
    value: np.ndarray  # [N]
    state: np.ndarray  # [N, state_size], after this step


def likeliest_function_first(log_probabilities: np.ndarray, codec: ActionCodec) -> np.ndarray:
    """Pick the likeliest function, then its likeliest click: argmax misses functions with many clicks."""
    totals = np.add.reduceat(np.exp(log_probabilities), codec.join(np.arange(codec.num_slots)), axis=1)
    slots = np.repeat(np.arange(codec.num_slots), codec.slot_sizes)
    return np.where(slots == totals.argmax(1)[:, None], log_probabilities, -np.inf).argmax(1)


class ActingPolicy:
    """Samples actions in training and takes the mode in tests. It carries the LSTM's state along."""

    latest: Estimate

    def __init__(
        self,
        spec: TaskSpec,
        learner: PolicyLearner,
        observed: RunningMoments | None,
        num_envs: int,
        rng: np.random.Generator,
        training: bool,
        epsilon: float = 0.0,
    ) -> None:
        self._learner, self._observed, self._rng, self._training = learner, observed, rng, training
        self._codec = spec.codec
        self._state = np.zeros((num_envs, learner.network.state_size), np.float32)
        self._random_policy = RandomPolicy(spec, int(rng.integers(2**32)))
        self.epsilon = epsilon

    def act(self, observation: Observation, first: np.ndarray) -> Decision:
        if self._observed and self._training:
            self._observed.add(observation["vector"])
        self.latest = self._estimate(observation, first)
        self._state, parameters = self.latest.state, self.latest.parameters
        family = self._learner.network.family
        if self._training:
            actions = family.sample(parameters, self._rng)
        elif self._codec and self._codec.spatial_size and self._codec.clicks_share_weight:
            actions = likeliest_function_first(parameters, self._codec)
        else:
            actions = family.mode(parameters)
        explored = None
        if self.epsilon:
            explored = self._rng.random(len(first)) < self.epsilon
            actions = actions.copy()
            actions[explored] = self._random_policy.act(observation, first).actions[explored]
        return Decision(actions, np.exp(parameters) if self._codec else None, explored)

    def value_of(self, next_observation: Observation) -> np.ndarray:
        """Return the value of the observation that the latest actions led to, before any reset."""
        return self._estimate(next_observation, np.zeros(len(self._state), bool)).value

    def _estimate(self, observation: Observation, first: np.ndarray) -> Estimate:
        inputs, state_size = dict(observation), self._state.shape[1]
        if self._observed:
            inputs["vector"] = self._observed.standardized(inputs["vector"])
        if state_size:
            inputs["state"], inputs["first"] = self._state, first
        outputs = self._learner.forward(inputs)
        column = outputs.shape[1] - state_size - 1
        return Estimate(inputs, outputs[:, :column], outputs[:, column], outputs[:, column + 1 :])
