"""Gives each unit on the screen a cell of its own, so that a click on the grid can single out any unit."""

import numpy as np

from sc2bot.backends import base as b
from sc2bot.engine.compiling import cached_njit
from sc2bot.envs.minigame.grid import Grid


def unit_cells(frames: b.Frames, games: np.ndarray, grid: Grid) -> np.ndarray:
    """Return each unit's cell as int32 [G, units]: row * width + column, or -1 outside the grid.

    A unit gets the cell that it stands in. If another unit has taken that cell, it gets a free one nearby.
    """
    cells = np.empty((len(games), frames.units.shape[1]), np.int32)
    _assign(frames.units, frames.unit_count, games, *grid, cells)
    return cells


@cached_njit
def _assign(
    shown: np.ndarray,
    counts: np.ndarray,
    games: np.ndarray,
    left: int,
    top: int,
    column_of: np.ndarray,
    row_of: np.ndarray,
    cells: np.ndarray,
) -> None:
    height, width = row_of[-1] + 1, column_of[-1] + 1
    taken_in = np.full(height * width, -1, np.int32)  # the latest game in which each cell was taken
    crowded_out = np.empty(shown.shape[1], np.int32)
    for at, game in enumerate(games):
        waiting = 0
        for index in range(counts[game]):
            x, y = shown[game, index, b.X] - left, shown[game, index, b.Y] - top
            cells[at, index] = -1
            if 0 <= x < len(column_of) and 0 <= y < len(row_of):
                cell = cells[at, index] = row_of[y] * width + column_of[x]
                if taken_in[cell] == at:
                    crowded_out[waiting] = index
                    waiting += 1
                taken_in[cell] = at
        for index in crowded_out[:waiting]:
            home_row, home_column = divmod(cells[at, index], width)
            nearest, min_square = -1, height**2 + width**2
            for reach in range(1, max(height, width)):
                for row in range(max(home_row - reach, 0), min(home_row + reach + 1, height)):
                    for column in range(max(home_column - reach, 0), min(home_column + reach + 1, width)):
                        square = (row - home_row) ** 2 + (column - home_column) ** 2
                        if square < min_square and taken_in[row * width + column] != at:
                            nearest, min_square = row * width + column, square
                if nearest >= 0:
                    taken_in[nearest] = at
                    break
            cells[at, index] = nearest
