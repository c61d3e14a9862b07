"""pysc2's `feature_units` as a list of fixed length, and a summary of all units on the screen.

Distances are in world cells. The centre is the mean position of the selected units, or else of all own units.
"""

import math

import numpy as np

from sc2bot.backends import base as b
from sc2bot.engine.compiling import cached_njit
from sc2bot.engine.schema import UnitType
from sc2bot.envs.task import ArraySpec, Observation
from sc2bot.interface import CAMERA_WIDTH, ENEMY, NEUTRAL, OWN
from sc2bot.settings.env import EnvSettings
from sc2bot.settings.features import PLACE_SCALE, UNIT_COLUMN, UNIT_FEATURES

# The summary has the columns _TOTALS, and then the columns _BY_TYPE for each unit type.
_TOTALS = (
    "own", "enemies", "selected", "own_life", "enemy_life", "none_selected", "one_selected", "all_selected",
    "centre_x", "centre_y",
)  # fmt: skip
_BY_TYPE = ("own", "others", "selected", "unfinished", "idle", "building", "queued")
(_OWN, _ENEMIES, _SELECTED, _OWN_LIFE, _ENEMY_LIFE, _NONE_SELECTED, _ONE_SELECTED, _ALL_SELECTED,
 _CENTRE_X, _CENTRE_Y, _FIRST_TYPE) = range(len(_TOTALS) + 1)  # fmt: skip
_OF_OWN, _OF_OTHERS, _OF_SELECTED, _UNFINISHED, _IDLE, _BUILDING, _QUEUED, _PER_TYPE = range(
    len(_BY_TYPE) + 1
)
_RINGS = (1.0, 2.5, 4.5, 6.0)  # each ring is a feature that peaks at this distance from the centre
_LONGEST_STEP = 3.0  # cells in 8 loops; a unit with no earlier position this close counts as new
_FIRST_TYPE_FEATURE = len(UNIT_FEATURES)


class UnitList:
    def __init__(self, settings: EnvSettings, types: dict[str, UnitType], kind_of_id: np.ndarray) -> None:
        self.feature_names = {
            "units": (*UNIT_FEATURES, *types),
            "summary": (*_TOTALS, *(f"{name} {column}" for name in types for column in _BY_TYPE)),
        }
        floats = np.dtype(np.float32)
        self.specs = {
            "units": ArraySpec((settings.unit_list, len(UNIT_FEATURES) + len(types)), floats),
            "unit_cells": ArraySpec((settings.unit_list,), np.dtype(np.int32)),
            "summary": ArraySpec((_FIRST_TYPE + _PER_TYPE * len(types),), floats),
        }
        self._kind_of_id = kind_of_id
        # The last entry is for types that the settings do not name.
        self._walks = np.array([*(each.walks for each in types.values()), True])
        left, top, right, bottom = settings.window_pixels
        pixel = CAMERA_WIDTH / settings.screen_size[0]
        self._geometry = (left + right - 1) / 2, (top + bottom - 1) / 2, pixel, settings.step_mul / 8
        self._previous = np.zeros((0, settings.unit_list, 3), np.float32)  # x, y, and the type and side

    def resize(self, num_games: int) -> None:
        self._previous = np.zeros((num_games, *self._previous.shape[1:]), np.float32)

    def encode(
        self, frames: b.Frames, games: np.ndarray, cells: np.ndarray, begins: bool, observation: Observation
    ) -> None:
        """Fills the observation's arrays of `specs`. `cells` comes from `unit_cells`."""
        if begins:
            self._previous[games] = -1
        _encode(
            frames.units, frames.unit_count, games, cells, self._kind_of_id, self._walks, self._geometry,
            self._previous, observation["units"], observation["unit_cells"], observation["summary"],
        )  # fmt: skip


