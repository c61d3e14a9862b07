"""The clicks that are worth a value: on the listed units, and on the ground around the centre.

Which function may click where follows from what the function means, and from no map or tactic.
"""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from sc2bot.backends import base as b
from sc2bot.backends.functions import Function
from sc2bot.engine.compiling import cached_njit
from sc2bot.engine.schema import UnitType, Wall
from sc2bot.interface import CAMERA_WIDTH, ENEMY, MAP_SIDE, OWN, PLAYER_COUNTERS
from sc2bot.legacy.features import ChoiceLayout
from sc2bot.legacy.polar import DIRECTIONS
from sc2bot.legacy.unit_list import Listing
from sc2bot.settings.env import EnvSettings

if TYPE_CHECKING:
    from sc2bot.legacy.observations import LegacyCodec

# What a unit is to a click.
_ANY, _SELECTABLE, _WALKER, _ONE_OF_SEVERAL, _FOE, _REACHABLE, _RESOURCE, _GEYSER, _SITE = (
    1 << bit for bit in range(9)
)
_ROLES = {"beacon": _REACHABLE, "pickup": _REACHABLE, "minerals": _RESOURCE, "geyser": _GEYSER}
_FIGHTERS_ORDERS = ("Attack", "Move", "Patrol", "Smart")
_WORKERS_ORDERS = ("Build", "Harvest")
_NEAR, _FAR, _ACROSS_THE_MAP = 3.0, 9.0, 12.0  # cells
_SITE_DISTANCES = (3.5, 7.0, 12.0)
_BASE_MARGIN = 3  # cells that the game keeps free between a base and resources
_ARMY_COUNT = PLAYER_COUNTERS.index("army_count")


class _Meaning(NamedTuple):
    units: int = 0  # a unit must be one of these
    distances: tuple[float, ...] = ()  # of the clicks on the ground
    building: UnitType | None = None


def _meaning(function: Function, buildings: dict[str, UnitType]) -> _Meaning:
    name, verb = function.name.split()[0], function.name.split("_")[0]
    if name == "move_camera":
        return _Meaning(distances=(0.0,))
    if function.target == "minimap":
        return _Meaning(distances=(_ACROSS_THE_MAP,))
    if name == "select_rect":
        return _Meaning(_WALKER)
    if name == "select_point":
        return _Meaning(_ONE_OF_SEVERAL if "_type" in function.name else _SELECTABLE)
    if building := buildings.get(name):
        return _Meaning(_GEYSER) if building.role == "refinery" else _Meaning(0, _SITE_DISTANCES, building)
    return {
        "Attack": _Meaning(_FOE, (_FAR,)),
        "Move": _Meaning(_REACHABLE, (_NEAR, _FAR)),
        "Harvest": _Meaning(_RESOURCE),
        "Rally": _Meaning(_RESOURCE) if "Workers" in name else _Meaning(0, (_FAR,)),
        "Smart": _Meaning(_FOE | _REACHABLE | _RESOURCE | _SITE),
    }.get(verb, _Meaning(_ANY, (_NEAR, _FAR)))


