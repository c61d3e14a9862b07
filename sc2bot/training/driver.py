"""The interface between the training loop and the games that feed the agent."""

import contextlib
from abc import ABC, abstractmethod

from sc2bot.agents.base import Metrics
from sc2bot.envs.task import EpisodeResult


class Driver(ABC):
    """How experience reaches an agent: in this thread, or from those in `parallel`."""

    @abstractmethod
    def advance(self) -> list[EpisodeResult]:
        """Train for a moment, raising the agent's `steps`. Returns the episodes that ended meanwhile."""

    def paused(self) -> contextlib.AbstractContextManager[object]:
        """Holds the agent still while the loop evaluates or saves it."""
        return contextlib.nullcontext()

    def metrics(self) -> Metrics:
        return {}

    def close(self) -> None:  # noqa: B027
        """Stop whatever the driver started. The task that it was given stays open."""
