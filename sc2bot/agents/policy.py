"""The interface of anything that plays: a trained network, a script or a random agent."""

from typing import NamedTuple, Protocol

import numpy as np

from sc2bot.envs.task import Observation


class Decision(NamedTuple):
    actions: np.ndarray  # int [N], or float32 [N, A]
    values: np.ndarray | None = None  # float32 [N, codec.size]: Q values, or probabilities
    explored: np.ndarray | None = None  # bool [N]: True where the action was a random, exploring one


class Policy(Protocol):
    def act(self, observation: Observation, first: np.ndarray) -> Decision:
        """`first` (bool [N]) marks the environments whose episode has just begun."""
