"""Mining minerals and gas, and carrying them home."""

from sc2bot.engine.compiling import compiled
from sc2bot.engine.kernel.basics import FAR, find, gap, length
from sc2bot.engine.kernel.orders import approach, next_order, set_order
from sc2bot.engine.rules import BASE, MINERAL_FIELD, NONE, REFINERY, Rules
from sc2bot.engine.state import GAS, GATHER, MINERALS, RETURN, Game, Unit


@compiled
def is_harvestable(worker: Unit, source: Unit) -> bool:
    is_own_refinery = source.role == REFINERY and source.alliance == worker.alliance
    return source.contents > 0 and (source.role == MINERAL_FIELD or is_own_refinery)


@compiled
def busy_for(game: Game, source: Unit) -> int:
    """Loops until its present harvester is done."""
    slot = find(game, source.partner)
    if slot == NONE:
        return 0
    miner = game.units[slot]
    return miner.timer if miner.harvesting and miner.order_target == source.tag else 0


@compiled
def nearest_field(game: Game, rules: Rules, x: float, y: float, only_free: bool) -> int:
    best, nearest = NONE, game.field_search
    for slot in range(game.top):
        field = game.units[slot]
        if field.role == MINERAL_FIELD and field.alive and field.contents > 0:
            distance = length(field.x - x, field.y - y)
            if distance < nearest and not (only_free and busy_for(game, field)):
                best, nearest = slot, distance
    return best


@compiled
def go_harvest(unit: Unit, source: Unit) -> None:
    set_order(unit, GATHER, source.x, source.y, source.tag)
    unit.partner = source.tag


@compiled
def take_load(game: Game, rules: Rules, unit: Unit, source: Unit) -> None:
    is_gas = source.role == REFINERY
    load = int(game.gas_load if is_gas else game.mineral_load)
    unit.load = load if load < source.contents else source.contents
    unit.carrying = GAS if is_gas else MINERALS
    source.contents -= unit.load
    if not is_gas and not source.contents:
        source.life, game.has_deaths = 0, True
    set_order(unit, RETURN, source.x, source.y, 0)
    unit.timer = 0 if is_gas else game.mineral_pause


@compiled
def gather(game: Game, rules: Rules, unit: Unit) -> None:
    slot = find(game, unit.order_target)
    if slot == NONE or not is_harvestable(unit, game.units[slot]):
        other = nearest_field(game, rules, unit.order_x, unit.order_y, False) if slot == NONE else NONE
        if other == NONE:
            next_order(game, rules, unit)
        else:
            go_harvest(unit, game.units[other])
        return
    source = game.units[slot]
    unit.partner = source.tag
    if unit.harvesting:
        unit.timer -= 1
        if unit.timer <= 0:
            take_load(game, rules, unit, source)
    elif approach(unit, source, game.mine_reach) and source.finished:
        wait, is_gas = busy_for(game, source), source.role == REFINERY
        if unit.carrying:
            set_order(unit, RETURN, source.x, source.y, 0)
        elif not wait:
            unit.harvesting, unit.hidden, unit.speed, source.partner = True, is_gas, 0.0, unit.tag
            unit.timer = game.gas_loops if is_gas else game.mineral_loops
        elif not is_gas and wait > game.field_wait and not unit.timer:
            other = nearest_field(game, rules, unit.x, unit.y, True)
            if other == NONE:
                unit.timer = 1  # it has looked once, and now waits its turn
            else:
                go_harvest(unit, game.units[other])
    elif unit.stalled >= game.patience:
        next_order(game, rules, unit)


@compiled
def nearest_base(game: Game, unit: Unit) -> int:
    best, nearest = NONE, FAR
    for slot in range(game.top):
        base = game.units[slot]
        is_usable = base.role == BASE and base.alive and base.finished and base.alliance == unit.alliance
        if is_usable and gap(unit, base) < nearest:
            best, nearest = slot, gap(unit, base)
    return best


@compiled
def return_load(game: Game, rules: Rules, unit: Unit) -> None:
    """The order's point stays that of the resource, to go back to."""
    if unit.timer:
        unit.timer -= 1
        return
    slot = find(game, unit.order_target)
    if slot == NONE:
        slot = nearest_base(game, unit)
    if slot == NONE or unit.stalled >= game.patience:
        next_order(game, rules, unit)
        return
    unit.order_target = game.units[slot].tag
    if not approach(unit, game.units[slot], game.drop_reach):
        return
    if unit.carrying == GAS:
        game.gas += unit.load
        game.collected_gas += unit.load
    else:
        game.minerals += unit.load
        game.collected_minerals += unit.load
    game.score += rules.score_mined * unit.load
    unit.carrying = unit.load = 0
    if unit.queued or not unit.partner:
        next_order(game, rules, unit)
    else:
        set_order(unit, GATHER, unit.order_x, unit.order_y, unit.partner)