class Choices:
    def __init__(
        self,
        settings: EnvSettings,
        codec: "LegacyCodec",
        types: dict[str, UnitType],
        kind_of_id: np.ndarray,
        corner: tuple[float, float],
        bounds: tuple[float, float, float, float],
        walls: Sequence[Wall],
    ) -> None:
        """`corner` is the world's x and y at the screen's top left. Buildings must be within `bounds`."""
        buildings = {f"Build_{name}_screen": each for name, each in types.items() if each.footprint}
        spatial = range(codec.other_size, codec.num_slots)
        meanings = {slot: _meaning(codec.functions[slot], buildings) for slot in spatial}
        on_units = [(slot, each.units) for slot, each in meanings.items() if each.units]
        on_ground = [
            (slot, codec.functions[slot].target == "minimap", distance, *_room(each.building))
            for slot, each in meanings.items()
            for distance in each.distances
        ]
        self.layout = ChoiceLayout(
            codec.other_size,
            settings.unit_list,
            tuple(each[0] for each in on_units),
            tuple(each[0] for each in on_ground),
        )
        self._codec = codec
        orders_fighters = any(each.name.startswith(_FIGHTERS_ORDERS) for each in codec.functions)
        army = next((slot for slot, each in enumerate(codec.functions) if each.name == "select_army"), -1)
        self._tables = (
            np.array(on_units, np.int64).reshape(-1, 2),
            np.array(on_ground, np.float64).reshape(-1, 6),
            np.array([each.name.startswith(_WORKERS_ORDERS) for each in codec.functions]),
            kind_of_id,
            _type_table(list(types.values()), orders_fighters),
            DIRECTIONS,
            (codec.other_size, army, *codec.window),
            bounds,
            np.array([_as_obstacle(wall) for wall in walls], np.float64).reshape(-1, 5),
            (
                settings.screen_size[0] / CAMERA_WIDTH,
                *corner,
                float(codec.minimap_window[2]),
                float(codec.minimap_window[3]),
                settings.minimap_size[0] / MAP_SIDE,
                settings.minimap_size[1] / MAP_SIDE,
            ),
        )

    def encode(
        self,
        frames: b.Frames,
        games: np.ndarray,
        listing: Listing,
        minimap_centres: np.ndarray,
        available: np.ndarray,
        choices: np.ndarray,
    ) -> None:
        """Fills `choices` (int32 [G, layout.size]), and clears in `available` what has no choice left."""
        _encode(
            frames.units, frames.unit_count, frames.player, games, listing.rows, listing.centres,
            minimap_centres, available, choices, *self._tables,
        )  # fmt: skip

    def keep_aimed(self, screen: np.ndarray, available: np.ndarray, choices: np.ndarray) -> None:
        """Also applies the planes that the settings name after a function."""
        _, y, x = self._codec.split(np.maximum(choices, 0))
        clicked, slots = screen[np.arange(len(screen))[:, None], y, x], self.layout.slots
        for slot in self._codec.aims:
            choices[(slots == slot) & ~self._codec.aimed_cells(slot, clicked)] = -1
            available[:, slot] = (choices[:, slots == slot] >= 0).any(axis=1)
        stuck = ~available.any(axis=1)
        available[stuck, 0], choices[stuck, 0] = True, 0


def _room(building: UnitType | None) -> tuple[float, float, float]:
    """The width and height that must be free, and the margin to resources."""
    if building is None or building.footprint is None:
        return 0, 0, 0
    return *building.footprint, _BASE_MARGIN * (building.role == "base")


def _as_obstacle(wall: Wall) -> tuple[float, ...]:
    """Its centre, width and height, and that it is no resource."""
    return sum(wall.x) / 2, sum(wall.y) / 2, wall.x[1] - wall.x[0], wall.y[1] - wall.y[0], 0


def _type_table(types: Sequence[UnitType], orders_fighters: bool) -> np.ndarray:
    """For each kind: what it is if neutral and if own, whether it fights or takes orders, its footprint."""
    rows = [
        (
            _ROLES.get(each.role, 0),
            _WALKER if each.walks else _RESOURCE * (each.role == "refinery"),
            each.role == "fighter",
            orders_fighters if each.role == "fighter" else each.walks or bool(each.trains),
            *(each.footprint or (0, 0)),
        )
        for each in types
    ]
    return np.array([*rows, (_REACHABLE, _WALKER, 1, 1, 0, 0)], np.int64)


