"""Choosing targets, striking, missiles, and what damage sets off."""

import math

from sc2bot.engine.compiling import compiled
from sc2bot.engine.kernel.basics import FAR, TOLERANCE, find, gap, gap_to, length, random, roster
from sc2bot.engine.kernel.orders import approach, forget_route, next_order, set_order
from sc2bot.engine.rules import FIGHTER, NONE, WORKER, Rules
from sc2bot.engine.state import (
    ATTACK,
    ATTACK_MOVE,
    ENEMY_UNITS,
    HOLD,
    IDLE,
    MAX_MISSILES,
    MOVE,
    OWN_UNITS,
    PATROL,
    Game,
    Unit,
)
from sc2bot.interface import NEUTRAL, OWN

_HARMLESS = 1000.0  # added to the distance of a target with no weapon, so that threats come first


@compiled
def are_foes(alliance: int, other: Unit) -> bool:
    return other.alive and other.alliance != alliance and other.alliance != NEUTRAL and not other.hidden


@compiled
def provoke(unit: Unit, attacker: int) -> None:
    if unit.role == FIGHTER and not unit.foe and (unit.order == IDLE or unit.order == ATTACK_MOVE):
        unit.foe = attacker
        unit.post_x, unit.post_y = unit.x, unit.y
        forget_route(unit)


@compiled
def apply_damage(game: Game, rules: Rules, victim: Unit, kind: int, attacker_tag: int) -> None:
    amount = rules.types[kind].damage[victim.kind]
    most = victim.life - 1 if game.scripted else victim.life
    if most <= 0:
        return
    amount = amount if amount < most else most
    victim.life -= amount
    if victim.alliance == OWN:
        game.damage_taken += amount
    else:
        game.damage_dealt += amount
    if victim.life <= 0:
        game.has_deaths = True
    slot = find(game, attacker_tag)
    if slot == NONE or game.units[slot].alliance == victim.alliance:
        return
    provoke(victim, attacker_tag)
    if victim.role == WORKER and victim.order == IDLE:
        dx, dy = victim.x - game.units[slot].x, victim.y - game.units[slot].y
        scale = rules.flee_distance / (length(dx, dy) + TOLERANCE)
        set_order(victim, MOVE, victim.x + dx * scale, victim.y + dy * scale, 0)
    if game.loop >= victim.help_at:
        victim.help_at = game.loop + rules.help_period
        for slot in range(game.top):
            friend = game.units[slot]
            if (
                friend.alive
                and friend.alliance == victim.alliance
                and gap(friend, victim) <= rules.help_radius
            ):
                provoke(friend, attacker_tag)


@compiled
def splash(game: Game, rules: Rules, x: float, y: float, kind: int, alliance: int, attacker_tag: int) -> None:
    for slot in range(game.top):
        other = game.units[slot]
        if are_foes(alliance, other) and gap_to(other, x, y) <= rules.types[kind].splash:
            apply_damage(game, rules, other, kind, attacker_tag)


@compiled
def hit(game: Game, rules: Rules, victim: Unit, kind: int, alliance: int, attacker_tag: int) -> None:
    if rules.types[kind].splash and victim.alliance != alliance:
        splash(game, rules, victim.x, victim.y, kind, alliance, attacker_tag)
    else:
        apply_damage(game, rules, victim, kind, attacker_tag)


@compiled
def strike(game: Game, rules: Rules, unit: Unit) -> None:
    """The end of a windup."""
    stats, slot = rules.types[unit.kind], find(game, unit.foe)
    if slot == NONE or gap(unit, game.units[slot]) > stats.weapon_range + rules.range_slop:
        unit.cooldown = 0
        return
    unit.backswing = stats.backswing * rules.backswing_share
    if stats.explodes:
        if not game.scripted:
            unit.life, game.has_deaths = 0, True
    elif stats.missile_speed and game.missile_count < MAX_MISSILES:
        missile = game.missiles[game.missile_count]
        missile.x, missile.y, missile.kind, missile.alliance = unit.x, unit.y, unit.kind, unit.alliance
        missile.shooter, missile.target = unit.tag, unit.foe
        game.missile_count += 1
    else:
        hit(game, rules, game.units[slot], unit.kind, unit.alliance, unit.tag)


