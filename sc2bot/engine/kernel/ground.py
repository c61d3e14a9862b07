"""What structures and resources do to the ground: where units can stand and buildings can go."""

import itertools
import math

import numpy as np

from sc2bot.engine.compiling import compiled
from sc2bot.engine.kernel.basics import FAR, TOLERANCE, clamp, gap_to, length, roster
from sc2bot.engine.kernel.walls import WALL_GAP, crosses_wall, has_wall, is_by_wall, keep_off_walls
from sc2bot.engine.rules import BASE, BLOCKED, BLOCKED_WITHIN, GEYSER, MINERAL_FIELD, NEAR, OPEN, Rules
from sc2bot.engine.state import NODES, OBSTACLES, WORLD, Game, Unit

SMALL_RADIUS = 0.5  # a unit no larger than this touches no obstacle while its nearest node is OPEN
_NEAR_WITHIN = SMALL_RADIUS + 0.36
_WEDGED = 0.02  # a walker that is still this deep once moved out has no room there
_RING_STEP = 0.375
_RINGS = 40
# Steps from an anchor: the nearest first, and equally near ones anticlockwise from due south.
_LATTICE = np.array(
    sorted(
        itertools.product(range(-10, 11), repeat=2),
        key=lambda step: (step[0] ** 2 + step[1] ** 2, math.atan2(step[0], -step[1]) % math.tau),
    )
)


@compiled
def blocks(rules: Rules, unit: Unit) -> bool:
    return unit.alive and unit.role >= MINERAL_FIELD and not rules.types[unit.kind].lowered


@compiled
def node(coordinate: float) -> int:
    return int(clamp(coordinate * 2 + 0.5, 0, NODES - 1))


@compiled
def mark_obstacle(game: Game, rules: Rules, unit: Unit) -> None:
    """Mark an obstacle on the grids."""
    kind = rules.types[unit.kind]
    across, up = kind.width / 2, kind.height / 2
    for row in range(node(unit.y - up - 1), node(unit.y + up + 1) + 1):
        for column in range(node(unit.x - across - 1), node(unit.x + across + 1) + 1):
            x, y = column / 2, row / 2
            distance = gap_to(unit, x, y)
            if row & 1 and column & 1 and abs(x - unit.x) < across and abs(y - unit.y) < up:
                game.buildable[row >> 1, column >> 1] = 0
                if distance < 0 and not kind.lowered:
                    game.pathable[row >> 1, column >> 1] = 0
            if distance < _NEAR_WITHIN and not kind.lowered:
                mark = BLOCKED if distance < BLOCKED_WITHIN else NEAR
                if mark > game.clearance[row, column]:
                    game.clearance[row, column] = mark
    game.obstacles += 1


@compiled
def redraw_ground(game: Game, rules: Rules) -> None:
    """Redraw the grids, after an obstacle has gone."""
    for row in range(WORLD):
        for column in range(WORLD):
            inside = (rules.x0 < column + 0.5 < rules.x1) and (rules.y0 < row + 0.5 < rules.y1)
            game.pathable[row, column] = game.buildable[row, column] = inside and not rules.walls[row, column]
    if game.obstacles or rules.has_walls:
        for row in range(NODES):
            for column in range(NODES):
                game.clearance[row, column] = rules.clearance[row, column]
    game.obstacles = rules.has_walls
    for slot in range(game.top):
        unit = game.units[slot]
        if unit.alive and unit.role >= MINERAL_FIELD:
            mark_obstacle(game, rules, unit)


@compiled
def keep_inside(rules: Rules, unit: Unit) -> None:
    unit.x = clamp(unit.x, rules.x0 + unit.margin, rules.x1 - unit.margin)
    unit.y = clamp(unit.y, rules.y0 + unit.margin, rules.y1 - unit.margin)


@compiled
def keep_off_obstacles(game: Game, rules: Rules, unit: Unit) -> float:
    """Move a walker out of each obstacle in turn. Gives how deep it was in the worst."""
    deepest = 0.0
    if unit.radius <= SMALL_RADIUS and game.clearance[node(unit.y), node(unit.x)] == OPEN:
        return deepest
    for slot in roster(game, OBSTACLES):
        other = game.units[slot]
        dx, dy, apart = unit.x - other.x, unit.y - other.y, other.radius + unit.radius
        if (
            abs(dx) < other.half_width + apart
            and abs(dy) < other.half_height + apart
            and blocks(rules, other)
        ):
            dx -= clamp(dx, -other.half_width, other.half_width)
            dy -= clamp(dy, -other.half_height, other.half_height)
            distance = length(dx, dy)
            if distance < TOLERANCE:
                unit.y = other.y - other.half_height - apart
            elif distance < apart:
                unit.x += dx * (apart / distance - 1)
                unit.y += dy * (apart / distance - 1)
            deepest = clamp(apart - distance, deepest, FAR)
    keep_inside(rules, unit)
    if rules.has_walls:
        deepest = clamp(keep_off_walls(rules, unit), deepest, FAR)
        keep_inside(rules, unit)
    return deepest