@cached_njit
def _encode(
    shown: np.ndarray,
    counts: np.ndarray,
    players: np.ndarray,
    games: np.ndarray,
    listed_rows: np.ndarray,
    centres: np.ndarray,
    minimap_centres: np.ndarray,
    available: np.ndarray,
    choices: np.ndarray,
    on_units: np.ndarray,
    on_ground: np.ndarray,
    orders_workers: np.ndarray,
    kind_of_id: np.ndarray,
    types: np.ndarray,
    directions: np.ndarray,
    grid: tuple[int, int, int, int, int, int],
    bounds: tuple[float, float, float, float],
    walls: np.ndarray,
    geometry: tuple[float, float, float, float, float, float, float],
) -> None:
    other_size, select_army, left, top, width, height = grid
    scale, corner_x, corner_y, minimap_width, minimap_height, minimap_scale_x, minimap_scale_y = geometry
    # Two choices must not be one action, so each action notes the latest game that took it.
    taken_by = np.full(other_size + (available.shape[1] - other_size) * height * width, -1, np.int16)
    owned, obstacles = np.empty(len(types), np.int32), np.empty((len(walls) + shown.shape[1], 5))
    obstacles[: len(walls)] = walls
    owned_selected = np.empty_like(owned)
    offered = np.empty(available.shape[1], np.bool_)

    def world(x: float, y: float, across: float, up: float) -> tuple[float, float]:
        """A pixel to the centre of the nearest footprint of that size on whole cells."""
        x, y = corner_x + (x + 0.5) / scale, corner_y - (y + 0.5) / scale
        return math.floor(x - across / 2 + 0.5) + across / 2, math.floor(y - up / 2 + 0.5) + up / 2

    def offer(at: int, place: int, slot: int, x: float, y: float) -> None:
        column, row = min(max(round(x), 0), width - 1), min(max(round(y), 0), height - 1)
        action = other_size + ((slot - other_size) * height + row) * width + column
        if taken_by[action] != at:
            taken_by[action], choices[at, place], available[at, slot] = at, action, True

    for at, game in enumerate(games):
        rows = shown[game]
        owned[:] = owned_selected[:] = 0
        selected, selected_army, walkers, blocking = 0, 0, 0, len(walls)
        for row in rows[: counts[game]]:
            kind = kind_of_id[row[b.UNIT_TYPE]]
            _, as_own, fights, _, across, up = types[kind]
            if row[b.ALLIANCE] == OWN:
                owned[kind] += 1
                owned_selected[kind] += row[b.IS_SELECTED]
                walkers += as_own == _WALKER
                selected += row[b.IS_SELECTED]
                selected_army += row[b.IS_SELECTED] * fights
                # New work for a builder would only undo its order, and leave a site that nobody finishes.
                if row[b.IS_SELECTED] and row[b.ORDER] == b.BUILDS:
                    available[at] &= ~orders_workers
            if across:
                obstacle = obstacles[blocking]
                obstacle[0], obstacle[1] = world(row[b.X], row[b.Y], across, up)
                obstacle[2], obstacle[3], obstacle[4] = across, up, types[kind, 0]
                blocking += 1
        if select_army >= 0 and selected == selected_army == players[game, _ARMY_COUNT]:
            available[at, select_army] = False
        offered[:] = available[at]
        available[at, other_size:] = False
        choices[at] = -1
        for slot in range(other_size):
            if offered[slot]:
                choices[at, slot] = slot

        place = other_size
        for index in listed_rows[at]:
            row, bits = rows[max(index, 0)], 0
            if index >= 0:
                kind = kind_of_id[row[b.UNIT_TYPE]]
                bits = _FOE if row[b.ALLIANCE] == ENEMY else types[kind, 0]
                if row[b.ALLIANCE] == OWN:
                    bits = _SITE if row[b.BUILD_PROGRESS] < 100 else types[kind, 1]
                    # With two walkers, a box would only repeat select_point or select_army.
                    bits &= ~(_WALKER * (walkers <= 2))
                    if types[kind, 3] and row[b.BUILD_PROGRESS] == 100:
                        bits |= _SELECTABLE * (selected != 1 or not row[b.IS_SELECTED])
                        bits |= _ONE_OF_SEVERAL * (owned[kind] > max(owned_selected[kind], 1))
                bits |= _ANY
            for column in range(len(on_units)):
                if bits & on_units[column, 1] and offered[on_units[column, 0]]:
                    offer(at, place, on_units[column, 0], row[b.X] - left, row[b.Y] - top)
                place += 1

        for bearing in range(len(directions)):
            for column in range(len(on_ground)):
                slot_number, on_minimap, distance, across, up, margin = on_ground[column]
                slot, place = int(slot_number), place + 1
                if not offered[slot]:
                    continue
                dx, dy = directions[bearing, 0] * distance, directions[bearing, 1] * distance
                if on_minimap:
                    x = (minimap_centres[at, 0] + 0.5 + dx * minimap_scale_x) * width / minimap_width
                    y = (minimap_centres[at, 1] + 0.5 + dy * minimap_scale_y) * height / minimap_height
                    offer(at, place - 1, slot, x - 0.5, y - 0.5)
                    continue
                x, y = centres[at, 0] + dx * scale, centres[at, 1] + dy * scale
                is_free = True
                if across:
                    x = min(max(x, left + across / 2 * scale), left + width - 1 - across / 2 * scale)
                    y = min(max(y, top + up / 2 * scale), top + height - 1 - up / 2 * scale)
                    site_x, site_y = world(x, y, across, up)
                    site_x = min(max(site_x, bounds[0] + across / 2), bounds[2] - across / 2)
                    site_y = min(max(site_y, bounds[1] + up / 2), bounds[3] - up / 2)
                    for obstacle in obstacles[:blocking]:
                        gap = margin if obstacle[4] else 0.0
                        apart_x = abs(obstacle[0] - site_x) - (obstacle[2] + across) / 2
                        apart_y = abs(obstacle[1] - site_y) - (obstacle[3] + up) / 2
                        if apart_x < gap and apart_y < gap and (not gap or min(apart_x, apart_y) < gap - 1):
                            is_free = False
                            break
                    x, y = (site_x - corner_x) * scale - 0.5, (corner_y - site_y) * scale - 0.5
                if is_free:
                    offer(at, place - 1, slot, x - left, y - top)
        if not available[at].any():
            available[at, 0], choices[at, 0] = True, 0
