"""What can be wrong between the keys of a map, each of which is valid alone."""

import math
from collections.abc import Iterable, Iterator

import numpy as np

from sc2bot.datafiles import KeyPath
from sc2bot.engine.abilities import MAKERS, ROW_BY_NAME
from sc2bot.engine.schema import GameMap, Group, UnitType
from sc2bot.engine.state import MAX_GROUPS, MAX_REGIONS, MAX_TYPES, MAX_UNITS
from sc2bot.errors import suggest

Fault = tuple[KeyPath, str]


def faults(game_map: GameMap, unit_names: Iterable[str]) -> Iterator[Fault]:
    """Each check may rely on those before it having passed. `unit_names` are all that a map may use."""
    known = [*game_map.units, *unit_names]
    limits = {
        "units": (MAX_TYPES, "unit types, counting the shipped ones,"),
        "groups": (MAX_GROUPS, "groups"),
        "regions": (MAX_REGIONS - 1, "regions"),
    }
    for key, (limit, what) in limits.items():
        if (count := len(getattr(game_map, key))) > limit:
            yield (key,), f"{count} {what} is more than the limit of {limit}."
    if not game_map.units:
        yield ("units",), "expected units by name; leave the key out to use the shipped ones."
    names_by_id: dict[int, str] = {}
    for name, unit in game_map.units.items():
        if names_by_id.setdefault(unit.id, name) != name:
            yield ("units", name, "id"), f"{unit.id} is the id of {names_by_id[unit.id]}; choose another."
        yield from _unit_faults(game_map, ("units", name), unit, known)
    yield from _ground_faults(game_map)
    for name, group in game_map.groups.items():
        yield from _unknown(("groups", name, "unit"), "unit", group.unit, known)
        yield from _group_faults(game_map, ("groups", name), group)
        yield from _point_faults(game_map, ("groups", name), group)
    yield from _wave_faults(game_map)
    yield from _ending_faults(game_map)
    for name, buttons in game_map.buttons.items():
        yield from _unknown(("buttons", name), "unit", name, known)
        for button in buttons:
            yield from _unknown(("buttons", name), "button", button, ROW_BY_NAME)
    for event in ("killed", "lost", "made", "reached"):
        for name in getattr(game_map.score, event):
            yield from _unknown(("score", event, name), "unit", name, known)
            if (event == "reached") != (game_map.units[name].role in ("beacon", "pickup")):
                yield ("score", event, name), "beacons and pick-ups, and only they, score as 'reached'."


def why_it_cannot_score(game_map: GameMap) -> str | None:
    """None if something that wins points can happen."""
    score, units = game_map.score, game_map.units
    own, enemy, neutral = map(game_map.types_of, ("own", "enemy", "neutral"))
    roles = {units[name].role for name in own + neutral}
    is_armed = any(units[name].weapon for name in own)
    can_be_hurt = is_armed or any(units[name].weapon for name in enemy)
    possible = {
        "killed": [
            name for name in enemy if is_armed or ((weapon := units[name].weapon) and weapon.explodes)
        ],
        "lost": own if can_be_hurt else [],
        "made": [made for name in own for made in game_map.makes(name)],
        "reached": neutral if any(units[name].speed for name in own) else [],
    }
    can_happen = {
        f"{event}.{name}": name in names
        for event, names in possible.items()
        for name, points in getattr(score, event).items()
        if points > 0
    }
    others = {
        "mined": {"worker", "base"} <= roles and bool(roles & {"minerals", "geyser", "refinery"}),
        "damage_dealt": is_armed and bool(enemy),
        "damage_taken": can_be_hurt,
        "second": True,
        "victory": game_map.win_when_cleared or game_map.win_by_lasting,
    }
    can_happen |= {key: is_possible for key, is_possible in others.items() if getattr(score, key) > 0}
    if any(can_happen.values()):
        return None
    if not can_happen:
        return "nothing under 'score' wins points"
    return f"with these units, score.{' and score.'.join(can_happen)} can never happen"


def _unknown(key: KeyPath, what: str, name: str | None, known: Iterable[str]) -> Iterator[Fault]:
    if name is not None and name not in known:
        yield key, f"unknown {what} {name!r:.60}.{suggest(name, known)}"


def _unit_faults(game_map: GameMap, key: KeyPath, unit: UnitType, known: list[str]) -> Iterator[Fault]:
    yield from _unknown((*key, "requires"), "unit", unit.requires, known)
    yield from _unknown((*key, "lowers_to"), "unit", unit.lowers_to, known)
    for field, kind in (("trains", "train"), ("builds", "build")):
        for name in getattr(unit, field) if field == "trains" or unit.role == "worker" else ():
            yield from _unknown((*key, field), "unit", name, known)
            product = game_map.units[name]
            if not product.has_owner or product.walks != (kind == "train"):
                yield (
                    (*key, field),
                    f"{name} is not {'a fighter or a worker' if kind == 'train' else 'a structure'}.",
                )
            if name not in MAKERS or MAKERS[name].kind != kind:
                hint = suggest(name, (each for each, maker in MAKERS.items() if maker.kind == kind))
                yield (
                    (*key, field),
                    f"pysc2 has no function to {kind} {name}, so give it a real unit's name.{hint}",
                )


