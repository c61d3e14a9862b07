"""Which abilities units have now, and how a command to several of them is shared out."""

import math

from sc2bot.engine import abilities as a
from sc2bot.engine.compiling import compiled
from sc2bot.engine.kernel.basics import FAR, clamp, find, length
from sc2bot.engine.kernel.building import builder_of, make_way, needs_repair
from sc2bot.engine.kernel.ground import can_build, free_spot, node, redraw_ground, snap
from sc2bot.engine.kernel.harvest import is_harvestable
from sc2bot.engine.kernel.orders import give_order, next_order, pay
from sc2bot.engine.kernel.units import cancel_training, geyser_at, remove
from sc2bot.engine.kernel.walls import crosses_wall
from sc2bot.engine.rules import BASE, NONE, OPEN, REFINERY, WORKER, Rules
from sc2bot.engine.state import (
    ATTACK,
    ATTACK_MOVE,
    BUILD,
    CONSTRUCT,
    FOLLOW,
    GATHER,
    HOLD,
    IDLE,
    MAX_TRAINING,
    MOVE,
    PATROL,
    REPAIR,
    RETURN,
    Game,
    Unit,
)
from sc2bot.interface import ENEMY, NEUTRAL, OWN

_WHILE_UNFINISHED = sum(
    1 << each for each in (a.CANCEL_SITE, a.HALT, a.DO_SMART, a.RALLY_WORKERS, a.RALLY_UNITS)
)
_BUSY = 1000.0  # added to the distance of a worker that is building already


@compiled
def buttons_of(rules: Rules, unit: Unit) -> int:
    """A bit for each ability that the unit could use, given the money."""
    buttons = rules.types[unit.kind].buttons if unit.alliance == OWN else 0
    if not unit.finished:
        return buttons & _WHILE_UNFINISHED
    buttons &= ~(1 << a.CANCEL_SITE)
    if unit.order != CONSTRUCT:
        buttons &= ~(1 << a.HALT)
    if not unit.carrying:
        buttons &= ~(1 << a.DO_RETURN)
    if not unit.training:
        buttons &= ~(1 << a.CANCEL_LAST)
    return buttons


@compiled
def can_make(game: Game, rules: Rules, kind: int) -> int:
    product = rules.types[kind]
    if game.minerals < product.minerals:
        return a.NOT_ENOUGH_MINERALS
    if game.gas < product.gas:
        return a.NOT_ENOUGH_GAS
    if product.requires == NONE:
        return a.SUCCESS
    for slot in range(game.top):
        unit = game.units[slot]
        is_required = unit.kind == product.requires or rules.types[unit.kind].morphs_to == product.requires
        if is_required and unit.alive and unit.finished and unit.alliance == OWN:
            return a.SUCCESS
    return a.NOT_SUPPORTED


@compiled
def order_building(game: Game, rules: Rules, kind: int, x: float, y: float, queued: bool) -> int:
    """The nearest worker that is not building already takes the job."""
    stats, target = rules.types[kind], 0
    if stats.role == REFINERY:
        slot = geyser_at(game, x, y)
        if slot == NONE or game.units[slot].hidden:
            return a.BAD_LOCATION
        x, y, target = game.units[slot].x, game.units[slot].y, game.units[slot].tag
    else:
        x, y = snap(x, stats.width), snap(y, stats.height)
        if not can_build(game, rules, kind, x, y):
            return a.BAD_LOCATION
    best, lowest = 0, FAR
    for index in range(game.chosen_count):
        unit = game.units[game.chosen[index]]
        cost = length(unit.x - x, unit.y - y)
        if unit.order == BUILD or unit.order == CONSTRUCT:
            cost += _BUSY * (1 + unit.queued)
        if cost < lowest:
            best, lowest = unit.slot, cost
    is_taken = give_order(game, rules, game.units[best], BUILD, x, y, target, kind, queued)
    return a.SUCCESS if is_taken else a.QUEUE_IS_FULL


@compiled
def order_training(game: Game, rules: Rules, kind: int) -> int:
    """The producer with the least left to do takes the job."""
    best, lowest = NONE, FAR
    for index in range(game.chosen_count):
        unit = game.units[game.chosen[index]]
        left = -unit.progress
        for place in range(unit.training):
            left += rules.types[unit.products[place]].build_loops
        if unit.training < MAX_TRAINING and left < lowest:
            best, lowest = unit.slot, float(left)
    if best == NONE:
        return a.QUEUE_IS_FULL
    producer = game.units[best]
    producer.products[producer.training] = kind
    producer.training += 1
    pay(game, rules, kind, 1.0)
    return a.SUCCESS


@compiled
def use_instantly(
    game: Game, rules: Rules, unit: Unit, ability: int, x: float, y: float, target: int
) -> None:
    """What takes effect at once, with no order."""
    if ability == a.CANCEL_LAST:
        cancel_training(game, rules, unit, unit.training - 1)
    elif ability == a.CANCEL_SITE:
        pay(game, rules, unit.kind, -game.site_refund)
        remove(game, rules, unit)
    elif ability == a.HALT:
        builder = builder_of(game, unit) if unit.role > WORKER else unit.slot
        if builder != NONE:
            site = find(game, game.units[builder].order_target)
            if site != NONE and game.units[site].partner == game.units[builder].tag:
                game.units[site].partner = 0
            next_order(game, rules, game.units[builder])
    elif ability == a.LOWER or ability == a.RAISE:
        unit.kind = rules.types[unit.kind].morphs_to
        unit.unit_type = rules.types[unit.kind].unit_type
        redraw_ground(game, rules)
        if ability == a.RAISE:
            make_way(game, rules, unit)
    else:
        unit.rallies, unit.rally_x, unit.rally_y = target != unit.slot, x, y
        unit.rally_target = game.units[target].tag if target != NONE and unit.rallies else 0


