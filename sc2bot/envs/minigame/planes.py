"""Turns pysc2's feature layers into uint8 planes, channels last."""

from collections.abc import Sequence

import numpy as np

from sc2bot.engine.compiling import cached_njit
from sc2bot.envs.minigame.grid import Grid
from sc2bot.settings.features import Plane

_LAYER_VALUES = 2**16
_WORD = 4  # int16 pixels in 64 bits
_RUN = 4  # words tested for emptiness at once


class PlaneEncoder:
    """Each cell of the grid gets the mean of its pixels."""

    def __init__(self, planes: Sequence[Plane], size: tuple[int, int], grid: Grid) -> None:
        """`size` is the layers' width and height."""
        self.layers = tuple(dict.fromkeys(plane.layer for plane in planes))
        self.shape = (*grid.shape, len(planes))
        passes = _passes(planes)
        self._layer_of_pass = np.array([self.layers.index(layer) for layer, _ in passes], np.int64)
        self._tables = np.array([table for _, table in passes], np.uint8).reshape(-1, _LAYER_VALUES, 2)
        left, top, width, height = grid.window
        window = np.s_[top : top + height, left : left + width]
        cells = grid.row_of[:, None] * self.shape[1] + grid.column_of
        offsets, weights = np.full(size[::-1], -1, np.int32), np.zeros(size[::-1], np.uint8)
        offsets[window], weights[window] = cells * len(planes), _weights(cells)
        self._offset_of_pixel, self._weight_of_pixel = offsets.ravel(), weights.ravel()

    def encode(self, layers: np.ndarray, games: np.ndarray, planes: np.ndarray) -> None:
        """Encode rows `games` of int16 [N, len(self.layers), H, W] into uint8 [len(games), *self.shape]."""
        pixels = layers.view(np.uint16).reshape(len(layers), len(self.layers), len(self._offset_of_pixel))
        tables = self._layer_of_pass, self._tables, self._offset_of_pixel, self._weight_of_pixel
        _encode(pixels, games, *tables, planes.reshape(len(games), -1))


def _weights(cells: np.ndarray) -> np.ndarray:
    """Each pixel's weight in its cell. A cell's weights are whole numbers that add up to 255."""
    flat = cells.ravel()
    order, counts = np.argsort(flat, kind="stable"), np.bincount(flat)
    ranks = np.empty_like(flat)
    ranks[order] = np.arange(len(flat)) - (counts.cumsum() - counts)[flat[order]]
    return (255 * (ranks + 1) // counts[flat] - 255 * ranks // counts[flat]).reshape(cells.shape)


def _passes(planes: Sequence[Plane]) -> list[tuple[str, np.ndarray]]:
    """Return (layer, table) pairs. A table maps each int16 value, read as uint16, to a channel and level.

    Planes that exclude one another, such as own and enemy, share one pass over their layer.
    """
    values = np.arange(_LAYER_VALUES, dtype=np.uint16).view(np.int16).astype(np.float32)
    passes: list[tuple[str, np.ndarray]] = []
    for channel, plane in enumerate(planes):
        levels = (values * plane.gain).clip(0, 255).astype(np.uint8)
        for value, level in plane.levels:
            levels[value] = level
        nonzero = levels.nonzero()[0]
        table = next(
            (each for layer, each in passes if layer == plane.layer and not each[nonzero, 1].any()), None
        )
        if table is None:
            table = np.tile(np.array([channel, 0], np.uint8), (_LAYER_VALUES, 1))
            passes.append((plane.layer, table))
        table[nonzero, 0], table[nonzero, 1] = channel, levels[nonzero]
    return passes


@cached_njit
def _encode(
    pixels: np.ndarray,
    games: np.ndarray,
    layer_of_pass: np.ndarray,
    tables: np.ndarray,
    offset_of_pixel: np.ndarray,
    weight_of_pixel: np.ndarray,
    planes: np.ndarray,
) -> None:
    # Layers are mostly empty: clear the output, then visit only the runs of pixels that hold something.
    # Indices are unsigned to spare Numba's test for negative ones.
    index = np.uint64
    num_runs = len(offset_of_pixel) // (_RUN * _WORD)
    in_runs = num_runs * _RUN * _WORD
    for row in range(len(games)):
        out = planes[row]
        for byte in range(len(out)):
            out[byte] = 0
        for each_pass in range(len(layer_of_pass)):
            layer, table = pixels[games[row], layer_of_pass[each_pass]], tables[each_pass]
            words = layer[:in_runs].view(np.uint64)
            for run in range(num_runs):
                seen = np.uint64(0)
                for word in range(_RUN):
                    seen |= words[index(run * _RUN + word)]
                if not seen:
                    continue
                for step in range(_RUN * _WORD):
                    pixel = index(run * _RUN * _WORD + step)
                    offset, value = offset_of_pixel[pixel], layer[pixel]
                    if offset >= 0:
                        out[index(offset + table[value, 0])] += (
                            table[value, 1] * weight_of_pixel[pixel] // 255
                        )
            for last in range(in_runs, len(layer)):
                offset, value = offset_of_pixel[last], layer[last]
                if offset >= 0:
                    out[offset + table[value, 0]] += table[value, 1] * weight_of_pixel[last] // 255
