"""Turns a map into the record of rules that the compiled engine reads."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from sc2bot.engine.abilities import ABILITIES, MAKERS, NUM_COMMANDS, ROW_BY_NAME
from sc2bot.engine.reach import random_ground
from sc2bot.engine.rules import (
    ADVANCES,
    BLOCKED,
    FLEES,
    HUNTS,
    LAYOUTS,
    NEAR,
    NONE,
    PATROLS,
    ROLES,
    RULES,
    STANDS,
)
from sc2bot.engine.schema import GameMap, Group, Region, UnitType, Weapon
from sc2bot.engine.state import MAX_UNITS
from sc2bot.interface import LOOPS_PER_SECOND

MIN_DAMAGE = 0.5
TERRAIN = 11, 9, 54, 44  # the real minigames' open ground, which reaches past their playable areas

# A rounded corner of this radius reaches as far along the diagonal as a straight cut of 1.
_RADIUS_PER_CUT = 1 / (2 - math.sqrt(2))
_COPIED = (
    "life",
    "shields",
    "armor",
    "sight",
    "scan",
    "reach",
    "contents",
    "minerals",
    "gas",
    "supply",
    "provides",
)


def pack_rules(game_map: GameMap, disable_fog: bool) -> np.ndarray:
    """RULES [1]"""
    packed = np.zeros(1, RULES)
    rules = packed[0]
    score = game_map.score
    _pack_ground(rules, game_map)
    rules["x0"], rules["y0"], rules["x1"], rules["y1"] = game_map.bounds
    rules["camera_x"], rules["camera_y"] = game_map.camera.start or (0, 0)
    (rules["camera_x0"], rules["camera_x1"]), (rules["camera_y0"], rules["camera_y1"]) = (
        game_map.camera.limits
    )
    _fill(
        rules,
        loops=game_map.loops,
        fog=game_map.fog and not disable_fog,
        wins_when_cleared=game_map.win_when_cleared,
        wins_by_lasting=game_map.win_by_lasting,
        winning_score=game_map.win_at_score or 0,
        minerals=game_map.minerals,
        gas=game_map.gas,
        score_mined=score.mined,
        score_victory=score.victory,
        score_dealt=score.damage_dealt,
        score_taken=score.damage_taken,
        score_second=score.second,
        has_script=any((game_map.win_at_score, score.damage_dealt, score.damage_taken, score.second))
        or any(group.every or group.order for group in game_map.groups.values()),
    )
    kinds = {name: kind for kind, name in enumerate(game_map.units)}
    _pack_abilities(rules, kinds)
    rules["types"]["build_loops"] = 1
    for name, kind in kinds.items():
        _pack_type(rules["types"][kind], name, game_map, kinds)
    _pack_groups(rules, game_map, kinds)
    return packed


def _fill(row: np.void, **values: Any) -> None:
    for name, value in values.items():
        row[name] = value


def _pack_ground(rules: np.void, game_map: GameMap) -> None:
    walls = game_map.wall_grid
    for x0, y0, x1, y1 in (TERRAIN, game_map.bounds):
        rules["terrain"][math.floor(y0) : math.ceil(y1), math.floor(x0) : math.ceil(x1)] = 1
    rules["terrain"][walls] = 0
    _fill(rules, walls=walls, has_walls=walls.any())
    rules["minimap_area"] = (game_map.minimap_area or game_map.playable).bounds
    # Nodes are half a cell apart. Those on a wall are blocked, and the ring around them is near it.
    for mark, ring in ((NEAR, 1), (BLOCKED, 0)):
        for row, column in np.argwhere(walls).tolist():
            rows, columns = (slice(max(2 * each - ring, 0), 2 * each + 3 + ring) for each in (row, column))
            rules["clearance"][rows, columns] = mark


def _pack_abilities(rules: np.void, kinds: Mapping[str, int]) -> None:
    rules["ability_of_function"] = NONE
    for row, ability in enumerate(ABILITIES):
        rules["products"][row] = kind = kinds.get(ability.product or "", NONE)
        if kind != NONE or not ability.product:
            rules["buttons"][row] = 1 << (NUM_COMMANDS + kind if ability.product else row)
        rules["screen_functions"][row], rules["minimap_functions"][row] = (*ability.functions, 0)[:2]
        rules["ability_of_function"][list(ability.functions)] = row


def _pack_type(row: np.void, name: str, game_map: GameMap, kinds: Mapping[str, int]) -> None:
    unit, score = game_map.units[name], game_map.score
    role = ROLES.index(unit.role)
    _fill(
        row,
        **{field: getattr(unit, field) for field in _COPIED},
        unit_type=unit.id,
        role=role,
        rank=role * len(kinds) + kinds[name],
        regeneration=unit.regeneration / LOOPS_PER_SECOND,
        radius=unit.radius,
        shown_radius=unit.radius,
        speed=unit.speed / LOOPS_PER_SECOND,
        acceleration=unit.acceleration / LOOPS_PER_SECOND**2,
        lowered=name in game_map.raised_forms,
        mechanical="mechanical" in unit.attributes,
        build_loops=round(unit.build_seconds * LOOPS_PER_SECOND),
        made_with=ROW_BY_NAME[MAKERS[name].name] if name in MAKERS else NONE,
        requires=kinds.get(unit.requires or "", NONE),
        trains=bool(unit.trains),
        is_inert=not (unit.weapon or unit.shields or unit.regeneration),
        morphs_to=kinds.get(unit.lowers_to or game_map.raised_forms.get(name, ""), NONE),
        buttons=sum(1 << ROW_BY_NAME[command] for command in game_map.commands(name))
        + sum(1 << NUM_COMMANDS + kinds[made] for made in game_map.makes(name)),
        score_killed=score.killed.get(name, 0),
        score_lost=score.lost.get(name, 0),
        score_made=score.made.get(name, 0),
        score_reached=score.reached.get(name, 0),
    )
    if unit.footprint:
        width, height = unit.footprint
        radius = min(unit.corner_cut * _RADIUS_PER_CUT, width / 2, height / 2)
        _fill(row, width=width, height=height, radius=radius)
        _fill(row, half_width=width / 2 - radius, half_height=height / 2 - radius)
    if weapon := unit.weapon:
        _fill(
            row,
            scan=max(unit.scan, weapon.range),
            weapon_range=weapon.range,
            attacks=weapon.attacks,
            attack_interval=0 if weapon.explodes else weapon.attack_interval * LOOPS_PER_SECOND,
            weapon_period=weapon.period * LOOPS_PER_SECOND,
            damage_point=weapon.damage_point * LOOPS_PER_SECOND,
            backswing=weapon.backswing * LOOPS_PER_SECOND,
            missile_speed=weapon.missile_speed / LOOPS_PER_SECOND,
            splash=weapon.splash,
            explodes=weapon.explodes,
        )
        for kind, victim in enumerate(game_map.units.values()):
            row["damage"][kind] = _damage(weapon, victim, victim.armor)
            row["shield_damage"][kind] = _damage(weapon, victim, 0)


def _damage(weapon: Weapon, victim: UnitType, armor: float) -> float:
    if victim.footprint and weapon.structure_damage is not None:
        return weapon.structure_damage
    bonus = sum(extra for attribute, extra in weapon.bonus.items() if attribute in victim.attributes)
    return max(MIN_DAMAGE, weapon.damage + bonus - armor)


def _pack_groups(rules: np.void, game_map: GameMap, kinds: Mapping[str, int]) -> None:
    names, regions = [None, *game_map.regions], [Region(), *game_map.regions.values()]
    for row, region in zip(rules["regions"], regions, strict=False):
        row["x0"], row["y0"], row["x1"], row["y1"] = game_map.box(region)
        row["center_x"], row["center_y"] = region.center or (0, 0)
        _fill(row, near=region.min_distance, far=region.max_distance)
        row["by_distance"] = region.uniform_in == "distance"
    used = 0
    for index, ground in enumerate(random_ground(game_map)):
        rules["groups"]["bit"][index] = 1 << index
        rules["ground"][ground] |= 1 << index
    for row, (name, group) in zip(rules["groups"], game_map.groups.items(), strict=False):
        _fill(
            row,
            kind=kinds[group.unit],
            alliance=group.alliance,
            count=group.size,
            refill=group.refill,
            growth=group.grow,
            period=round((group.every or 0) * LOOPS_PER_SECOND),
            plan=_plan(group),
            is_vital=name in game_map.lose_when_gone,
            layout=LAYOUTS.index(group.layout),
            regions=(names.index(group.region), names.index(group.or_region or group.region)),
            first_points=NONE,
            keep_from_own=group.keep_away.get("own", 0),
            keep_from_enemy=group.keep_away.get("enemy", 0),
            harvests=group.harvest is not None,
            selected=group.selected,
            regroups=group.regroup,
        )
        row["harvest_x"], row["harvest_y"] = group.harvest or (0, 0)
        row["goal_x"], row["goal_y"] = group.to or (0, 0)
        for side, points in enumerate((group.at, group.or_at or group.at)):
            if needed := points[: max(group.size, group.refill)]:
                row["first_points"][side] = used
                rules["points"][used : used + len(needed)] = needed
                used += len(needed)
        if group.refills_when_cleared and group.owner != "own":
            rules["has_refill"] = rules["types"][kinds[group.unit]]["refilled"] = True
    others = sum(max(group.size, group.refill) for group in game_map.groups.values() if group.owner != "own")
    _fill(rules, group_count=len(game_map.groups), region_count=len(regions), most_own=MAX_UNITS - others)


def _plan(group: Group) -> int:
    attacks = ADVANCES if group.to else HUNTS
    return {None: STANDS, "attack": attacks, "patrol": PATROLS, "flee": FLEES}[group.order]
