"""Which game is played, what the agent sees of it, what it can do, and how it is rewarded."""

import math
import re
from collections.abc import Iterable, Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, field_validator, model_validator

from sc2bot.backends.functions import parse_function
from sc2bot.errors import suggest
from sc2bot.interface import CAMERA_WIDTH, MAP_SIDE
from sc2bot.settings.base import Settings
from sc2bot.settings.features import COUNTER_SCALES, MINIMAP_PLANES, SCREEN_PLANES

MIN_RESOLUTION, MAX_RESOLUTION = 8, 256
MAX_PLANES = 32
MAX_FUNCTIONS = 128
REAL_GAMES = 2  # played at once by default: each is a large process
WILDCARDS = {"functions": "all", "screen_layers": "unit_type"}  # each word expands to all that the map has


def _size(resolution: Any) -> tuple[int, int]:
    match = re.fullmatch(r"([0-9]{1,9})(?:[xX]([0-9]{1,9}))?", str(resolution))
    size = (int(match[1]), int(match[2] or match[1])) if match else (0, 0)
    if min(size) < MIN_RESOLUTION or max(size) > MAX_RESOLUTION:
        raise ValueError(
            f"expected N or WIDTHxHEIGHT, from {MIN_RESOLUTION} to {MAX_RESOLUTION} pixels a side; "
            f"got {resolution!r:.60}"
        )
    return size


def _resolution(value: Any) -> int | str:
    is_pair = isinstance(value, list | tuple) and len(value) == 2
    width, height = _size("{}x{}".format(*value) if is_pair else value)
    return width if width == height else f"{width}x{height}"


def _items(value: Any) -> Any:
    """A list may also be typed as one line with commas, as on a command line."""
    if isinstance(value, str):
        return [item.strip() for item in value.split(",") if item.strip()]
    return value


def with_wildcards(settings: Mapping[str, Any]) -> dict[str, list[Any]]:
    """Return the lists in the unvalidated `settings` that contain a wildcard, such as `all`."""
    lists = {key: _items(settings.get(key)) for key in WILDCARDS}
    return {
        key: list(names)
        for key, names in lists.items()
        if isinstance(names, list | tuple) and WILDCARDS[key] in (str(name).lower() for name in names)
    }


def _edges(value: Any) -> Any:
    edges = _items(value)
    if edges is not None and not (isinstance(edges, list | tuple) and len(edges) == 4):
        raise ValueError(f"expected four numbers: left, top, right and bottom; got {value!r:.60}")
    return edges


def _pixels(
    window: tuple[float, ...] | None, width: int, height: int, x_scale: float, y_scale: float
) -> tuple[int, int, int, int]:
    if window is None:
        return 0, 0, width, height
    left, top, right, bottom = (round(a * b, 6) for a, b in zip(window, (x_scale, y_scale) * 2, strict=True))
    return math.floor(left), math.floor(top), min(math.ceil(right), width), min(math.ceil(bottom), height)


def _names(value: Any) -> Any:
    items = _items(() if value is None else [value] if isinstance(value, int) else value)
    if not isinstance(items, list | tuple):
        raise ValueError(f"expected a list of names; got {value!r:.60}")
    return [str(item) if isinstance(item, int) else item for item in items]


def _distinct(names: Iterable[str]) -> tuple[str, ...]:
    names = tuple(names)
    for position, name in enumerate(names):
        if name in names[:position]:
            raise ValueError(f"'{name}' is listed twice")
    return names


def _known(name: str, known: Iterable[str], what: str, advice: str = "") -> str:
    if name.lower() not in known:
        raise ValueError(f"there is no {what} '{name}'.{suggest(name, known) or advice}")
    return name.lower()


Resolution = Annotated[int | str, BeforeValidator(_resolution)]
Names = Annotated[tuple[Annotated[str, Field(max_length=80)], ...], BeforeValidator(_names)]
Edge = Annotated[float, Field(ge=0, le=CAMERA_WIDTH * MAX_RESOLUTION / MIN_RESOLUTION)]
Cost = Annotated[float, Field(ge=0, le=1000)]


