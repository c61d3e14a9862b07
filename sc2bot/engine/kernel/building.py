"""Construction, repair and training."""

import math

from sc2bot.engine.compiling import compiled
from sc2bot.engine.kernel.basics import clamp, find, gap
from sc2bot.engine.kernel.ground import can_build, free_spot
from sc2bot.engine.kernel.harvest import go_harvest, is_harvestable
from sc2bot.engine.kernel.orders import approach, begin, head_for, next_order
from sc2bot.engine.kernel.units import finish, note, spawn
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
    figures, x, y = rules.types[unit.order_product], unit.order_x, unit.order_y
    reach = figures.radius + unit.radius + rules.build_reach
    if not head_for(unit, x, y, figures.half_width, figures.half_height, reach):
        if unit.stalled >= rules.patience:
            next_order(game, rules, unit)
        return
    if figures.role == REFINERY:
        geyser = find(game, unit.order_target)
        is_free = geyser != NONE and not game.units[geyser].hidden
    else:
        is_free = can_build(game, rules, unit.order_product, x, y)
    slot = spawn(game, rules, unit.order_product, unit.alliance, x, y, False) if is_free else NONE
    if slot == NONE:
        next_order(game, rules, unit)
        return
    site = game.units[slot]
    site.life *= rules.site_life
    begin(unit, CONSTRUCT, x, y, site.tag)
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
    if slot == NONE or game.units[slot].finished or unit.stalled >= rules.patience:
        next_order(game, rules, unit)
        return
    site = game.units[slot]
    figures, builder = rules.types[site.kind], builder_of(game, site)
    unit.order_product = site.kind
    if builder != unit.slot:
        if builder != NONE:
            next_order(game, rules, unit)
        elif approach(unit, site, rules.build_reach):
            site.partner = unit.tag
        return
    site.progress += 1
    growth = figures.life * (1 - rules.site_life) / figures.build_loops
    site.life = clamp(site.life + growth * (1 + 1e-9), 0, figures.life)
    if site.progress >= figures.build_loops:
        finish(game, rules, site)
        note(game, site, FINISHED)
        game.score += figures.score_made
        if site.role == REFINERY and not unit.queued:
            go_harvest(unit, site)
        else:
            next_order(game, rules, unit)


@compiled
def needs_repair(rules: Rules, worker: Unit, other: Unit) -> bool:
    figures = rules.types[other.kind]
    is_friend = other.alive and other.alliance == worker.alliance and other.slot != worker.slot
    return is_friend and figures.mechanical and other.finished and 0 < other.life < figures.life


@compiled
def look_for_repairs(game: Game, rules: Rules, unit: Unit) -> None:
    for slot in range(game.top):
        other = game.units[slot]
        if needs_repair(rules, unit, other) and gap(unit, other) <= rules.types[unit.kind].scan:
            begin(unit, REPAIR, other.x, other.y, other.tag)
            return


@compiled
def repair(game: Game, rules: Rules, unit: Unit) -> None:
    """Life comes back as fast as it was built, for a share of the mineral price."""
    slot = find(game, unit.order_target)
    if slot == NONE or game.minerals <= 0 or not needs_repair(rules, unit, game.units[slot]):
        next_order(game, rules, unit)
    elif approach(unit, game.units[slot], rules.build_reach):
        patient = game.units[slot]
        figures = rules.types[patient.kind]
        life = clamp(patient.life + figures.life / figures.build_loops, 0, figures.life)
        game.life_repaired += life - patient.life
        unit.repair_debt += (life - patient.life) / figures.life * figures.minerals * rules.repair_cost
        patient.life = life
        due = int(clamp(unit.repair_debt, 0, game.minerals))
        unit.repair_debt -= due
        game.minerals -= due
        game.spent_minerals += due


@compiled
def release(game: Game, rules: Rules, producer: Unit) -> bool:
    """Put a trained unit beside its producer and send it to the rally point. False if the game is full."""
    figures = rules.types[producer.kind]
    product, leader = rules.types[figures.trains], find(game, producer.rally_target)
    if leader != NONE:
        producer.rally_x, producer.rally_y = game.units[leader].x, game.units[leader].y
    angle = math.atan2(producer.rally_y - producer.y, producer.rally_x - producer.x)
    ring = figures.height / 2 + product.radius + _EXIT_GAP
    x, y = free_spot(
        game, rules, producer.x, producer.y, product.radius, ring, angle if producer.rallies else _SOUTH, True
    )
    slot = spawn(game, rules, figures.trains, producer.alliance, x, y, True)
    if slot == NONE:
        return False
    unit = game.units[slot]
    unit.spawn_group = TRAINED
    game.score += product.score_made
    if leader != NONE and unit.role == WORKER and is_harvestable(unit, game.units[leader]):
        go_harvest(unit, game.units[leader])
    elif leader != NONE:
        begin(unit, FOLLOW, producer.rally_x, producer.rally_y, producer.rally_target)
    elif producer.rallies:
        begin(unit, MOVE, producer.rally_x, producer.rally_y, 0)
    return True


@compiled
def train(game: Game, rules: Rules, producer: Unit) -> None:
    """The next unit starts in the loop that the last one leaves, once there is supply for it."""
    product = rules.types[rules.types[producer.kind].trains]
    if producer.progress:
        if producer.progress + 1 < product.build_loops:
            producer.progress += 1
            return
        if not release(game, rules, producer):
            return
        game.food_used -= product.supply
        producer.progress = 0
        producer.training -= 1
    if producer.training and game.food_used + product.supply <= clamp(game.food_cap, 0, MAX_SUPPLY):
        game.food_used += product.supply
        producer.progress = 1
