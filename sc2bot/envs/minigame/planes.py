"""Turns pysc2's feature layers into uint8 planes, channels last."""

from collections.abc import Sequence

import numpy as np

from sc2bot.cores import in_parts
from sc2bot.engine.compiling import cached_njit
from sc2bot.settings.features import Plane

_LAYER_VALUES = 2**16
_WORD = 4  # int16 pixels in 64 bits
_RUN = 4  # words tested for emptiness at once


class PlaneEncoder:
    def __init__(
        self, planes: Sequence[Plane], size: tuple[int, int], window: tuple[int, int, int, int] | None = None
    ) -> None:
        """`size` is the layers' width and height; `window` is the left, top, right and bottom to keep."""
        width, height = size
        left, top, right, bottom = window or (0, 0, width, height)
        self.layers = tuple(dict.fromkeys(plane.layer for plane in planes))
        self.shape = (bottom - top, right - left, len(planes))
        passes = _passes(planes)
        self._layer_of_pass = np.array([self.layers.index(layer) for layer, _ in passes], np.int64)
        self._tables = np.array([table for _, table in passes], np.uint8).reshape(-1, _LAYER_VALUES, 2)
        offsets = np.full((height, width), -1, np.int32)
        cells = np.arange(self.shape[0] * self.shape[1]).reshape(self.shape[:2])
        offsets[top:bottom, left:right] = cells * len(planes)
        self._offset_of_pixel = offsets.ravel()

    def encode(self, layers: np.ndarray, games: np.ndarray) -> np.ndarray:
        """Rows `games` of int16 [N, len(self.layers), H, W], as a fresh uint8 [len(games), *self.shape]."""
        planes = np.empty((len(games), *self.shape), np.uint8)
        pixels = layers.view(np.uint16).reshape(len(layers), len(self.layers), len(self._offset_of_pixel))
        flat = planes.reshape(len(games), -1)
        tables = self._layer_of_pass, self._tables, self._offset_of_pixel
        in_parts(lambda part: _encode(pixels, games[part], *tables, flat[part]), len(games))
        return planes


def _passes(planes: Sequence[Plane]) -> list[tuple[str, np.ndarray]]:
    """Layers, each with the channel and level for every value, whose int16 is read as uint16.

    Planes that exclude one another, such as own and enemy, share one pass over their layer.
    """
    values = np.arange(_LAYER_VALUES, dtype=np.uint16).view(np.int16).astype(np.float32)
    passes: list[tuple[str, np.ndarray]] = []
    for channel, plane in enumerate(planes):
        levels = (values * plane.gain).clip(0, 255).astype(np.uint8)
        for value, level in plane.levels:
            levels[value] = level
        lit = levels.nonzero()[0]
        table = next(
            (each for layer, each in passes if layer == plane.layer and not each[lit, 1].any()), None
        )
        if table is None:
            table = np.tile(np.array([channel, 0], np.uint8), (_LAYER_VALUES, 1))
            passes.append((plane.layer, table))
        table[lit, 0], table[lit, 1] = channel, levels[lit]
    return passes


@cached_njit
def _encode(
    pixels: np.ndarray,
    games: np.ndarray,
    layer_of_pass: np.ndarray,
    tables: np.ndarray,
    offset_of_pixel: np.ndarray,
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
                        out[index(offset + table[value, 0])] = table[value, 1]
            for last in range(in_runs, len(layer)):
                offset, value = offset_of_pixel[last], layer[last]
                if offset >= 0:
                    out[offset + table[value, 0]] = table[value, 1]
