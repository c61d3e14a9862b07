"""Random numbers, distances, and finding units."""

import math

import numpy as np

from sc2bot.engine.compiling import compiled, inlined
from sc2bot.engine.rules import NONE
from sc2bot.engine.state import MAX_UNITS, TAG_SHIFT, WORLD, Game, Unit

FAR = 1e9
TOLERANCE = 1e-6


@compiled
def random(game: Game) -> float:
    """Uniform in [0, 1), from the game's own stream: SplitMix64 (Steele, Lea and Flood, 2014)."""
    game.random += np.uint64(0x9E3779B97F4A7C15)
    bits = game.random
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return np.int64((bits ^ (bits >> np.uint64(31))) >> np.uint64(11)) * 2.0**-53


@compiled
def clamp(value: float, low: float, high: float) -> float:
    return low if value < low else high if value > high else value


@compiled
def cell(coordinate: float) -> int:
    return int(clamp(coordinate, 0, WORLD - 1))


@compiled
def length(dx: float, dy: float) -> float:
    return math.sqrt(dx * dx + dy * dy)


@compiled
def outside_box(dx: float, dy: float, half_width: float, half_height: float) -> float:
    """How far the point at (dx, dy) from a box's centre is from the box."""
    return length(dx - clamp(dx, -half_width, half_width), dy - clamp(dy, -half_height, half_height))


@compiled
def gap_to(unit: Unit, x: float, y: float) -> float:
    """From a unit's edge to a point; negative inside it."""
    return outside_box(x - unit.x, y - unit.y, unit.half_width, unit.half_height) - unit.radius


@compiled
def gap(walker: Unit, other: Unit) -> float:
    """From edge to edge."""
    return gap_to(other, walker.x, walker.y) - walker.radius


@compiled
def find(game: Game, tag: int) -> int:
    """The slot of the living unit with this tag, or NONE."""
    slot = (tag >> TAG_SHIFT) & (MAX_UNITS - 1)
    unit = game.units[slot]
    return slot if unit.tag == tag and unit.alive and unit.life > 0 else NONE


@inlined
def roster(game: Game, which: int) -> np.ndarray:
    return game.rosters[which, : game.roster_sizes[which]]
