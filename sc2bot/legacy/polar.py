"""The screen's or the minimap's planes as seen from a centre: summed by bearing and distance.

What is good in one direction is good in any other, so a convolution around this image shares what it
learns between all directions, at a small part of the whole screen's cost.
"""

import math
from collections.abc import Sequence

import numpy as np

from sc2bot.engine.compiling import cached_njit
from sc2bot.legacy.features import BEARINGS

_EDGE_FEATURES = 2
_RAY_STEP = 0.4  # cells; the thinnest wall is one
_ANGLES = np.arange(BEARINGS) * math.tau / BEARINGS
DIRECTIONS = np.stack([np.cos(_ANGLES), np.sin(_ANGLES)], 1)  # x and y of each bearing; y is down


class PolarPlanes:
    """Each bearing also tells how far it is to the image's edge, or to a wall if a plane is "pathable"."""

    def __init__(
        self, shape: tuple[int, ...], names: Sequence[str], scale: tuple[float, float], edges: Sequence[float]
    ) -> None:
        """`scale` is pixels a world cell in x and y, and `edges` are the distances between the rings."""
        height, width, planes = shape
        self.size = (len(edges) + 1) * planes + _EDGE_FEATURES
        dy, dx = np.mgrid[1 - height : height, 1 - width : width] / np.array(scale[::-1])[:, None, None]
        bearing = np.round(np.arctan2(dy, dx) / math.tau * BEARINGS).astype(int) % BEARINGS
        ring = np.digitize(np.hypot(dy, dx), edges)
        self._bin_of_offset = (bearing * self.size + ring * planes).astype(np.uint32).ravel()
        y, x, plane = np.indices(shape).reshape(3, -1)
        self._bytes = np.stack([y * (2 * width - 1) + x, plane], 1).astype(np.uint32)
        # A full plane gives about 1 in the second ring, and more further out.
        self._gain = 1 / (255 * scale[0] * scale[1] * edges[0] ** 2 / 2)
        self._scale = scale
        # Counted from the end, so that it is the latest of several frames.
        self._ground = planes - len(names) + names.index("pathable") if "pathable" in names else -1

    def encode(self, images: np.ndarray, centres: np.ndarray, polar: np.ndarray) -> None:
        """uint8 [G, H, W, C] and each one's x and y, into `polar`, [G, BEARINGS, size]."""
        tables = self._bin_of_offset, self._bytes, self._gain, self._scale, self._ground, DIRECTIONS
        _encode(images, centres, *tables, polar)


@cached_njit
def centres_of(planes: np.ndarray) -> np.ndarray:
    """uint8 [G, H, W] to the mean x and y of each one's lit pixels, or its middle."""
    centres = np.empty((len(planes), 2), np.float32)
    for game, plane in enumerate(planes):
        count = sum_x = sum_y = 0
        for y in range(plane.shape[0]):
            for x in range(plane.shape[1]):
                if plane[y, x]:
                    count, sum_x, sum_y = count + 1, sum_x + x, sum_y + y
        centres[game, 0] = sum_x / count if count else (plane.shape[1] - 1) / 2
        centres[game, 1] = sum_y / count if count else (plane.shape[0] - 1) / 2
    return centres


@cached_njit
def _encode(
    images: np.ndarray,
    centres: np.ndarray,
    bin_of_offset: np.ndarray,
    of_byte: np.ndarray,
    gain: float,
    scale: tuple[float, float],
    ground: int,
    directions: np.ndarray,
    polar: np.ndarray,
) -> None:
    _, height, width, _ = images.shape
    _, bearings, size = polar.shape
    sums, unsigned = np.empty(bearings * size, np.int32), np.uint64
    whole = len(of_byte) // 8
    for game in range(len(images)):
        x, y = centres[game]
        corner = unsigned((height - 1 - round(y)) * (2 * width - 1) + width - 1 - round(x))
        levels = images[game].ravel()
        words = levels[: 8 * whole].view(np.uint64)
        sums[:] = 0
        # Planes are mostly dark, so they are searched eight bytes at a time.
        for word in range(whole + 1):
            if word == whole or words[unsigned(word)]:
                for byte in range(unsigned(8 * word), unsigned(min(8 * word + 8, len(levels)))):
                    sums[bin_of_offset[corner + of_byte[byte, 0]] + of_byte[byte, 1]] += levels[byte]
        for bearing in range(bearings):
            out, (across, down) = polar[game, bearing], directions[bearing]
            for index in range(size - _EDGE_FEATURES):
                out[index] = math.sqrt(math.sqrt(np.float32(sums[bearing * size + index] * gain)))
            to_side = (width - 0.5 - x if across > 0 else x + 0.5) / scale[0] / (abs(across) + 1e-6)
            to_end = (height - 0.5 - y if down > 0 else y + 0.5) / scale[1] / (abs(down) + 1e-6)
            to_edge = min(to_side, to_end)
            for step in range(1, math.ceil(to_edge / _RAY_STEP) if ground >= 0 else 0):
                along = step * _RAY_STEP
                row, column = round(y + down * along * scale[1]), round(x + across * along * scale[0])
                if not images[game, min(row, height - 1), min(column, width - 1), ground]:
                    to_edge = along
                    break
            out[size - 2], out[size - 1] = math.sqrt(to_edge) / 3, 1 / (1 + to_edge)
