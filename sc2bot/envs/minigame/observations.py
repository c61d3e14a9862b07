"""What a backend shows, as the arrays that an agent sees."""

import functools
from collections.abc import Callable

import numpy as np

from sc2bot.backends.base import Frames
from sc2bot.cores import in_parts
from sc2bot.engine.maps import find_map, load_map
from sc2bot.envs.frame_stack import FrameStack
from sc2bot.envs.minigame.actions import GameCodec
from sc2bot.envs.minigame.building_sites import BuildingSites
from sc2bot.envs.minigame.click_masks import ClickMasks
from sc2bot.envs.minigame.grid import minimap_grid
from sc2bot.envs.minigame.planes import PlaneEncoder
from sc2bot.envs.minigame.unit_cells import unit_cells
from sc2bot.envs.minigame.unit_list import UnitList
from sc2bot.envs.minigame.unit_types import ids_on_map, kinds_by_id, unit_type_id, unit_types
from sc2bot.envs.task import ArraySpec, Observation, TaskSpec
from sc2bot.interface import PLAYER_COUNTERS, View
from sc2bot.settings.env import EnvSettings
from sc2bot.settings.features import (
    COUNTER_SCALES,
    HISTORY_FEATURES,
    MINIMAP_PLANES,
    SCREEN_PLANES,
    UNSEEN,
    where_equal,
)

_NEVER = 255
_UNKNOWN_LOOPS = 14_400  # the length of an episode on a map of the real game
_BYTES, _FLOATS = np.dtype(np.uint8), np.dtype(np.float32)


