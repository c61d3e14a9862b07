"""The random baseline."""

import numpy as np

from sc2bot.agents.policy import Decision
from sc2bot.envs.task import Observation, TaskSpec, is_bounded


class RandomPolicy:
    """Draws an available function and then a cell, both uniformly, as pysc2's random agent does.

    Continuous actions are uniform within their bounds, and normal where a bound is infinite.
    """

    def __init__(self, spec: TaskSpec, seed: int) -> None:
        self._spec = spec
        self._random = np.random.default_rng(seed)

    def act(self, observation: Observation, first: np.ndarray) -> Decision:
        count, codec = len(first), self._spec.codec
        if codec is None:
            return Decision(self._continuous(count))
        available = observation["available"]
        slots = np.where(available, self._random.random(available.shape), -1).argmax(axis=1)
        return Decision(codec.random_clicks(slots, observation, self._random))

    def _continuous(self, count: int) -> np.ndarray:
        assert self._spec.action_bounds is not None
        low, high = self._spec.action_bounds
        bounded = is_bounded(low, high)
        shape = (count, len(low))
        uniform = self._random.uniform(np.where(bounded, low, 0), np.where(bounded, high, 1), shape)
        actions = np.where(bounded, uniform, self._random.standard_normal(shape))
        return actions.clip(low, high).astype(np.float32)
