"""The parts of an observation that `unit_list` adds: all as seen from where the selected units stand."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from sc2bot.backends.base import Frames
from sc2bot.cores import in_parts
from sc2bot.engine.maps import find_map, load_map
from sc2bot.engine.schema import Wall
from sc2bot.envs.minigame.unit_types import unit_types
from sc2bot.envs.task import ArraySpec, Observation
from sc2bot.interface import CAMERA_WIDTH, MAP_SIDE
from sc2bot.legacy.choices import Choices
from sc2bot.legacy.features import BEARINGS
from sc2bot.legacy.polar import DIRECTIONS, PolarPlanes, centres_of
from sc2bot.legacy.unit_list import UnitList
from sc2bot.settings.env import EnvSettings

if TYPE_CHECKING:
    from sc2bot.legacy.observations import LegacyCodec

_SCREEN_RINGS, _MINIMAP_RINGS = (2.0, 4.5, 8.0), (6.0, 11.0, 18.0)  # cells
_COMPASS = 3  # each bearing's x and y, and whether the last click went its way
_CENTRES = ("selected", "own", "camera")  # the first that the minimap has says where the selection is
_UNKNOWN_LOOPS = 14_400  # on a map of the real game


class Surroundings:
    def __init__(
        self, map_name: str, settings: EnvSettings, codec: "LegacyCodec", images: dict[str, ArraySpec]
    ) -> None:
        types = unit_types(settings.unit_types, map_name)
        kind_of_id = np.full(2**15, len(types), np.int64)
        kind_of_id[[each.id for each in types.values()]] = range(len(types))
        (width, height), corner, loops = settings.screen_size, (0.0, 0.0), _UNKNOWN_LOOPS
        bounds = (-np.inf, -np.inf, np.inf, np.inf)
        walls: Sequence[Wall] = ()
        if find_map(map_name):
            game_map = load_map(map_name)
            (x, last_x), (y, last_y) = game_map.camera.limits
            if (x, y) == (last_x, last_y):
                bounds, walls = game_map.bounds, game_map.walls
            corner, loops = (x - CAMERA_WIDTH / 2, y + CAMERA_WIDTH / 2 * height / width), game_map.loops
        self._loops = min(loops, settings.game_steps_per_episode or loops)
        self._codec = codec
        self._selects_anew = np.array([each.replaces_selection for each in codec.functions])
        self._list = UnitList(settings, list(types.values()), kind_of_id)
        self._choices = Choices(settings, codec, types, kind_of_id, corner, bounds, walls)
        self.layout = self._choices.layout
        self._screen = PolarPlanes(
            images["screen"].shape, settings.screen_layers, (width / CAMERA_WIDTH,) * 2, _SCREEN_RINGS
        )
        self._minimap = None
        if "minimap" in images:
            scale = settings.minimap_size[0] / MAP_SIDE, settings.minimap_size[1] / MAP_SIDE
            self._minimap = PolarPlanes(
                images["minimap"].shape, settings.minimap_layers, scale, _MINIMAP_RINGS
            )
        planes = settings.minimap_layers
        self._centre_plane = next((planes.index(name) for name in _CENTRES if name in planes), None)
        self._middle = np.array(codec.minimap_window[2:], np.float32) / 2 - 0.5
        self._offered = np.zeros((0, self.layout.size), np.int32)
        floats = np.dtype(np.float32)
        features = _COMPASS + self._screen.size + (self._minimap.size if self._minimap else 0)
        self.specs = {
            "units": ArraySpec(self._list.shape, floats),
            "polar": ArraySpec((BEARINGS, features), floats),
            # Then the share of the episode's time that has passed, and the last function called.
            "summary": ArraySpec((self._list.summary_size + 1 + codec.num_slots,), floats),
            "choices": ArraySpec((self.layout.size,), np.dtype(np.int32)),
        }

    def add_to(
        self, observation: Observation, frames: Frames, games: np.ndarray, played: np.ndarray | None
    ) -> None:
        """`played` is None where the episodes of `games` begin."""
        if len(self._offered) != len(frames.loop):
            self._offered = np.full((len(frames.loop), self.layout.size), -1, np.int32)
            self._list.resize(len(frames.loop))
        for name, (shape, dtype) in self.specs.items():
            observation[name] = np.empty((len(games), *shape), dtype)

        def encode(part: slice) -> None:
            self._encode(
                {name: each[part] for name, each in observation.items()}, frames, games[part], begins
            )

        begins = played is None
        if played is not None:
            # One selection straight after another would only undo it.
            reselects = self._selects_anew[self._codec.split(played)[0], None] & self._selects_anew
            observation["available"] &= ~reselects
        in_parts(encode, len(games))
        if self._codec.aims:
            self._choices.keep_aimed(observation["screen"], observation["available"], observation["choices"])
        polar, history = observation["polar"], observation["summary"][:, self._list.summary_size :]
        polar[..., :2], polar[..., 2], history[:, 0] = DIRECTIONS, 0, frames.loop[games] / self._loops
        if played is not None:
            history[games, 1 + self._codec.split(played)[0]] = 1
            rows, places = (self._offered[:, self.layout.ground_start :] == played[:, None]).nonzero()
            polar[rows, places // max(len(self.layout.on_ground), 1), 2] = 1
        self._offered[games] = observation["choices"]

    def _encode(self, part: Observation, frames: Frames, games: np.ndarray, begins: bool) -> None:
        listing = self._list.encode(frames, games, begins, part["units"], part["summary"])
        on_screen = listing.centres - np.array(self._codec.window[:2], np.float32)
        polar = part["polar"][..., _COMPASS:]
        self._screen.encode(part["screen"], on_screen, polar[..., : self._screen.size])
        if self._centre_plane is None:
            on_minimap = np.tile(self._middle, (len(games), 1))
        else:
            on_minimap = centres_of(part["minimap"][..., self._centre_plane])
        if self._minimap:
            self._minimap.encode(part["minimap"], on_minimap, polar[..., self._screen.size :])
        self._choices.encode(frames, games, listing, on_minimap, part["available"], part["choices"])
