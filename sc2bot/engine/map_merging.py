"""Lays a map file's keys over those of its bases, and over the tables of units."""

import functools
from collections.abc import Collection, Sequence
from typing import Any

from sc2bot import datafiles
from sc2bot.datafiles import Document, KeyPath
from sc2bot.errors import UserError, suggest

# A key that a map writes in a group, and those of the base's group that cannot stand beside it.
_PLACES = ("region", "or_region", "keep_away", "layout")
_DISPLACES = {"at": (*_PLACES, "regroup"), **dict.fromkeys(_PLACES, ("at", "or_at"))}


@functools.cache
def common_file(name: str) -> Document:
    """The table of "units" or "more_units", or the engine's "constants"."""
    return datafiles.read_yaml(datafiles.shipped("maps") / "common" / f"{name}.yaml")


def refusal(document: Document, key: KeyPath, problem: str) -> UserError:
    return UserError(f"{document.where(key)}: {'.'.join(map(str, key))}: {problem}")


def merged(chain: Sequence[Document]) -> dict[str, Any]:
    """The keys of the first map, where each map is based on the next. Faults are put down to the first."""
    layers = [written(each) for each in reversed(chain)]
    data: dict[str, Any] = {}
    for layer in layers:
        data = _on_base(data, layer)
    # A null must meet the table's figure too, so the units are merged anew, from the table up.
    table = {"units": _table_for(data, [layer.get("units") for layer in layers])}
    for layer in layers:
        table = _merge(table, {"units": layer["units"]} if "units" in layer else {})
    data = {key: value for key, value in data.items() if key != "units"} | table
    _check_new_names(chain[0], data)
    if isinstance(data.get("units"), dict):
        data["units"] = _with_unit_bases(data["units"], chain[0])
    return data


def written(document: Document) -> dict[str, Any]:
    """Its keys, less those that were left empty."""
    return _without_empty(document.data, (), set(document.empty))


def _without_empty(data: Any, path: KeyPath, empty: Collection[KeyPath]) -> Any:
    """A key with nothing after it says nothing, and neither does a key that holds only such keys."""
    if not isinstance(data, dict | list):
        return data
    kept = {}
    for key, value in data.items() if isinstance(data, dict) else enumerate(data):
        inner = _without_empty(value, (*path, key), empty)
        if (*path, key) not in empty and (inner or not value):
            kept[key] = inner
    return kept if isinstance(data, dict) else list(kept.values())


def _merge(base: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    """Mappings are merged key by key; any other value replaces the base's, and null removes it."""
    result = dict(base)
    for key, value in changes.items():
        # A unit that is based on another keeps the null, to remove that one's figure as well.
        if value is None and key in base and ("based_on" not in base or key == "based_on"):
            del result[key]
        elif isinstance(value, dict) and isinstance(base.get(key), dict):
            result[key] = _merge(base[key], value)
        else:
            result[key] = value
    return result


def _on_base(base: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    outdated = {"description", *(("minimap_area", "camera") if _moves_the_edges(base, changes) else ())}
    inherited = {key: value for key, value in base.items() if key not in outdated}
    if "camera" in inherited and _look_up(changes, ("camera", "start")):
        # A span of no length locks the camera at the base's start, which no longer holds.
        camera = inherited["camera"].items()
        inherited["camera"] = {key: span for key, span in camera if span and span[0] != span[1]}
    if "groups" in base:
        inherited["groups"] = dict(base["groups"])
        for name, group in base["groups"].items():
            if isinstance(keys := _look_up(changes, ("groups", name)), dict):
                inherited["groups"][name] = _fit_for(keys, group)
    needless = {"based_on", *(key for key in outdated & base.keys() if changes.get(key) is None)}
    return _merge(inherited, {key: value for key, value in changes.items() if key not in needless})


def _moves_the_edges(base: dict[str, Any], changes: dict[str, Any]) -> bool:
    return _merge(base, {"playable": changes.get("playable", {})}).get("playable") != base.get("playable")


def _look_up(data: Any, key: KeyPath) -> Any:
    for part in key:
        data = data.get(part) if isinstance(data, dict) else None
    return data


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


def _table_for(data: dict[str, Any], unit_layers: Sequence[Any]) -> dict[str, Any]:
    """The minigames' units, and those others that the map names and does not define for itself."""
    defined = {
        name: unit["id"]
        for units in unit_layers
        for name, unit in (units.items() if isinstance(units, dict) else ())
        if isinstance(unit, dict) and "id" in unit and ("based_on" in unit or {"life", "radius"} <= set(unit))
    }
    named = _words([*unit_layers, *(data.get(key) for key in ("groups", "score", "buttons"))]) - set(defined)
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
                    raise refusal(document, (section, name), problem)


def _with_unit_bases(units: dict[str, Any], document: Document) -> dict[str, Any]:
    for name in common_file("units").data:
        if name not in units:
            raise refusal(document, ("units", name), "a shipped unit can be changed, but not removed.")
    resolved: dict[str, Any] = {}
    for name, unit in units.items():
        base = unit.get("based_on") if isinstance(unit, dict) else None
        if base is not None and not isinstance(resolved.get(str(base)), dict):
            problem = f"expected a unit defined before this one; got {base!r:.60}."
            raise refusal(document, ("units", name, "based_on"), problem + suggest(str(base), resolved))
        if base is not None:
            figures = {key: value for key, value in resolved[str(base)].items() if key != "based_on"}
            # A lowered form belongs to one structure, so it is not inherited.
            unit = _merge(figures | {"lowers_to": None}, unit)
        resolved[name] = unit
    return resolved
