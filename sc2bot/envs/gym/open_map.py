"""From the arguments of `gymnasium.make` to a map's settings and its games."""

import os
import warnings
from typing import Any, NamedTuple

from sc2bot.datafiles import validate
from sc2bot.engine.maps import load_map
from sc2bot.envs.catalog import EnvName, default_task, find_env, open_map_task, spelled_out
from sc2bot.envs.gym.defaults import v0_settings
from sc2bot.envs.minigame.wrapper import MinigameTask
from sc2bot.errors import UserError
from sc2bot.settings.env import EnvSettings


class OpenMap(NamedTuple):
    name: EnvName
    settings: EnvSettings
    task: MinigameTask
    options: dict[str, Any]  # the keyword arguments given to `gymnasium.make`


def open_map(minigame: str | None, options: dict[str, Any], num_envs: int, spectated: bool) -> OpenMap:
    """Open a map's games. `minigame` is the minigame that the id names, or None for Map-v0."""
    env_id, options = f"sc2bot/{minigame or 'Map'}-v0", dict(options)
    if not isinstance(name := options.pop("map", minigame), str | os.PathLike):
        raise UserError(f"{env_id} needs map=, a minigame or the path of a map file; got {name!r:.60}.")
    env = find_env(name)
    if env.kind == "gymnasium":
        raise UserError(f"map must be a StarCraft II map, and {env.name} is a Gymnasium task.")
    stored = options.pop("settings", None)  # given by a trained player's make_env
    defaults = stored.model_dump() if stored else v0_settings(minigame) if minigame else _map_defaults(env)
    asked = defaults | options
    settings = validate(type(stored or EnvSettings()), asked | spelled_out(env, asked), lambda _: env_id)
    plays_other_map = minigame and not stored and env.name != minigame and env.kind != "installed_map"
    if plays_other_map and (missing := _missing(env, settings, options)):
        warnings.warn(
            f"{env_id} keeps its own planes and functions, which on {env.label} leave out "
            f"{' and '.join(missing)}. sc2bot/Map-v0 works them out from the map.",
            stacklevel=2,
        )
    return OpenMap(env, settings, open_map_task(env, settings, num_envs, spectated), options)


def _map_defaults(env: EnvName) -> dict[str, Any]:
    """Return the defaults that `train` uses, but without reward shaping, as in the other ids."""
    return default_task(env).data | {"damage_reward": 0, "mining_reward": 0}


def _missing(env: EnvName, settings: EnvSettings, chosen: dict[str, Any]) -> list[str]:
    """List what the map has but the default settings hide. Settings that the user chose are not checked."""
    groups = load_map(env.name).groups.values()
    missing = []
    if "screen_layers" not in chosen:
        hidden = (each for each in groups if {each.owner, each.unit}.isdisjoint(settings.screen_layers))
        missing += [f"the {each.owner} {each.unit}" for each in hidden]
    attacks = any(name.startswith("Attack_") for name in settings.functions)
    if "functions" not in chosen and not attacks and any(each.owner == "enemy" for each in groups):
        missing.append("any way to attack")
    return list(dict.fromkeys(missing))