@compiled
def order_on_unit(rules: Rules, unit: Unit, ability: int, other: Unit) -> int:
    """The order that an ability aimed at another unit comes to, or NONE."""
    stats, is_smart = rules.types[unit.kind], ability == a.DO_SMART
    if stats.weapon_period and (ability == a.DO_ATTACK or (is_smart and other.alliance == ENEMY)):
        return ATTACK_MOVE if other.alliance == NEUTRAL else ATTACK
    if unit.role == WORKER:
        repairs = ability == a.DO_REPAIR or (is_smart and stats.buttons >> a.DO_REPAIR & 1)
        if (is_smart or ability == a.DO_REPAIR) and other.alliance == OWN and not other.finished:
            return CONSTRUCT
        if (is_smart or ability == a.DO_GATHER) and is_harvestable(unit, other):
            return GATHER
        if is_smart and unit.carrying and other.role == BASE and other.alliance == OWN:
            return RETURN
        if repairs and needs_repair(rules, unit, other):
            return REPAIR
    if ability == a.DO_PATROL:
        return PATROL
    return FOLLOW if (is_smart or ability == a.DO_MOVE) and stats.speed else NONE


@compiled
def order_on_point(rules: Rules, unit: Unit, ability: int) -> int:
    if ability == a.DO_STOP:
        return IDLE
    if ability == a.DO_RETURN:
        return RETURN
    if ability == a.DO_HOLD:
        return HOLD
    if not rules.types[unit.kind].speed:
        return NONE
    if ability == a.DO_ATTACK:
        return ATTACK_MOVE
    if ability == a.DO_PATROL:
        return PATROL
    return MOVE if ability == a.DO_SMART or ability == a.DO_MOVE else NONE


@compiled
def formation_center(game: Game, rules: Rules, x: float, y: float) -> tuple[float, float, bool]:
    """The middle of the chosen units, and whether they keep their places around it on the way to (x, y)."""
    left = bottom = FAR
    right = top = -FAR
    sum_x = sum_y = 0.0
    for index in range(game.chosen_count):
        unit = game.units[game.chosen[index]]
        left, right = clamp(left, -FAR, unit.x), clamp(right, unit.x, FAR)
        bottom, top = clamp(bottom, -FAR, unit.y), clamp(top, unit.y, FAR)
        sum_x, sum_y = sum_x + unit.x, sum_y + unit.y
    is_compact = right - left <= game.formation_diameter and top - bottom <= game.formation_diameter
    is_outside = not (left <= x <= right and bottom <= y <= top)
    # A click beyond the edge comes to a point on it, and the real units all make for that one point.
    is_reachable = rules.x0 < x < rules.x1 and rules.y0 < y < rules.y1
    return sum_x / game.chosen_count, sum_y / game.chosen_count, is_compact and is_outside and is_reachable


@compiled
def issue(game: Game, rules: Rules, ability: int, x: float, y: float, target: int, queued: bool) -> int:
    """Command the units in `game.chosen`. `target` is a slot, or NONE to aim at the point."""
    able = 0
    for index in range(game.chosen_count):
        if buttons_of(rules, game.units[game.chosen[index]]) & rules.buttons[ability]:
            game.chosen[able] = game.chosen[index]
            able += 1
    if not able:
        return a.NOT_SUPPORTED
    game.chosen_count = 1 if ability == a.CANCEL_LAST else able
    if target != NONE:
        x, y = game.units[target].x, game.units[target].y
    x, y = clamp(x, rules.x0, rules.x1), clamp(y, rules.y0, rules.y1)

    kind = rules.products[ability]
    if kind != NONE:
        result = can_make(game, rules, kind)
        if result != a.SUCCESS:
            return result
        if a.IS_TRAINING[ability]:
            return order_training(game, rules, kind)
        return order_building(game, rules, kind, x, y, queued)

    center_x, center_y, keeps_shape = formation_center(game, rules, x, y)
    result = a.ERROR
    for index in range(game.chosen_count):
        unit = game.units[game.chosen[index]]
        is_rally = ability == a.DO_SMART and rules.types[unit.kind].trains
        if not unit.finished and ability == a.DO_SMART and not is_rally:
            continue
        if is_rally or a.IS_INSTANT[ability]:
            use_instantly(game, rules, unit, ability, x, y, target)
            result = a.SUCCESS
            continue
        if target == NONE:
            order = order_on_point(rules, unit, ability)
        else:
            order = NONE if target == unit.slot else order_on_unit(rules, unit, ability, game.units[target])
        to_x, to_y, tag = x, y, 0
        if order in (MOVE, ATTACK_MOVE, PATROL):
            if keeps_shape:
                to_x = clamp(x + unit.x - center_x, rules.x0, rules.x1)
                to_y = clamp(y + unit.y - center_y, rules.y0, rules.y1)
                if crosses_wall(rules, x, y, to_x, to_y):
                    to_x, to_y = x, y
            if game.clearance[node(to_y), node(to_x)] != OPEN:
                back = math.atan2(unit.y - to_y, unit.x - to_x)
                to_x, to_y = free_spot(game, rules, to_x, to_y, unit.radius, 0.0, back, False)
        elif target != NONE:
            tag = game.units[target].tag
        if order in (RETURN, IDLE, HOLD):
            to_x, to_y = unit.x, unit.y
        product = game.units[target].kind if order == CONSTRUCT else 0
        if order != NONE and give_order(game, rules, unit, order, to_x, to_y, tag, product, queued):
            result = a.SUCCESS
    return result
