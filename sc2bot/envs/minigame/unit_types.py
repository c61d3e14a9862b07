"""Looks up unit types by name: their ids in the unit_type layer, and their stats."""

from collections.abc import Sequence

import numpy as np

from sc2bot.backends.resource_types import ids_of_the_kind
from sc2bot.compat import enable_pysc2
from sc2bot.engine.maps import find_map, load_map
from sc2bot.engine.schema import UnitType
from sc2bot.errors import UserError, suggest
from sc2bot.interface import MINIGAMES

_LARGEST_ID = 2**15 - 1


def unit_type_id(name: str, map_name: str) -> int:
    """Return the type id for `name`: a number, a unit in the map file, or any pysc2 unit on a real map."""
    if name.isdecimal():
        if not 1 <= int(name) <= _LARGEST_ID:
            raise UserError(f"screen_layers: a unit type's id is from 1 to {_LARGEST_ID}; got {name}.")
        return int(name)
    ids = _map_file_type_ids(map_name) if find_map(map_name) else _pysc2_type_ids()
    for known, type_id in ids.items():
        if known.lower() == name.lower():
            return type_id
    raise UserError(f"screen_layers: {map_name} has no unit type '{name}'.{suggest(name, ids)}")


def unit_types(names: Sequence[str], map_name: str) -> dict[str, UnitType]:
    """Look up the types in the map's file. A map of the real game uses the common table of units."""
    known = load_map(map_name if find_map(map_name) else MINIGAMES[0]).units
    spellings = {name.lower(): name for name in known} | {name: name for name in known}
    types = {}
    for name in names:
        if not (spelled := spellings.get(name) or spellings.get(name.lower())):
            raise UserError(f"unit_types: {map_name} has no unit type '{name}'.{suggest(name, known)}")
        types[spelled] = known[spelled]
    return types


def ids_on_map(type_id: int, map_name: str) -> tuple[int, ...]:
    """Return all ids of a type. On a map of the real game, mineral fields and geysers have several."""
    return (type_id,) if find_map(map_name) else tuple(ids_of_the_kind(type_id))


def kinds_by_id(types: Sequence[UnitType], map_name: str) -> np.ndarray:
    """Return a table from type id to the type's index in `types`. Any other id gets `len(types)`."""
    kinds = np.full(_LARGEST_ID + 1, len(types), np.int64)
    for kind, each in enumerate(types):
        kinds[list(ids_on_map(each.id, map_name))] = kind
    return kinds


def _map_file_type_ids(map_name: str) -> dict[str, int]:
    return {name: type_id for type_id, name in load_map(map_name).type_names.items()}


def _pysc2_type_ids() -> dict[str, int]:
    enable_pysc2()
    from pysc2.lib import units

    races = (units.Neutral, units.Protoss, units.Terran, units.Zerg)
    return {unit.name: unit.value for race in races for unit in race}
