"""pysc2's `feature_units`, read straight from the engine's state."""

import numpy as np

from sc2bot.backends import base as b
from sc2bot.engine import rules, state
from sc2bot.engine.compiling import cached_njit
from sc2bot.engine.games import Games
from sc2bot.interface import CAMERA_WIDTH, OWN

_ORDERS = np.full(256, b.OTHER_ORDER, np.int32)
_ORDERS[state.IDLE] = b.NO_ORDER
_ORDERS[[state.ATTACK, state.ATTACK_MOVE]] = b.ATTACKS
_ORDERS[[state.GATHER, state.RETURN]] = b.HARVESTS
_ORDERS[[state.BUILD, state.CONSTRUCT]] = b.BUILDS
_CODES = (rules.MINERAL_FIELD, rules.BASE, rules.REFINERY, state.TAG_SHIFT)


def list_units(games: Games, part: slice, units: np.ndarray, counts: np.ndarray) -> None:
    """Fills `units` (int32 [n, rows, UNIT_COLUMNS]) and `counts` with what is on those games' screens."""
    now, types = games.state[part], games.rules["types"][0]
    _list_units(
        games.units[part],
        now["top"],
        now["camera_x"],
        now["camera_y"],
        types["life"],
        types["build_loops"],
        games.screen_size,
        float(games.rules["field_search"][0]),
        _ORDERS,
        _CODES,
        units,
        counts,
    )


@cached_njit
def _list_units(
    units: np.ndarray,
    tops: np.ndarray,
    cameras_x: np.ndarray,
    cameras_y: np.ndarray,
    lives: np.ndarray,
    build_loops: np.ndarray,
    size: tuple[int, int],
    field_search: float,
    orders: np.ndarray,
    codes: tuple[int, int, int, int],
    listed: np.ndarray,
    counts: np.ndarray,
) -> None:
    field, base, refinery, tag_shift = codes
    scale = size[0] / CAMERA_WIDTH
    harvesters = np.zeros(units.shape[1], np.int32)
    for game in range(len(units)):
        present = units[game, : tops[game]]
        harvesters[: len(present)] = 0
        for unit in present:
            if unit.alive and orders[unit.order] == b.HARVESTS and unit.partner:
                source = (unit.partner >> tag_shift) % len(harvesters)
                harvesters[source] += units[game, source].tag == unit.partner
        count = 0
        for unit in present:
            # The protocol carries 32-bit floats.
            x = (np.float32(unit.x) - np.float32(cameras_x[game])) * scale + size[0] / 2
            y = (np.float32(cameras_y[game]) - np.float32(unit.y)) * scale + size[1] / 2
            if not unit.alive or unit.hidden or not unit.visible or not (0 < x < size[0] and 0 < y < size[1]):
                continue
            row = listed[game, count]
            count += 1
            row[:] = 0
            life = np.float32(unit.life)
            row[b.UNIT_TYPE], row[b.ALLIANCE], row[b.X], row[b.Y] = unit.unit_type, unit.alliance, x, y
            row[b.HEALTH], row[b.HEALTH_RATIO] = life, life / lives[unit.kind] * 255
            built = 1.0 if unit.finished else np.float32(unit.progress / build_loops[unit.kind])
            row[b.BUILD_PROGRESS], row[b.IS_SELECTED] = built * 100, unit.selected
            # The game keeps the rest from the other player.
            if unit.alliance != OWN:
                continue
            row[b.WEAPON_COOLDOWN] = np.float32(max(unit.cooldown, 0))
            row[b.ORDER] = b.OTHER_ORDER if unit.training else orders[unit.order]
            row[b.ORDER_LENGTH] = unit.training or (row[b.ORDER] != b.NO_ORDER) * (1 + unit.queued)
            if unit.role == refinery and unit.finished and unit.contents > 0:
                row[b.ASSIGNED_HARVESTERS] = harvesters[unit.slot]
            elif unit.role == base and unit.finished:
                for other in present:
                    is_field = other.alive and other.role == field
                    if is_field and np.hypot(other.x - unit.x, other.y - unit.y) <= field_search:
                        row[b.ASSIGNED_HARVESTERS] += harvesters[other.slot]
        counts[game] = count
