"""Where a building fits: the site that each cell of the grid stands for, and whether that site is free."""

import math

import numpy as np

from sc2bot.backends import base as b
from sc2bot.backends.functions import Function
from sc2bot.engine.compiling import cached_njit
from sc2bot.engine.maps import GameMap
from sc2bot.engine.schema import UnitType
from sc2bot.envs.minigame.actions import GameCodec
from sc2bot.interface import CAMERA_WIDTH

_BASE_MARGIN = 3  # world cells that the game keeps free between a base and resources


class BuildingSites:
    """A site is the centre of a footprint that lies on whole world cells."""

    def __init__(
        self, codec: GameCodec, types: dict[str, UnitType], kind_of_id: np.ndarray, game_map: GameMap | None
    ) -> None:
        """`game_map` is None on a map of the real game, whose walls and edges are unknown."""
        self._codec, self._kind_of_id = codec, kind_of_id
        self._buildings = {f"Build_{name}_screen": each for name, each in types.items() if each.footprint}
        width, height = codec.screen_size
        self._scale = width / CAMERA_WIDTH
        self._corner, self._bounds, walls = (0.0, 0.0), (-math.inf, -math.inf, math.inf, math.inf), []
        if game_map:
            (x, last_x), (y, last_y) = game_map.camera.limits
            self._corner = x - CAMERA_WIDTH / 2, y + height / 2 / self._scale
            if (x, y) == (last_x, last_y):
                self._bounds, walls = game_map.bounds, list(game_map.walls)
        # An obstacle is its centre, its width and height, and whether it is a resource.
        obstacles = [(sum(w.x) / 2, sum(w.y) / 2, w.x[1] - w.x[0], w.y[1] - w.y[0], 0) for w in walls]
        self._walls = np.array(obstacles, np.float64).reshape(-1, 5)
        sizes = [
            (*(each.footprint or (0, 0)), each.role in ("minerals", "geyser")) for each in types.values()
        ]
        self._sizes = np.array([*sizes, (0, 0, 0)], np.float64)
        self._on_ground = {
            slot: (building, *self._sites_of(building))
            for slot, function in enumerate(codec.functions)
            if (building := self.building_of(function)) and building.role != "refinery"
        }

    def building_of(self, function: Function) -> UnitType | None:
        return self._buildings.get(function.name.split()[0])

    def keep_free_ground(
        self, frames: b.Frames, games: np.ndarray, available: np.ndarray, masks: np.ndarray
    ) -> None:
        """Mask the cells where a building would not fit, and the whole function if no cell is left."""
        for slot, (building, _, _, site_x, site_y) in self._on_ground.items():
            assert building.footprint is not None
            room = (*map(float, building.footprint), float(_BASE_MARGIN * (building.role == "base")))
            _clear_blocked(
                frames.units, frames.unit_count, games, self._kind_of_id, self._sizes, self._walls,
                (*self._corner, self._scale), tuple(map(float, self._bounds)), room, site_x, site_y,
                available[:, slot], masks[:, slot - self._codec.other_size],
            )  # fmt: skip

    def aim(
        self, slots: np.ndarray, rows: np.ndarray, columns: np.ndarray, x: np.ndarray, y: np.ndarray
    ) -> None:
        """Move each build click's pixel (`x`, `y`) to the centre of its site, in place."""
        for slot, (_, pixel_x, pixel_y, _, _) in self._on_ground.items():
            builds = slots == slot
            x[builds], y[builds] = pixel_x[columns[builds]], pixel_y[rows[builds]]

    def _sites_of(self, building: UnitType) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
        """The pixel to click for each column and each row of the grid, and the site that it gives."""
        assert building.footprint is not None
        pixels, sites = [], []
        axes = self._codec.grid.centres(), self._corner, (1, -1), building.footprint, self._codec.screen_size
        for centres, corner, sign, size, screen in zip(*axes, strict=True):
            # A cell's centre lies midway between two sites of an even footprint, so the tie is broken.
            wanted = _snapped(corner + sign * (centres + 0.5) / self._scale + 0.25, size)
            pixels.append(np.floor(sign * (wanted - corner) * self._scale).clip(0, screen - 1).astype(int))
            sites.append(_snapped(corner + sign * (pixels[-1] + 0.5) / self._scale, size))
        return pixels[0], pixels[1], sites[0], sites[1]


def _snapped(place: np.ndarray, size: float) -> np.ndarray:
    return np.floor(place - size / 2 + 0.5) + size / 2


@cached_njit
def _clear_blocked(
    shown: np.ndarray,
    counts: np.ndarray,
    games: np.ndarray,
    kind_of_id: np.ndarray,
    sizes: np.ndarray,
    walls: np.ndarray,
    screen: tuple[float, float, float],
    bounds: tuple[float, ...],
    room: tuple[float, ...],
    site_x: np.ndarray,
    site_y: np.ndarray,
    available: np.ndarray,
    masks: np.ndarray,
) -> None:
    (corner_x, corner_y, scale), (width, height, margin) = screen, room
    obstacles = np.empty((len(walls) + shown.shape[1], 5))
    obstacles[: len(walls)] = walls
    for at, game in enumerate(games):
        if not available[at]:
            continue
        mask, count = masks[at], len(walls)
        for unit in shown[game, : counts[game]]:
            across, up, is_resource = sizes[kind_of_id[unit[b.UNIT_TYPE]]]
            if across:
                x, y = corner_x + (unit[b.X] + 0.5) / scale, corner_y - (unit[b.Y] + 0.5) / scale
                x, y = math.floor(x - across / 2 + 0.5) + across / 2, math.floor(y - up / 2 + 0.5) + up / 2
                obstacles[count] = x, y, across, up, is_resource
                count += 1
        for row, y in enumerate(site_y):
            if y - height / 2 < bounds[1] or y + height / 2 > bounds[3]:
                mask[row] = 0
        for column, x in enumerate(site_x):
            if x - width / 2 < bounds[0] or x + width / 2 > bounds[2]:
                mask[:, column] = 0
        for index in range(count):
            x, y, across, up, is_resource = obstacles[index]
            gap = margin * is_resource
            for row in range(len(site_y)):
                apart_y = abs(y - site_y[row]) - (up + height) / 2
                for column in range(len(site_x) if apart_y < gap else 0):
                    apart_x = abs(x - site_x[column]) - (across + width) / 2
                    # The margin around a resource has its corners cut off.
                    if apart_x < gap and (not gap or min(apart_x, apart_y) < gap - 1):
                        mask[row, column] = 0
        available[at] = mask.any()