@compiled
def fly_missiles(game: Game, rules: Rules) -> None:
    for index in range(game.missile_count - 1, -1, -1):
        missile = game.missiles[index]
        slot, speed = find(game, missile.target), rules.types[missile.kind].missile_speed
        if slot != NONE:
            victim = game.units[slot]
            if gap_to(victim, missile.x, missile.y) > speed:
                dx, dy = victim.x - missile.x, victim.y - missile.y
                missile.x += dx * speed / length(dx, dy)
                missile.y += dy * speed / length(dx, dy)
                continue
            hit(game, rules, victim, missile.kind, missile.alliance, missile.shooter)
        game.missile_count -= 1
        game.missiles[index] = game.missiles[game.missile_count]


@compiled
def choose_target(game: Game, rules: Rules, unit: Unit, within: float) -> int:
    best, best_cost = NONE, FAR
    for slot in roster(game, ENEMY_UNITS if unit.alliance == OWN else OWN_UNITS):
        other = game.units[slot]
        if other.visible and not other.hidden and other.life > 0:
            distance = gap(unit, other)
            cost = distance if rules.types[other.kind].weapon_period else distance + _HARMLESS
            if distance <= within and cost < best_cost:
                best, best_cost = other.slot, cost
    return best


@compiled
def keeps_chasing(game: Game, rules: Rules, unit: Unit, foe: Unit) -> bool:
    if unit.order == HOLD or length(unit.x - unit.post_x, unit.y - unit.post_y) > rules.leash:
        return False
    for slot in roster(game, OWN_UNITS if unit.alliance == OWN else ENEMY_UNITS):
        friend = game.units[slot]
        sight = rules.types[friend.kind].sight + rules.pursuit_margin
        if gap_to(foe, friend.x, friend.y) <= sight:
            return True
    return False


@compiled
def present_foe(game: Game, rules: Rules, unit: Unit) -> int:
    """The slot of the unit that it should be fighting, or NONE."""
    stats = rules.types[unit.kind]
    if unit.order == ATTACK:
        slot = find(game, unit.order_target)
        if slot == NONE or game.units[slot].hidden:
            next_order(game, rules, unit)
        elif not game.units[slot].visible:
            set_order(unit, ATTACK_MOVE, unit.order_x, unit.order_y, 0)
        else:
            unit.order_x, unit.order_y = game.units[slot].x, game.units[slot].y
            return slot
    is_alert, unit.alert = unit.alert, False
    on_guard = unit.role == FIGHTER and (unit.order == IDLE or unit.order == HOLD)
    if not (on_guard or unit.order == ATTACK_MOVE or unit.order == PATROL) or not game.enemies:
        return NONE
    slot = find(game, unit.foe)
    if slot != NONE and game.units[slot].hidden:
        slot = NONE
    has_lost_one = unit.foe != 0 and slot == NONE
    is_due = is_alert or has_lost_one or game.scanning >> unit.phase & 1
    if not is_due or (slot != NONE and gap(unit, game.units[slot]) <= stats.weapon_range + TOLERANCE):
        return slot
    within = stats.weapon_range if unit.order == HOLD else stats.scan
    nearest = choose_target(game, rules, unit, within)
    if nearest != NONE:
        return nearest
    return slot if slot != NONE and keeps_chasing(game, rules, unit, game.units[slot]) else NONE


@compiled
def fight(game: Game, rules: Rules, unit: Unit) -> bool:
    """One loop of an armed unit. False if it has no foe, and so is free to follow its order."""
    stats = rules.types[unit.kind]
    if unit.windup:
        unit.windup -= 1
    else:
        slot = present_foe(game, rules, unit)
        tag = 0 if slot == NONE else game.units[slot].tag
        if tag != unit.foe:
            if not unit.foe and unit.order != PATROL:
                unit.post_x, unit.post_y = unit.x, unit.y
            unit.foe = tag
            forget_route(unit)
        if slot == NONE:
            return False
        foe = game.units[slot]
        if not approach(unit, foe, stats.weapon_range):
            unit.walking = not unit.backswing and unit.order != HOLD and stats.speed > 0
            return True
        dx, dy = foe.x - unit.x, foe.y - unit.y
        distance = length(dx, dy) + TOLERANCE
        cosine = (dx * unit.heading_x + dy * unit.heading_y) / distance
        unit.heading_x, unit.heading_y, unit.speed = dx / distance, dy / distance, 0.0
        if unit.cooldown > 0:
            return True
        turning = 0 if stats.explodes else int(math.degrees(math.acos(cosine)) / rules.turn_degrees)
        extra = rules.delay_min + (rules.delay_max - rules.delay_min) * random(game)
        unit.cooldown += stats.weapon_period + extra + turning
        unit.windup = int(stats.damage_point + 0.5) + turning
    if not unit.windup:
        strike(game, rules, unit)
    return True
