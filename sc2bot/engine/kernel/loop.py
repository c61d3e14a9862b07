"""One game loop: every unit decides, then walkers step and push, then the map's script runs."""

from sc2bot.engine.compiling import compiled
from sc2bot.engine.kernel.basics import clamp, find, random
from sc2bot.engine.kernel.building import construct, go_build, look_for_repairs, repair, train
from sc2bot.engine.kernel.combat import fight, fly_missiles
from sc2bot.engine.kernel.ground import keep_off_obstacles
from sc2bot.engine.kernel.harvest import gather, return_load
from sc2bot.engine.kernel.movement import resolve_collisions, walk
from sc2bot.engine.kernel.orders import approach, forget_route, head_for, next_order, set_order
from sc2bot.engine.kernel.placing import WHEN_CLEARED, place_groups
from sc2bot.engine.kernel.script import (
    check_beacon,
    check_outcome,
    check_pickup,
    end_time,
    resolve_deaths,
    run_script,
)
from sc2bot.engine.kernel.vision import update_vision
from sc2bot.engine.rules import BEACON, FLEES, NONE, PICKUP, STRUCTURE, WORKER, Rules
from sc2bot.engine.state import (
    ATTACK,
    ATTACK_MOVE,
    BUILD,
    CONSTRUCT,
    FOLLOW,
    GATHER,
    HOLD,
    IDLE,
    MOVE,
    PATROL,
    PLAYING,
    REPAIR,
    RETURN,
    Game,
    Unit,
)
from sc2bot.interface import OWN

# The game gives collection rates a minute of its fastest speed.
_RATE_MINUTE = 1344
_RATE_WINDOW = 224


@compiled
def travel(game: Game, rules: Rules, unit: Unit) -> None:
    """Orders that only walk. One that ends hands over to the next in the same loop."""
    for _ in range(2):
        order = unit.order
        if order == FOLLOW:
            slot = find(game, unit.order_target)
            if slot == NONE or not game.units[slot].visible:
                if game.follow_through:
                    set_order(unit, MOVE, unit.order_x, unit.order_y, 0)
                else:
                    next_order(game, rules, unit)
                continue
            leader = game.units[slot]
            unit.order_x, unit.order_y = leader.x, leader.y
            if leader.role == PICKUP:
                has_arrived = head_for(unit, leader.x, leader.y, 0.0, 0.0, game.pickup_approach)
            else:
                has_arrived = approach(unit, leader, game.follow_gap)
            if leader.role <= WORKER and not (has_arrived and unit.queued):
                return
        elif order in (MOVE, ATTACK_MOVE, PATROL):
            x = clamp(unit.order_x, rules.x0 + unit.margin, rules.x1 - unit.margin)
            y = clamp(unit.order_y, rules.y0 + unit.margin, rules.y1 - unit.margin)
            has_arrived = head_for(unit, x, y, 0.0, 0.0, 0.0)
        else:
            if order == HOLD and unit.queued:
                next_order(game, rules, unit)
            return
        if not has_arrived and unit.stalled < game.patience:
            return
        unit.walking = False
        if order == PATROL and not unit.queued:
            x, y = unit.order_x, unit.order_y
            unit.order_x, unit.order_y, unit.post_x, unit.post_y = unit.post_x, unit.post_y, x, y
            forget_route(unit)
        else:
            next_order(game, rules, unit)


@compiled
def recover(game: Game, rules: Rules, unit: Unit) -> None:
    stats = rules.types[unit.kind]
    if stats.regeneration:
        unit.life = clamp(unit.life + stats.regeneration, 0, stats.life)
    if stats.shields and game.loop - unit.hurt_at > game.shield_delay:
        unit.shields = clamp(unit.shields + game.shield_regeneration, 0, stats.shields)
    # What is left of a loop when a weapon becomes ready counts towards its next period.
    unit.cooldown = unit.cooldown - 1 if unit.cooldown > 0 else 0.0
    if unit.backswing:
        unit.backswing -= 1


@compiled
def is_at_rest(rules: Rules, unit: Unit) -> bool:
    stats = rules.types[unit.kind]
    is_recovering = unit.cooldown != 0 or unit.backswing != 0 or stats.regeneration != 0 or stats.shields != 0
    return unit.role != WORKER and not (is_recovering or unit.foe or unit.walking)


