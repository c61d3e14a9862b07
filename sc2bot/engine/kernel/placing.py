"""Where and when a map's groups appear."""

import math

from sc2bot.engine.compiling import compiled
from sc2bot.engine.kernel.basics import FAR, TOLERANCE, cell, clamp, length, random
from sc2bot.engine.kernel.enemies import follow_plan
from sc2bot.engine.kernel.ground import free_spot, lattice_spot
from sc2bot.engine.kernel.harvest import go_harvest, nearest_field
from sc2bot.engine.kernel.units import remove, spawn
from sc2bot.engine.kernel.walls import is_by_wall, nearest_open_point
from sc2bot.engine.rules import (
    CENTERED_LINE,
    CLUSTER,
    LINE,
    NONE,
    SCATTER,
    TRAINED,
    WORKER,
    Group,
    Rules,
)
from sc2bot.engine.state import MAX_UNITS, Game, Unit
from sc2bot.interface import ENEMY, OWN

# Occasions for placing groups
AT_START, WHEN_CLEARED, ON_TIMER = range(3)

# The real scripts redraw for ever. Here a rule that can hardly be met is given up, so that no map hangs.
_MAX_DRAWS = 1000


@compiled
def is_crowded(game: Game, group: Group, x: float, y: float) -> bool:
    for slot in range(game.top):
        other = game.units[slot]
        own, enemy = other.alliance == OWN, other.alliance == ENEMY
        least = group.keep_from_own if own else group.keep_from_enemy if enemy else 0.0
        if other.alive and (other.x - x) * (other.x - x) + (other.y - y) * (other.y - y) < least * least:
            return True
    return False


@compiled
def is_allowed(game: Game, rules: Rules, group: Group, side: int, x: float, y: float) -> bool:
    """Whether the group's ground holds this point, and nothing has been built there."""
    row, column = (
        cell(clamp(y, rules.y0, rules.y1 - TOLERANCE)),
        cell(clamp(x, rules.x0, rules.x1 - TOLERANCE)),
    )
    # The agent's own units go by their wave's coin, and the others to where those are.
    ground = rules.ground[side if group.alliance == OWN else game.side, row, column]
    return ground & group.bit != 0 and (game.pathable[row, column] != 0 or not game.obstacles)


@compiled
def nearest_allowed(
    game: Game, rules: Rules, group: Group, side: int, x: float, y: float
) -> tuple[float, float]:
    best_x, best_y, nearest = x, y, FAR
    for row in range(cell(rules.y0), cell(rules.y1 - TOLERANCE) + 1):
        for column in range(cell(rules.x0), cell(rules.x1 - TOLERANCE) + 1):
            to_x, to_y = clamp(column + 0.5, rules.x0, rules.x1), clamp(row + 0.5, rules.y0, rules.y1)
            if length(to_x - x, to_y - y) < nearest and is_allowed(game, rules, group, side, to_x, to_y):
                best_x, best_y, nearest = to_x, to_y, length(to_x - x, to_y - y)
    return best_x, best_y


@compiled
def random_point(game: Game, rules: Rules, group: Group, side: int) -> tuple[float, float]:
    region = rules.regions[group.regions[side]]
    x = y = 0.0
    inside_x = inside_y = -1.0
    for _ in range(_MAX_DRAWS):
        # A thin ring would seldom be hit from its box.
        if region.by_distance or region.far - region.near < 1:
            distance = region.near + (region.far - region.near) * random(game)
            angle = 2 * math.pi * random(game)
            x, y = region.center_x + distance * math.cos(angle), region.center_y + distance * math.sin(angle)
            is_inside = region.x0 <= x <= region.x1 and region.y0 <= y <= region.y1
        else:
            x = region.x0 + (region.x1 - region.x0) * random(game)
            y = region.y0 + (region.y1 - region.y0) * random(game)
            is_inside = region.near <= length(x - region.center_x, y - region.center_y) <= region.far
        if is_inside and is_allowed(game, rules, group, side, x, y) and not is_by_wall(rules, x, y):
            inside_x, inside_y = x, y
            if not is_crowded(game, group, x, y):
                break
    if inside_x >= 0:
        return inside_x, inside_y
    x, y = clamp(x, region.x0, region.x1), clamp(y, region.y0, region.y1)
    return (
        (x, y)
        if is_allowed(game, rules, group, side, x, y)
        else nearest_allowed(game, rules, group, side, x, y)
    )