def _is_walled(walls: np.ndarray, x0: float, y0: float, x1: float, y1: float, wholly: bool) -> bool:
    rows, columns = (
        slice(max(int(low), 0), max(math.ceil(high), int(low) + 1)) for low, high in ((y0, y1), (x0, x1))
    )
    cells = walls[rows, columns]
    return bool(cells.size and (cells.all() if wholly else cells.any()))


def _ground_faults(game_map: GameMap) -> Iterator[Fault]:
    (left, bottom, right, top), walls = game_map.bounds, game_map.wall_grid
    for index, wall in enumerate(game_map.walls):
        if wall.x[1] <= left or wall.x[0] >= right or wall.y[1] <= bottom or wall.y[0] >= top:
            yield ("walls", index), "this wall lies outside the playable area."
    if _is_walled(walls, *game_map.bounds, wholly=True):
        yield ("walls",), "they cover the whole playable area."
    for name, region in game_map.regions.items():
        x0, y0, x1, y1 = game_map.box(region)
        x, y = region.center or (x0, y0)
        nearest = math.hypot(max(x0 - x, 0, x - x1), max(y0 - y, 0, y - y1))
        farthest = math.hypot(max(x - x0, x1 - x), max(y - y0, y1 - y))
        if x0 > x1 or y0 > y1 or max(nearest, region.min_distance) > min(farthest, region.max_distance):
            yield ("regions", name), "no point of the playable area lies in this region."
        if _is_walled(walls, x0, y0, x1, y1, wholly=True):
            yield ("regions", name), "walls cover this whole region."


def _group_faults(game_map: GameMap, key: KeyPath, group: Group) -> Iterator[Fault]:
    yield from _unknown((*key, "region"), "region", group.region, game_map.regions)
    yield from _unknown((*key, "or_region"), "region", group.or_region, game_map.regions)
    unit = game_map.units[group.unit]
    if unit.has_owner == (group.owner == "neutral"):
        yield (*key, "owner"), f"expected {'own or enemy' if unit.has_owner else 'neutral'} for {group.unit}."
    if unit.footprint and not group.at and group.appears:
        yield key, f"{group.unit} blocks the way, so give its exact points with 'at'."
    if unit.footprint and group.every:
        yield (*key, "every"), f"each new {group.unit} would stand on the last one."
    if unit.role == "beacon" and (group.at or group.refill):
        yield key, "a beacon moves about its region when reached, so it takes no 'at' or 'refill'."
    if group.harvest and unit.role not in ("worker", "base"):
        yield (*key, "harvest"), f"{group.unit} is not a worker or a base."
    if (group.regroup and not unit.walks) or (group.order and not unit.speed):
        yield (*key, "order" if group.order else "regroup"), f"{group.unit} cannot move."


def _point_faults(game_map: GameMap, key: KeyPath, group: Group) -> Iterator[Fault]:
    (x0, y0, x1, y1), walls = game_map.bounds, game_map.wall_grid
    width, height = game_map.units[group.unit].footprint or (0, 0)
    points: dict[KeyPath, tuple[float, float]] = {("to",): group.to} if group.to else {}
    for field in ("at", "or_at"):
        points |= {(field, index): point for index, point in enumerate(getattr(group, field))}
    for place, (x, y) in points.items():
        if not (x0 <= x <= x1 and y0 <= y <= y1):
            yield (*key, *place), f"[{x:g}, {y:g}] is outside the playable area."
        if _is_walled(walls, x - width / 2, y - height / 2, x + width / 2, y + height / 2, wholly=False):
            yield (*key, *place), f"there is a wall at [{x:g}, {y:g}]."


def _wave_faults(game_map: GameMap) -> Iterator[Fault]:
    groups = game_map.groups.values()
    if not any(group.owner == "own" and group.size for group in groups):
        yield ("groups",), "expected at least one unit with 'owner: own'."
    total = sum(max(group.size, group.refill) for group in groups)
    if total > MAX_UNITS:
        yield ("groups",), f"{total} units is more than the limit of {MAX_UNITS}."
    others = [group for group in groups if group.owner != "own"]
    refilled = {group.unit for group in others if group.refills_when_cleared}
    if not refilled and any((group.refill or group.regroup) and not group.every for group in groups):
        yield (
            ("groups",),
            "the agent's units refill only with a wave: give an enemy group a 'refill' too, with no 'every', "
            "or give the agent's group an 'every' of its own, or 'refill: 0' and 'regroup: false'.",
        )
    if refilled and not refilled & {group.unit for group in others if group.size}:
        yield ("groups",), "a wave comes when the last one is cleared: give a unit that refills a 'count'."


def _ending_faults(game_map: GameMap) -> Iterator[Fault]:
    others = [group for group in game_map.groups.values() if group.owner != "own"]
    if game_map.win_when_cleared and any(group.refill for group in others):
        yield ("win_when_cleared",), "a map that refills is never cleared: set each group's 'refill' to 0."
    goals = [
        group for group in others if group.owner == "enemy" or game_map.units[group.unit].role == "pickup"
    ]
    if game_map.win_when_cleared and not any(group.size for group in goals):
        yield ("win_when_cleared",), "there is nothing to clear: add a group of enemies or pick-ups."
    for name in game_map.lose_when_gone:
        yield from _unknown(("lose_when_gone",), "group", name, game_map.groups)
        if not game_map.groups[name].size:
            yield ("lose_when_gone",), f"the group '{name}' has no unit at the start."
