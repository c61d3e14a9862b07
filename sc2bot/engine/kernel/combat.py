"""Choosing targets, striking, missiles, and what damage sets off."""

import math

from sc2bot.engine.compiling import compiled
from sc2bot.engine.kernel.basics import FAR, TOLERANCE, clamp, find, gap, gap_to, length, random, roster
from sc2bot.engine.kernel.orders import approach, forget_route, next_order, set_order
from sc2bot.engine.rules import FIGHTER, FLEES, NONE, WORKER, Rules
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
def is_armed(rules: Rules, unit: Unit) -> bool:
    return rules.types[unit.kind].weapon_period > 0


@compiled
def set_foe(game: Game, unit: Unit, foe: int) -> None:
    """Take on the unit with this tag, or none for 0."""
    if not unit.foe and unit.order != PATROL:
        unit.post_x, unit.post_y = unit.x, unit.y
        if unit.order == IDLE:
            unit.backswing = game.reaction
    unit.foe = foe
    forget_route(unit)


@compiled
def provoke(game: Game, unit: Unit, attacker: int) -> None:
    is_free = not unit.foe and (unit.order == IDLE or unit.order == ATTACK_MOVE)
    if unit.role == FIGHTER and is_free and unit.plan != FLEES:
        set_foe(game, unit, attacker)


@compiled
def take_blow(game: Game, rules: Rules, victim: Unit, kind: int) -> None:
    """Shields take a blow first, with no armour. What is left of it meets the armour."""
    absorbed = clamp(rules.types[kind].shield_damage[victim.kind], 0, victim.shields)
    amount = clamp(rules.types[kind].damage[victim.kind] - absorbed, 0, victim.life - game.scripted)
    victim.shields -= absorbed
    victim.life -= amount
    victim.hurt_at = game.loop
    if victim.alliance == OWN:
        game.damage_taken += amount
        game.shield_damage_taken += absorbed
    else:
        game.damage_dealt += amount
        game.shield_damage_dealt += absorbed


@compiled
def apply_damage(game: Game, rules: Rules, victim: Unit, kind: int, attacker_tag: int) -> None:
    if victim.life <= game.scripted:
        return
    for _ in range(1 if rules.types[kind].attack_interval else rules.types[kind].attacks):
        take_blow(game, rules, victim, kind)
    if victim.life <= 0:
        game.has_deaths = True
    slot = find(game, attacker_tag)
    if slot == NONE or game.units[slot].alliance == victim.alliance:
        return
    provoke(game, victim, attacker_tag)
    if victim.role == WORKER and victim.order == IDLE:
        dx, dy = victim.x - game.units[slot].x, victim.y - game.units[slot].y
        scale = game.flee_distance / (length(dx, dy) + TOLERANCE)
        set_order(victim, MOVE, victim.x + dx * scale, victim.y + dy * scale, 0)
    if game.loop >= victim.help_at:
        victim.help_at = game.loop + game.help_period
        for slot in range(game.top):
            friend = game.units[slot]
            if (
                friend.alive
                and friend.alliance == victim.alliance
                and gap(friend, victim) <= game.help_radius
            ):
                provoke(game, friend, attacker_tag)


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
def deliver(game: Game, rules: Rules, unit: Unit, victim: Unit, delay: int) -> None:
    """A blow lands at once, unless it has to fly or to wait for `delay` loops."""
    flies = rules.types[unit.kind].missile_speed > 0
    if (flies or delay) and game.missile_count < MAX_MISSILES:
        missile = game.missiles[game.missile_count]
        missile.x, missile.y, missile.kind, missile.alliance = unit.x, unit.y, unit.kind, unit.alliance
        missile.shooter, missile.target = unit.tag, victim.tag
        missile.delay = delay + (game.launch_delay if flies else 0.0)
        game.missile_count += 1
    else:
        hit(game, rules, victim, unit.kind, unit.alliance, unit.tag)


@compiled
def strike(game: Game, rules: Rules, unit: Unit) -> None:
    """The end of a windup."""
    stats, slot = rules.types[unit.kind], find(game, unit.foe)
    if slot == NONE or gap(unit, game.units[slot]) > stats.weapon_range + game.range_slop:
        unit.cooldown = 0
        return
    unit.backswing = stats.backswing * game.backswing_share
    if stats.explodes:
        if not game.scripted:
            unit.life, game.has_deaths = 0, True
        return
    for blow in range(stats.attacks if stats.attack_interval else 1):
        deliver(game, rules, unit, game.units[slot], int(blow * stats.attack_interval + 0.5))


