"""What a backend shows, as the arrays that an agent sees."""

import dataclasses
import functools
from collections.abc import Callable

import numpy as np

from sc2bot.backends.base import Frames
from sc2bot.envs.frame_stack import FrameStack
from sc2bot.envs.minigame.actions import GameCodec
from sc2bot.envs.minigame.planes import PlaneEncoder
from sc2bot.envs.minigame.surroundings import Surroundings
from sc2bot.envs.minigame.unit_types import unit_type_id
from sc2bot.envs.task import ArraySpec, Observation, TaskSpec
from sc2bot.interface import PLAYER_COUNTERS, View
from sc2bot.settings.env import EnvSettings
from sc2bot.settings.features import COUNTER_SCALES, MINIMAP_PLANES, SCREEN_PLANES, UNSEEN, where_equal

_NEVER = 255


class ObservationEncoder:
    def __init__(self, map_name: str, settings: EnvSettings, codec: GameCodec) -> None:
        screen_planes = [
            SCREEN_PLANES.get(name) or where_equal("unit_type", unit_type_id(name, map_name))
            for name in settings.screen_layers
        ]
        minimap_planes = [MINIMAP_PLANES[name] for name in settings.minimap_layers]
        self._screen = PlaneEncoder(screen_planes, settings.screen_size, settings.window_pixels)
        self._minimap = PlaneEncoder(minimap_planes, settings.minimap_size, settings.minimap_pixels)
        self._stack = FrameStack(settings.frames)
        self._unseen_at = settings.minimap_layers.index(UNSEEN) if UNSEEN in settings.minimap_layers else None
        self._unseen = np.zeros(0, np.uint8)
        self._counters = settings.counters
        self._scales = np.array([COUNTER_SCALES[name] for name in settings.counters], np.float32)
        self._codec = codec
        self.view = View(
            settings.screen_size, self._screen.layers, settings.minimap_size, self._minimap.layers
        )
        self.spec, self._surroundings = self._describe(settings), None
        if settings.unit_list:
            added = self._surroundings = Surroundings(map_name, settings, codec, self.spec.observations)
            observations = self.spec.observations | added.specs
            self.spec = dataclasses.replace(self.spec, observations=observations, choices=added.layout)

    def start(self, frames: Frames) -> Observation:
        """Every game has begun an episode."""
        return self._encode(frames, np.arange(len(frames.loop)), self._stack.start)

    def advance(self, frames: Frames, played: np.ndarray) -> Observation:
        """Every game has made a step."""
        return self._encode(frames, np.arange(len(frames.loop)), self._stack.push, played)

    def restart(self, frames: Frames, games: np.ndarray, next_observation: Observation) -> Observation:
        """A copy of `next_observation`, in which `games` have begun an episode."""
        first = self._encode(frames, games, functools.partial(self._stack.restart, games))
        if len(games) == len(frames.loop):
            return first
        observation = {key: values.copy() for key, values in next_observation.items()}
        for key, values in observation.items():
            values[games] = first[key]
        return observation

    def _encode(
        self,
        frames: Frames,
        games: np.ndarray,
        stacked: Callable[[np.ndarray], np.ndarray],
        played: np.ndarray | None = None,
    ) -> Observation:
        observation = {"screen": stacked(self._screen.encode(frames.screen, games))}
        if self._minimap.layers:
            observation["minimap"] = self._minimap.encode(frames.minimap, games)
        if self._unseen_at is not None:
            self._count_unseen(observation["minimap"][..., self._unseen_at], games, played is None)
        if self._counters:
            counts = np.stack([_count(frames, name) for name in self._counters], axis=1, dtype=np.float32)
            observation["vector"] = np.sqrt(np.maximum(counts[games], 0) / self._scales)
        observation["available"] = self._codec.available(
            frames.available[games], observation["screen"], played
        )
        if self._surroundings:
            self._surroundings.add_to(observation, frames, games, played)
        return observation

    def _count_unseen(self, in_sight: np.ndarray, games: np.ndarray, begins: bool) -> None:
        """Turns `in_sight` into the steps since each pixel was, in place."""
        if not len(self._unseen):
            self._unseen = np.empty_like(in_sight)
        steps = _NEVER if begins else np.minimum(self._unseen[games], _NEVER - 1) + 1
        self._unseen[games] = in_sight[:] = np.where(in_sight, 0, steps)

    def _describe(self, settings: EnvSettings) -> TaskSpec:
        height, width, planes = self._screen.shape
        arrays = {"screen": ArraySpec((height, width, planes * settings.frames), np.dtype(np.uint8))}
        if settings.minimap_layers:
            arrays["minimap"] = ArraySpec(self._minimap.shape, np.dtype(np.uint8))
        if settings.counters:
            arrays["vector"] = ArraySpec((len(settings.counters),), np.dtype(np.float32))
        arrays["available"] = ArraySpec((self._codec.num_slots,), np.dtype(bool))
        return TaskSpec(
            arrays,
            self._codec,
            plane_names=settings.screen_layers,
            minimap_plane_names=settings.minimap_layers,
            vector_names=settings.counters,
            frames=settings.frames,
        )


def _count(frames: Frames, name: str) -> np.ndarray:
    if name == "game_loop":
        return frames.loop
    if name == "food_left":
        return _count(frames, "food_cap") - _count(frames, "food_used")
    return frames.player[:, PLAYER_COUNTERS.index(name)]
