"""What a script sees of its game, and how it names an action."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from sc2bot.envs.minigame.actions import GameCodec
from sc2bot.envs.task import Observation, TaskSpec
from sc2bot.interface import CAMERA_WIDTH, MAP_SIDE
from sc2bot.settings.features import COUNTER_SCALES


class Move(NamedTuple):
    slot: int = 0
    y: int = 0
    x: int = 0


WAIT = Move()
Moves = Iterator[Move]


class Script(NamedTuple):
    play: Callable[["Sight"], Moves]  # one episode; the Sight is up to date after every yield
    settings: dict[str, Any]


class Sight:
    """One environment's row of the wrapper's observation, in world units whatever the resolution.

    A point is (x, y), with y down: from the screen's centre, or from the minimap's top left corner.
    """

    def __init__(self, spec: TaskSpec, env: int, random: np.random.Generator) -> None:
        assert isinstance(spec.codec, GameCodec)
        self.observation: Observation = {}
        self.random = random
        self._spec, self._codec, self._env = spec, spec.codec, env
        self._slots = {name: slot for slot, name in enumerate(spec.codec.names)}
        width, height = spec.codec.screen_size
        self.pixel = CAMERA_WIDTH / width
        self._corner = (np.array(spec.codec.window[:2]) - (width / 2, height / 2)) * self.pixel

    def plane(self, name: str) -> np.ndarray:
        """Return one screen plane of the latest frame."""
        names = self._spec.plane_names
        return self.observation["screen"][self._env, :, :, names.index(name) - len(names)]

    def minimap(self, name: str) -> np.ndarray:
        return self.observation["minimap"][self._env, :, :, self._spec.minimap_plane_names.index(name)]

    def minimap_points(self) -> np.ndarray:
        """The centres, [H, W, 2], of the pixels of `minimap`."""
        left, top, width, height = self._codec.minimap_window
        y, x = np.mgrid[top : top + height, left : left + width]
        return (np.stack([x, y], axis=-1) + 0.5) / self._codec.minimap_size * MAP_SIDE

    def points(self, pixels: str | np.ndarray) -> np.ndarray:
        """The centres, [K, 2], of the screen pixels that are set in a plane or a mask."""
        y, x = (self.plane(pixels) if isinstance(pixels, str) else pixels).nonzero()
        return (np.array([x, y]).T + 0.5) * self.pixel + self._corner

    def at(self, name: str, point: ArrayLike) -> int:
        """A plane's value at a point of the screen."""
        return int(self.plane(name)[self._screen_cell(point)])

    def counter(self, name: str) -> int:
        shown = float(self.observation["vector"][self._env, self._spec.vector_names.index(name)])
        return round(shown**2 * COUNTER_SCALES[name])

    def can(self, function: str) -> bool:
        return bool(self.observation["available"][self._env, self._slots[function]])

    def call(self, function: str, point: ArrayLike = (0, 0)) -> Move:
        """The action, or a wait if the function is not available."""
        if not self.can(function):
            return WAIT
        slot = self._slots[function]
        if self._codec.functions[slot].target == "minimap":
            window = self._codec.minimap_window
            x, y = (np.asarray(point) / MAP_SIDE * self._codec.minimap_size - window[:2]) / window[2:]
            return Move(slot, *self._on_grid(y * self._codec.height, x * self._codec.width))
        return Move(slot, *self._screen_cell(point))

    def _screen_cell(self, point: ArrayLike) -> tuple[int, int]:
        x, y = ((point - self._corner) / self.pixel).tolist()
        return self._on_grid(y, x)

    def _on_grid(self, y: float, x: float) -> tuple[int, int]:
        return min(max(int(y), 0), self._codec.height - 1), min(max(int(x), 0), self._codec.width - 1)


def distances(points: np.ndarray, origin: ArrayLike) -> np.ndarray:
    offsets = points - origin
    return np.hypot(offsets[..., 0], offsets[..., 1])


def nearest(points: np.ndarray, origin: ArrayLike) -> np.ndarray:
    return points[distances(points, origin).argmin()]
