"""What the default agent sees and may do on a map, worked out from what is on it."""

import math
from typing import Any

from sc2bot.engine.abilities import ABILITIES, MAKERS, ROW_BY_NAME
from sc2bot.engine.maps import GameMap
from sc2bot.envs.minigame.shaping import default_shaping, wants_damage, wants_refinery
from sc2bot.interface import CAMERA_WIDTH, MAP_SIDE
from sc2bot.settings.env import MAX_PLANES

_RESOLUTION = 64  # a Marine is two pixels wide, so a click can single it out
_MINIMAP_RESOLUTION = 32
_LONGEST_LIST = 32
_COUNTERS = ["minerals", "vespene", "food_used", "food_left", "food_workers", "idle_worker_count"]
_LOWER, _RAISE = "Morph_SupplyDepot_Lower", "Morph_SupplyDepot_Raise"
_IDLE_MARGIN = 2  # cells at the playable area's edge that may be out of view, if nothing is ever there

# A map of the real game has no file to read. It gets what any fight needs, and no reward but its score.
_FIGHT = ["no_op", "select_army", "select_point", "select_rect 4", "Attack_screen", "Move_screen"]
FOR_ANY_MAP = {"functions": _FIGHT, "unit_list": _LONGEST_LIST, "damage_reward": 0.0, "mining_reward": 0.0}


def default_settings(game_map: GameMap) -> dict[str, Any]:
    """Return the map's default settings, as EnvSettings keys."""
    groups = [group for group in game_map.groups.values() if group.appears]
    sides = [side for side in ("own", "enemy", "neutral") if any(group.owner == side for group in groups)]
    own = game_map.types_of("own")
    own_roles = {game_map.units[name].role for name in own}
    own_groups = [group for group in groups if group.owner == "own"]
    economy, orders = _economy_functions(game_map), _orders(game_map)
    morphs = _morphs(game_map) if _LOWER in orders or _RAISE in orders else []
    types = list(dict.fromkeys([*own, *(group.unit for group in groups), *morphs]))
    army = sum(group.size + group.refill for group in own_groups if game_map.units[group.unit].walks)
    targeted_orders = [button for button in ("Attack", "Move", "Smart") if button in orders]
    window = playable_window(game_map)
    has_shields = any(game_map.units[name].shields for name in types)
    planes = {"health": game_map.has_enemies, "shields": has_shields, "pathable": bool(game_map.walls)}

    offered = {
        "no_op": True,
        "select_army": targeted_orders and "fighter" in own_roles,
        "select_point": army > 1 or own_roles != {"fighter"},
        "select_point select_all_type": any(name.startswith("Train_") for name in economy),
        "select_rect 4": targeted_orders and (army > 2 or economy),
        "select_idle_worker select_all": "worker" in own_roles,
        **{_function_name(button): True for button in orders},
        **{f"{button}_minimap": window is None for button in targeted_orders[:1]},
        "move_camera": window is None and _camera_moves(game_map),
    }
    settings: dict[str, Any] = {
        "screen_resolution": _RESOLUTION,
        "screen_window": window,
        "screen_layers": [*sides, "selected", *filter(planes.get, planes)],
        "counters": _COUNTERS if economy else [],
        "unit_list": _LONGEST_LIST if economy else _list_length(game_map, window is not None),
        "unit_types": types[:MAX_PLANES],
        "functions": [name for name, is_offered in offered.items() if is_offered] + economy,
    }
    if window is None:
        is_all_selected = not economy and all(group.selected for group in own_groups)
        overview = [side for side in sides if side != "own" or not is_all_selected]
        overview += ["unseen"] * game_map.fog + ["pathable"] * bool(game_map.walls) + ["selected"]
        x0, y0, x1, y1 = game_map.bounds
        # Crop the minimap, or ground that nobody can walk on would always count as unseen.
        playable = [math.floor(x0), math.floor(MAP_SIDE - y1), math.ceil(x1), math.ceil(MAP_SIDE - y0)]
        settings |= {
            # Ground that the camera cannot show is clicked on the minimap alone, which then needs every cell.
            "minimap_resolution": MAP_SIDE if _out_of_view(game_map) else _MINIMAP_RESOLUTION,
            "minimap_window": playable,
            "minimap_layers": overview,
        }
    return settings | default_shaping(game_map)


