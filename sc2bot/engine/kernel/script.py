"""What a map's script does: beacons, pick-ups, scoring, timers and the end."""

import math

from sc2bot.engine.compiling import compiled
from sc2bot.engine.kernel.basics import TOLERANCE, gap_to, length, roster
from sc2bot.engine.kernel.combat import splash
from sc2bot.engine.kernel.enemies import REVIEW_PERIOD, follow_plan
from sc2bot.engine.kernel.placing import ON_TIMER, is_due, place_groups, random_point
from sc2bot.engine.kernel.units import remove
from sc2bot.engine.rules import (
    PICKUP,
    WORKER,
    Rules,
)
from sc2bot.engine.state import DEFEAT, ENEMY_UNITS, OWN_UNITS, PLAYING, TIE, VICTORY, Game, Unit
from sc2bot.interface import ENEMY, LOOPS_PER_SECOND, OWN


@compiled
def is_reached(game: Game, rules: Rules, beacon: Unit) -> bool:
    for slot in roster(game, OWN_UNITS):
        unit = game.units[slot]
        if (
            unit.role <= WORKER
            and length(unit.x - beacon.x, unit.y - beacon.y) <= rules.types[beacon.kind].reach
        ):
            return True
    return False


@compiled
def check_beacon(game: Game, rules: Rules, beacon: Unit) -> None:
    """A beacon that cannot get away from a unit pays again only once it has been left."""
    was_occupied, beacon.occupied = beacon.occupied, is_reached(game, rules, beacon)
    if beacon.occupied and not was_occupied:
        game.score += rules.types[beacon.kind].score_reached
        if game.refills:
            group = rules.groups[beacon.spawn_group]
            beacon.x, beacon.y = random_point(game, rules, group, 0)
            beacon.occupied = is_reached(game, rules, beacon)


@compiled
def check_pickup(game: Game, rules: Rules, pickup: Unit) -> None:
    stats = rules.types[pickup.kind]
    for slot in roster(game, OWN_UNITS):
        unit = game.units[slot]
        if unit.role <= WORKER and gap_to(pickup, unit.x, unit.y) - unit.radius <= stats.reach:
            game.score += stats.score_reached
            game.minerals += pickup.contents
            pickup.contents, pickup.timer = 0, game.pickup_delay
            if not pickup.timer:
                pickup.life, game.has_deaths = 0, True
            return


@compiled
def resolve_deaths(game: Game, rules: Rules) -> None:
    """An explosion may kill more, so this goes on until nothing else has died."""
    while game.has_deaths:
        game.has_deaths = False
        for slot in range(game.top):
            unit = game.units[slot]
            if not unit.alive or unit.life > 0:
                continue
            stats = rules.types[unit.kind]
            if unit.alliance == OWN:
                game.score += stats.score_lost
                game.lost[unit.kind] += 1
            elif unit.alliance == ENEMY:
                game.score += stats.score_killed
                game.killed[unit.kind] += 1
            remove(game, rules, unit)
            if stats.explodes:
                splash(game, rules, unit.x, unit.y, unit.kind, unit.alliance, unit.tag)


@compiled
def win(game: Game, rules: Rules) -> None:
    game.outcome = VICTORY
    game.score += rules.score_victory


@compiled
def check_outcome(game: Game, rules: Rules) -> bool:
    """After losses: decide any outcome, and say whether the next wave is due."""
    own = goals = refilled = groups_left = 0
    for slot in range(game.top):
        unit = game.units[slot]
        if not unit.alive:
            continue
        groups_left |= 1 << unit.spawn_group
        if unit.alliance == OWN:
            own += 1
        else:
            goals += unit.alliance == ENEMY or unit.role == PICKUP
            refilled += rules.types[unit.kind].refilled
    is_lost = not own
    for index in range(rules.group_count):
        is_lost = is_lost or (rules.groups[index].is_vital and not groups_left >> index & 1)
    if is_lost and not game.scripted:
        game.outcome = DEFEAT
    elif rules.wins_when_cleared and not goals and not game.scripted:
        win(game, rules)
    return not is_lost and rules.has_refill and game.refills and not refilled


@compiled
def run_script(game: Game, rules: Rules) -> None:
    """What a map with `has_script` does in each loop."""
    points = rules.score_second * game.loop / LOOPS_PER_SECOND
    points += rules.score_dealt * (game.damage_dealt + game.shield_damage_dealt)
    points += rules.score_taken * (game.damage_taken + game.shield_damage_taken)
    # Scores are whole, so fractions wait until they add up.
    accrued = int(points + math.copysign(TOLERANCE, points))
    game.score += accrued - game.accrued
    game.accrued = accrued
    if game.outcome == PLAYING and 0 < rules.winning_score <= game.score:
        win(game, rules)
    if game.outcome != PLAYING or game.loop >= rules.loops:
        return
    for slot in roster(game, ENEMY_UNITS):
        if game.units[slot].plan and (game.loop + slot) % REVIEW_PERIOD == 0:
            follow_plan(game, rules, game.units[slot], False)
    for index in range(rules.group_count if game.refills else 0):
        if is_due(game, rules.groups[index], ON_TIMER):
            place_groups(game, rules, ON_TIMER)
            break


@compiled
def end_time(game: Game, rules: Rules) -> None:
    """The real minigames call it a victory, and pysc2 an episode cut short."""
    game.timed_out = not rules.wins_by_lasting
    if rules.wins_by_lasting:
        win(game, rules)
    else:
        game.outcome = TIE if rules.winning_score else VICTORY
