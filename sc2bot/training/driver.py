"""The interface between the training loop and the games that feed the agent."""

import contextlib
from abc import ABC, abstractmethod

from sc2bot.agents.base import Metrics
from sc2bot.envs.task import EpisodeResult


class Driver(ABC):
    """Feeds experience to an agent: from this thread, or from the threads or actors in `parallel`."""

    @abstractmethod
    def advance(self) -> list[EpisodeResult]:
        """Takes one or a few steps, and adds them to the agent's `steps`. Returns the episodes that ended."""

    def paused(self) -> contextlib.AbstractContextManager[object]:
        """Stops the agent's learning while the loop evaluates or saves it."""
        return contextlib.nullcontext()

    def metrics(self) -> Metrics:
        return {}

    def close(self) -> None:  # noqa: B027
        """Stop whatever the driver started. The task that it was given stays open."""
