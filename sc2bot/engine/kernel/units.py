"""Units coming and going, and the totals that follow them."""

from sc2bot.engine.compiling import compiled
from sc2bot.engine.kernel.basics import clamp, find
from sc2bot.engine.kernel.ground import mark_obstacle, redraw_ground
from sc2bot.engine.kernel.orders import drop_orders, pay
from sc2bot.engine.rules import GEYSER, MINERAL_FIELD, NONE, REFINERY, WORKER, Rules
from sc2bot.engine.state import (
    BORN,
    DIED,
    ENEMY_UNITS,
    MAX_EVENTS,
    MAX_UNITS,
    OBSTACLES,
    OWN_UNITS,
    TAG_BASE,
    TAG_SHIFT,
    WALKERS,
    Game,
    Unit,
)
from sc2bot.interface import ENEMY, NEUTRAL, OWN

_USES = (1 << TAG_SHIFT) - 1


@compiled
def log_event(game: Game, unit: Unit, what: int) -> None:
    event = game.events[game.event_count % MAX_EVENTS]
    event.event, event.loop, event.tag = what, game.loop, unit.tag
    event.x, event.y, event.unit_type, event.alliance = unit.x, unit.y, unit.unit_type, unit.alliance
    event.killed = unit.life <= 0  # or else the map took it away
    game.event_count += 1


@compiled
def add_to_roster(game: Game, roster: int, slot: int) -> None:
    game.rosters[roster, game.roster_sizes[roster]] = slot
    game.roster_sizes[roster] += 1


@compiled
def add_to_rosters(game: Game, unit: Unit) -> None:
    if unit.alliance != NEUTRAL:
        add_to_roster(game, OWN_UNITS if unit.alliance == OWN else ENEMY_UNITS, unit.slot)
    if unit.role <= WORKER or unit.role >= MINERAL_FIELD:
        add_to_roster(game, WALKERS if unit.role <= WORKER else OBSTACLES, unit.slot)


@compiled
def drop_from_rosters(game: Game, unit: Unit) -> None:
    for roster in range(len(game.roster_sizes)):
        for index in range(game.roster_sizes[roster]):
            if game.rosters[roster, index] == unit.slot:
                game.roster_sizes[roster] -= 1
                game.rosters[roster, index] = game.rosters[roster, game.roster_sizes[roster]]
                break


@compiled
def geyser_at(game: Game, x: float, y: float) -> int:
    for slot in range(game.top):
        unit = game.units[slot]
        if unit.alive and unit.role == GEYSER and abs(unit.x - x) <= 1.5 and abs(unit.y - y) <= 1.5:
            return slot
    return NONE


@compiled
def finish(game: Game, rules: Rules, unit: Unit) -> None:
    unit.finished = True
    unit.progress = 0
    if unit.alliance == OWN:
        game.food_cap += rules.types[unit.kind].provides
        game.made[unit.kind] += 1


@compiled
def spawn(game: Game, rules: Rules, kind: int, alliance: int, x: float, y: float, finished: bool) -> int:
    """The new unit's slot, or NONE if the game is full."""
    if alliance == OWN and game.roster_sizes[OWN_UNITS] >= rules.most_own:
        return NONE
    slot = 0
    while game.units[slot].alive:
        slot += 1
        if slot == MAX_UNITS:
            return NONE
    uses = (game.units[slot].tag + 1) & _USES
    game.units[slot] = game.blank[0]
    unit, stats = game.units[slot], rules.types[kind]
    unit.alive, unit.slot, unit.tag = True, slot, TAG_BASE + (slot << TAG_SHIFT) + uses
    unit.kind, unit.unit_type, unit.role, unit.alliance = kind, stats.unit_type, stats.role, alliance
    unit.x, unit.y, unit.heading_y = x, y, -1.0
    unit.radius, unit.half_width, unit.half_height = stats.radius, stats.half_width, stats.half_height
    unit.life, unit.contents, unit.phase = stats.life, stats.contents, slot & 7
    unit.shields = stats.shields
    unit.margin = clamp(stats.radius * game.edge_margin, 0, 1)
    unit.solid = unit.restless = stats.role <= WORKER
    unit.visible = alliance == OWN or not rules.fog
    add_to_rosters(game, unit)
    if slot >= game.top:
        game.top = slot + 1
    if alliance == OWN:
        game.food_used += stats.supply
    if alliance == ENEMY:
        game.enemies += 1
    if stats.role >= MINERAL_FIELD:
        mark_obstacle(game, rules, unit)
    under = geyser_at(game, x, y) if stats.role == REFINERY else NONE
    if under != NONE:
        geyser = game.units[under]
        unit.contents, unit.rally_target = geyser.contents, geyser.tag
        geyser.contents, geyser.hidden, geyser.selected = 0, True, False
    if finished:
        finish(game, rules, unit)
    log_event(game, unit, BORN)
    return slot


@compiled
def leave_queue(producer: Unit, index: int) -> None:
    producer.training -= 1
    for place in range(index, producer.training):
        producer.products[place] = producer.products[place + 1]


@compiled
def cancel_training(game: Game, rules: Rules, unit: Unit, index: int) -> None:
    product = unit.products[index]
    pay(game, rules, product, -1.0)
    leave_queue(unit, index)
    if index == 0 and unit.progress:
        unit.progress = 0
        game.food_used -= rules.types[product].supply


@compiled
def remove(game: Game, rules: Rules, unit: Unit) -> None:
    stats = rules.types[unit.kind]
    drop_orders(game, rules, unit)
    while unit.training:
        cancel_training(game, rules, unit, unit.training - 1)
    if unit.alliance == OWN:
        game.food_used -= stats.supply
        if unit.finished:
            game.food_cap -= stats.provides
    if unit.alliance == ENEMY:
        game.enemies -= 1
    under = find(game, unit.rally_target) if unit.role == REFINERY else NONE
    if under != NONE:
        game.units[under].contents, game.units[under].hidden = unit.contents, False
    unit.alive = unit.solid = unit.selected = unit.visible = unit.walking = unit.restless = False
    unit.groups = 0
    drop_from_rosters(game, unit)
    game.has_losses = True
    log_event(game, unit, DIED)
    while game.top and not game.units[game.top - 1].alive:
        game.top -= 1
    if unit.role >= MINERAL_FIELD:
        redraw_ground(game, rules)
