"""A wrapper around a map as earlier releases saw it: the screen's last planes had a bit for each function."""

import copy
import dataclasses
import math
from collections.abc import Callable, Sequence
from typing import Any

import gymnasium
import numpy as np

from sc2bot.datafiles import Document
from sc2bot.envs.catalog import default_task, find_env
from sc2bot.envs.gym.adapter import Adapter
from sc2bot.envs.gym.env import MinigameEnv
from sc2bot.envs.task import ArraySpec, Observation
from sc2bot.legacy.defaults import old_defaults
from sc2bot.legacy.settings import LegacyEnvSettings
from sc2bot.settings.env import EnvSettings
from sc2bot.settings.features import GROUND

FORBIDDEN = "forbidden"  # how the names of those planes begin
_BITS = 8
_MAP_ID = "sc2bot/Map-v0"


class OldMapEnv(MinigameEnv):
    def __init__(self, minigame: None = None, render_mode: str | None = None, **options: Any) -> None:
        env = find_env(options["map"])
        data = default_task(env).data | old_defaults(env, "", Document("", options, {})).data
        data = {key: value for key, value in data.items() if key in EnvSettings.model_fields}
        settings = LegacyEnvSettings(**data | {"damage_reward": 0, "mining_reward": 0})
        super().__init__(minigame, render_mode, settings=settings, **options)


class LegacyAdapter(Adapter):
    """A bit is set where an available function may not click."""

    READS_STACKS = False

    def __init__(self, env_id: str, env: gymnasium.Env, settings: EnvSettings) -> None:
        super().__init__(env_id, env, settings)
        spec = self.spec
        self._planes = math.ceil(spec.codec.spatial_size / _BITS) if spec.codec else 0
        if self._planes:
            names = spec.plane_names + tuple(f"{FORBIDDEN} {index}" for index in range(self._planes))
            (*size, _), dtype = spec.observations["screen"]
            arrays = spec.observations | {"screen": ArraySpec((*size, len(names) * spec.frames), dtype)}
            codec: Any = copy.copy(spec.codec)
            codec.clicks_share_weight = "choices" in arrays
            self.spec = dataclasses.replace(spec, observations=arrays, codec=codec, plane_names=names)

    @staticmethod
    def make(maker: Callable[..., Any], *arguments: Any, **options: Any) -> Any:
        """A wrapper around sc2bot/Map-v0 gets the default task that it was trained on."""
        today = gymnasium.registry[_MAP_ID]
        gymnasium.registry[_MAP_ID] = dataclasses.replace(today, entry_point=f"{__name__}:OldMapEnv")
        try:
            return maker(*arguments, **options)
        finally:
            gymnasium.registry[_MAP_ID] = today

    @staticmethod
    def for_the_map(settings: EnvSettings) -> dict[str, Any]:
        """Those releases stored zeros here, and left the map as the wrapper had made it."""
        return {key: value for key, value in Adapter.for_the_map(settings).items() if value}

    def observe(self, observations: list[Any], masks: Sequence[Sequence[Any]]) -> Observation:
        observation = super().observe(observations, masks)
        if not self._planes:
            return observation
        allowed = observation["click_masks"] > 0
        forbidden = (~allowed & allowed.any(axis=(2, 3), keepdims=True)).view(np.uint8)
        planes = np.zeros((len(allowed), *allowed.shape[2:], self._planes), np.uint8)
        for function in range(allowed.shape[1]):
            planes[..., function // _BITS] |= forbidden[:, function] << function % _BITS
        return observation | {"screen": np.concatenate([observation["screen"], planes], axis=-1)}


def click_masks_in(screens: np.ndarray, functions: int) -> np.ndarray:
    """uint8 [N, functions, H, W], from the bits in the screens' last planes."""
    planes = screens[..., -math.ceil(functions / _BITS) :]
    forbidden = np.unpackbits(planes, axis=-1, count=functions, bitorder="little")
    return np.moveaxis(GROUND * (1 - forbidden), -1, 1)
