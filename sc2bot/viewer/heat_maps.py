"""Which heat map to show while an episode plays, so that the picture does not flash.

An agent often selects and orders in turn, and each function has a map only when it is available. So a moving
picture stays with one function, holds its latest map over the steps between, and fades from map to map.
"""

import math
from typing import NamedTuple

import numpy as np

from sc2bot.recording.description import Agent, Area, Point

HOLD_STEPS = 16
FADE_SECONDS = 0.3

_MOST_MARKS = 128


class HeatMap(NamedTuple):
    levels: np.ndarray  # uint8 [rows, columns], as in a recording
    opacity: np.ndarray  # 0..1 [rows, columns]: less where a cell has been allowed only part of the time
    area: Area
    camera: Point  # at the step of these values
    function: str
    value_kind: str
    sparse: bool  # drawn as a mark on each allowed cell


def is_sparse(levels: np.ndarray) -> np.ndarray:
    """Whether each of the maps, [..., rows, columns], allows only a few cells."""
    return np.count_nonzero(levels, axis=(-2, -1)) <= min(_MOST_MARKS, math.prod(levels.shape[-2:]) / 4)


class SteadyFunction:
    """Follows the spatial function that the agent has used most of late. Selecting counts for less."""

    def __init__(self, agent: Agent) -> None:
        self._others = len(agent.slots) - len(agent.areas)
        names = agent.slots[self._others :]
        self._weights = np.array([0.1 if name.startswith("select") else 1 for name in names])
        self._uses, self._current = self._weights / 2, int(self._weights.argmax())

    def update(self, slot: int) -> int:
        """Takes each step's chosen slot, and gives the spatial function to show."""
        if (spatial := slot - self._others) >= 0:
            self._uses *= 0.9
            self._uses[spatial] += self._weights[spatial]
            if self._uses[spatial] > 2 * self._uses[self._current]:
                self._current = spatial
        return self._current


class SteadyHeat:
    """Takes an episode's heat maps step by step, and gives one for each picture."""

    def __init__(self, agent: Agent) -> None:
        self._agent, self._function = agent, SteadyFunction(agent)
        self._sparse = np.ones(len(agent.areas), bool)
        self._latest: dict[int, tuple[int, np.ndarray, Point]] = {}  # step, levels and camera, by function
        self._steps = self._spatial = 0
        self._shown: int | None = None
        # Moving averages of each cell's level, and of whether it is allowed.
        self._means = np.zeros((2, *agent.grid))

    def add(self, slot: int, levels: np.ndarray, camera: Point) -> None:
        """`levels` is uint8 [spatial functions, rows, columns]."""
        self._steps, self._spatial = self._steps + 1, self._function.update(slot)
        self._sparse &= is_sparse(levels)
        for spatial in np.flatnonzero(levels.any(axis=(1, 2))).tolist():
            self._latest[spatial] = self._steps, levels[spatial], camera

    def picture(self, seconds: float) -> HeatMap | None:
        """What to show `seconds` after the last picture."""
        agent, spatial = self._agent, self._spatial
        if spatial not in self._latest or self._steps - self._latest[spatial][0] > HOLD_STEPS:
            self._shown = None
            return None
        _, levels, camera = self._latest[spatial]
        if self._sparse[spatial] and levels.max() == 1:  # a lone choice is the best, not the worst
            levels = levels * np.uint8(255)
        kept = math.exp(-seconds / FADE_SECONDS) if self._shown == spatial else 0
        self._shown, self._means = spatial, kept * self._means + (1 - kept) * np.stack([levels, levels > 0])
        total, presence = self._means
        return HeatMap(
            levels=np.rint(total / np.maximum(presence, 1e-9)).astype(np.uint8),
            opacity=np.clip(2 * presence - 0.2, 0, 1),
            area=agent.areas[spatial],
            camera=camera,
            function=agent.slots[spatial - len(agent.areas)],
            value_kind=agent.value_kind or "q",
            sparse=bool(self._sparse[spatial]),
        )
