"""Expands the wildcards `functions: all` and `unit_type` for a map, so that a run stores the full lists."""

from collections.abc import Mapping
from typing import Any

from sc2bot.engine.abilities import ABILITIES
from sc2bot.engine.maps import GameMap, load_map
from sc2bot.engine.packing import pack_rules
from sc2bot.settings.env import WILDCARDS, with_wildcards
from sc2bot.settings.features import SCREEN_PLANES


def spelled_out(map_name: str, settings: Mapping[str, Any]) -> dict[str, Any]:
    """Return the expanded list for each setting that contains a wildcard."""
    changed: dict[str, Any] = {}
    for key, listed in with_wildcards(settings).items():
        words = [str(each).lower() for each in listed]
        names_for = _functions if key == "functions" else _planes
        names = [name for name in names_for(load_map(map_name)) if name.lower() not in words]
        at = words.index(WILDCARDS[key])
        changed[key] = [*listed[:at], *names, *listed[at + 1 :]]
    return changed


def _own_types(game_map: GameMap) -> list[str]:
    """List the unit types that the agent starts with or can make, and their lowered forms."""
    types = game_map.types_of("own")
    return list(dict.fromkeys([*types, *filter(None, (game_map.units[name].lowers_to for name in types))]))


def _planes(game_map: GameMap) -> list[str]:
    types = dict.fromkeys([*_own_types(game_map), *(group.unit for group in game_map.groups.values())])
    return [_type_plane(game_map, name) for name in types]


def _type_plane(game_map: GameMap, name: str) -> str:
    """Return the unit's name if screen_layers would read it as a unit type, and otherwise its id."""
    is_plain = name[:1].isupper() and name.lower() not in SCREEN_PLANES and len(name) <= 80
    return name if is_plain else str(game_map.units[name].id)


def _functions(game_map: GameMap) -> list[str]:
    rules, own = pack_rules(game_map, disable_fog=False)[0], _own_types(game_map)
    buttons = 0
    for name in own:
        buttons |= int(rules["types"][list(game_map.units).index(name)]["buttons"])
    abilities = [each for row, each in enumerate(ABILITIES) if buttons & int(rules["buttons"][row])]
    roles = {game_map.units[name].role for name in own}
    offered = {
        "select_army": "fighter" in roles,
        "select_idle_worker": "worker" in roles,
        "build_queue": any(each.kind == "train" for each in abilities),
        "Effect_Repair_autocast": any(each.name == "Effect_Repair" for each in abilities),
    }
    return [
        *("no_op", "move_camera", "select_point", "select_rect", "select_unit"),
        *("select_control_group", "select_control_group set 0"),
        *(name for name, is_offered in offered.items() if is_offered),
        *(each.function_name for each in abilities),
        *(f"{each.name}_minimap" for each in abilities if len(each.functions) > 1),
    ]