@compiled
def fly_missiles(game: Game, rules: Rules) -> None:
    for index in range(game.missile_count - 1, -1, -1):
        missile = game.missiles[index]
        if missile.delay:
            missile.delay -= 1
            continue
        slot, speed = find(game, missile.target), rules.types[missile.kind].missile_speed
        # One with no speed is a later blow of an attack, which ends with its striker.
        if slot != NONE and (speed or find(game, missile.shooter) != NONE):
            victim = game.units[slot]
            if speed and gap_to(victim, missile.x, missile.y) > speed:
                dx, dy = victim.x - missile.x, victim.y - missile.y
                missile.x += dx * speed / length(dx, dy)
                missile.y += dy * speed / length(dx, dy)
                continue
            hit(game, rules, victim, missile.kind, missile.alliance, missile.shooter)
        game.missile_count -= 1
        game.missiles[index] = game.missiles[game.missile_count]


@compiled
def choose_target(game: Game, rules: Rules, unit: Unit, within: float) -> int:
    """Armed enemies come first, and of those about the nearest."""
    best, best_cost = NONE, FAR
    for slot in roster(game, ENEMY_UNITS if unit.alliance == OWN else OWN_UNITS):
        other = game.units[slot]
        if abs(other.x - unit.x) <= within + unit.radius + other.radius + other.half_width + TOLERANCE:
            distance = gap(unit, other)
            if distance <= within + TOLERANCE and other.visible and not other.hidden and other.life > 0:
                cost = (
                    distance
                    + game.target_noise * random(game)
                    + (0.0 if is_armed(rules, other) else _HARMLESS)
                )
                if cost < best_cost:
                    best, best_cost = other.slot, cost
    return best


@compiled
def keeps_chasing(game: Game, rules: Rules, unit: Unit, foe: Unit) -> bool:
    if unit.order == HOLD or length(unit.x - unit.post_x, unit.y - unit.post_y) > game.leash:
        return False
    for slot in roster(game, OWN_UNITS if unit.alliance == OWN else ENEMY_UNITS):
        friend = game.units[slot]
        sight = rules.types[friend.kind].sight + game.pursuit_margin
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
    on_guard = unit.role != WORKER and (unit.order == IDLE or unit.order == HOLD)
    if not (on_guard or unit.order == ATTACK_MOVE or unit.order == PATROL) or not game.enemies:
        return NONE
    slot = find(game, unit.foe)
    if slot != NONE and game.units[slot].hidden:
        slot = NONE
    is_due = is_alert or (unit.foe != 0 and slot == NONE) or game.scanning >> unit.phase & 1
    scan = stats.weapon_range if unit.order == HOLD else stats.scan
    if slot == NONE:
        return choose_target(game, rules, unit, scan) if is_due else NONE
    foe = game.units[slot]
    distance, is_threat = gap(unit, foe), is_armed(rules, foe)
    is_in_range = distance <= stats.weapon_range + TOLERANCE
    if is_in_range and (is_threat or not is_due):
        return slot
    # A chaser strikes whatever comes in range first, and at each scan it turns to a nearer enemy.
    within = stats.weapon_range
    if is_due:
        within = clamp(distance, within, scan) if is_threat else scan
    other = choose_target(game, rules, unit, within)
    if other != NONE and (is_armed(rules, game.units[other]) or not (is_threat or is_in_range)):
        return other
    is_kept = not is_due or distance <= scan + TOLERANCE or keeps_chasing(game, rules, unit, foe)
    return slot if is_kept else NONE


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
            set_foe(game, unit, tag)
            is_astray = length(unit.x - unit.post_x, unit.y - unit.post_y) > game.return_distance
            if not tag and unit.order == IDLE and is_astray:
                set_order(unit, ATTACK_MOVE, unit.post_x, unit.post_y, 0)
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
        turning = 0 if stats.explodes else int(math.degrees(math.acos(cosine)) / game.turn_degrees)
        extra = game.delay_min + (game.delay_max - game.delay_min) * random(game)
        unit.cooldown += stats.weapon_period + extra + turning
        unit.windup = int(stats.damage_point + 0.5) + turning
    if not unit.windup:
        strike(game, rules, unit)
    return True