class EnvSettings(Settings):
    """The game"""

    backend: Literal["builtin", "sc2"] = "builtin"
    """builtin is our own engine; sc2 is the installed game, through pysc2."""
    step_mul: int = Field(8, ge=1, le=1000)
    """Game loops in one agent step. A game second has 16."""
    game_steps_per_episode: int = Field(0, ge=0, le=524_000)
    """Cut an episode off after this many game loops (steps, on a Gymnasium task). 0 leaves it to the map."""
    screen_resolution: Resolution = 64
    """The screen in pixels: N, or WIDTHxHEIGHT."""
    screen_window: Annotated[tuple[Edge, Edge, Edge, Edge] | None, BeforeValidator(_edges)] = None
    """See and click only this part of the screen: left, top, right, bottom, in 24ths of its width."""
    grid_resolution: int | None = Field(None, ge=MIN_RESOLUTION, le=MAX_RESOLUTION)
    """The screen is seen and clicked as a grid of at most this many cells across. At 24 a cell is one world
    cell. With null, each pixel is a cell."""
    screen_layers: Names = Field(("own", "enemy", "neutral", "selected", "health"), max_length=MAX_PLANES)
    """Planes of the screen: own, enemy, neutral, selected, health, a unit type such as Marine, and more.
    unit_type is one plane for each type that the map can hold."""
    frames: int = Field(1, ge=1, le=16)
    """How many of the latest screens make one observation."""
    minimap_resolution: Resolution = 64
    """The minimap in pixels: N, or WIDTHxHEIGHT."""
    minimap_window: Annotated[tuple[Edge, Edge, Edge, Edge] | None, BeforeValidator(_edges)] = None
    """See and click only this part of the minimap: left, top, right, bottom, in 64ths of its sides."""
    minimap_layers: Names = Field((), max_length=MAX_PLANES)
    """Planes of the minimap: own, enemy, neutral, selected, visibility, camera, and more."""
    counters: Names = Field((), max_length=MAX_PLANES)
    """Numbers shown beside the screen: minerals, food_left, idle_worker_count, game_loop, and more."""
    unit_list: int = Field(0, ge=0, le=256)
    """Also see a list of up to this many of the screen's units. With 0 there is no list."""
    unit_types: Names = Field((), max_length=MAX_PLANES)
    """The types that the unit list and the click masks tell apart, such as Marine."""
    history: bool = False
    """Also see the last action, and how much of the episode's time has passed."""
    functions: Names = Field(
        ("no_op", "select_army", "select_point", "Attack_screen", "Move_screen"), max_length=MAX_FUNCTIONS
    )
    """The pysc2 functions that the agent may call, with any fixed arguments (select_unit select 0).
    The word all stands for every function that the map can offer."""
    click_masks: bool = False
    """A function may click only what it is meant for, such as an own unit or free ground."""
    reward_scaling: float = Field(1.0, gt=0, le=1000)
    """Multiplies the game's reward, before any other term. Reported scores stay the game's own."""
    damage_reward: Cost = 0.0
    """Added to the reward for each point of damage dealt."""
    mining_reward: Cost = 0.0
    """Added to the reward for each mineral or unit of gas collected."""
    action_cost: Cost = 0.0
    """Taken off the reward for each available action other than no_op."""
    time_cost: Cost = 0.0
    """Taken off the reward at every step."""
    invalid_cost: Cost = 0.0
    """Taken off the reward for an unavailable action, which is played as no_op."""
    as_map: bool = False
    """On a Gymnasium wrapper around a map: the agent gets the map's planes and clicks, not a flat list of
    actions, and the score is the game's. A new run turns it on wherever it can."""
    randomize: bool = False
    """With the builtin backend: draw the engine's uncertain constants anew for each game."""
    game_timeout: float = Field(120.0, gt=0, le=86_400)
    """With the sc2 backend: seconds to wait for an answer before the game is started again."""
    game_version: str | None = None
    """With the sc2 backend: the version to start, such as 4.10.0, in place of the newest installed."""

    @property
    def screen_size(self) -> tuple[int, int]:
        """Width and height."""
        return _size(self.screen_resolution)

    @property
    def grid_width(self) -> int:
        """Cells across the whole screen, before it is cropped to its window."""
        return min(self.grid_resolution or MAX_RESOLUTION, self.screen_size[0])

    @property
    def minimap_size(self) -> tuple[int, int]:
        return _size(self.minimap_resolution)

    @property
    def window_pixels(self) -> tuple[int, int, int, int]:
        """Left, top, right and bottom (the last two excluded), rounded outward and kept on the screen."""
        width, height = self.screen_size
        return _pixels(self.screen_window, width, height, width / CAMERA_WIDTH, width / CAMERA_WIDTH)

    @property
    def minimap_pixels(self) -> tuple[int, int, int, int]:
        """Return the minimap window's edges in pixels, in the form of `window_pixels`."""
        width, height = self.minimap_size
        return _pixels(self.minimap_window, width, height, width / MAP_SIDE, height / MAP_SIDE)

    @field_validator("screen_layers")
    @classmethod
    def _check_screen_layers(cls, names: tuple[str, ...]) -> tuple[str, ...]:
        if not names:
            raise ValueError("name at least one plane")
        # Unit types start with a capital or are ids. Only the map knows which of them exist.
        return _distinct(
            _known(name, SCREEN_PLANES, "plane", " A unit type begins with a capital letter, as in Marine.")
            if name[:1].islower() or name.lower() in SCREEN_PLANES
            else name
            for name in names
        )

    @field_validator("minimap_layers")
    @classmethod
    def _check_minimap_layers(cls, names: tuple[str, ...]) -> tuple[str, ...]:
        return _distinct(_known(name, MINIMAP_PLANES, "minimap plane") for name in names)

    @field_validator("counters")
    @classmethod
    def _check_counters(cls, names: tuple[str, ...]) -> tuple[str, ...]:
        return _distinct(_known(name, COUNTER_SCALES, "counter") for name in names)

    @field_validator("functions")
    @classmethod
    def _check_functions(cls, names: tuple[str, ...]) -> tuple[str, ...]:
        if not names:
            raise ValueError("name at least one function")
        return _distinct(parse_function(name).name for name in names)

    @field_validator("game_version", mode="before")
    @classmethod
    def _check_game_version(cls, version: Any) -> Any:
        # Read as a number, 4.10 has already become 4.1.
        if version is not None and not (isinstance(version, str) and re.fullmatch(r"[\w.]{1,20}", version)):
            raise ValueError(f"expected all three numbers, such as 4.10.0; got {version!r:.60}")
        return version

    @model_validator(mode="after")
    def _check_window(self) -> Self:
        for name, window, pixels, width in (
            ("screen", self.screen_window, self.window_pixels, CAMERA_WIDTH),
            ("minimap", self.minimap_window, self.minimap_pixels, MAP_SIDE),
        ):
            if any(right <= left or bottom <= top for left, top, right, bottom in (pixels, window or pixels)):
                raise ValueError(
                    f"{name}_window {list(window or ())} holds no pixel of the {name}. "
                    f"Its edges are left, top, right and bottom, and the {name} is {width} wide"
                )
        return self
