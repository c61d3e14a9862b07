"""Keeps a run from being continued or tested as if it were of another map or config."""

import os
from typing import Any

from sc2bot.datafiles import Document
from sc2bot.envs.catalog import EnvName
from sc2bot.errors import UserError
from sc2bot.runs.changes import INTERFACE_KEYS, changed_settings, map_digest
from sc2bot.runs.config import Config, from_flags, identify, resolve
from sc2bot.runs.folder import RunFolder, RunOrigin


def new_origin(folder: RunFolder, env: EnvName, config: object) -> RunOrigin:
    """What the run records when it trains on `env` with the argument `config`."""
    origin = folder.origin().model_copy()
    if config is not None or folder.stored_config() is None:
        origin.config = _config_name(config)
    if env.kind == "map_file":
        origin.map_digest, origin.map_defaults = map_digest(env.name), _default_interface(env)
        if not env.name.startswith(os.path.join(os.path.abspath(folder.path), "")):  # not the run's copy
            origin.map_path = os.path.realpath(env.name)
    return origin


def is_another_map(folder: RunFolder, env: EnvName) -> bool:
    """Tell whether `env` differs from the map that the run trained on. An edited map counts as different."""
    stored = folder.stored_config()
    held = identify([stored])[0] if stored else None
    return held is None or (held.label, map_digest(held.name)) != (env.label, map_digest(env.name))


def refuse_other_task(folder: RunFolder, stored: Document, asked: EnvName, is_default_folder: bool) -> None:
    """Refuse a task other than the run's. The run's map file may have been edited, or moved unchanged."""
    held, source = identify([stored])[0], folder.origin().map_path
    if held is None:
        return
    if (held.kind, held.label) != (asked.kind, asked.label):
        names = (held.name, asked.name) if held.label == asked.label else (held.label, asked.label)
    elif map_digest(held.name) == map_digest(asked.name) or source == os.path.realpath(asked.name):
        return
    elif source or is_default_folder:
        names = (source or held.name, asked.name)
    else:
        return  # an older run does not know its map's path, and the user has named the folder
    raise UserError(
        f"The run in {folder.path} is on {names[0]}, not {names[1]}. Choose another --save_dir; "
        "--init_from starts a new run from this one's weights."
    )


def refuse_other_config(folder: RunFolder, stored: Document, config: object, given: list[Document]) -> None:
    """Refuse to resume a default folder with another config, since all configs share that folder name."""
    held = folder.origin().config
    if held == _config_name(config) or (held is None and config is None):
        return
    # An older run does not know its config, so only the settings that this config names are compared.
    changes = changed_settings(stored.data, resolve(given, stored if held is None else None))
    changes.pop("number_steps", None)
    if changes:
        was = {None: "other settings", "": "no --config"}.get(held, f"--config={held!s:.300}")
        raise UserError(
            f"The run in {folder.path} was trained with {was}, and differs in {', '.join(changes)}. "
            f"Choose a --save_dir for a new run, or give --save_dir={folder.path} to use this one."
        )


def refuse_outgrown_map(folder: RunFolder, stored: Document, config: Config) -> None:
    """Refuses an edit after which the map needs observations or actions that the agent lacks."""
    origin, held = folder.origin(), identify([stored])[0]
    if held is None or held.kind != "map_file":
        return
    if (origin.map_digest or map_digest(held.name)) == map_digest(config.env.name):
        return
    before, own = origin.map_defaults or _default_interface(held), config.flat()
    lacking = []
    for key, needed in _default_interface(config.env).items():
        if isinstance(needed, list) and all(isinstance(each, str) for each in needed):
            known = [*(before.get(key) or ()), *(own[key] or ())]
            lacking += [f"{each} in {key}" for each in needed if each not in known]
        elif needed not in (before.get(key, needed), own[key]) and not _is_smaller(needed, own[key]):
            lacking.append(f"{key} {needed}")
    if lacking:
        raise UserError(
            f"The edited map needs what the run in {folder.path} lacks: {', '.join(lacking):.600}. "
            f"Start a new run from its weights, with --init_from={folder.path} and another --save_dir."
        )


def _is_smaller(needed: object, own: object) -> bool:
    return isinstance(needed, int) and isinstance(own, int) and needed < own


def _default_interface(env: EnvName) -> dict[str, Any]:
    defaults = resolve([from_flags({"env": env.name})]).flat()
    return {key: defaults[key] for key in INTERFACE_KEYS}


def _config_name(config: object) -> str:
    if isinstance(config, str | os.PathLike) and os.path.isfile(path := os.path.expanduser(config)):
        return os.path.realpath(path)
    return "" if config is None else str(config)
