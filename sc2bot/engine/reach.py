"""Which ground the agent's units can walk to, so that chance puts nothing out of their reach.

Grids are bool [y, x] over the world's cells. A room is ground that is connected through cells' sides.
"""

import math

import numpy as np

from sc2bot.engine.schema import GameMap, Group, Region
from sc2bot.engine.state import WORLD

_HALF_DIAGONAL = math.sqrt(0.5)
_NO_ROOM = 0


def random_ground(game_map: GameMap) -> np.ndarray:
    """bool [group, side of the coin, y, x]: where each group may be put at random."""
    groups = list(game_map.groups.values())
    has_barriers = game_map.walls or any(game_map.units[group.unit].footprint for group in groups)
    if not has_barriers or all(group.at for group in groups):
        return np.ones((len(groups), 2, WORLD, WORLD), bool)
    return np.stack([_on_side(game_map, groups, side) for side in (0, 1)], axis=1)


def _on_side(game_map: GameMap, groups: list[Group], side: int) -> np.ndarray:
    from scipy import ndimage  # slow to import, and the minigames need none of it

    passable = _box(*game_map.bounds) & ~game_map.wall_grid
    free = passable.copy()
    for group in groups:
        if game_map.units[group.unit].footprint:
            covered = _places(game_map, group, side)
            free &= ~covered
            passable &= ~covered | _can_be_passed(game_map, group)
    rooms = ndimage.label(passable)[0]

    def rooms_in(cells: np.ndarray) -> set[int]:
        return set(rooms[cells].tolist()) - {_NO_ROOM}

    own = [group for group in groups if group.owner == "own" and group.appears]
    goals = [
        rooms_in(_places(game_map, each, side)) for each in groups if each.owner != "own" and each.appears
    ]
    reached: set[int] = set()
    for group in (each for each in own if each.at):
        unit, cells = game_map.units[group.unit], _places(game_map, group, side)
        if unit.speed or unit.trains:
            reached |= rooms_in(ndimage.binary_dilation(cells) if unit.trains else cells)
    homes: dict[int, int] = {}
    for group in (each for each in own if not each.at):
        cells = _places(game_map, group, side) & free
        # First choice is a room with the agent's other units, then one with most to do, then the largest.
        homes[id(group)] = max(
            sorted(rooms_in(cells)),
            key=lambda room: (
                room in reached,
                sum(room in each for each in goals),
                (rooms[cells] == room).sum(),
            ),
            default=_NO_ROOM,
        )
        if game_map.units[group.unit].speed:
            reached.add(homes[id(group)])

    grounds = []
    for group in groups:
        allowed = {homes.get(id(group), _NO_ROOM)} if group.owner == "own" else set(reached)
        for region_side in (side,) if group.owner == "own" else (0, 1):
            # A region with no such ground is meant that way, like an island for enemies.
            if not (present := rooms_in(_places(game_map, group, region_side) & free)) & allowed:
                allowed |= present
        allowed -= {_NO_ROOM}
        grounds.append(free & np.isin(rooms, list(allowed)) if allowed else free)
    return np.array(grounds)


def _can_be_passed(game_map: GameMap, group: Group) -> bool:
    """Whether the group's structures are lowered, or the agent can lower or destroy them."""
    if group.unit in game_map.raised_forms:
        return True
    if group.owner == "own":
        return "Morph_SupplyDepot_Lower" in game_map.commands(group.unit)
    return group.owner == "enemy" and any(game_map.units[name].weapon for name in game_map.types_of("own"))


def _places(game_map: GameMap, group: Group, side: int) -> np.ndarray:
    """The cells under the group's exact points, or else those that its region touches."""
    if not group.at and game_map.units[group.unit].footprint:
        return np.zeros((WORLD, WORLD), bool)
    if group.at:
        width, height = game_map.units[group.unit].footprint or (0, 0)
        points = (group.or_at if side and group.or_at else group.at)[: max(group.size, group.refill)]
        boxes = [_box(x - width / 2, y - height / 2, x + width / 2, y + height / 2) for x, y in points]
        return sum(boxes, np.zeros((WORLD, WORLD), bool))
    name = group.or_region if side and group.or_region else group.region
    region = game_map.regions[name] if name else Region()
    cells = _box(*game_map.box(region))
    if region.center:
        y, x = np.indices((WORLD, WORLD)) + 0.5
        distance = np.hypot(x - region.center[0], y - region.center[1])
        cells &= (region.min_distance < distance + _HALF_DIAGONAL) & (
            distance - _HALF_DIAGONAL < region.max_distance
        )
    return cells


def _box(x0: float, y0: float, x1: float, y1: float) -> np.ndarray:
    cells = np.zeros((WORLD, WORLD), bool)
    rows, columns = (
        slice(max(int(low), 0), max(math.ceil(high), int(low) + 1)) for low, high in ((y0, y1), (x0, x1))
    )
    cells[rows, columns] = True
    return cells
