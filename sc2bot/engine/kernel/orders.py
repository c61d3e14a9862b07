"""A unit's present order and the queue behind it. A building is paid for while its order stands."""

from sc2bot.engine.compiling import compiled
from sc2bot.engine.kernel.basics import FAR, TOLERANCE, find, outside_box
from sc2bot.engine.rules import NONE, WORKER, Rules
from sc2bot.engine.state import (
    ATTACK,
    ATTACK_MOVE,
    BUILD,
    CONSTRUCT,
    GATHER,
    IDLE,
    MAX_ORDERS,
    MAX_QUEUED,
    RETURN,
    Game,
    Unit,
)


@compiled
def pay(game: Game, rules: Rules, kind: int, share: float) -> None:
    """A negative share is a refund."""
    minerals, gas = int(rules.types[kind].minerals * share), int(rules.types[kind].gas * share)
    game.minerals -= minerals
    game.gas -= gas
    game.spent_minerals += minerals
    game.spent_gas += gas


@compiled
def forget_route(unit: Unit) -> None:
    unit.replan_at = 0
    unit.stalled = 0
    unit.closest = FAR


@compiled
def set_order(unit: Unit, order: int, x: float, y: float, target: int) -> None:
    """Replace the present order, leaving the queue."""
    # A blow that has begun lands if the new order is to fight too; otherwise the weapon is ready again.
    if unit.windup and order != ATTACK and order != ATTACK_MOVE:
        unit.windup = 0
        unit.cooldown = 0
    if not unit.windup:
        unit.foe = 0
    if order == IDLE:
        unit.speed = 0
    unit.order, unit.order_x, unit.order_y, unit.order_target = order, x, y, target
    unit.post_x, unit.post_y = unit.x, unit.y
    unit.backswing = 0
    unit.timer = 0
    unit.alert, unit.asleep = True, False
    unit.harvesting = False
    unit.hidden = False
    was_solid = unit.solid
    unit.solid = unit.role <= WORKER and order != GATHER and order != RETURN
    if unit.solid and not was_solid:
        unit.restless = True
    forget_route(unit)


@compiled
def first_queued(game: Game, unit: Unit) -> int:
    index = 0
    while game.queue[index].slot != unit.slot:
        index += 1
    return index


@compiled
def dequeue(game: Game, unit: Unit, index: int) -> None:
    unit.queued -= 1
    game.queued_count -= 1
    for later in range(index, game.queued_count):
        game.queue[later] = game.queue[later + 1]


@compiled
def next_order(game: Game, rules: Rules, unit: Unit) -> None:
    if unit.order == BUILD:
        pay(game, rules, unit.order_product, -1.0)
    if not unit.queued:
        set_order(unit, IDLE, unit.order_x, unit.order_y, 0)
        return
    index = first_queued(game, unit)
    entry = game.queue[index]
    set_order(unit, entry.order, entry.x, entry.y, entry.target)
    unit.order_product = entry.product
    dequeue(game, unit, index)


@compiled
def drop_orders(game: Game, rules: Rules, unit: Unit) -> None:
    """Empty the queue, and refund every building that the unit has not begun."""
    while unit.queued:
        index = first_queued(game, unit)
        if game.queue[index].order == BUILD:
            pay(game, rules, game.queue[index].product, -1.0)
        dequeue(game, unit, index)
    if unit.order == BUILD:
        next_order(game, rules, unit)


@compiled
def is_constructing(game: Game, unit: Unit) -> bool:
    site = find(game, unit.order_target) if unit.order == CONSTRUCT else NONE
    return site != NONE and game.units[site].partner == unit.tag


@compiled
def give_order(
    game: Game,
    rules: Rules,
    unit: Unit,
    order: int,
    x: float,
    y: float,
    target: int,
    product: int,
    queued: bool,
) -> bool:
    """False if the queue is full. A worker that is constructing finishes that first."""
    if not queued:
        drop_orders(game, rules, unit)
    if unit.order != IDLE and (queued or is_constructing(game, unit)):
        if unit.queued == MAX_ORDERS or game.queued_count == MAX_QUEUED:
            return False
        entry = game.queue[game.queued_count]
        entry.slot, entry.order, entry.product = unit.slot, order, product
        entry.x, entry.y, entry.target = x, y, target
        game.queued_count += 1
        unit.queued += 1
    else:
        if not (target and target == unit.order_target and order == unit.order and order != BUILD):
            set_order(unit, order, x, y, target)
        unit.order_product = product
    if order == BUILD:
        pay(game, rules, product, 1.0)
    return True


@compiled
def head_for(unit: Unit, x: float, y: float, half_width: float, half_height: float, reach: float) -> bool:
    """Whether its centre is within `reach` of the box. If not, it takes a step later in this loop."""
    if outside_box(unit.x - x, unit.y - y, half_width, half_height) <= reach + TOLERANCE:
        return True
    unit.goal_x, unit.goal_y, unit.goal_reach = x, y, reach
    unit.goal_half_width, unit.goal_half_height = half_width, half_height
    unit.walking = True
    return False


@compiled
def approach(unit: Unit, other: Unit, reach: float) -> bool:
    """As `head_for`, with `reach` from edge to edge."""
    apart = reach + unit.radius + other.radius
    return head_for(unit, other.x, other.y, other.half_width, other.half_height, apart)
