"""Finds and reads map files. Needs no Numba."""

import functools
import math
import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from sc2bot import datafiles
from sc2bot.datafiles import Document, KeyPath
from sc2bot.engine.abilities import ROW_BY_NAME
from sc2bot.engine.schema import CAMERA_DROP, GameMap, Group, MapFile
from sc2bot.engine.state import MAX_UNITS
from sc2bot.errors import UserError, suggest
from sc2bot.interface import MINIGAMES

__all__ = ["GameMap", "common_file", "find_map", "load_map"]

Fault = tuple[KeyPath, str]


def find_map(name: str) -> Path | None:
    """The file of a minigame (in any letter case), or the path if it names a YAML file; else None."""
    for minigame in MINIGAMES:
        if name.lower() == minigame.lower():
            return datafiles.shipped("maps") / f"{minigame}.yaml"
    return Path(os.path.expanduser(name)) if name.lower().endswith((".yaml", ".yml")) else None


def load_map(name: str) -> GameMap:
    """A minigame, or the map in a file. Any fault is a UserError that names the file, line and key."""
    path = find_map(name)
    if path is None:
        hint = suggest(name, MINIGAMES)
        raise UserError(f"Unknown map '{name}': expected a minigame or a .yaml file.{hint}")
    document = datafiles.read_yaml(path)
    data = _merge({"units": common_file("units").data}, _with_base(document))
    if isinstance(data.get("units"), dict):
        data["units"] = _with_unit_bases(data["units"], document)
    fields = dict(datafiles.validate(MapFile, data, document.where))
    if fields["camera"].start is None:
        start = sum(fields["playable"].x) / 2, max(0, sum(fields["playable"].y) / 2 - CAMERA_DROP)
        fields["camera"] = fields["camera"].model_copy(update={"start": start})
    game_map = GameMap.model_construct(name=path.stem, **fields)
    for key, problem in _faults(game_map):
        raise _refusal(document, key, problem)
    return game_map


@functools.cache
def common_file(name: str) -> Document:
    """The table of "units", or the engine's "constants"."""
    return datafiles.read_yaml(datafiles.shipped("maps") / "common" / f"{name}.yaml")


def _refusal(document: Document, key: KeyPath, problem: str) -> UserError:
    return UserError(f"{document.where(key)}: {'.'.join(map(str, key))}: {problem}")


