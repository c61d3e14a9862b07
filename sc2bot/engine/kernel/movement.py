"""Steps, and the pushing that keeps walkers apart."""

import math

from sc2bot.engine.compiling import compiled
from sc2bot.engine.kernel.basics import FAR, TOLERANCE, clamp, length, random, roster
from sc2bot.engine.kernel.ground import keep_inside
from sc2bot.engine.kernel.paths import DETOUR, DIRECT, plan_route
from sc2bot.engine.rules import Rules
from sc2bot.engine.state import (
    ATTACK_MOVE,
    CONSTRUCT,
    HOLD,
    IDLE,
    MOVE,
    WALKERS,
    Game,
    Unit,
)

_PROGRESS = 0.02  # coming nearer by less than this does not count
_SLACK = 0.02  # an overlap that is tolerated, so that a crowd comes to rest
_CROWD = 3.0  # within this of its goal, a unit stops on meeting one that has arrived
_WAYPOINT_REACH = 0.25


@compiled
def walk(game: Game, rules: Rules, unit: Unit) -> None:
    """One step towards the unit's goal."""
    stats = rules.types[unit.kind]
    dx, dy = unit.goal_x - unit.x, unit.goal_y - unit.y
    dx -= clamp(dx, -unit.goal_half_width, unit.goal_half_width)
    dy -= clamp(dy, -unit.goal_half_height, unit.goal_half_height)
    distance = length(dx, dy)
    to_goal = left = distance - unit.goal_reach
    if left <= 0:
        return
    if game.obstacles:
        at_waypoint = length(unit.waypoint_x - unit.x, unit.waypoint_y - unit.y) < _WAYPOINT_REACH
        if unit.route == DETOUR and at_waypoint:
            unit.replan_at, unit.closest = 0, FAR
        if game.loop >= unit.replan_at:
            plan_route(game, rules, unit, unit.x + dx * left / distance, unit.y + dy * left / distance)
        if unit.route != DIRECT:
            dx, dy = unit.waypoint_x - unit.x, unit.waypoint_y - unit.y
            distance = left = length(dx, dy)
    if left < unit.closest - _PROGRESS:
        unit.closest, unit.stalled = left, 0
    elif unit.stalled < rules.patience:
        unit.stalled += 1
    if distance < TOLERANCE:
        return
    dx, dy = dx / distance, dy / distance
    speed = stats.speed
    if stats.acceleration < speed:
        kept = clamp(dx * unit.heading_x + dy * unit.heading_y, 0, 1)
        stoppable = math.sqrt(2 * stats.acceleration * rules.braking * to_goal)
        speed = clamp(clamp(unit.speed * kept + stats.acceleration, 0, speed), 0, stoppable)
    unit.speed, unit.heading_x, unit.heading_y = speed, dx, dy
    step = speed if speed < left else left
    unit.x += dx * step
    unit.y += dy * step
    keep_inside(rules, unit)


@compiled
def stands_firm(rules: Rules, unit: Unit, against: Unit) -> bool:
    if rules.types[unit.kind].speed == 0:
        return True
    if unit.walking:
        return False
    is_busy = unit.foe != 0 or unit.order == HOLD or unit.order == CONSTRUCT
    return against.walking and (is_busy or unit.alliance != against.alliance)


@compiled
def push(rules: Rules, unit: Unit, dx: float, dy: float) -> None:
    unit.x += dx
    unit.y += dy
    unit.restless = True
    keep_inside(rules, unit)


@compiled
def separate(game: Game, rules: Rules, mover: Unit, other: Unit) -> None:
    """Undo an overlap. If only one of the two is walking, it is `mover`."""
    dx, dy = mover.x - other.x, mover.y - other.y
    distance = length(dx, dy)
    overlap = mover.radius + other.radius - distance
    if distance < TOLERANCE:
        angle = 2 * math.pi * random(game)
        dx, dy, distance = math.cos(angle), math.sin(angle), 1.0
    dx, dy = dx * overlap / distance, dy * overlap / distance
    # Along the other's edge, to the side that the mover is already heading for.
    side = rules.sidestep if dx * mover.heading_y - dy * mover.heading_x >= 0 else -rules.sidestep
    head_on = clamp(-(dx * mover.heading_x + dy * mover.heading_y) / overlap, 0, 1)
    side *= head_on * clamp(mover.speed / overlap, 0, 1) if mover.walking else 0.0
    around_x, around_y = dx - dy * side, dy + dx * side
    mover_firm, other_firm = stands_firm(rules, mover, other), stands_firm(rules, other, mover)
    if other_firm:
        if not mover_firm:
            push(rules, mover, around_x, around_y)
    elif mover_firm or (mover.walking and not other.walking):
        push(rules, other, -around_x * rules.push_share, -around_y * rules.push_share)
    else:
        share = rules.push_share / 2
        push(rules, mover, around_x * share, around_y * share)
        push(rules, other, -around_x * share, -around_y * share)
    if (mover.order == MOVE or mover.order == ATTACK_MOVE) and other.order == IDLE:
        same_goal = other.order_x == mover.order_x and other.order_y == mover.order_y
        if same_goal and length(mover.order_x - mover.x, mover.order_y - mover.y) < _CROWD:
            mover.stalled = rules.patience


@compiled
def resolve_collisions(game: Game, rules: Rules, unit: Unit) -> None:
    for slot in roster(game, WALKERS):
        other = game.units[slot]
        dx, dy, apart = other.x - unit.x, other.y - unit.y, other.radius + unit.radius - _SLACK
        if dx * dx + dy * dy < apart * apart and other.solid and slot != unit.slot:
            if other.walking and not unit.walking:
                separate(game, rules, other, unit)
            else:
                separate(game, rules, unit, other)
