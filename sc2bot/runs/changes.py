"""How two sets of settings differ, and whether scores under them can be compared."""

import hashlib
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from sc2bot.engine.maps import rules_as_written
from sc2bot.errors import cannot, warn
from sc2bot.interface import MAP_SUFFIXES
from sc2bot.runs.checkpoints import KEYS_OF_THE_WEIGHTS
from sc2bot.runs.config import Config
from sc2bot.settings.env import EnvSettings
from sc2bot.settings.run import SHAPING_FLAGS

EPISODE_KEYS = ("step_mul", "game_steps_per_episode")
ACTION_KEYS = ("functions", "click_masks")
_GAME_KEYS = ("backend", "game_timeout", "game_version", "randomize")
OBSERVATION_KEYS = tuple(
    key
    for key in EnvSettings.model_fields
    if key not in (*EPISODE_KEYS, *ACTION_KEYS, *SHAPING_FLAGS, *_GAME_KEYS)
)
INTERFACE_KEYS = (*OBSERVATION_KEYS, *ACTION_KEYS)


def changed_settings(before: Mapping[str, Any], config: Config) -> dict[str, str]:
    """Describe each changed setting, by key. A setting missing from `before` counts as its default."""
    old: dict[str, Any] = {"reward": None, "network": None}
    for group in (config.run, config.env_settings, config.agent_settings):
        old |= type(group).model_construct().model_dump(mode="json")
    old |= before
    # Checkpoint.check_fit compares the layers, and refuses any change.
    return {
        key: f"{key} from {old[key]!s:.200} to {value!s:.200}"
        for key, value in ({"reward": None} | config.flat()).items()
        if key not in ("env", *KEYS_OF_THE_WEIGHTS) and old.get(key, value) != value
    }


def warn_of_other_interface(before: Mapping[str, Any], config: Config) -> None:
    """Warn of changes that keep all shapes and names, such as a shifted window, and so are not refused."""
    if keys := [key for key in changed_settings(before, config) if key in INTERFACE_KEYS]:
        warn(
            f"Changing {', '.join(keys)} alters the observations or actions that the agent was trained with."
        )


def map_digest(env: str) -> str | None:
    """Hash the rules of a user's map file, ignoring comments. Return None for any other task."""
    path = Path(env)
    if path.suffix.lower() not in (*MAP_SUFFIXES, ".sc2map") or not os.path.isfile(path):
        return None
    if path.suffix.lower() == ".sc2map":
        with cannot(f"read {path}"):
            content = path.read_bytes()
    else:
        content = repr(rules_as_written(env)).encode()
    return hashlib.sha256(content).hexdigest()[:16]
