"""How two sets of settings differ, and whether scores under them can be compared."""

import hashlib
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from sc2bot.datafiles import read_yaml
from sc2bot.errors import cannot
from sc2bot.settings.env import EnvSettings

EPISODE_KEYS = ("step_mul", "game_steps_per_episode")
ACTION_KEYS = ("functions", "fallback_functions", "take_turns")
_REWARD_KEYS = (
    "reward_scaling",
    "action_cost",
    "time_cost",
    "invalid_cost",
    "damage_reward",
    "mining_reward",
)
_GAME_KEYS = ("backend", "game_timeout", "game_version", "randomize")
OBSERVATION_KEYS = tuple(
    key
    for key in EnvSettings.model_fields
    if key not in (*EPISODE_KEYS, *ACTION_KEYS, *_REWARD_KEYS, *_GAME_KEYS)
)
INTERFACE_KEYS = (*OBSERVATION_KEYS, *ACTION_KEYS)


def changed_settings(before: Mapping[str, Any], after: Mapping[str, Any]) -> dict[str, str]:
    """Each change in words, by its key. A setting that is newer than `before` is no change."""
    before = {"reward": None, "network": None, **before}
    return {
        key: f"{key} from {before[key]!s:.200} to {value!s:.200}"
        for key, value in after.items()
        if key != "env" and before.get(key, value) != value
    }


def map_digest(env: str) -> str | None:
    """Changes with the rules in a user's map file, but not with its comments. None for any other task."""
    path = Path(env)
    if path.suffix.lower() not in (".yaml", ".yml", ".sc2map") or not os.path.isfile(path):
        return None
    if path.suffix.lower() == ".sc2map":
        with cannot(f"read {path}"):
            content = path.read_bytes()
    else:
        content = repr([item for item in read_yaml(path).data.items() if item[0] != "description"]).encode()
    return hashlib.sha256(content).hexdigest()[:16]