def playable_window(game_map: GameMap) -> list[int] | None:
    """The playable area on the screen, if the camera is fixed and shows all that can happen."""
    (x, _), (y, _) = game_map.camera.limits
    half = CAMERA_WIDTH / 2
    # If all units start in view and none is an enemy, no unit needs to walk to the very edge.
    stays_in_view = not game_map.has_enemies and all(
        group.at and all(max(abs(px - x), abs(py - y)) < half for px, py in (*group.at, *group.or_at))
        for group in game_map.groups.values()
        if group.appears
    )
    if _camera_moves(game_map) or _out_of_view(game_map) > _IDLE_MARGIN * stays_in_view:
        return None
    x0, y0, x1, y1 = game_map.bounds
    left, top, right, bottom = (round(edge + half, 6) for edge in (x0 - x, y - y1, x1 - x, y - y0))
    edges = math.floor(left), math.floor(top), math.ceil(right), math.ceil(bottom)
    return [min(max(edge, 0), CAMERA_WIDTH) for edge in edges]


def _camera_moves(game_map: GameMap) -> bool:
    return any(round(high - low, 6) for low, high in game_map.camera.limits)


def _out_of_view(game_map: GameMap) -> float:
    """The width of the widest strip of the playable area that the camera can never show."""
    (left, right), (bottom, top) = game_map.camera.limits
    x0, y0, x1, y1 = game_map.bounds
    return max(round(max(left - x0, bottom - y0, x1 - right, y1 - top) - CAMERA_WIDTH / 2, 6), 0)


def _function_name(button: str) -> str:
    return ABILITIES[ROW_BY_NAME[button]].function_name


def _morphs(game_map: GameMap) -> list[str]:
    """Both forms of each structure of the agent's that can be lowered."""
    own = set(game_map.types_of("own"))
    return [name for forms in game_map.raised_forms.items() if own.intersection(forms) for name in forms]


def _orders(game_map: GameMap) -> list[str]:
    """List the combat and movement commands that the agent's units have and that are useful on this map."""
    units = game_map.units
    cards = {name: game_map.commands(name) for name in [*game_map.types_of("own"), *_morphs(game_map)]}
    placed = {group.unit for group in game_map.groups.values() if group.appears}
    fights = game_map.has_enemies
    # Moving is useful only if there is something to reach, flee from or find.
    walks = fights or game_map.fog or any(units[name].role in ("beacon", "pickup") for name in placed)
    # A right click does what a missing button would.
    needs_right_click = any(
        (walks and units[name].speed and "Move" not in card)
        or (wants_damage(game_map) and units[name].weapon and "Attack" not in card)
        or (_has_resources(game_map) and units[name].role == "worker" and "Harvest_Gather" not in card)
        for name, card in cards.items()
    )
    useful = {
        "Attack": fights,
        "Move": walks,
        "Smart": needs_right_click,
        "Effect_Repair": fights and any("mechanical" in units[name].attributes for name in cards),
        _LOWER: walks or game_map.walls or placed.intersection(_morphs(game_map)),
        _RAISE: fights,
    }
    return [button for button in useful if useful[button] and any(button in card for card in cards.values())]


def _has_resources(game_map: GameMap) -> bool:
    return any(game_map.units[name].role in ("minerals", "geyser") for name in game_map.types_of("neutral"))


def _economy_functions(game_map: GameMap) -> list[str]:
    """pysc2's functions for mining, training and building."""
    buttons = []
    for name in game_map.types_of("own"):
        card = game_map.commands(name) if _has_resources(game_map) else set()
        buttons += ["Harvest_Gather"] * ("Harvest_Gather" in card)
        for made in game_map.makes(name):
            if game_map.units[made].role != "refinery" or wants_refinery(game_map):
                buttons.append(MAKERS[made].name)
        buttons += ["Rally_Workers"] * ("Rally_Workers" in card)
    return list(dict.fromkeys(map(_function_name, buttons)))


def _list_length(game_map: GameMap, all_in_view: bool) -> int:
    """Size the unit list for the starting units and two own refills. Even empty entries cost time."""
    x0, y0, x1, y1 = game_map.bounds
    in_view = 1 if all_in_view else min(1, CAMERA_WIDTH**2 / ((x1 - x0) * (y1 - y0)))
    groups = game_map.groups.values()
    if any(group.every or group.grow for group in groups):
        return min(game_map.most_units, _LONGEST_LIST)
    own = sum(group.size + 2 * group.refill for group in groups if group.owner == "own")
    others = [group for group in groups if group.owner != "own"]
    most = max(sum(group.size for group in others), sum(group.refill for group in others))
    return min(max(own + math.ceil(most * in_view), 1), _LONGEST_LIST)
