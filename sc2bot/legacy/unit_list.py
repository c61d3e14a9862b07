"""pysc2's `feature_units` as a list of fixed length, and a summary of all units on the screen.

Distances are in world cells, from the centre: the mean place of the selected units, or else of the agent's.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from sc2bot.backends import base as b
from sc2bot.engine.compiling import cached_njit
from sc2bot.engine.schema import UnitType
from sc2bot.interface import CAMERA_WIDTH, ENEMY, NEUTRAL, OWN
from sc2bot.legacy.features import UNIT_FEATURES
from sc2bot.settings.env import EnvSettings

_FIXED = len(UNIT_FEATURES)
_FIXED_SUMMARY, _SUMMARY_BY_TYPE = 10, 7
_RINGS = (1.0, 2.5, 4.5, 6.0)
_LONGEST_STEP = 3.0  # cells in 8 loops; a unit further from any of its type has just appeared


class Listing(NamedTuple):
    """What the other parts of the observation need to know of the list."""

    rows: np.ndarray  # int32 [G, length]: each entry's row in Frames.units, or -1
    centres: np.ndarray  # float32 [G, 2]: x and y in screen pixels


class UnitList:
    """Of more units than it holds, each side's types take turns to give their nearest to the centre."""

    def __init__(self, settings: EnvSettings, types: Sequence[UnitType], kind_of_id: np.ndarray) -> None:
        self.shape = (settings.unit_list, _FIXED + len(types))
        self.summary_size = _FIXED_SUMMARY + _SUMMARY_BY_TYPE * len(types)
        self._kind_of_id = kind_of_id
        # The last entry is for types that the settings do not name.
        self._walks = np.array([*(each.walks for each in types), True])
        self._window = settings.window_pixels
        self._scale = settings.screen_size[0] / CAMERA_WIDTH
        self._pace = settings.step_mul / 8
        self._before = np.zeros((0, settings.unit_list, 3), np.float32)

    def resize(self, num_games: int) -> None:
        self._before = np.zeros((num_games, self.shape[0], 3), np.float32)

    def encode(
        self, frames: b.Frames, games: np.ndarray, begins: bool, units: np.ndarray, summary: np.ndarray
    ) -> Listing:
        listing = Listing(np.empty(units.shape[:2], np.int32), np.empty((len(games), 2), np.float32))
        if begins:
            self._before[games] = -1
        _encode(
            frames.units, frames.unit_count, games, self._kind_of_id, self._walks, self._window, self._scale,
            self._pace, self._before, units, summary, *listing,
        )  # fmt: skip
        return listing


