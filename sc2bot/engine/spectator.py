"""One game as a spectator sees it."""

import numpy as np

from sc2bot.engine.games import Games
from sc2bot.engine.rules import REFINERY
from sc2bot.engine.state import MAX_UNITS, TAG_SHIFT
from sc2bot.interface import DEATH, NEUTRAL, SPECTATED_UNIT, Snapshot


def living(games: Games, game: int) -> np.ndarray:
    """A copy of the units (UNIT) that are on the map, in the order of `snapshot(...).units`."""
    units = games.units[game, : games.state["top"][game]]
    return units[units["alive"] & ~units["hidden"]]


def covered_geysers(games: Games, game: int) -> np.ndarray:
    """A copy of the geysers (UNIT) under refineries, each with the gas that its refinery holds for it."""
    units = games.units[game, : games.state["top"][game]]
    refineries = units[units["alive"] & (units["role"] == REFINERY) & (units["rally_target"] != 0)]
    geysers = games.units[game, (refineries["rally_target"] >> TAG_SHIFT) % MAX_UNITS]
    geysers["contents"] = refineries["contents"]
    return geysers


def describe(games: Games, units: np.ndarray) -> np.ndarray:
    """UNIT as SPECTATED_UNIT."""
    types = games.rules["types"][0]
    shown = np.zeros(len(units), SPECTATED_UNIT)
    for name in ("tag", "unit_type", "alliance", "x", "y", "selected", "visible", "contents", "carrying"):
        shown[name] = units[name]
    shown["radius"] = types["shown_radius"][units["kind"]]
    shown["facing"] = np.arctan2(units["heading_y"], units["heading_x"]) % (2 * np.pi)
    shown["health"] = units["life"]
    shown["health_max"] = types["life"][units["kind"]]
    shown["shields"], shown["shields_max"] = units["shields"], types["shields"][units["kind"]]
    shown["is_structure"] = types["width"][units["kind"]] > 0
    built = units["progress"] / types["build_loops"][units["kind"]]
    shown["build_progress"] = np.where(units["finished"], 1.0, built)
    shown["target_tag"] = units["foe"]
    shown["weapon_cooldown"] = np.maximum(units["cooldown"], 0)
    if units["training"].any():
        products = types[units["products"][:, 0]]
        shown["queue_length"] = units["training"]
        shown["product"] = products["unit_type"] * (units["training"] > 0)
        shown["product_progress"] = units["progress"] / products["build_loops"] * (units["training"] > 0)
    return shown


def snapshot(games: Games, game: int) -> Snapshot:
    now = games.state[game]
    events = now["events"][: now["event_count"]]
    deaths = events[events["killed"] & (events["alliance"] != NEUTRAL)]
    return Snapshot(
        loop=int(now["loop"]),
        score=int(now["score"]),
        camera=(float(now["camera_x"]), float(now["camera_y"])),
        playable=games.map.bounds,
        player=games.status(game)[1],
        units=describe(games, living(games, game)),
        type_names=games.map.type_names,
        visibility=now["visibility"].copy() if games.rules["fog"][0] else None,
        deaths=deaths[list(DEATH.names or ())].astype(DEATH),
        walls=games.rules["walls"][0] > 0 if games.map.walls else None,
        map_description=games.map.description,
    )