class ObservationEncoder:
    codec_class = GameCodec

    def __init__(self, map_name: str, settings: EnvSettings) -> None:
        self._settings = settings
        self.codec = codec = self.codec_class(settings)
        screen_planes = [
            SCREEN_PLANES.get(name)
            or where_equal("unit_type", *ids_on_map(unit_type_id(name, map_name), map_name))
            for name in settings.screen_layers
        ]
        minimap_planes = [MINIMAP_PLANES[name] for name in settings.minimap_layers]
        self._screen = PlaneEncoder(screen_planes, settings.screen_size, codec.grid)
        self._minimap = PlaneEncoder(minimap_planes, settings.minimap_size, minimap_grid(settings))
        self._stack = FrameStack(settings.frames)
        self._unseen = np.zeros(0, np.uint8)
        self._counter_scales = np.array([COUNTER_SCALES[name] for name in settings.counters], np.float32)

        game_map = load_map(map_name) if find_map(map_name) else None
        loops = game_map.loops if game_map else _UNKNOWN_LOOPS
        self._episode_loops = min(loops, settings.game_steps_per_episode or loops)
        types = unit_types(settings.unit_types, map_name)
        kind_of_id = kinds_by_id(list(types.values()), map_name)
        self._list = UnitList(settings, types, kind_of_id) if settings.unit_list else None
        self._masks = None
        if settings.click_masks:
            sites = BuildingSites(codec, types, kind_of_id, game_map)
            self._masks = ClickMasks(codec, list(types.values()), kind_of_id, sites)

        self.needs_units = bool(self._list or self._masks)
        self.view = View(
            settings.screen_size, self._screen.layers, settings.minimap_size, self._minimap.layers
        )
        self.spec = self._describe()

    def start(self, frames: Frames) -> Observation:
        """Encode the first observation of every game."""
        if self._list:
            self._list.resize(len(frames.loop))
        if self._masks:
            self._masks.resize(len(frames.loop))
        return self._encode(frames, np.arange(len(frames.loop)), self._stack.start)

    def advance(self, frames: Frames, played: np.ndarray) -> Observation:
        """Encode every game's observation after a step with the actions `played`."""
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

    def calls(self, actions: np.ndarray) -> np.ndarray:
        """The pysc2 call of each game's action on its latest observation."""
        return (self._masks or self.codec).calls(actions)

    def _encode(
        self,
        frames: Frames,
        games: np.ndarray,
        stacked: Callable[[np.ndarray], np.ndarray],
        played: np.ndarray | None = None,
    ) -> Observation:
        """`played` is None where the episodes of `games` begin."""
        settings = self._settings
        specs = self.spec.observations | {"screen": ArraySpec(self._screen.shape, _BYTES)}
        observation = {name: np.empty((len(games), *shape), dtype) for name, (shape, dtype) in specs.items()}
        observation["available"] = self.codec.available(frames.available[games])
        if settings.counters:
            counts = np.stack([_count(frames, name) for name in settings.counters], axis=1, dtype=np.float32)
            observation["vector"] = np.sqrt(np.maximum(counts[games], 0) / self._counter_scales)
        if settings.history:
            self._fill_history(observation["history"], frames.loop[games], played)
        if self._masks and played is not None:
            self._masks.forbid_reselection(observation["available"], self.codec.split(played)[0])

        def encode(part: slice) -> None:
            rows = {name: each[part] for name, each in observation.items()}
            self._fill_compiled(rows, frames, games[part], played is None)

        in_parts(encode, len(games))
        if UNSEEN in settings.minimap_layers:
            in_sight = observation["minimap"][..., settings.minimap_layers.index(UNSEEN)]
            self._count_unseen(in_sight, games, played is None)
        return observation | {"screen": stacked(observation["screen"])}

    def _fill_compiled(self, rows: Observation, frames: Frames, games: np.ndarray, begins: bool) -> None:
        """Run the encoders that release the GIL, so that each core can take some of the games."""
        self._screen.encode(frames.screen, games, rows["screen"])
        if self._minimap.layers:
            self._minimap.encode(frames.minimap, games, rows["minimap"])
        if not (self._list or self._masks):
            return
        cells = unit_cells(frames, games, self.codec.grid)
        if self._list:
            self._list.encode(frames, games, cells, begins, rows)
        if self._masks:
            self._masks.encode(frames, games, cells, rows["available"], rows["click_masks"])

    def _fill_history(self, history: np.ndarray, loops: np.ndarray, played: np.ndarray | None) -> None:
        time, click_x, click_y = history[:, : len(HISTORY_FEATURES)].T
        history[:] = 0
        time[:] = loops / self._episode_loops
        if played is not None:
            slots, rows, columns = self.codec.split(played)
            history[np.arange(len(played)), len(HISTORY_FEATURES) + slots] = 1
            clicked = self.codec.is_click[slots]
            click_x[:] = clicked * ((columns + 0.5) / self.codec.width * 2 - 1)
            click_y[:] = clicked * ((rows + 0.5) / self.codec.height * 2 - 1)

    def _count_unseen(self, in_sight: np.ndarray, games: np.ndarray, begins: bool) -> None:
        """Overwrite `in_sight` with the number of steps since each cell was last visible."""
        if not len(self._unseen):
            self._unseen = np.empty_like(in_sight)
        steps = _NEVER if begins else np.minimum(self._unseen[games], _NEVER - 1) + 1
        self._unseen[games] = in_sight[:] = np.where(in_sight, 0, steps)

    def _describe(self) -> TaskSpec:
        settings, (height, width, planes) = self._settings, self._screen.shape
        arrays = {"screen": ArraySpec((height, width, planes * settings.frames), _BYTES)}
        if settings.minimap_layers:
            arrays["minimap"] = ArraySpec(self._minimap.shape, _BYTES)
        if settings.counters:
            arrays["vector"] = ArraySpec((len(settings.counters),), _FLOATS)
        arrays["available"] = ArraySpec((self.codec.num_slots,), np.dtype(bool))
        if self._masks:
            arrays["click_masks"] = ArraySpec(self._masks.shape, _BYTES)
        names = dict(self._list.feature_names) if self._list else {}
        if settings.history:
            names["history"] = (*HISTORY_FEATURES, *self.codec.names)
            arrays["history"] = ArraySpec((len(names["history"]),), _FLOATS)
        return TaskSpec(
            arrays | (self._list.specs if self._list else {}),
            self.codec,
            plane_names=settings.screen_layers,
            minimap_plane_names=settings.minimap_layers,
            vector_names=settings.counters,
            feature_names=names,
            frames=settings.frames,
        )


def _count(frames: Frames, name: str) -> np.ndarray:
    if name == "game_loop":
        return frames.loop
    if name == "food_left":
        return _count(frames, "food_cap") - _count(frames, "food_used")
    return frames.player[:, PLAYER_COUNTERS.index(name)]