@compiled
def position(
    game: Game, rules: Rules, group: Group, side: int, member: int, count: int
) -> tuple[float, float]:
    if group.first_points[side] != NONE:
        point = group.first_points[side] + member
        return rules.points[point, 0], rules.points[point, 1]
    region, stats = group.regions[side], rules.types[group.kind]
    x, y = game.anchors[region, 0], game.anchors[region, 1]
    if group.layout == SCATTER or x == NONE:
        x, y = random_point(game, rules, group, side)
    if group.layout != SCATTER:
        game.anchors[region, 0], game.anchors[region, 1] = x, y
    spacing = clamp(2 * stats.radius, 1, 8)
    if group.layout == LINE:
        y += ((member + 1) >> 1) * (spacing if member & 1 else -spacing)
    elif group.layout == CENTERED_LINE:
        y += (member - (count - 1) / 2) * spacing
    if not is_allowed(game, rules, group, side, x, y):
        x, y = nearest_allowed(game, rules, group, side, x, y)
    if stats.role > WORKER:
        y = clamp(y, rules.y0, rules.y1)
        return nearest_open_point(rules, x, y) if is_by_wall(rules, x, y) else (x, y)
    margin = clamp(stats.radius * game.edge_margin, 0, 1)
    x, y = clamp(x, rules.x0 + margin, rules.x1 - margin), clamp(y, rules.y0 + margin, rules.y1 - margin)
    if group.layout == CLUSTER:
        return lattice_spot(game, rules, x, y, stats.radius)
    return free_spot(game, rules, x, y, stats.radius, 0.0, 0.0, True)


@compiled
def is_due(game: Game, group: Group, occasion: int) -> bool:
    if occasion == ON_TIMER:
        return group.period > 0 and game.loop % group.period == 0
    return occasion == AT_START or not group.period


@compiled
def send_to_field(game: Game, rules: Rules, unit: Unit, group: Group) -> None:
    """A worker mines the field nearest to the group's `harvest`, and a base rallies to it."""
    field = nearest_field(game, rules, group.harvest_x, group.harvest_y, False)
    if field == NONE:
        return
    source = game.units[field]
    if unit.role == WORKER:
        go_harvest(unit, source)
    else:
        unit.rallies, unit.rally_target = True, source.tag
        unit.rally_x, unit.rally_y = source.x, source.y


@compiled
def place_groups(game: Game, rules: Rules, occasion: int) -> None:
    """One coin picks the side for all groups, and groups that share a region share its anchor."""
    side = 1 if random(game) < 0.5 else 0
    for index in range(rules.group_count):
        if occasion == AT_START or (
            rules.groups[index].regroups and is_due(game, rules.groups[index], occasion)
        ):
            game.side = side
    for region in range(rules.region_count):
        game.anchors[region, 0] = NONE
    for index in range(rules.group_count):
        group = rules.groups[index]
        if not is_due(game, group, occasion):
            continue
        survivors, newcomers = 0, group.count
        if occasion != AT_START:
            game.waves[index] += 1
            newcomers = group.refill + group.growth * (game.waves[index] - (group.count == 0))
        if group.regroups and occasion != AT_START:
            game.missile_count = 0
            for slot in range(game.top):
                unit = game.units[slot]
                is_member = unit.spawn_group == index or unit.spawn_group == TRAINED
                if unit.alive and unit.alliance == OWN and unit.kind == group.kind and is_member:
                    game.survivor_lives[survivors] = unit.life
                    game.made[unit.kind] -= 1
                    survivors += 1
                    remove(game, rules, unit)
        count = int(clamp(survivors + newcomers, 0, MAX_UNITS))
        for member in range(count):
            x, y = position(game, rules, group, side, member, count)
            slot = spawn(game, rules, group.kind, group.alliance, x, y, True)
            if slot == NONE:
                break
            unit = game.units[slot]
            unit.spawn_group, unit.selected, unit.plan = index, group.selected, group.plan
            if unit.plan:
                follow_plan(game, rules, unit, True)
            if member < survivors:
                unit.life = game.survivor_lives[member]
            if group.harvests and occasion != AT_START:
                send_to_field(game, rules, unit, group)
    # Only now, since a map may list its mineral fields after its workers.
    for slot in range(game.top if occasion == AT_START else 0):
        unit = game.units[slot]
        if unit.alive and unit.spawn_group != TRAINED and rules.groups[unit.spawn_group].harvests:
            send_to_field(game, rules, unit, rules.groups[unit.spawn_group])