@cached_njit
def _encode(
    shown: np.ndarray,
    counts: np.ndarray,
    games: np.ndarray,
    kind_of_id: np.ndarray,
    walks: np.ndarray,
    window: tuple[int, int, int, int],
    scale: float,
    pace: float,
    before: np.ndarray,
    units: np.ndarray,
    summaries: np.ndarray,
    listed_rows: np.ndarray,
    centres: np.ndarray,
) -> None:
    left, top, right, bottom = window
    length, kinds, most = units.shape[1], len(walks) - 1, shown.shape[1]
    inside, ranks = np.empty(most, np.int32), np.empty(most, np.float32)
    turns = np.empty((ENEMY + 1, kinds + 1), np.int32)
    xs, ys, sides, chosen = np.empty((4, length), np.float32)
    cell, middle_x, middle_y = 1 / scale, (left + right - 1) / 2, (top + bottom - 1) / 2

    for at, game in enumerate(games):
        rows, summary, listed = shown[game], summaries[at], listed_rows[at]
        summary[:] = 0
        count = own = selected = enemies = 0
        own_x = own_y = selected_x = selected_y = own_life = enemy_life = 0.0
        for index in range(counts[game]):
            row = rows[index]
            if not (left <= row[b.X] < right and top <= row[b.Y] < bottom):
                continue
            inside[count] = index
            count += 1
            is_own, kind = row[b.ALLIANCE] == OWN, kind_of_id[row[b.UNIT_TYPE]]
            if is_own:
                own, own_x, own_y = own + 1, own_x + row[b.X], own_y + row[b.Y]
                own_life += (row[b.HEALTH] + row[b.SHIELD]) * walks[kind]
                if row[b.IS_SELECTED]:
                    selected += 1
                    selected_x, selected_y = selected_x + row[b.X], selected_y + row[b.Y]
            elif row[b.ALLIANCE] == ENEMY:
                enemies, enemy_life = enemies + 1, enemy_life + row[b.HEALTH] + row[b.SHIELD]
            if kind < kinds:
                first, finished = _FIXED_SUMMARY + _SUMMARY_BY_TYPE * kind, row[b.BUILD_PROGRESS] == 100
                summary[first] += is_own
                summary[first + 1] += not is_own
                summary[first + 2] += is_own and row[b.IS_SELECTED] > 0
                summary[first + 3] += not finished
                summary[first + 4] += is_own and finished and row[b.ORDER_LENGTH] == 0
                summary[first + 5] += row[b.ORDER] == b.BUILDS
                summary[first + 6] += row[b.ORDER_LENGTH] * (not walks[kind])
        x0, y0 = middle_x, middle_y
        if selected:
            x0, y0 = selected_x / selected, selected_y / selected
        elif own:
            x0, y0 = own_x / own, own_y / own
        centres[at, 0], centres[at, 1] = x0, y0
        summary[0], summary[1], summary[2] = own, enemies, selected
        summary[3], summary[4] = own_life / 40, enemy_life / 40
        for index in range(len(summary)):
            summary[index] = math.sqrt(summary[index]) * 0.4
        summary[5], summary[6], summary[7] = selected == 0, selected == 1, selected == own
        summary[8], summary[9] = (x0 - middle_x) * cell / 8, (y0 - middle_y) * cell / 8

        listed[:] = -1
        if count <= length:
            listed[:count] = inside[:count]
        else:
            for index in range(count):
                row = rows[inside[index]]
                ranks[index] = math.hypot(row[b.X] - x0, row[b.Y] - y0)
            turns[:] = 0
            for index in np.argsort(ranks[:count]):
                row = rows[inside[index]]
                side, kind = row[b.ALLIANCE], kind_of_id[row[b.UNIT_TYPE]]
                ranks[index] += 1024 * turns[side, kind]
                turns[side, kind] += 1
            listed[:] = inside[np.argsort(ranks[:count])[:length]]
            count = length
        for index in range(count):
            row = rows[listed[index]]
            xs[index], ys[index] = row[b.X] * cell, row[b.Y] * cell
            sides[index], chosen[index] = row[b.ALLIANCE], row[b.IS_SELECTED]

        units[at] = 0
        earlier = before[game]
        for index in range(count):
            row, out, x, y = rows[listed[index]], units[at, index], xs[index], ys[index]
            side, kind = row[b.ALLIANCE], kind_of_id[row[b.UNIT_TYPE]]
            dx, dy = x - x0 * cell, y - y0 * cell
            distance = math.sqrt(dx * dx + dy * dy)
            # In the order of UNIT_FEATURES.
            out[0], out[1], out[2], out[3] = 1, side == OWN, side == ENEMY, side == NEUTRAL
            out[4] = row[b.IS_SELECTED]
            out[5] = math.atan2(dy, dx) / math.tau % 1
            out[6], out[7] = (x - middle_x * cell) / 8, (y - middle_y * cell) / 8
            out[8], out[9], out[10] = dx / 6, dy / 6, distance / 6
            for ring, radius in enumerate(_RINGS):
                out[11 + ring] = max(0.0, 1 - abs(distance - radius) / (1 + radius / 4))
            if side != NEUTRAL:
                life = row[b.HEALTH] + row[b.SHIELD]
                out[15], out[16] = min(life / 75, 3), 1 / (1 + life / 15)
                out[17] = 1 - row[b.HEALTH_RATIO] / 255
            out[18], out[19] = min(row[b.WEAPON_COOLDOWN] / 14, 3), min(row[b.ORDER_LENGTH], 5) ** 0.5
            out[20] = row[b.ORDER] == b.ATTACKS or row[b.ORDER] == b.HARVESTS
            out[21] = row[b.ORDER] == b.BUILDS or row[b.BUILD_PROGRESS] < 100
            out[22] = math.sqrt(row[b.ASSIGNED_HARVESTERS]) / 2

            # feature_units has no tags, so a unit is taken to be the nearest of its type a step ago.
            nearest, vx, vy = np.float32((_LONGEST_STEP * pace) ** 2), np.float32(0), np.float32(0)
            for other in range(length if walks[kind] else 0):
                ex, ey = x - earlier[other, 0], y - earlier[other, 1]
                if earlier[other, 2] == 8 * kind + side and ex * ex + ey * ey < nearest:
                    nearest, vx, vy = ex * ex + ey * ey, ex, ey
            out[23], out[24] = vx / pace, vy / pace
            out[25] = (vx * dx + vy * dy) / pace / (distance + 0.01)

            friend, stranger, unselected = np.float32(36), np.float32(144), np.float32(144)
            crowd = strangers = 0
            for other in range(count):
                square = (xs[other] - x) ** 2 + (ys[other] - y) ** 2
                if sides[other] != side:
                    stranger, strangers = min(stranger, square), strangers + (square < 35)
                    if not chosen[other]:
                        unselected = min(unselected, square)
                elif other != index:
                    friend, crowd = min(friend, square), crowd + (square < 7)
            out[26], out[27] = math.sqrt(friend) / 3, math.sqrt(stranger) / 5
            out[28], out[29], out[30] = math.sqrt(unselected) / 5, crowd / 4, strangers / 5
            if kind < kinds:
                out[_FIXED + kind] = 1

        earlier[:] = -1
        for index in range(count):
            row = rows[listed[index]]
            earlier[index, 0], earlier[index, 1] = xs[index], ys[index]
            earlier[index, 2] = 8 * kind_of_id[row[b.UNIT_TYPE]] + row[b.ALLIANCE]
