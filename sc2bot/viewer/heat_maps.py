"""Which heat map to show while an episode plays, so that the picture does not flash.

An agent often selects and orders in turn, and each function has a map only when it is available. So a moving
picture stays with one function, holds its latest map over the steps between, and fades from map to map.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from sc2bot.recording.description import Agent, Area, Point
from sc2bot.recording.format import RecordedEpisode

HOLD_STEPS = 16
FADE_SECONDS = 0.5

_SPARSE_SHARE = 1 / 8


class HeatMap(NamedTuple):
    levels: np.ndarray  # [rows, columns], as in a recording
    area: Area
    camera: Point  # at the step of these values
    function: str
    value_kind: str
    sparse: bool  # drawn as a mark on each allowed cell


class SteadyFunction:
    """Follows the spatial function that the agent has used most of late. Selecting counts for less."""

    def __init__(self, agent: Agent) -> None:
        self._others = len(agent.slots) - len(agent.areas)
        self._weights = np.array(
            [0.1 if name.startswith("select") else 1 for name in agent.slots[self._others :]]
        )
        self._uses, self._current = self._weights / 2, int(self._weights.argmax())

    def update(self, slot: int) -> int:
        """Takes each step's chosen slot, and gives the spatial function to show."""
        if (spatial := slot - self._others) >= 0:
            self._uses *= 0.9
            self._uses[spatial] += self._weights[spatial]
            if self._uses[spatial] > 2 * self._uses[self._current]:
                self._current = spatial
        return self._current


def is_sparse(levels: np.ndarray) -> bool:
    """Whether one function's maps, [..., rows, columns], allow only a few cells."""
    maps = levels.any(axis=(-2, -1)).sum()
    return bool(np.count_nonzero(levels) <= _SPARSE_SHARE * maps * math.prod(levels.shape[-2:]))


def faded(before: HeatMap | None, after: HeatMap | None, seconds: float) -> HeatMap | None:
    """What to show `seconds` after `before` was shown."""
    if before is None or after is None or after.sparse or before.function != after.function:
        return after
    kept = math.exp(-seconds / FADE_SECONDS)
    return after._replace(levels=(kept * before.levels + (1 - kept) * after.levels) * (after.levels > 0))


class EpisodeHeat:
    """`functions` holds the steady function of each step, and `sparse` how each function is drawn."""

    def __init__(self, episode: RecordedEpisode) -> None:
        self._episode, agent = episode, episode.about.agent
        self.functions: Sequence[int] = []
        self.sparse: Sequence[bool] = []
        if agent.value_kind and agent.areas:
            self.functions = list(map(SteadyFunction(agent).update, episode.arrays["slot"].tolist()))
            self.sparse = list(map(is_sparse, episode.arrays["heat"].swapaxes(0, 1)))

    def at(self, frame: int) -> HeatMap | None:
        arrays, agent, pool = self._episode.arrays, self._episode.about.agent, self._episode.about.heat_pool
        if not self.functions:
            return None
        last = min(frame, self._episode.steps - 1)
        spatial = self.functions[last]
        for step in range(last, max(last - HOLD_STEPS, 0) - 1, -1):
            if (levels := arrays["heat"][step, spatial]).any():
                levels = levels.repeat(pool, axis=0).repeat(pool, axis=1)[: agent.grid[0], : agent.grid[1]]
                name, camera = agent.slots[spatial - len(agent.areas)], tuple(arrays["camera"][step].tolist())
                return HeatMap(
                    levels, agent.areas[spatial], camera, name, agent.value_kind or "q", self.sparse[spatial]
                )
        return None
