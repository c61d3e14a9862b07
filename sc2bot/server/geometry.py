"""Converts between the world and the coordinates that a client asked to use."""

import math
from typing import Any

import numpy as np

from sc2bot.engine.state import WORLD
from sc2bot.interface import CAMERA_WIDTH

Point = tuple[float, float]

_DEFAULT_SIZE = (64, 64)  # `is_on_screen` needs a screen even when the client has no feature layers


class Geometry:
    def __init__(self, options: Any, bounds: tuple[float, float, float, float]) -> None:
        layers = options.feature_layer
        self.screen_size, self.minimap_size, self.camera_width = _DEFAULT_SIZE, _DEFAULT_SIZE, CAMERA_WIDTH
        if options.HasField("feature_layer"):
            self.screen_size = (layers.resolution.x, layers.resolution.y)
            self.minimap_size = (layers.minimap_resolution.x, layers.minimap_resolution.y)
            self.camera_width = layers.width
        self._screen_pixel = self.camera_width / self.screen_size[0]
        self.camera_height = self._screen_pixel * self.screen_size[1]

        whole = (0, 0, WORLD, WORLD)
        x0, y0, x1, y1 = bounds if layers.crop_to_playable_area else whole
        self._minimap_corner, self._minimap_side = (x0, y1), max(x1 - x0, y1 - y0)

        self.playable = (math.floor(bounds[0]), math.floor(bounds[1]), *map(math.ceil, bounds[2:]))
        # The cells that raw coordinates and grids cover. Raw coordinates count from its corner.
        self.raw_area = self.playable if options.raw_crop_to_playable_area else whole

    def from_screen(self, camera: Point, x: int, y: int) -> Point:
        x, y = _clamp(x, y, self.screen_size)
        return (
            camera[0] - self.camera_width / 2 + (x + 0.5) * self._screen_pixel,
            camera[1] + self.camera_height / 2 - (y + 0.5) * self._screen_pixel,
        )

    def to_screen(self, camera: Point, point: Point) -> tuple[int, int]:
        return (
            math.floor((point[0] - camera[0] + self.camera_width / 2) / self._screen_pixel),
            math.floor((camera[1] - point[1] + self.camera_height / 2) / self._screen_pixel),
        )

    def from_minimap(self, x: int, y: int) -> Point:
        (left, top), (width, height), side = self._minimap_corner, self.minimap_size, self._minimap_side
        x, y = _clamp(x, y, self.minimap_size)
        return left + (x + 0.5) * side / width, top - (y + 0.5) * side / height

    def to_minimap(self, point: Point) -> tuple[int, int]:
        (left, top), (width, height), side = self._minimap_corner, self.minimap_size, self._minimap_side
        return math.floor((point[0] - left) * width / side), math.floor((top - point[1]) * height / side)

    def from_raw(self, point: Any) -> Point:
        x, y = point.x + self.raw_area[0], point.y + self.raw_area[1]
        return min(max(x, 0), WORLD), min(max(y, 0), WORLD)

    def to_raw(self, x: float, y: float) -> dict[str, float]:
        return {"x": x - self.raw_area[0], "y": y - self.raw_area[1]}

    def raw_grid(self, cells: np.ndarray) -> np.ndarray:
        x0, y0, x1, y1 = self.raw_area
        return cells[y0:y1, x0:x1]


def _clamp(x: int, y: int, size: tuple[int, int]) -> tuple[int, int]:
    return min(max(x, 0), size[0] - 1), min(max(y, 0), size[1] - 1)
