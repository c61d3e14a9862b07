"""How experience reaches an agent. The loop advances a driver, whatever stands behind it."""

import contextlib
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from sc2bot.agents.base import Agent, Metrics
from sc2bot.envs.actions import ActionCodec
from sc2bot.envs.task import Episode, Task

if TYPE_CHECKING:
    from sc2bot.training.watchers import Watcher


class Driver(ABC):
    @abstractmethod
    def advance(self) -> list[Episode]:
        """Train for a moment, raising the agent's `steps`. Returns the episodes that ended meanwhile."""

    def paused(self) -> contextlib.AbstractContextManager[object]:
        """Holds the agent still while the loop evaluates or saves it."""
        return contextlib.nullcontext()

    def metrics(self) -> Metrics:
        return {}

    def close(self) -> None:  # noqa: B027
        """Stop whatever the driver started. The task that it was given stays open."""


class FunctionShares:
    """How often each function was called."""

    def __init__(self, codec: ActionCodec | None) -> None:
        self._codec = codec
        self._counts = np.zeros(codec.size if codec else 0, np.int64)

    def count(self, actions: np.ndarray) -> None:
        if self._codec:
            np.add.at(self._counts, actions, 1)

    def take(self) -> Metrics:
        if not self._codec or not self._counts.any():
            return {}
        slots = self._codec.split(np.arange(self._codec.size))[0]
        shares = np.bincount(slots, self._counts) / self._counts.sum()
        self._counts[:] = 0
        return {f"share/{name}": float(share) for name, share in zip(self._codec.names, shares, strict=True)}


class LocalDriver(Driver):
    """Acts, steps and learns in turn."""

    def __init__(self, agent: Agent, task: Task, seed: int, watchers: Sequence["Watcher"] = ()) -> None:
        self._agent, self._task, self._watchers = agent, task, watchers
        self._observation = task.reset(seed)
        self._first = np.ones(task.num_envs, bool)
        self._shares = FunctionShares(task.spec.codec)
        agent.begin(self._observation)
        for watcher in watchers:
            watcher.begin(self._observation)

    def advance(self) -> list[Episode]:
        decision = self._agent.act(self._observation, self._first)
        step = self._task.step(decision.actions)
        self._agent.learn(self._observation, decision, step)
        self._shares.count(decision.actions)
        for watcher in self._watchers:
            watcher.see(self._observation, decision, step)
        self._observation, self._first = step.observation, step.terminated | step.truncated
        return step.episodes

    def metrics(self) -> Metrics:
        return self._shares.take()