@cached_njit
def _encode(
    shown: np.ndarray,
    counts: np.ndarray,
    games: np.ndarray,
    cells: np.ndarray,
    kind_of_id: np.ndarray,
    walks: np.ndarray,
    geometry: tuple[float, float, float, float],
    previous: np.ndarray,
    lists: np.ndarray,
    listed_cells: np.ndarray,
    summaries: np.ndarray,
) -> None:
    middle_x, middle_y, pixel, pace = geometry
    inside = np.empty(shown.shape[1], np.int32)
    places = np.empty((2, shown.shape[1]), np.float32)  # x and y from the window's middle
    for at, game in enumerate(games):
        units, count = shown[game], 0
        for index in range(counts[game]):
            places[0, index] = (units[index, b.X] - middle_x) * pixel
            places[1, index] = (units[index, b.Y] - middle_y) * pixel
            inside[count] = index
            count += cells[at, index] >= 0
        centre = _summarize(units, inside[:count], places, kind_of_id, walks, summaries[at])
        if count > lists.shape[1]:
            inside[:count] = _nearest_of_each_type(units, inside[:count], places, centre, kind_of_id)
        listed = inside[: min(count, lists.shape[1])]
        lists[at], listed_cells[at] = 0, -1
        for entry, index in enumerate(listed):
            listed_cells[at, entry] = cells[at, index]
            _describe(units[index], places[0, index], places[1, index], centre, lists[at, entry])
            kind = kind_of_id[units[index, b.UNIT_TYPE]]
            if kind < len(walks) - 1:
                lists[at, entry, _FIRST_TYPE_FEATURE + kind] = 1
        _add_neighbours(units, listed, places, lists[at])
        _add_velocities(units, listed, places, kind_of_id, walks, pace, previous[game], lists[at])


@cached_njit
def _summarize(
    units: np.ndarray,
    inside: np.ndarray,
    places: np.ndarray,
    kind_of_id: np.ndarray,
    walks: np.ndarray,
    summary: np.ndarray,
) -> tuple[float, float]:
    """Fills `summary`, and gives the centre."""
    summary[:] = 0
    own_x = own_y = selected_x = selected_y = 0.0
    for index in inside:
        unit, x, y = units[index], places[0, index], places[1, index]
        kind, life = kind_of_id[unit[b.UNIT_TYPE]], (unit[b.HEALTH] + unit[b.SHIELD]) / 40
        is_own, is_enemy = unit[b.ALLIANCE] == OWN, unit[b.ALLIANCE] == ENEMY
        is_selected, is_finished = is_own and unit[b.IS_SELECTED] > 0, unit[b.BUILD_PROGRESS] == 100
        own_x, own_y = own_x + x * is_own, own_y + y * is_own
        selected_x, selected_y = selected_x + x * is_selected, selected_y + y * is_selected
        summary[_OWN] += is_own
        summary[_ENEMIES] += is_enemy
        summary[_SELECTED] += is_selected
        summary[_OWN_LIFE] += life * (is_own and walks[kind])
        summary[_ENEMY_LIFE] += life * is_enemy
        if kind < len(walks) - 1:
            first = _FIRST_TYPE + _PER_TYPE * kind
            summary[first + _OF_OWN] += is_own
            summary[first + _OF_OTHERS] += not is_own
            summary[first + _OF_SELECTED] += is_selected
            summary[first + _UNFINISHED] += not is_finished
            summary[first + _IDLE] += is_own and is_finished and unit[b.ORDER_LENGTH] == 0
            summary[first + _BUILDING] += unit[b.ORDER] == b.BUILDS
            summary[first + _QUEUED] += unit[b.ORDER_LENGTH] * (not walks[kind])
    own, selected = summary[_OWN], summary[_SELECTED]
    x, y = own_x / max(own, 1), own_y / max(own, 1)
    if selected:
        x, y = selected_x / selected, selected_y / selected
    for column in range(len(summary)):
        summary[column] = math.sqrt(summary[column]) * 0.4
    summary[_NONE_SELECTED], summary[_ONE_SELECTED] = selected == 0, selected == 1
    summary[_ALL_SELECTED] = selected == own
    summary[_CENTRE_X], summary[_CENTRE_Y] = x / PLACE_SCALE, y / PLACE_SCALE
    return x, y


@cached_njit
def _nearest_of_each_type(
    units: np.ndarray, inside: np.ndarray, places: np.ndarray, centre: tuple[float, float], kinds: np.ndarray
) -> np.ndarray:
    """Sort `inside` round-robin over sides and types, each giving its unit nearest to the centre first."""
    ranks = np.hypot(places[0][inside] - centre[0], places[1][inside] - centre[1])
    turns = np.zeros((ENEMY + 1, kinds[0] + 1), np.int32)  # no type has the id 0, so it has the last kind
    for at in np.argsort(ranks):
        side, kind = units[inside[at], b.ALLIANCE], kinds[units[inside[at], b.UNIT_TYPE]]
        ranks[at] += 1024 * turns[side, kind]
        turns[side, kind] += 1
    return inside[np.argsort(ranks)]


