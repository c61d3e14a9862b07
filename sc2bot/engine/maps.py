"""Finds and reads map files. Needs no Numba."""

import functools
import os
from pathlib import Path
from typing import Any

from sc2bot import datafiles
from sc2bot.datafiles import Document, KeyPath
from sc2bot.engine.map_checks import faults
from sc2bot.engine.schema import CAMERA_DROP, GameMap, MapFile
from sc2bot.errors import UserError, suggest, warn
from sc2bot.interface import MINIGAMES

__all__ = ["GameMap", "common_file", "find_map", "load_map"]

# A key that a map writes in a group, and those of the base's group that cannot stand beside it.
_PLACES = ("region", "or_region", "keep_away", "layout")
_DISPLACES = {"at": (*_PLACES, "regroup"), **dict.fromkeys(_PLACES, ("at", "or_at"))}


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
    data = _with_base(document)
    data = _merge({"units": _table_for(data)}, data)
    _check_new_names(document, data)
    if isinstance(data.get("units"), dict):
        data["units"] = _with_unit_bases(data["units"], document)
    fields = dict(datafiles.validate(MapFile, data, document.where))
    if fields["camera"].start is None:
        start = sum(fields["playable"].x) / 2, max(0, sum(fields["playable"].y) / 2 - CAMERA_DROP)
        fields["camera"] = fields["camera"].model_copy(update={"start": start})
    game_map = GameMap.model_construct(name=path.stem, **fields)
    for key, problem in faults(game_map, common_file("more_units").data):
        raise _refusal(document, key, problem)
    return game_map


@functools.cache
def common_file(name: str) -> Document:
    """The table of "units" or "more_units", or the engine's "constants"."""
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
    for key in document.empty:
        if _look_up(inherited, key):
            problem = (
                "it has no value, which removes the base's. To say so, write null; to keep it, drop the key."
            )
            _warn_once(str(_refusal(document, key, problem)))
    inherited["description"] = ""
    if "playable" in document.data:
        inherited.pop("minimap_area", None)
    for name, group in inherited["groups"].items():
        if isinstance(changes := _look_up(document.data, ("groups", name)), dict):
            inherited["groups"][name] = _fit_for(changes, group)
    return _merge(inherited, document.data) | {"based_on": minigame}


def _look_up(data: Any, key: KeyPath) -> Any:
    for part in key:
        data = data.get(part) if isinstance(data, dict) else None
    return data


@functools.cache
def _warn_once(message: str) -> None:
    warn(message)


def _fit_for(changes: dict[str, Any], base: dict[str, Any]) -> dict[str, Any]:
    """A base's group, less the keys that a map's `changes` rule out. Nobody is refused for another's keys."""
    dropped = {each for key, others in _DISPLACES.items() if changes.get(key) for each in others}
    if changes.get("layout", "scatter") != "scatter":
        dropped.add("keep_away")
    if changes.get("keep_away"):
        dropped.add("layout")
    if changes.get("owner", "own") != "own":
        dropped |= {"selected", "regroup", "harvest"}
    kept = {key: value for key, value in base.items() if key not in dropped or key in changes}
    if isinstance(points := changes.get("at"), list):
        kept |= {key: len(points) for key in ("count", "refill") if base.get(key, 0) > len(points)}
        if "or_at" not in changes and len(base.get("or_at", points)) != len(points):
            del kept["or_at"]
    elif "at" in base and "at" in dropped:
        kept.setdefault("count", len(base["at"]))
    return kept


def _words(data: Any) -> set[str]:
    if isinstance(data, dict):
        data = [*data, *data.values()]
    return set().union(*map(_words, data)) if isinstance(data, list) else {str(data)}


def _table_for(data: dict[str, Any]) -> dict[str, Any]:
    """The minigames' units, and those others that the map names and does not define for itself."""
    written = data["units"] if isinstance(data.get("units"), dict) else {}
    defined = {
        name: unit["id"]
        for name, unit in written.items()
        if isinstance(unit, dict) and "id" in unit and ("based_on" in unit or {"life", "radius"} <= set(unit))
    }
    named = _words([data.get(key) for key in ("units", "groups", "score", "buttons")]) - set(defined)
    more = {name: unit for name, unit in common_file("more_units").data.items() if name in named}
    return common_file("units").data | more


def _check_new_names(document: Document, data: dict[str, Any]) -> None:
    """An entry that lacks the first key of a new one was probably meant to change an old one."""
    for section, needed, others in (("units", "id", common_file("more_units").data), ("groups", "unit", {})):
        entries = data.get(section) if isinstance(data.get(section), dict) else None
        known = [name for name, entry in (entries or {}).items() if _look_up(entry, (needed,))]
        for name, entry in (entries or {}).items():
            if isinstance(entry, dict) and not {needed, "based_on"} & set(entry):
                what, hint = section.removesuffix("s"), suggest(name, [*known, *others])
                if hint.endswith("?"):
                    problem = f"there is no such {what} to change, and a new one needs '{needed}'.{hint}"
                    raise _refusal(document, (section, name), problem)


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