def _merge(base: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    """Mappings are merged key by key; any other value replaces the base's, and null removes it."""
    merged = dict(base)
    for key, value in changes.items():
        if value is None and key in base:
            del merged[key]
        elif isinstance(value, dict) and isinstance(base.get(key), dict):
            merged[key] = _merge(base[key], value)
        else:
            merged[key] = value
    return merged


def _with_base(document: Document) -> dict[str, Any]:
    base = document.data.get("based_on")
    if base is None:
        return document.data
    # Only a shipped map, so that someone else's file cannot read other files.
    minigame = {name.lower(): name for name in MINIGAMES}.get(str(base).lower())
    if minigame is None:
        problem = f"expected a minigame; got {base!r:.60}.{suggest(str(base), MINIGAMES)}"
        raise _refusal(document, ("based_on",), problem)
    inherited = _with_base(datafiles.read_yaml(datafiles.shipped("maps") / f"{minigame}.yaml"))
    return _merge(inherited | {"description": ""}, document.data) | {"based_on": minigame}


def _with_unit_bases(units: dict[str, Any], document: Document) -> dict[str, Any]:
    for name in common_file("units").data:
        if name not in units:
            raise _refusal(document, ("units", name), "a shipped unit can be changed, but not removed.")
    resolved: dict[str, Any] = {}
    for name, unit in units.items():
        base = unit.get("based_on") if isinstance(unit, dict) else None
        if base is not None and not isinstance(resolved.get(str(base)), dict):
            problem = f"expected a unit defined before this one; got {base!r:.60}."
            raise _refusal(document, ("units", name, "based_on"), problem + suggest(str(base), resolved))
        # A lowered form belongs to one structure, so it is not inherited.
        resolved[name] = unit if base is None else _merge(resolved[str(base)] | {"lowers_to": None}, unit)
    return resolved


def _unknown(key: KeyPath, what: str, name: str | None, known: Iterable[str]) -> Iterator[Fault]:
    if name is not None and name not in known:
        yield key, f"unknown {what} {name!r:.60}.{suggest(name, known)}"


def _faults(game_map: GameMap) -> Iterator[Fault]:
    """What is wrong between keys. Each check may rely on those before it having passed."""
    if "units" not in game_map.model_fields_set or not game_map.units:
        yield ("units",), "expected units by name; leave the key out to use the shipped ones."
    names_by_id: dict[int, str] = {}
    for name, unit in game_map.units.items():
        if names_by_id.setdefault(unit.id, name) != name:
            yield ("units", name, "id"), f"{unit.id} is the id of {names_by_id[unit.id]}; choose another."
        yield from _unknown(("units", name, "requires"), "unit", unit.requires, game_map.units)
        yield from _unknown(("units", name, "lowers_to"), "unit", unit.lowers_to, game_map.units)
    for name, region in game_map.regions.items():
        x0, y0, x1, y1 = game_map.box(region)
        x, y = region.center or (x0, y0)
        nearest = math.hypot(max(x0 - x, 0, x - x1), max(y0 - y, 0, y - y1))
        farthest = math.hypot(max(x - x0, x1 - x), max(y - y0, y1 - y))
        if x0 > x1 or y0 > y1 or max(nearest, region.min_distance) > min(farthest, region.max_distance):
            yield ("regions", name), "no point of the playable area lies in this region."
    for name, group in game_map.groups.items():
        yield from _group_faults(game_map, ("groups", name), group)
    groups = game_map.groups.values()
    if not any(group.owner == "own" and group.size for group in groups):
        yield ("groups",), "expected at least one unit with 'owner: own'."
    total = sum(max(group.size, group.refill) for group in groups)
    if total > MAX_UNITS:
        yield ("groups",), f"{total} units is more than the limit of {MAX_UNITS}."
    refilled = [group for group in groups if group.refill and group.owner != "own"]
    if not refilled and any(group.refill or group.regroup for group in groups):
        yield ("groups",), "the agent's units refill only with a wave: give an enemy group a 'refill' too."
    if game_map.win_when_cleared and refilled:
        yield ("win_when_cleared",), "a map that refills is never cleared: set each group's 'refill' to 0."
    placed = [group for group in groups if group.size and group.owner != "own"]
    if refilled and not {group.unit for group in refilled} & {group.unit for group in placed}:
        yield ("groups",), "a wave comes when the last one is cleared: give a unit that refills a 'count'."
    goals = [
        group for group in placed if group.owner == "enemy" or game_map.units[group.unit].role == "pickup"
    ]
    if game_map.win_when_cleared and not goals:
        yield ("win_when_cleared",), "there is nothing to clear: add a group of enemies or pick-ups."
    for name, buttons in game_map.buttons.items():
        yield from _unknown(("buttons", name), "unit", name, game_map.units)
        for button in buttons:
            yield from _unknown(("buttons", name), "button", button, ROW_BY_NAME)
    for event in ("killed", "lost", "made", "reached"):
        for name in getattr(game_map.score, event):
            yield from _unknown(("score", event, name), "unit", name, game_map.units)
            if (event == "reached") != (game_map.units[name].role in ("beacon", "pickup")):
                yield ("score", event, name), "beacons and pick-ups, and only they, score as 'reached'."


def _group_faults(game_map: GameMap, key: KeyPath, group: Group) -> Iterator[Fault]:
    yield from _unknown((*key, "unit"), "unit", group.unit, game_map.units)
    yield from _unknown((*key, "region"), "region", group.region, game_map.regions)
    yield from _unknown((*key, "or_region"), "region", group.or_region, game_map.regions)
    unit = game_map.units[group.unit]
    if unit.has_owner == (group.owner == "neutral"):
        yield (*key, "owner"), f"expected {'own or enemy' if unit.has_owner else 'neutral'} for {group.unit}."
    if unit.footprint and not group.at and (group.size or group.refill):
        yield key, f"{group.unit} blocks the way, so give its exact points with 'at'."
    if unit.role == "beacon" and (group.at or group.refill):
        yield key, "a beacon moves about its region when reached, so it takes no 'at' or 'refill'."
    if group.harvest and unit.role not in ("worker", "base"):
        yield (*key, "harvest"), f"{group.unit} is not a worker or a base."
    if group.regroup and not unit.walks:
        yield (*key, "regroup"), f"{group.unit} cannot move."
    x0, y0, x1, y1 = game_map.bounds
    for field in ("at", "or_at"):
        for index, (x, y) in enumerate(getattr(group, field)):
            if not (x0 <= x <= x1 and y0 <= y <= y1):
                yield (*key, field, index), f"[{x:g}, {y:g}] is outside the playable area."
