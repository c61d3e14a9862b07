"""Warns, before training, of a map or settings with which an agent cannot learn."""

from sc2bot.engine.map_checks import why_it_cannot_score
from sc2bot.engine.maps import load_map
from sc2bot.errors import warn
from sc2bot.runs.config import Config

_NOT_ORDERS = ("no_op", "move_camera", "select_")
# The other ways to select only narrow or recall a selection.
_FIRST_SELECTIONS = ("select_army", "select_point", "select_rect", "select_idle_worker")


def check_settings(config: Config) -> None:
    if config.env.kind in ("minigame", "map_file"):
        _check_score(config)
        _check_orders(config)


def _check_score(config: Config) -> None:
    game_map = load_map(config.env.name)
    if reason := why_it_cannot_score(game_map):
        warn(f"{game_map.name} cannot score above 0: {reason}.")


def _check_orders(config: Config) -> None:
    names = config.env_settings.functions
    selected = any(group.selected for group in load_map(config.env.name).groups.values())
    if all(name.startswith(_NOT_ORDERS) for name in names):
        warn("No unit can ever be given an order: --functions lists none, such as Move_screen.")
    elif not (selected or any(name.startswith(_FIRST_SELECTIONS) for name in names)):
        warn(
            f"No unit can ever be given an order: {config.env.label} starts with none selected, and no "
            "function selects one. Add select_army or select_point to --functions."
        )
