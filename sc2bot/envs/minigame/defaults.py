"""What the default agent sees and may do on a map, worked out from what is on it."""

import math
from typing import Any

from sc2bot.engine.abilities import ABILITIES, MAKERS, ROW_BY_NAME
from sc2bot.engine.maps import GameMap
from sc2bot.interface import CAMERA_WIDTH
from sc2bot.settings.env import MAP_SIDE, MAX_PLANES

_RESOLUTION = 64  # a Marine is two pixels wide, so a click can single it out
_MINIMAP_RESOLUTION = 32
_LONGEST_LIST = 32
_COUNTERS = ["minerals", "vespene", "food_used", "food_left", "food_workers", "idle_worker_count"]
# Scores count kills and Marines made, long after the shots and the mining that led to them.
_SHAPING = {"damage_reward": 0.03, "mining_reward": 0.01}

# A map of the real game has no file to read, so it gets what any fight needs.
_FIGHT = ["no_op", "select_army", "select_point", "select_rect 4", "Attack_screen", "Move_screen"]
FOR_ANY_MAP = {"functions": _FIGHT, "unit_list": _LONGEST_LIST} | _SHAPING


def default_settings(game_map: GameMap) -> dict[str, Any]:
    """EnvSettings keys."""
    groups = [group for group in game_map.groups.values() if group.appears]
    sides = [side for side in ("own", "enemy", "neutral") if any(group.owner == side for group in groups)]
    own = game_map.types_of("own")
    commands = _economy_functions(game_map, own)
    types = list(dict.fromkeys([*own, *(group.unit for group in groups)]))
    roles = {game_map.units[name].role for name in types}
    own_roles = {game_map.units[name].role for name in own}
    army = sum(group.size + group.refill for group in groups if group.owner == "own")
    fights, has_economy = "enemy" in sides, bool(own_roles - {"fighter"})
    # With nothing to reach, flee or find, a walk has no meaning.
    walks = fights or game_map.fog or bool(roles & {"beacon", "pickup"})
    window = playable_window(game_map)
    has_shields = any(game_map.units[name].shields for name in types)
    planes = {"health": fights, "shields": has_shields, "pathable": bool(game_map.walls)}

    offered = {
        "no_op": True,
        "select_army": walks and "fighter" in own_roles,
        "select_point": army > 1 or has_economy,
        "select_point select_all_type": any(name.startswith("Train_") for name in commands),
        "select_rect 4": walks and (army > 2 or has_economy),
        "select_idle_worker select_all": "worker" in own_roles,
        "Attack_screen": fights,
        "Move_screen": walks,
        "Attack_minimap" if fights else "Move_minimap": walks and window is None,
        "move_camera": window is None,
    }
    settings: dict[str, Any] = {
        "screen_resolution": _RESOLUTION,
        "screen_window": window,
        "screen_layers": [*sides, "selected", *filter(planes.get, planes)],
        "counters": _COUNTERS if has_economy else [],
        "unit_list": _LONGEST_LIST if commands else _list_length(game_map, window is not None),
        "unit_types": types[:MAX_PLANES],
        "functions": [name for name, is_offered in offered.items() if is_offered] + commands,
    }
    if window is None:
        overview = [side for side in sides if side != "own"] + ["unseen"] * game_map.fog + ["selected"]
        x0, y0, x1, y1 = game_map.bounds
        # Cropped, or the ground that nobody can walk on would count as still unseen.
        playable = [math.floor(x0), math.floor(MAP_SIDE - y1), math.ceil(x1), math.ceil(MAP_SIDE - y0)]
        settings |= {
            "minimap_resolution": _MINIMAP_RESOLUTION,
            "minimap_window": playable,
            "minimap_layers": overview,
        }
    return settings | _SHAPING


def playable_window(game_map: GameMap) -> list[int] | None:
    """The playable area on the screen, if the camera is fixed and misses at most two cells a side."""
    (x, last_x), (y, last_y) = game_map.camera.limits
    x0, y0, x1, y1 = game_map.bounds
    half = CAMERA_WIDTH / 2
    edges = (
        math.floor(x0 - x + half),
        math.floor(y - y1 + half),
        math.ceil(x1 - x + half),
        math.ceil(y - y0 + half),
    )
    if (x, y) != (last_x, last_y) or min(edges) < -2 or max(edges) > CAMERA_WIDTH + 2:
        return None
    return [min(max(edge, 0), CAMERA_WIDTH) for edge in edges]


def _economy_functions(game_map: GameMap, own: list[str]) -> list[str]:
    """pysc2's functions for mining, training and building with those types."""
    commands = []
    for name in own:
        unit = game_map.units[name]
        buttons = ["Harvest_Gather"] * (unit.role == "worker")
        buttons += [MAKERS[made].name for made in game_map.makes(name)]
        buttons += ["Rally_Workers"] * (unit.role == "base")
        kept = [button for button in buttons if button in game_map.buttons.get(name, buttons)]
        commands += [ABILITIES[ROW_BY_NAME[button]].function_name for button in kept]
    return list(dict.fromkeys(commands))


def _list_length(game_map: GameMap, all_in_view: bool) -> int:
    """Room for the first units and two waves of the agent's. Entries cost time, used or not."""
    x0, y0, x1, y1 = game_map.bounds
    in_view = 1 if all_in_view else min(1, CAMERA_WIDTH**2 / ((x1 - x0) * (y1 - y0)))
    groups = game_map.groups.values()
    if any(group.every or group.grow for group in groups):
        return min(game_map.most_units, _LONGEST_LIST)
    own = sum(group.size + 2 * group.refill for group in groups if group.owner == "own")
    others = [group for group in groups if group.owner != "own"]
    most = max(sum(group.size for group in others), sum(group.refill for group in others))
    return min(max(own + math.ceil(most * in_view), 1), _LONGEST_LIST)
