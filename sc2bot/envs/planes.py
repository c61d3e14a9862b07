"""Turns pysc2's feature layers into uint8 planes, channels last."""

from collections.abc import Sequence

import numpy as np

from sc2bot.engine.compiling import cached_njit
from sc2bot.settings.features import Plane

_RUN = 16  # pixels tested for emptiness at once: one vector instruction
_LAYER_VALUES = 2**16


class PlaneEncoder:
    def __init__(
        self, planes: Sequence[Plane], size: tuple[int, int], window: tuple[int, int, int, int] | None = None
    ) -> None:
        """`size` is the layers' width and height; `window` is the left, top, right and bottom to keep."""
        width, height = size
        left, top, right, bottom = window or (0, 0, width, height)
        self.layers = tuple(dict.fromkeys(plane.layer for plane in planes))
        self.shape = (bottom - top, right - left, len(planes))
        self._layer_of_plane = np.array([self.layers.index(plane.layer) for plane in planes], np.int64)
        self._tables = np.array([_table(plane) for plane in planes], np.uint8).reshape(-1, _LAYER_VALUES)
        cells = np.full((height, width), -1, np.int32)
        cells[top:bottom, left:right] = np.arange(self.shape[0] * self.shape[1]).reshape(self.shape[:2])
        self._cell_of_pixel = cells.ravel()

    def encode(self, layers: np.ndarray, games: np.ndarray) -> np.ndarray:
        """Rows `games` of int16 [N, len(self.layers), H, W], as a fresh uint8 [len(games), *self.shape]."""
        planes = np.empty((len(games), *self.shape), np.uint8)
        pixels = layers.view(np.uint16).reshape(len(layers), len(self.layers), len(self._cell_of_pixel))
        flat = planes.reshape(len(games), -1)
        _encode(pixels, games, self._layer_of_plane, self._tables, self._cell_of_pixel, flat)
        return planes


def _table(plane: Plane) -> np.ndarray:
    """The plane's value for each value of its layer, whose int16 is read as uint16."""
    values = np.arange(_LAYER_VALUES, dtype=np.uint16).view(np.int16)
    table = (values.astype(np.float32) * plane.gain).clip(0, 255).astype(np.uint8)
    for value, level in plane.levels:
        table[value] = level
    return table


@cached_njit
def _encode(
    pixels: np.ndarray,
    games: np.ndarray,
    layer_of_plane: np.ndarray,
    tables: np.ndarray,
    cell_of_pixel: np.ndarray,
    planes: np.ndarray,
) -> None:
    # Layers are mostly empty: clear the output, then visit only the runs of pixels that hold something.
    # Indices are unsigned because Numba's test for negative ones would stop the loops being vectorised.
    num_pixels, num_planes = len(cell_of_pixel), len(layer_of_plane)
    for row in range(len(games)):
        planes[row] = 0
        game = np.uint64(games[row])
        for layer in range(pixels.shape[1]):
            for start in range(0, num_pixels, _RUN):
                if start + _RUN <= num_pixels:
                    seen = np.uint16(0)
                    for offset in range(_RUN):
                        seen = np.uint16(seen | pixels[game, layer, np.uint64(start + offset)])
                    if seen == 0:
                        continue
                for plane in range(num_planes):
                    if layer_of_plane[plane] != layer:
                        continue
                    for pixel in range(start, min(start + _RUN, num_pixels)):
                        cell = cell_of_pixel[np.uint64(pixel)]
                        if cell >= 0:
                            value = pixels[game, layer, np.uint64(pixel)]
                            planes[row, np.uint64(cell * num_planes + plane)] = tables[plane, value]
