"""Converts between pysc2's time steps and function calls, and a backend's Frames and CALL."""

import functools
from collections.abc import Mapping
from typing import Any

import numpy as np

from sc2bot.backends import base
from sc2bot.backends.base import UNIT_COLUMNS, Frames, GameSpec
from sc2bot.compat import enable_pysc2
from sc2bot.interface import MINIMAP_LAYERS, NUM_FUNCTIONS, SCREEN_LAYERS

Row = dict[str, Any]  # one game's part of Frames, by field

_ORDER_KINDS = {"Attack": base.ATTACKS, "Harvest": base.HARVESTS, "Build": base.BUILDS}
_VISIBLE = 1  # of display_type


def read_row(time_step: Any, spec: GameSpec) -> Row:
    """Read every field of Frames except `ending`, which a time step does not tell."""
    observation, view = time_step.observation, spec.view
    available = np.zeros(NUM_FUNCTIONS, bool)
    available[observation["available_actions"]] = True
    score, damage = observation["score_cumulative"], observation["score_by_vital"]["total_damage_dealt"]
    row = {
        "available": available,
        "player": np.asarray(observation["player"]),
        "score": int(score["score"]),
        "collected": int(score["collected_minerals"] + score["collected_vespene"]),
        "damage_dealt": int(damage["life"] + damage["shields"]),
        "reward": float(time_step.reward),
        "loop": int(observation["game_loop"][0]),
    }
    for name, wanted, sent in (
        ("screen", view.screen_layers, SCREEN_LAYERS),
        ("minimap", view.minimap_layers, MINIMAP_LAYERS),
    ):
        if wanted:
            layers = np.asarray(observation[f"feature_{name}"])
            row[name] = layers[[sent.index(layer) for layer in wanted]].astype(np.int16)
    if spec.feature_units:
        units = _read_units(observation["feature_units"], *view.screen_size)
        row |= {"units": units, "unit_count": len(units)}
    return row


def store_row(frames: Frames, game: int, row: Row) -> None:
    for name, value in row.items():
        getattr(frames, name)[(game, slice(len(value))) if name == "units" else game] = value


def function_call(call: Mapping[str, int]) -> Any:
    """pysc2's FunctionCall for the fields of one CALL."""
    actions = _pysc2_lib().actions
    function = actions.FUNCTIONS[call["function"]]
    return actions.FunctionCall(function.id, [_argument(kind.name, call) for kind in function.args])


def _argument(kind: str, call: Mapping[str, int]) -> list[int]:
    if kind in ("screen", "minimap"):
        return [call["x"], call["y"]]
    if kind == "screen2":
        return [call["x2"], call["y2"]]
    return [call["index"] if kind.endswith("_id") else call["mode"]]


def _read_units(feature_units: Any, width: int, height: int) -> np.ndarray:
    """The units in sight whose centre is on the screen. The game also lists some beyond its edge."""
    names = _pysc2_lib().features.FeatureUnit
    table = np.asarray(feature_units).reshape(-1, len(names))
    columns = {name.name: table[:, name] for name in names}
    # pysc2 scales y as if the camera were square, so on any other screen its y misses the unit.
    columns["y"] = np.floor((columns["y"] + 0.5 - height / 2) * (width / height) + height / 2)
    columns["order"] = np.where(columns["order_length"], _order_kinds()[columns["order_id_0"]], base.NO_ORDER)
    x, y = columns["x"], columns["y"]
    kept = (columns["display_type"] == _VISIBLE) & (x >= 0) & (x < width) & (y >= 0) & (y < height)
    units = np.stack([columns[name] for name in UNIT_COLUMNS], axis=1).astype(np.int32)[kept]
    # The game's own order changes from step to step.
    return units[np.lexsort([*units.T[::-1], x[kept], y[kept]])][: base.MAX_FEATURE_UNITS]


@functools.cache
def _order_kinds() -> np.ndarray:
    """Return the kind of each order, indexed by raw function id, which is how pysc2 names orders."""
    functions = _pysc2_lib().actions.RAW_FUNCTIONS
    return np.array([_ORDER_KINDS.get(each.name.partition("_")[0], base.OTHER_ORDER) for each in functions])


def _pysc2_lib() -> Any:
    """Import pysc2.lib late, so that `doctor` can report a pysc2 that does not import."""
    enable_pysc2()
    import pysc2.lib.actions
    import pysc2.lib.features

    return pysc2.lib