@cached_njit
def _describe(unit: np.ndarray, x: float, y: float, centre: tuple[float, float], out: np.ndarray) -> None:
    c, side, order = UNIT_COLUMN, unit[b.ALLIANCE], unit[b.ORDER]
    dx, dy = x - centre[0], y - centre[1]
    distance = math.sqrt(dx * dx + dy * dy)
    out[c.present], out[c.selected] = 1, unit[b.IS_SELECTED]
    out[c.own], out[c.enemy], out[c.neutral] = side == OWN, side == ENEMY, side == NEUTRAL
    out[c.x], out[c.y] = x / PLACE_SCALE, y / PLACE_SCALE
    out[c.dx], out[c.dy], out[c.distance] = dx / 6, dy / 6, distance / 6
    for ring, radius in enumerate(_RINGS):
        out[c.ring_0 + ring] = max(0.0, 1 - abs(distance - radius) / (1 + radius / 4))
    if side != NEUTRAL:
        life = unit[b.HEALTH] + unit[b.SHIELD]
        out[c.life], out[c.inverse_life] = min(life / 75, 3), 1 / (1 + life / 15)
        out[c.life_lost] = 1 - unit[b.HEALTH_RATIO] / 255
    out[c.cooldown] = min(unit[b.WEAPON_COOLDOWN] / 14, 3)
    out[c.orders] = math.sqrt(min(unit[b.ORDER_LENGTH], 5))
    out[c.working] = order == b.ATTACKS or order == b.HARVESTS
    out[c.building] = order == b.BUILDS or unit[b.BUILD_PROGRESS] < 100
    out[c.harvesters] = math.sqrt(unit[b.ASSIGNED_HARVESTERS]) / 2


@cached_njit
def _add_neighbours(units: np.ndarray, listed: np.ndarray, places: np.ndarray, out: np.ndarray) -> None:
    """Add each unit's distance to its nearest ally and non-ally, and how many of each are near it."""
    c = UNIT_COLUMN
    for entry, index in enumerate(listed):
        ally, other, unselected = np.float32(6**2), np.float32(12**2), np.float32(12**2)
        allies = others = 0
        for each in listed:
            square = (places[0, each] - places[0, index]) ** 2 + (places[1, each] - places[1, index]) ** 2
            if units[each, b.ALLIANCE] != units[index, b.ALLIANCE]:
                other, others = min(other, square), others + (square < 35)
                if not units[each, b.IS_SELECTED]:
                    unselected = min(unselected, square)
            elif each != index:
                ally, allies = min(ally, square), allies + (square < 7)
        out[entry, c.to_ally], out[entry, c.allies_near] = math.sqrt(ally) / 3, allies / 4
        out[entry, c.to_other_side], out[entry, c.other_side_near] = math.sqrt(other) / 5, others / 5
        out[entry, c.to_unselected_other] = math.sqrt(unselected) / 5


@cached_njit
def _add_velocities(
    units: np.ndarray,
    listed: np.ndarray,
    places: np.ndarray,
    kind_of_id: np.ndarray,
    walks: np.ndarray,
    pace: float,
    previous: np.ndarray,
    out: np.ndarray,
) -> None:
    """Estimate velocities. Units have no tags, so match each to the last step's nearest of its kind."""
    c = UNIT_COLUMN
    for entry, index in enumerate(listed):
        kind = kind_of_id[units[index, b.UNIT_TYPE]]
        nearest, vx, vy = np.float32((_LONGEST_STEP * pace) ** 2), np.float32(0), np.float32(0)
        for each in range(len(previous) if walks[kind] else 0):
            dx, dy = places[0, index] - previous[each, 0], places[1, index] - previous[each, 1]
            if previous[each, 2] == 8 * kind + units[index, b.ALLIANCE] and dx * dx + dy * dy < nearest:
                nearest, vx, vy = dx * dx + dy * dy, dx, dy
        row = out[entry]
        row[c.speed_x], row[c.speed_y] = vx / pace, vy / pace
        row[c.speed_away] = (vx * row[c.dx] + vy * row[c.dy]) / pace / (row[c.distance] + 0.002)
    previous[:] = -1
    for entry, index in enumerate(listed):
        previous[entry, 0], previous[entry, 1] = places[0, index], places[1, index]
        previous[entry, 2] = 8 * kind_of_id[units[index, b.UNIT_TYPE]] + units[index, b.ALLIANCE]
