"""Converts between pysc2's time steps and function calls, and the seam's Frames and CALL."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from sc2bot.backends.base import Frames, GameSpec
from sc2bot.compat import enable_pysc2
from sc2bot.interface import MINIMAP_LAYERS, NUM_FUNCTIONS, SCREEN_LAYERS

Row = dict[str, Any]  # one game's part of Frames, by field


def read_row(time_step: Any, spec: GameSpec) -> Row:
    """Every field but `ending`, which a time step does not tell."""
    observation, view = time_step.observation, spec.view
    available = np.zeros(NUM_FUNCTIONS, bool)
    available[observation["available_actions"]] = True
    row = {
        "available": available,
        "player": np.asarray(observation["player"]),
        "score": int(observation["score_cumulative"][0]),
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
    return row


def store_row(frames: Frames, game: int, row: Row) -> None:
    for name, value in row.items():
        getattr(frames, name)[game] = value


def function_call(call: Mapping[str, int]) -> Any:
    """pysc2's FunctionCall for the fields of one CALL."""
    enable_pysc2()
    from pysc2.lib import actions  # here, so that `doctor` can report a pysc2 that does not import

    function = actions.FUNCTIONS[call["function"]]
    return actions.FunctionCall(function.id, [_argument(kind.name, call) for kind in function.args])


def _argument(kind: str, call: Mapping[str, int]) -> list[int]:
    if kind in ("screen", "minimap"):
        return [call["x"], call["y"]]
    if kind == "screen2":
        return [call["x2"], call["y2"]]
    return [call["index"] if kind.endswith("_id") else call["mode"]]
