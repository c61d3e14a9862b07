"""The tasks that a user can name, and the defaults of the maps among them. Cheap to import."""

import os
import re
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

import gymnasium

from sc2bot.datafiles import Document
from sc2bot.errors import UserError, suggest
from sc2bot.interface import CAMERA_WIDTH, MAP_SUFFIXES, MINIGAME_IDS, MINIGAMES
from sc2bot.settings.env import WILDCARDS, EnvSettings, with_wildcards

if TYPE_CHECKING:
    from sc2bot.envs.minigame.wrapper import MinigameTask

MAX_ENVS = 4096
_MAX_NAME_LENGTH = 4096
_MAX_LABEL_LENGTH = 60
_ON_EVERY_MAP = {"grid_resolution": CAMERA_WIDTH, "click_masks": True, "history": True}


class EnvName(NamedTuple):
    kind: Literal["minigame", "map_file", "installed_map", "gymnasium"]
    name: str  # canonical, or an absolute path; find_env gives the same EnvName for it
    label: str  # short, and safe as a folder name


def find_env(name: str | os.PathLike[str]) -> EnvName:
    """A minigame in any letter case, a map file, a map of the installed game, or a Gymnasium id."""
    name = os.fspath(name)
    if not name.strip() or len(name) > _MAX_NAME_LENGTH or "\0" in name:
        raise UserError(f"Expected a minigame, a map file or a Gymnasium id; got {name!r:.60}.")
    for minigame in MINIGAMES:
        if name.lower() == minigame.lower():
            return EnvName("minigame", minigame, minigame)

    path = Path(os.path.abspath(os.path.expanduser(name)))
    if path.suffix.lower() in MAP_SUFFIXES:
        if not os.path.isfile(path):
            raise UserError(f"There is no map file {path}.")
        return EnvName("map_file", str(path), _label(path.stem))
    if path.suffix.lower() == ".sc2map":
        return EnvName("installed_map", str(path) if os.path.isfile(path) else name, _label(path.stem))
    found = _find_gymnasium_id(name) or _find_installed_map(name)
    if found is None:
        raise UserError(_unknown(name))
    return found


def default_task(env: EnvName) -> Document:
    """What the default agent sees and may do on a map, as EnvSettings keys."""
    from sc2bot.engine.maps import load_map
    from sc2bot.envs.minigame.defaults import FOR_ANY_MAP, default_settings

    settings = dict(FOR_ANY_MAP) if env.kind == "installed_map" else default_settings(load_map(env.name))
    return Document(f"the defaults for {env.name}", _ON_EVERY_MAP | settings, {})


def spelled_out(env: EnvName, settings: dict[str, Any]) -> dict[str, Any]:
    """Return the settings that contain a wildcard, with each wildcard expanded for this map."""
    if not (lists := with_wildcards(settings)):
        return {}
    if env.kind not in ("minigame", "map_file"):
        key = next(iter(lists))
        raise UserError(f"'{WILDCARDS[key]}' in {key} needs a minigame or a map file, not {env.label}.")
    from sc2bot.envs.minigame import wildcards

    return wildcards.spelled_out(env.name, settings)


def open_map_task(env: EnvName, settings: EnvSettings, num_envs: int, spectated: bool) -> "MinigameTask":
    check_num_envs(num_envs)
    if env.kind == "installed_map" and settings.backend != "sc2":
        raise UserError(f"{env.name} is a map of the real game, so it needs --backend=sc2.")
    if settings.as_map:
        raise UserError(f"as_map is for a Gymnasium wrapper around a map, and {env.label} is a map itself.")
    from sc2bot.envs.minigame.wrapper import MinigameTask

    return MinigameTask(env.name, settings, num_envs, spectated)


def check_num_envs(num_envs: int) -> None:
    if not 1 <= num_envs <= MAX_ENVS:
        raise UserError(f"The number of environments must be from 1 to {MAX_ENVS}; got {num_envs}.")


def _label(name: str) -> str:
    return re.sub(r"[^\w-]+", "_", name).strip("_-")[:_MAX_LABEL_LENGTH] or "task"


def _gymnasium_ids() -> dict[str, str]:
    """Map each registered id to itself, and each name without a version to its newest id."""
    specs = sorted(gymnasium.registry.values(), key=lambda spec: spec.version or 0)
    return {re.sub(r"-v\d+$", "", spec.id): spec.id for spec in specs} | {spec.id: spec.id for spec in specs}


def _find_gymnasium_id(name: str) -> EnvName | None:
    # Only the registry is searched: gymnasium.make would import the module in "module:Name-v0".
    ids = _gymnasium_ids()
    env_id = ids.get(name) or {known.lower(): ids[known] for known in ids}.get(name.lower())
    if env_id is None:
        return None
    if env_id in MINIGAME_IDS:
        return find_env(MINIGAME_IDS[env_id])
    return EnvName("gymnasium", env_id, _label(env_id.removeprefix("sc2bot/")))


def _find_installed_map(name: str) -> EnvName | None:
    from sc2bot.backends.sc2_installation import find_installation

    try:
        installation = find_installation()
        path = installation.find_map(f"{name}.SC2Map")
    except UserError:
        return None
    # With a path relative to Maps, a stored run still finds its map on another machine.
    maps = installation.root / "Maps"
    stored = path.relative_to(maps) if path.is_relative_to(maps) else path
    return EnvName("installed_map", stored.as_posix(), _label(path.stem))


def _unknown(name: str) -> str:
    if os.path.exists(name):
        return f"{name} is not a map file: its name must end in .yaml, .yml or .SC2Map."
    if ":" in name:
        return (
            f"'{name:.200}' names a module to import, which sc2bot never does for an id. "
            "Register the environment in your own program, and call sc2bot.train there."
        )
    hint = suggest(name, [*MINIGAMES, *_gymnasium_ids().values()]) or " sc2bot maps lists the minigames."
    return f"'{name:.200}' is not a minigame, a map file, an installed map or a Gymnasium id.{hint}"
