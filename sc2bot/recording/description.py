"""What a recording says about an episode, besides its arrays."""

from typing import Annotated, Literal

import pydantic
from pydantic import Field

from sc2bot.interface import LOOPS_PER_SECOND

MAX_TEXT = 500
MAX_NAMES = 2000

Text = Annotated[str, Field(max_length=MAX_TEXT)]
Names = Annotated[tuple[Text, ...], Field(max_length=MAX_NAMES)]
Coordinate = Annotated[float, Field(ge=-1024, le=1024)]
Length = Annotated[float, Field(gt=0, le=1024)]
Cells = Annotated[int, Field(ge=1, le=1024)]
Point = tuple[float, float]


def clock_time(loops: int) -> str:
    """Game time in minutes and seconds, as in "1:05"."""
    minutes, seconds = divmod(loops // LOOPS_PER_SECOND, 60)
    return f"{minutes}:{seconds:02}"


class Model(pydantic.BaseModel):
    model_config = pydantic.ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)


class Area(Model):
    """The ground under a grid of clicks. On the screen, `left` and `top` count from the camera's centre."""

    left: Coordinate
    top: Coordinate
    width: Length
    height: Length
    on_screen: bool
    pixels: tuple[Cells, Cells] | None = (
        None  # the minimap's rows and columns, which may be fewer than the grid's
    )

    def corner(self, camera: Point) -> Point:
        """The top left, in the world."""
        return (self.left + camera[0], self.top + camera[1]) if self.on_screen else (self.left, self.top)


class AgentInfo(Model):
    """How to read the agent's arrays."""

    value_kind: Literal["q", "policy"] | None = None
    slots: Names = ()  # the functions to choose from, the spatial ones last
    areas: tuple[Area, ...] = ()  # one for each spatial function
    grid: tuple[Cells, Cells] = (1, 1)  # rows and columns of clicks
    planes: Names = ()
    minimap_planes: Names = ()
    vector: Names = ()


class Origin(Model):
    """Where an episode comes from."""

    title: Text  # ends with the map or task, as in "dqn on MoveToBeacon"
    backend: Text | None = None
    game: Literal["engine", "blizzard"] | None = None
    build: Text | None = None
    reconstruction: bool = False  # the engine's re-enactment of a real game's replay
    note: Text = ""

    @property
    def task(self) -> str:
        return self.title.rpartition(" ")[2]


class Outcome(Model):
    """How an episode ended."""

    result: Literal["Victory", "Defeat", "Tie", "Time is up", "Game over", "Terminated", "Truncated"]
    cause: Text


class Description(Model):
    origin: Origin
    label: Text = ""  # such as "Test 3"
    complete: bool = True  # recorded to its end
    outcome: Outcome | None = None
    time_limit: Annotated[int, Field(ge=1)] | None = None  # in game loops
    playable: tuple[Coordinate, Coordinate, Coordinate, Coordinate] | None = None  # None for images
    map_description: Text = ""
    type_names: dict[int, Text] = {}
    command_names: Names = ()
    agent: AgentInfo = AgentInfo()
    migrated: bool = False  # from format 1, which has no deaths, production or masks
    heat_pool: Cells = 1  # the heat map is max-pooled by this factor in rows and columns
