"""Construction, repair and training."""

import math

from sc2bot.engine.compiling import compiled
from sc2bot.engine.kernel.basics import clamp, find, gap
from sc2bot.engine.kernel.ground import can_build, free_spot
from sc2bot.engine.kernel.harvest import go_harvest, is_harvestable
from sc2bot.engine.kernel.orders import approach, head_for, next_order, set_order
from sc2bot.engine.kernel.units import finish, leave_queue, log_event, spawn
from sc2bot.engine.rules import NONE, REFINERY, TRAINED, WORKER, Rules
from sc2bot.engine.state import (
    CONSTRUCT,
    FINISHED,
    FOLLOW,
    MAX_SUPPLY,
    MOVE,
    REPAIR,
    Game,
    Unit,
)

_SOUTH = -math.pi / 2
_EXIT_GAP = 0.01


@compiled
def make_way(game: Game, rules: Rules, building: Unit) -> None:
    for slot in range(game.top):
        unit = game.units[slot]
        if unit.alive and unit.role <= WORKER:
            unit.replan_at = 0
            if gap(unit, building) < -_EXIT_GAP:
                unit.x, unit.y = free_spot(game, rules, unit.x, unit.y, unit.radius, 0.0, _SOUTH, False)
                unit.restless = True


@compiled
def go_build(game: Game, rules: Rules, unit: Unit) -> None:
    """Walk to the site and lay the building down."""
    stats, x, y = rules.types[unit.order_product], unit.order_x, unit.order_y
    reach = stats.radius + unit.radius + game.build_reach
    if not head_for(unit, x, y, stats.half_width, stats.half_height, reach):
        if unit.stalled >= game.patience:
            next_order(game, rules, unit)
        return
    if stats.role == REFINERY:
        geyser = find(game, unit.order_target)
        is_free = geyser != NONE and not game.units[geyser].hidden
    else:
        is_free = can_build(game, rules, unit.order_product, x, y)
    slot = spawn(game, rules, unit.order_product, unit.alliance, x, y, False) if is_free else NONE
    if slot == NONE:
        next_order(game, rules, unit)
        return
    site = game.units[slot]
    site.life *= game.site_life
    site.spawn_group = TRAINED
    set_order(unit, CONSTRUCT, x, y, site.tag)
    site.partner, unit.speed = unit.tag, 0.0
    make_way(game, rules, site)


@compiled
def builder_of(game: Game, site: Unit) -> int:
    slot = find(game, site.partner)
    is_at_work = slot != NONE and game.units[slot].order == CONSTRUCT
    return slot if is_at_work and game.units[slot].order_target == site.tag else NONE


@compiled
def construct(game: Game, rules: Rules, unit: Unit) -> None:
    slot = find(game, unit.order_target)
    if slot == NONE or game.units[slot].finished or unit.stalled >= game.patience:
        next_order(game, rules, unit)
        return
    site = game.units[slot]
    stats, builder = rules.types[site.kind], builder_of(game, site)
    unit.order_product = site.kind
    if builder != unit.slot:
        if builder != NONE:
            next_order(game, rules, unit)
        elif approach(unit, site, game.build_reach):
            site.partner = unit.tag
        return
    site.progress += 1
    growth = stats.life * (1 - game.site_life) / stats.build_loops
    site.life = clamp(site.life + growth * (1 + 1e-9), 0, stats.life)
    if site.progress >= stats.build_loops:
        finish(game, rules, site)
        log_event(game, site, FINISHED)
        game.score += stats.score_made
        if site.role == REFINERY and not unit.queued:
            go_harvest(unit, site)
        else:
            next_order(game, rules, unit)


@compiled
def needs_repair(rules: Rules, worker: Unit, other: Unit) -> bool:
    stats = rules.types[other.kind]
    is_friend = other.alive and other.alliance == worker.alliance and other.slot != worker.slot
    return is_friend and stats.mechanical and other.finished and 0 < other.life < stats.life


@compiled
def look_for_repairs(game: Game, rules: Rules, unit: Unit) -> None:
    for slot in range(game.top):
        other = game.units[slot]
        if needs_repair(rules, unit, other) and gap(unit, other) <= rules.types[unit.kind].scan:
            set_order(unit, REPAIR, other.x, other.y, other.tag)
            return


@compiled
def repair(game: Game, rules: Rules, unit: Unit) -> None:
    """Life comes back as fast as it was built, for a share of the mineral price."""
    slot = find(game, unit.order_target)
    if slot == NONE or game.minerals <= 0 or not needs_repair(rules, unit, game.units[slot]):
        next_order(game, rules, unit)
    elif approach(unit, game.units[slot], game.build_reach):
        damaged = game.units[slot]
        stats = rules.types[damaged.kind]
        life = clamp(damaged.life + stats.life / stats.build_loops, 0, stats.life)
        game.life_repaired += life - damaged.life
        unit.repair_debt += (life - damaged.life) / stats.life * stats.minerals * game.repair_cost
        damaged.life = life
        due = int(clamp(unit.repair_debt, 0, game.minerals))
        unit.repair_debt -= due
        game.minerals -= due
        game.spent_minerals += due


@compiled
def release(game: Game, rules: Rules, producer: Unit) -> bool:
    """Put a trained unit beside its producer and send it to the rally point. False if the game is full."""
    stats = rules.types[producer.kind]
    product, leader = rules.types[producer.products[0]], find(game, producer.rally_target)
    if leader != NONE:
        producer.rally_x, producer.rally_y = game.units[leader].x, game.units[leader].y
    angle = math.atan2(producer.rally_y - producer.y, producer.rally_x - producer.x)
    ring = stats.height / 2 + product.radius + _EXIT_GAP
    x, y = free_spot(
        game, rules, producer.x, producer.y, product.radius, ring, angle if producer.rallies else _SOUTH, True
    )
    slot = spawn(game, rules, producer.products[0], producer.alliance, x, y, True)
    if slot == NONE:
        return False
    unit = game.units[slot]
    unit.spawn_group = TRAINED
    game.score += product.score_made
    if leader != NONE and unit.role == WORKER and is_harvestable(unit, game.units[leader]):
        go_harvest(unit, game.units[leader])
    elif leader != NONE:
        set_order(unit, FOLLOW, producer.rally_x, producer.rally_y, producer.rally_target)
    elif producer.rallies:
        set_order(unit, MOVE, producer.rally_x, producer.rally_y, 0)
    return True


@compiled
def train(game: Game, rules: Rules, producer: Unit) -> None:
    """The next unit starts in the loop that the last one leaves, once there is supply for it."""
    product = rules.types[producer.products[0]]
    if producer.progress:
        if producer.progress + 1 < product.build_loops:
            producer.progress += 1
            return
        if not release(game, rules, producer):
            return
        game.food_used -= product.supply
        producer.progress = 0
        leave_queue(producer, 0)
        product = rules.types[producer.products[0]]
    if producer.training and game.food_used + product.supply <= clamp(game.food_cap, 0, MAX_SUPPLY):
        game.food_used += product.supply
        producer.progress = 1
