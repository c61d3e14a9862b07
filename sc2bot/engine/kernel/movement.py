"""Steps, and the pushing that keeps walkers apart."""

import math

from sc2bot.engine.compiling import compiled
from sc2bot.engine.kernel.basics import FAR, TOLERANCE, clamp, length, random, roster
from sc2bot.engine.kernel.ground import keep_inside, shove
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
    elif unit.stalled < game.patience:
        unit.stalled += 1
    if distance < TOLERANCE:
        return
    dx, dy = dx / distance, dy / distance
    speed = stats.speed
    if stats.acceleration < speed:
        kept = clamp(dx * unit.heading_x + dy * unit.heading_y, 0, 1)
        stoppable = math.sqrt(2 * stats.acceleration * game.braking * to_goal)
        speed = clamp(clamp(unit.speed * kept + stats.acceleration, 0, speed), 0, stoppable)
    unit.speed, unit.heading_x, unit.heading_y = speed, dx, dy
    # A chase ends on a whole step. Being jostled sideways uses up some of the next one.
    step = speed if speed < left or (unit.foe and unit.route == DIRECT) else left
    step = clamp(step - game.crowd_drag * abs(unit.jostled_x * dy - unit.jostled_y * dx), 0, step)
    unit.jostled_x = unit.jostled_y = 0.0
    unit.x += dx * step
    unit.y += dy * step
    keep_inside(rules, unit)


@compiled
def stands_firm(rules: Rules, unit: Unit, against: Unit) -> bool:
    if rules.types[unit.kind].speed == 0:
        return True
    if unit.walking:
        return False
    is_busy = unit.order == HOLD or unit.order == CONSTRUCT
    return unit.foe != 0 or (against.walking and (is_busy or unit.alliance != against.alliance))


@compiled
def push(game: Game, rules: Rules, unit: Unit, dx: float, dy: float) -> None:
    shove(game, rules, unit, dx, dy)
    unit.restless = True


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
    side = game.sidestep if dx * mover.heading_y - dy * mover.heading_x >= 0 else -game.sidestep
    head_on = clamp(-(dx * mover.heading_x + dy * mover.heading_y) / overlap, 0, 1)
    side *= head_on * clamp(mover.speed / overlap, 0, 1) if mover.walking else 0.0
    around_x, around_y = dx - dy * side, dy + dx * side
    mover_firm, other_firm = stands_firm(rules, mover, other), stands_firm(rules, other, mover)
    if other_firm:
        if not mover_firm:
            push(game, rules, mover, around_x, around_y)
    elif mover_firm or (mover.walking and not other.walking):
        push(game, rules, other, -around_x * game.push_share, -around_y * game.push_share)
    else:
        share = game.push_share / 2
        push(game, rules, mover, around_x * share, around_y * share)
        push(game, rules, other, -around_x * share, -around_y * share)
        if mover.walking and other.walking:
            mover.jostled_x += around_x * share
            mover.jostled_y += around_y * share
            other.jostled_x -= around_x * share
            other.jostled_y -= around_y * share
    if (mover.order == MOVE or mover.order == ATTACK_MOVE) and other.order == IDLE:
        same_goal = other.order_x == mover.order_x and other.order_y == mover.order_y
        if same_goal and length(mover.order_x - mover.x, mover.order_y - mover.y) < _CROWD:
            mover.stalled = game.patience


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
