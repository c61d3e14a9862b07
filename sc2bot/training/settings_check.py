"""Warns, before training, of a map or settings with which an agent cannot learn."""

import contextlib

from sc2bot.backends.functions import parse_function
from sc2bot.engine.map_checks import why_it_cannot_score
from sc2bot.engine.maps import load_map
from sc2bot.envs.catalog import open_task
from sc2bot.errors import warn
from sc2bot.runs.config import Config

_SAMPLED_GAMES = 8
_NOT_ORDERS = ("no_op", "move_camera", "select_")
# The other ways to select only narrow or recall a selection.
_FIRST_SELECTIONS = ("select_army", "select_point", "select_rect", "select_idle_worker")


def check_settings(config: Config) -> None:
    if config.env.kind in ("minigame", "map_file"):
        _check_score(config)
        _check_orders(config)
        _check_points(config)


def _check_score(config: Config) -> None:
    game_map = load_map(config.env.name)
    if reason := why_it_cannot_score(game_map):
        warn(f"{game_map.name} cannot score above 0: {reason}.")


def _check_orders(config: Config) -> None:
    names = [parse_function(name).name for name in config.env_settings.functions]
    selected = any(group.selected for group in load_map(config.env.name).groups.values())
    if all(name.startswith(_NOT_ORDERS) for name in names):
        warn("No unit can ever be given an order: --functions lists none, such as Move_screen.")
    elif not (selected or any(name.startswith(_FIRST_SELECTIONS) for name in names)):
        warn(
            f"No unit can ever be given an order: {config.env.label} starts with none selected, and no "
            "function selects one. Add select_army or select_point to --functions."
        )


def _check_points(config: Config) -> None:
    settings = config.agent_settings
    layers = (*settings.trunk, *settings.map_head, *settings.other_head, *settings.value_head)
    counts = [layer.count for layer in layers if layer.kind == "points" and layer.count]
    if not counts or "network" in config.own_code:
        return
    on_engine = config.env_settings.model_copy(update={"backend": "builtin"})
    with contextlib.closing(open_task(config.env, on_engine, _SAMPLED_GAMES)) as task:
        lit = int(task.reset(0)["screen"].any(axis=-1).sum(axis=(1, 2)).max())
    if lit > min(counts):
        warn(
            f"The points layer keeps {min(counts)} cells, but an episode starts with up to {lit} lit, so the "
            "agent cannot see some units. Raise the layer's count, or lower --screen_resolution."
        )
