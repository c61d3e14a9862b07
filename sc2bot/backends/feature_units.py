"""pysc2's `feature_units`, read straight from the engine's state.

The values are rounded as the protocol and pysc2 round them, so that both backends agree exactly.
"""

import math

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
# Passed in, since the compiled code is cached for as long as this file stays the same.
_CODES = (rules.MINERAL_FIELD, rules.GEYSER, rules.BASE, rules.REFINERY, state.TAG_SHIFT, state.IN_SIGHT)


def list_units(games: Games, part: slice, units: np.ndarray, counts: np.ndarray) -> None:
    """Fills `units` (int32 [n, rows, UNIT_COLUMNS]) and `counts` with what is on those games' screens."""
    _list_units(games.state[part], games.rules, *games.screen_size, _ORDERS, _CODES, units, counts)


@cached_njit
def _list_units(
    games: np.ndarray,
    all_rules: np.ndarray,
    width: int,
    height: int,
    orders: np.ndarray,
    codes: tuple[int, int, int, int, int, int],
    listed: np.ndarray,
    counts: np.ndarray,
) -> None:
    field, geyser, base, refinery, tag_shift, in_sight = codes
    fog, types = all_rules[0].fog, all_rules[0].types
    half_height = CAMERA_WIDTH / width * height / 2
    scale_x, scale_y, aspect = width / CAMERA_WIDTH, height / CAMERA_WIDTH, width / height
    rows = np.empty((games[0].units.shape[0], listed.shape[2]), np.int32)
    pixels = np.empty(len(rows), np.int32)
    for index in range(len(games)):
        game, count = games[index], 0
        units = game.units
        rows[: game.top] = 0
        camera_x, camera_y = np.float64(np.float32(game.camera_x)), np.float64(np.float32(game.camera_y))
        for slot in range(game.top):
            unit = units[slot]
            if not unit.alive or (unit.hidden and unit.role != geyser) or not unit.visible:
                continue
            if abs(unit.x - game.camera_x) >= CAMERA_WIDTH / 2 or abs(unit.y - game.camera_y) >= half_height:
                continue
            if fog and unit.alliance != OWN and game.visibility[int(unit.y), int(unit.x)] != in_sight:
                continue
            x = math.floor((np.float32(unit.x) - camera_x) * scale_x + width / 2)
            y = math.floor((camera_y - np.float32(unit.y)) * scale_y + height / 2)
            y = math.floor((y + 0.5 - height / 2) * aspect + height / 2)  # as in sc2_frames.py
            if not (0 <= x < width and 0 <= y < height):
                continue

            row, kind = rows[count], types[unit.kind]
            pixels[count] = y * width + x
            count += 1
            life, full_life = np.float64(np.float32(unit.life)), np.float64(np.float32(kind.life))
            built = 1.0 if unit.finished else np.float64(np.float32(unit.progress / kind.build_loops))
            row[b.UNIT_TYPE], row[b.ALLIANCE], row[b.X], row[b.Y] = unit.unit_type, unit.alliance, x, y
            row[b.HEALTH], row[b.SHIELD], row[b.HEALTH_RATIO] = life, unit.shields, life / full_life * 255
            row[b.BUILD_PROGRESS], row[b.IS_SELECTED] = built * 100, unit.selected and game.loop > 0
            # The game shows the rest only to a unit's owner.
            if unit.alliance != OWN:
                continue
            row[b.WEAPON_COOLDOWN] = np.float32(max(unit.cooldown, 0))
            if unit.training:
                row[b.ORDER], row[b.ORDER_LENGTH] = b.OTHER_ORDER, unit.training
            elif orders[unit.order] != b.NO_ORDER:
                row[b.ORDER], row[b.ORDER_LENGTH] = orders[unit.order], 1 + unit.queued
            elif unit.foe:
                row[b.ORDER], row[b.ORDER_LENGTH] = b.ATTACKS, 1
            if not unit.finished or not (unit.role == base or (unit.role == refinery and unit.contents > 0)):
                continue
            for other in range(game.top):
                worker = units[other]
                if not worker.alive or orders[worker.order] != b.HARVESTS:
                    continue
                source = units[(worker.partner >> tag_shift) % len(units)]
                if not source.alive or source.tag != worker.partner:
                    continue
                if unit.role == refinery:
                    row[b.ASSIGNED_HARVESTERS] += source.tag == unit.tag
                elif source.role == field:
                    square = (source.x - unit.x) ** 2 + (source.y - unit.y) ** 2
                    row[b.ASSIGNED_HARVESTERS] += square <= game.field_search**2
        counts[index] = min(count, listed.shape[1])
        _copy_sorted(rows, pixels[:count], listed[index])


@cached_njit
def _copy_sorted(rows: np.ndarray, pixels: np.ndarray, out: np.ndarray) -> None:
    """Copy the rows, sorted by pixel and then by each column. For so few rows, counting beats a sort."""
    for one in range(len(pixels)):
        pixel, place, ties = pixels[one], 0, 0
        for other in range(len(pixels)):
            place += pixels[other] < pixel
            ties += pixels[other] == pixel
        for other in range(len(pixels) if ties > 1 else 0):
            if pixels[other] == pixel:
                at = 0
                while at < rows.shape[1] and rows[other, at] == rows[one, at]:
                    at += 1
                place += other < one if at == rows.shape[1] else rows[other, at] < rows[one, at]
        for at in range(rows.shape[1] if place < len(out) else 0):
            out[place, at] = rows[one, at]
