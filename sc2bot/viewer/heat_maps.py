"""Which heat map to show while an episode plays, so that the picture does not flash.

An agent often selects and orders in turn, and a function has a heat map only when it is available. So a
video stays with one function, holds its latest map over the steps between, and fades from map to map.
"""

import math
from typing import NamedTuple

import numpy as np

from sc2bot.recording.description import AgentInfo, Area, Point

HOLD_STEPS = 16
FADE_SECONDS = 0.3

_MOST_MARKS = 128
_SMALLEST_FILLED_CELL = 0.7  # world units: about a Marine's width


class HeatMap(NamedTuple):
    levels: np.ndarray  # uint8 [rows, columns] of `shown_shape`, with the levels of a recording
    opacity: np.ndarray  # 0..1 [rows, columns]: less where a cell has been allowed only part of the time
    area: Area
    camera: Point  # at the step of these values
    function: str
    value_kind: str
    as_marks: bool  # drawn as a frame around each allowed cell, and not filled


def shown_shape(agent: AgentInfo, spatial: int) -> tuple[int, int]:
    """The rows and columns to draw: the grid's, or the minimap's where it has fewer pixels than that."""
    (rows, columns), pixels = agent.grid, agent.areas[spatial].pixels or agent.grid
    return min(rows, pixels[0]), min(columns, pixels[1])


def shown_index(cells: int, shown: int) -> np.ndarray:
    """Along one axis, the drawn cell that each cell of the grid clicks: the one that holds its middle."""
    return (2 * np.arange(cells) + 1) * shown // (2 * cells)


def needs_marks(agent: AgentInfo, spatial: int, levels: np.ndarray) -> bool:
    """Whether a function's maps, [..., rows, columns], allow only a few cells that are too small to fill."""
    few = min(_MOST_MARKS, math.prod(levels.shape[-2:]) / 4)
    cell_width = agent.areas[spatial].width / shown_shape(agent, spatial)[1]
    return cell_width < _SMALLEST_FILLED_CELL and bool((np.count_nonzero(levels, axis=(-2, -1)) <= few).all())


def _merge_cells(levels: np.ndarray, shape: tuple[int, int]) -> np.ndarray:
    """Cells that click the same pixel become one, with the highest of their levels."""
    merged = np.zeros(shape, np.uint8)
    np.maximum.at(merged, np.ix_(*map(shown_index, levels.shape, shape)), levels)
    return merged


class SteadyFunction:
    """Chooses the spatial function to show: the one used most lately. Selections count for less."""

    def __init__(self, agent: AgentInfo) -> None:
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

    def __init__(self, agent: AgentInfo) -> None:
        self._agent, self._function = agent, SteadyFunction(agent)
        self._as_marks = [True] * len(agent.areas)
        self._latest: dict[int, tuple[int, np.ndarray, Point]] = {}  # step, levels and camera, by function
        self._steps = self._spatial = 0
        self._shown: int | None = None
        # Moving averages of each cell's level, and of whether it is allowed.
        self._means = np.zeros(0)

    def add(self, slot: int, levels: np.ndarray, camera: Point) -> None:
        """`levels` is uint8 [spatial functions, rows, columns]."""
        self._steps, self._spatial = self._steps + 1, self._function.update(slot)
        for spatial in np.flatnonzero(levels.any(axis=(1, 2))).tolist():
            self._latest[spatial] = self._steps, levels[spatial], camera
            self._as_marks[spatial] &= needs_marks(self._agent, spatial, levels[spatial])

    def picture(self, seconds: float) -> HeatMap | None:
        """What to show `seconds` after the last picture."""
        agent, spatial = self._agent, self._spatial
        if spatial not in self._latest or self._steps - self._latest[spatial][0] > HOLD_STEPS:
            self._shown = None
            return None
        _, levels, camera = self._latest[spatial]
        levels = _merge_cells(levels, shown_shape(agent, spatial))
        if np.count_nonzero(levels) == 1:  # show the only allowed cell as the best, not the worst
            levels[levels > 0] = 255
        newest, kept = np.stack([levels, levels > 0]), math.exp(-seconds / FADE_SECONDS)
        self._means = kept * self._means + (1 - kept) * newest if self._shown == spatial else newest * 1.0
        self._shown = spatial
        total, presence = self._means
        return HeatMap(
            levels=np.rint(total / np.maximum(presence, 1e-9)).astype(np.uint8),
            opacity=np.clip(2 * presence - 0.2, 0, 1),
            area=agent.areas[spatial],
            camera=camera,
            function=agent.slots[spatial - len(agent.areas)],
            value_kind=agent.value_kind or "q",
            as_marks=self._as_marks[spatial],
        )
