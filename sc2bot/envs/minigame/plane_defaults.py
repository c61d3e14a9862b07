"""A default observation and action set for a user's map file, worked out from what is on the map."""

from typing import Any

from sc2bot.engine.maps import GameMap, load_map
from sc2bot.envs.minigame.defaults import playable_window
from sc2bot.interface import CAMERA_WIDTH
from sc2bot.settings.features import SCREEN_PLANES

_RESOLUTION = CAMERA_WIDTH  # one pixel a world cell
_MAX_TYPE_PLANES = 12
_BASE_COUNTERS = ["minerals", "food_used", "food_left", "food_workers", "idle_worker_count", "game_loop"]
_BUILDINGS = ("SupplyDepot", "Barracks", "Refinery", "CommandCenter")


def fits_its_base(game_map: GameMap) -> bool:
    """Whether the config of the minigame that it is based on shows all of it, and can play it."""
    if game_map.based_on is None:
        return False
    base = load_map(game_map.based_on)
    same = all(
        getattr(game_map, key) == getattr(base, key) for key in ("playable", "camera", "fog", "buttons")
    )
    return same and _cast(game_map) == _cast(base) and game_map.score.made.keys() <= base.score.made.keys()


def derived_settings(game_map: GameMap) -> dict[str, Any]:
    """EnvSettings keys."""
    groups = [group for group in game_map.groups.values() if group.size or group.refill]
    own = [game_map.units[group.unit] for group in groups if group.owner == "own"]
    sides = [side for side in ("own", "enemy", "neutral") if any(group.owner == side for group in groups)]
    has_enemies = "enemy" in sides
    has_base = any(unit.role != "fighter" for unit in own)

    # A side's plane is enough until that side has two kinds of unit.
    kinds = [list(dict.fromkeys(group.unit for group in groups if group.owner == side)) for side in sides]
    types = [name for names in kinds if len(names) > 1 for name in names]
    functions = ["no_op", "select_army", "select_point", "Move_screen"]
    functions += ["Attack_screen"] if has_enemies else []
    settings: dict[str, Any] = {"screen_resolution": _RESOLUTION}
    if has_base:
        buildings = [name for name in _BUILDINGS if _has_button(game_map, "SCV", f"Build_{name}")]
        types += buildings
        functions += ["select_idle_worker", "Train_SCV_quick", "Train_Marine_quick", "Harvest_Gather_screen"]
        functions += [f"Build_{name}_screen" for name in buildings]
        settings["counters"] = _BASE_COUNTERS

    window = playable_window(game_map)
    if window:
        settings["screen_window"] = window
    else:
        fog = ["visibility"] if game_map.fog else []
        settings |= {"minimap_resolution": _RESOLUTION, "minimap_layers": [*sides, *fog, "camera"]}
        functions += ["Attack_minimap" if has_enemies else "Move_minimap", "move_camera"]
    planes = [*sides, "selected"] + ["health"] * has_enemies + ["visibility"] * game_map.fog
    planes += [type_plane(game_map, name) for name in dict.fromkeys(types)][:_MAX_TYPE_PLANES]
    return settings | {"screen_layers": planes, "functions": functions}


def _cast(game_map: GameMap) -> set[tuple[str, str, bool]]:
    return {(group.unit, group.owner, group.selected) for group in game_map.groups.values()}


def _has_button(game_map: GameMap, unit: str, button: str) -> bool:
    return unit not in game_map.buttons or button in game_map.buttons[unit]


def type_plane(game_map: GameMap, name: str) -> str:
    """The unit's name where the settings would read it as one, and otherwise its id."""
    is_plain = name[:1].isupper() and name.lower() not in SCREEN_PLANES and len(name) <= 80
    return name if is_plain else str(game_map.units[name].id)
