"""The standing orders that a map gives its enemies."""

import math

from sc2bot.engine.compiling import compiled
from sc2bot.engine.kernel.basics import FAR, clamp, gap, length, roster
from sc2bot.engine.kernel.ground import has_room
from sc2bot.engine.kernel.orders import set_order
from sc2bot.engine.kernel.walls import crosses_wall
from sc2bot.engine.rules import ADVANCES, HUNTS, NONE, PATROLS, Rules
from sc2bot.engine.state import ATTACK_MOVE, IDLE, MOVE, OWN_UNITS, PATROL, Game, Unit

REVIEW_PERIOD = 8  # loops
_ARRIVED = 3.0  # a crowd cannot all stand on its goal
_FLIGHT = 2.0  # how far ahead a fleeing unit looks
_HEADINGS = 16


@compiled
def nearest_own(game: Game, unit: Unit) -> int:
    best, nearest = NONE, FAR
    for slot in roster(game, OWN_UNITS):
        other = game.units[slot]
        if not other.hidden and gap(unit, other) < nearest:
            best, nearest = other.slot, gap(unit, other)
    return best


@compiled
def flee(game: Game, rules: Rules, unit: Unit, threat: Unit) -> None:
    """To the point in reach that is farthest from the threat, which leads it along walls."""
    best_x, best_y, farthest = unit.x, unit.y, 0.0
    for heading in range(_HEADINGS):
        angle = 2 * math.pi * heading / _HEADINGS
        x, y = unit.x + _FLIGHT * math.cos(angle), unit.y + _FLIGHT * math.sin(angle)
        distance = length(x - threat.x, y - threat.y)
        is_better = distance > farthest and has_room(game, rules, x, y, unit.radius, False)
        if is_better and not crosses_wall(rules, unit.x, unit.y, x, y):
            best_x, best_y, farthest = x, y, distance
    set_order(unit, MOVE, best_x, best_y, 0)


@compiled
def follow_plan(game: Game, rules: Rules, unit: Unit, is_new: bool) -> None:
    """A unit that is fighting goes on with that."""
    group = rules.groups[unit.spawn_group]
    if unit.foe:
        return
    if unit.plan == ADVANCES:
        is_astray = length(unit.x - group.goal_x, unit.y - group.goal_y) > _ARRIVED
        if is_new or (unit.order == IDLE and is_astray):
            set_order(unit, ATTACK_MOVE, group.goal_x, group.goal_y, 0)
    elif unit.plan == PATROLS:
        if unit.order == IDLE:
            set_order(unit, PATROL, group.goal_x, group.goal_y, 0)
    else:
        slot = nearest_own(game, unit)
        if slot == NONE:
            return
        other = game.units[slot]
        if unit.plan == HUNTS:
            # A new order means a new path, so the old one stands while it still leads near the prey.
            drift = length(other.x - unit.order_x, other.y - unit.order_y)
            if unit.order == IDLE or drift > clamp(gap(unit, other) / 8, 0.5, FAR):
                set_order(unit, ATTACK_MOVE, other.x, other.y, 0)
        elif gap(unit, other) <= rules.types[unit.kind].sight:
            flee(game, rules, unit, other)