@compiled
def run_structure(game: Game, rules: Rules, unit: Unit) -> None:
    stats = rules.types[unit.kind]
    unit.asleep = stats.is_inert and not stats.trains
    if unit.training:
        train(game, rules, unit)
    elif stats.trains and unit.finished and unit.alliance == OWN:
        game.idle_production_loops += 1
    if unit.finished and not stats.is_inert:
        recover(game, rules, unit)
        if stats.weapon_period:
            fight(game, rules, unit)


@compiled
def run_loop(game: Game, rules: Rules) -> None:
    game.loop += 1
    top, busy = game.top, 0
    # A random start and direction give each of two units an even chance of acting first.
    draw = int(random(game) * 2 * top)
    slot, direction = draw >> 1, 1 if draw & 1 else -1
    period = int(game.pickup_period)
    searching_phase = (game.loop + int(game.pickup_delay) - 1) % period
    game.scanning = 0
    for phase in range(-game.loop % int(game.scan_period), 8 if game.enemies else 0, int(game.scan_period)):
        game.scanning |= 1 << phase
    for _ in range(top):
        slot += direction
        slot = 0 if slot == top else top - 1 if slot < 0 else slot
        unit = game.units[slot]
        if (unit.asleep and not unit.restless and not game.enemies) or not unit.alive or unit.life <= 0:
            continue
        has_more_to_do = False
        if unit.role <= WORKER:
            unit.walking = False
            order = unit.order
            recover(game, rules, unit)
            is_watching = (
                game.enemies and (unit.alert or game.scanning >> unit.phase & 1) and unit.plan != FLEES
            )
            may_fight = is_watching or unit.foe or order == ATTACK
            if may_fight and rules.types[unit.kind].weapon_period and fight(game, rules, unit):
                pass
            elif unit.order == IDLE:
                if unit.role == WORKER and unit.alliance == OWN:
                    game.idle_worker_loops += 1
                    if unit.repairs_unasked and game.minerals and game.loop & 7 == unit.phase:
                        look_for_repairs(game, rules, unit)
            elif unit.order == GATHER:
                gather(game, rules, unit)
            elif unit.order == RETURN:
                return_load(game, rules, unit)
            elif unit.order == BUILD:
                go_build(game, rules, unit)
            elif unit.order == CONSTRUCT:
                construct(game, rules, unit)
            elif unit.order == REPAIR:
                repair(game, rules, unit)
            else:
                travel(game, rules, unit)
            has_more_to_do = unit.walking or unit.restless
            unit.asleep = unit.order == IDLE and is_at_rest(rules, unit)
        elif unit.role == PICKUP:
            has_more_to_do = unit.phase == searching_phase and not unit.timer
            if unit.timer:
                unit.timer -= 1
                if not unit.timer:
                    unit.life, game.has_deaths = 0, True
        elif unit.role >= STRUCTURE:
            run_structure(game, rules, unit)
        else:
            has_more_to_do = unit.role == BEACON
            unit.asleep = not has_more_to_do
        if has_more_to_do:
            game.busy[busy] = slot
            busy += 1

    for index in range(busy):
        unit = game.units[game.busy[index]]
        if unit.walking:
            walk(game, rules, unit)
    for index in range(busy):
        unit = game.units[game.busy[index]]
        if unit.role <= WORKER:
            unit.restless = False
            if unit.solid:
                resolve_collisions(game, rules, unit)
            if game.obstacles:
                keep_off_obstacles(game, rules, unit)
        elif unit.role == BEACON:
            check_beacon(game, rules, unit)
        else:
            check_pickup(game, rules, unit)

    if game.missile_count:
        fly_missiles(game, rules)
    if game.has_deaths:
        resolve_deaths(game, rules)
    if game.has_losses:
        if check_outcome(game, rules):
            place_groups(game, rules, WHEN_CLEARED)
        game.has_losses = False
    if rules.has_script:
        run_script(game, rules)
    if rules.fog and game.loop % int(game.vision_period) == 0:
        update_vision(game, rules)
    if game.loop % _RATE_WINDOW == 0:
        windows = _RATE_MINUTE // _RATE_WINDOW
        game.mineral_rate = (game.collected_minerals - game.minerals_at_last_rate) * windows
        game.gas_rate = (game.collected_gas - game.gas_at_last_rate) * windows
        game.minerals_at_last_rate, game.gas_at_last_rate = game.collected_minerals, game.collected_gas
    if game.loop >= rules.loops and game.outcome == PLAYING:
        end_time(game, rules)