@compiled
def shove(game: Game, rules: Rules, unit: Unit, dx: float, dy: float) -> None:
    """Push a walker. However hard a crowd presses, it is never forced through an obstacle."""
    x, y = unit.x, unit.y
    if rules.has_walls and length(dx, dy) > WALL_GAP:
        dx, dy = dx * WALL_GAP / length(dx, dy), dy * WALL_GAP / length(dx, dy)
    unit.x += dx
    unit.y += dy
    keep_inside(rules, unit)
    depth = keep_off_obstacles(game, rules, unit) if game.obstacles else 0.0
    if depth >= unit.radius or (depth and keep_off_obstacles(game, rules, unit) > _WEDGED):
        unit.x, unit.y = x, y


@compiled
def has_room(game: Game, rules: Rules, x: float, y: float, radius: float, among_walkers: bool) -> bool:
    margin = clamp(radius * game.edge_margin, 0, 1)
    if not (rules.x0 + margin <= x <= rules.x1 - margin and rules.y0 + margin <= y <= rules.y1 - margin):
        return False
    if game.clearance[node(y), node(x)] == BLOCKED and game.clearance[node(y - 0.25), node(x)] == BLOCKED:
        return False
    if is_by_wall(rules, x, y):
        return False
    for slot in range(game.top):
        other = game.units[slot]
        if abs(other.x - x) < other.half_width + other.radius + radius:
            in_the_way = (among_walkers and other.solid) or blocks(rules, other)
            if in_the_way and gap_to(other, x, y) < radius - TOLERANCE:
                return False
    return True


@compiled
def free_spot(
    game: Game,
    rules: Rules,
    x: float,
    y: float,
    radius: float,
    first_ring: float,
    angle: float,
    among_walkers: bool,
) -> tuple[float, float]:
    """The first spot with room on ever wider rings, each tried from `angle` to either side in turn."""
    for ring in range(_RINGS):
        distance = first_ring + ring * _RING_STEP
        spots = int(2 * math.pi * distance / (2 * _RING_STEP))
        spots = 1 if distance == 0 else 6 if spots < 6 else spots
        for spot in range(spots):
            turn = angle + ((spot + 1) >> 1) * (1 if spot & 1 else -1) * 2 * math.pi / spots
            spot_x, spot_y = x + distance * math.cos(turn), y + distance * math.sin(turn)
            is_free = has_room(game, rules, spot_x, spot_y, radius, among_walkers)
            if is_free and not crosses_wall(rules, x, y, spot_x, spot_y):
                return spot_x, spot_y
    return clamp(x, rules.x0, rules.x1), clamp(y, rules.y0, rules.y1)


@compiled
def lattice_spot(game: Game, rules: Rules, x: float, y: float, radius: float) -> tuple[float, float]:
    """Where the real game puts one of many units asked for at a point: on a grid one diameter wide."""
    for index in range(len(_LATTICE)):
        spot_x, spot_y = x + 2 * radius * _LATTICE[index, 0], y + 2 * radius * _LATTICE[index, 1]
        if has_room(game, rules, spot_x, spot_y, radius, True) and not crosses_wall(
            rules, x, y, spot_x, spot_y
        ):
            return spot_x, spot_y
    return free_spot(game, rules, x, y, radius, 0.0, 0.0, True)


@compiled
def snap(coordinate: float, size: int) -> float:
    """The centre of the nearest footprint of this size that lies on whole cells."""
    return math.floor(coordinate - size / 2 + 0.5) + size / 2


@compiled
def can_build(game: Game, rules: Rules, kind: int, x: float, y: float) -> bool:
    building = rules.types[kind]
    across, up = building.width / 2, building.height / 2
    if x - across < rules.x0 or x + across > rules.x1 or y - up < rules.y0 or y + up > rules.y1:
        return False
    if has_wall(rules, x - across, y - up, x + across, y + up):
        return False
    for slot in range(game.top):
        other = game.units[slot]
        if other.alive and other.role >= MINERAL_FIELD:
            apart_x = abs(other.x - x) - across - rules.types[other.kind].width / 2
            apart_y = abs(other.y - y) - up - rules.types[other.kind].height / 2
            margin = game.resource_margin if building.role == BASE and other.role <= GEYSER else 0.0
            in_corner = margin > 0 and apart_x >= margin - 1 and apart_y >= margin - 1
            if apart_x < margin and apart_y < margin and not in_corner:
                return False
    return True
