"""The x/y grid that the agent sees and clicks, and which of the game's pixels each of its cells covers."""

import math
from typing import NamedTuple

import numpy as np

from sc2bot.settings.env import EnvSettings


class Grid(NamedTuple):
    """A window of the screen or the minimap, divided into cells of one or more pixels."""

    left: int
    top: int
    column_of: np.ndarray  # the cell column of each of the window's pixel columns
    row_of: np.ndarray

    @property
    def shape(self) -> tuple[int, int]:
        """Height and width, in cells."""
        return int(self.row_of[-1]) + 1, int(self.column_of[-1]) + 1

    @property
    def window(self) -> tuple[int, int, int, int]:
        """Left, top, width and height, in pixels."""
        return self.left, self.top, len(self.column_of), len(self.row_of)

    def centres(self) -> tuple[np.ndarray, np.ndarray]:
        """Return the x of each column's middle pixel, and the y of each row's middle pixel."""
        return self.left + _middles(self.column_of), self.top + _middles(self.row_of)


def screen_grid(settings: EnvSettings) -> Grid:
    left, top, right, bottom = settings.window_pixels
    scale = settings.grid_width / settings.screen_size[0]
    return Grid(left, top, _cells(left, right, scale), _cells(top, bottom, scale))


def minimap_grid(settings: EnvSettings) -> Grid:
    """With `grid_resolution`, the minimap is no finer than the grid that clicks on it."""
    left, top, right, bottom = settings.minimap_pixels
    height, width = screen_grid(settings).shape if settings.grid_resolution else (math.inf, math.inf)
    columns, rows = (
        _cells(0, pixels, min(cells / pixels, 1))
        for pixels, cells in ((right - left, width), (bottom - top, height))
    )
    return Grid(left, top, columns, rows)


def _cells(first: int, end: int, cells_per_pixel: float) -> np.ndarray:
    """Return each pixel's cell. A sliver of a cell at either edge of the window joins its neighbour."""
    first_cell = round(first * cells_per_pixel)
    last_cell = max(round(end * cells_per_pixel) - 1, first_cell)
    cells = np.floor((np.arange(first, end) + 0.5) * cells_per_pixel).clip(first_cell, last_cell)
    return np.unique(cells, return_inverse=True)[1]


def _middles(cell_of: np.ndarray) -> np.ndarray:
    _, firsts, counts = np.unique(cell_of, return_index=True, return_counts=True)
    return firsts + counts // 2
