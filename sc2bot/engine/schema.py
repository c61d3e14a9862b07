"""The keys of a map file, each with its range. docs/maps.md explains them."""

from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from sc2bot.engine.abilities import MAKERS
from sc2bot.engine.state import MAX_SUPPLY, MAX_UNITS, WORLD
from sc2bot.interface import CAMERA_WIDTH, ENEMY, LOOPS_PER_SECOND, NEUTRAL, OWN

MAX_SECONDS = 32_000  # pysc2 ends an episode at 524,000 loops
MAX_UNIT_ID = 1961  # the unit_type layer's scale
MIN_SIDE = 4
CAMERA_DROP = 3  # the camera starts this far below the centre, as in the minigames


def _rising(span: tuple[float, float]) -> tuple[float, float]:
    if span[0] > span[1]:
        raise ValueError(f"expected [from, to] with the smaller number first; got {list(span)}")
    return span


def _two(value: Any) -> Any:
    if not isinstance(value, list | tuple) or len(value) != 2:
        raise ValueError(f"expected two numbers in brackets, such as [30, 32]; got {value!r:.60}")
    return value


def _listed(value: Any) -> Any:
    return () if value is None else (value,) if isinstance(value, str) else value


Names = Annotated[tuple[str, ...], BeforeValidator(_listed)]
Coordinate = Annotated[float, Field(ge=0, le=WORLD)]
Point = Annotated[tuple[Coordinate, Coordinate], BeforeValidator(_two)]
Span = Annotated[Point, AfterValidator(_rising)]
Points = Annotated[tuple[Point, ...], Field(max_length=MAX_UNITS)]
Distance = Annotated[float, Field(ge=0, le=100)]
Seconds = Annotated[float, Field(ge=0, le=1000)]
Damage = Annotated[float, Field(ge=0, le=30_000)]
Amount = Annotated[int, Field(ge=0, le=1_000_000)]
Count = Annotated[int, Field(ge=0, le=MAX_UNITS)]
Reward = Annotated[int, Field(ge=-1000, le=1000)]
Rate = Annotated[float, Field(ge=-1000, le=1000)]
Side = Annotated[int, Field(ge=1, le=8)]
Attribute = Literal["light", "armored", "biological", "mechanical", "massive", "psionic"]


class Section(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _is_a_mapping(cls, data: Any) -> Any:
        if not isinstance(data, dict | Section):
            raise ValueError(f"expected keys with values, as in {{key: value}}; got {data!r:.60}")
        return data


class Weapon(Section):
    damage: Damage
    range: Distance
    period: Annotated[Seconds, Field(ge=0.125)]
    attacks: Annotated[int, Field(ge=1, le=16)] = 1
    attack_interval: Annotated[Seconds, Field(le=10)] = 0
    bonus: dict[Attribute, Damage] = {}
    structure_damage: Damage | None = None
    damage_point: Seconds = 0.167
    backswing: Seconds = 0.5
    missile_speed: Annotated[float, Field(ge=0, le=1000)] = 0
    splash: Distance = 0
    explodes: bool = False


class UnitType(Section):
    id: Annotated[int, Field(ge=1, le=MAX_UNIT_ID)]
    life: Annotated[float, Field(ge=1, le=30_000)]
    radius: Annotated[float, Field(ge=0.125, le=4)]
    based_on: str | None = None
    role: Literal[
        "fighter", "worker", "beacon", "pickup", "minerals", "geyser", "structure", "base", "refinery"
    ] = "fighter"
    shields: Damage = 0
    armor: Damage = 0
    regeneration: Damage = 0
    speed: Annotated[float, Field(ge=0, le=8)] = 0
    acceleration: Annotated[float, Field(ge=0.1, le=1000)] = 1000
    sight: Distance = 9
    scan: Distance = 5
    attributes: tuple[Attribute, ...] = ()
    weapon: Weapon | None = None
    footprint: Annotated[tuple[Side, Side], BeforeValidator(_two)] | None = None
    corner_cut: Distance = 0
    reach: Distance = 0
    contents: Amount = 0
    minerals: Amount = 0
    gas: Amount = 0
    supply: Annotated[float, Field(ge=0, le=200)] = 0
    provides: Annotated[float, Field(ge=0, le=200)] = 0
    build_seconds: Annotated[Seconds, Field(ge=0.125)] = 30
    requires: str | None = None
    trains: Names = ()
    builds: Names = ("SupplyDepot", "Barracks", "Refinery", "CommandCenter")
    lowers_to: str | None = None

    @property
    def walks(self) -> bool:
        return self.role in ("fighter", "worker")

    @property
    def has_owner(self) -> bool:
        return self.walks or self.role in ("structure", "base", "refinery")

    @model_validator(mode="after")
    def _suits_its_role(self) -> Self:
        blocks = not self.walks and self.role not in ("beacon", "pickup")
        if blocks != (self.footprint is not None):
            raise ValueError(f"the role {self.role} {'needs a' if blocks else 'takes no'} footprint")
        if self.speed and not self.walks:
            raise ValueError("only a fighter or a worker has a speed")
        if self.weapon and not self.has_owner:
            raise ValueError(f"the role {self.role} takes no weapon")
        if "builds" in self.model_fields_set and self.builds and self.role != "worker":
            raise ValueError("only a worker builds")
        if self.trains and self.role not in ("structure", "base"):
            raise ValueError("only a structure or a base trains units")
        return self


class Area(Section):
    x: Span
    y: Span

    @property
    def bounds(self) -> tuple[float, float, float, float]:
        return self.x[0], self.y[0], self.x[1], self.y[1]

    @model_validator(mode="after")
    def _has_room(self) -> Self:
        if min(self.x[1] - self.x[0], self.y[1] - self.y[0]) < MIN_SIDE:
            raise ValueError(f"each side must be at least {MIN_SIDE} cells long")
        return self


class Wall(Section):
    x: Span
    y: Span

    @model_validator(mode="after")
    def _is_of_whole_cells(self) -> Self:
        if any(low % 1 or high % 1 or low == high for low, high in (self.x, self.y)):
            raise ValueError("a wall covers whole cells, so its spans are like [30, 31], which is one cell")
        return self


class Camera(Section):
    start: Point | None = None
    x: Span | None = None
    y: Span | None = None

    @property
    def limits(self) -> tuple[tuple[float, float], tuple[float, float]]:
        """The range of its centre in x and in y."""
        x, y = self.start or (0, 0)
        return self.x or (x, x), self.y or (y, y)

    def fitted_to(self, playable: Area) -> "Camera":
        """Fills in what is left out, so that the camera shows all of `playable` and moves only if it must."""
        half, starts, spans = CAMERA_WIDTH / 2, [], []
        for axis, ((low, high), drop) in enumerate(((playable.x, 0), (playable.y, CAMERA_DROP))):
            span = (self.x, self.y)[axis]
            least, most = span or sorted((low + half, high - half))
            start = self.start[axis] if self.start else min(max((low + high) / 2 - drop, least, 0), most)
            first, last = span or (low + half, high - half)
            starts.append(start)
            spans.append((min(start, first), max(start, last)))
        return Camera(start=(starts[0], starts[1]), x=spans[0], y=spans[1])


class Region(Section):
    x: Span | None = None
    y: Span | None = None
    center: Point | None = None
    min_distance: Distance = 0
    max_distance: Distance = 100
    uniform_in: Literal["area", "distance"] = "area"

    @model_validator(mode="after")
    def _has_a_center(self) -> Self:
        if self.center is None and self.model_fields_set & {"min_distance", "max_distance", "uniform_in"}:
            raise ValueError("a distance needs a 'center' to be measured from")
        return self


class Group(Section):
    unit: str
    owner: Literal["own", "enemy", "neutral"]
    count: Count | None = None
    region: str | None = None
    or_region: str | None = None
    at: Points = ()
    or_at: Points = ()
    layout: Literal["scatter", "line", "centered_line", "cluster"] = "scatter"
    keep_away: dict[Literal["own", "enemy"], Distance] = {}
    selected: bool = False
    harvest: Point | None = None
    refill: Count = 0
    regroup: bool = False
    every: Annotated[float, Field(ge=1, le=MAX_SECONDS)] | None = None
    grow: Count = 0
    order: Literal["attack", "patrol", "flee"] | None = None
    to: Point | None = None

    @property
    def alliance(self) -> int:
        return {"own": OWN, "enemy": ENEMY, "neutral": NEUTRAL}[self.owner]

    @property
    def size(self) -> int:
        return (len(self.at) or 1) if self.count is None else self.count

    @property
    def appears(self) -> bool:
        return bool(self.size or self.refill)

    @property
    def refills_when_cleared(self) -> bool:
        return bool(self.refill) and not self.every

    @model_validator(mode="before")
    @classmethod
    def _refill_true_means_as_many_again(cls, data: Any) -> Any:
        if isinstance(data, dict) and data.get("refill", bool(data.get("every"))) is True:
            points = data.get("at")
            return data | {"refill": data.get("count", len(points) if isinstance(points, list) else 1)}
        return data

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        if self.at and (self.region or self.or_region or self.keep_away or self.layout != "scatter"):
            raise ValueError("'at' gives exact points, so it takes no region, layout or keep_away")
        if self.or_at and len(self.or_at) != len(self.at):
            raise ValueError("'or_at' must list as many points as 'at'")
        if self.at and max(self.size, self.refill) > len(self.at):
            raise ValueError(f"'at' lists {len(self.at)} points for {max(self.size, self.refill)} units")
        if self.keep_away and self.layout != "scatter":
            raise ValueError("'keep_away' works only with the layout scatter")
        if self.owner != "own" and (self.selected or self.regroup or self.harvest):
            raise ValueError("'selected', 'regroup' and 'harvest' are for the agent's own units")
        if self.at and self.regroup:
            raise ValueError("'regroup' needs a region, since the number of survivors varies")
        if (self.every or self.grow) and not self.refill:
            raise ValueError("'every' and 'grow' are about waves: say with 'refill' how many units one has")
        if self.at and self.grow:
            raise ValueError("'grow' needs a region, since 'at' has one point for each unit")
        if self.order and self.owner != "enemy":
            raise ValueError("'order' is for enemies")
        if self.order == "patrol" and not self.to:
            raise ValueError("a patrol needs 'to', the point at its far end")
        if self.to and self.order not in ("attack", "patrol"):
            raise ValueError("'to' goes with 'order: attack' or 'order: patrol'")
        return self


class Score(Section):
    killed: dict[str, Reward] = {}
    lost: dict[str, Reward] = {}
    made: dict[str, Reward] = {}
    reached: dict[str, Reward] = {}
    mined: Reward = 0
    damage_dealt: Rate = 0
    damage_taken: Rate = 0
    second: Rate = 0
    victory: Reward = 0


class MapFile(Section):
    seconds: Annotated[float, Field(ge=1, le=MAX_SECONDS)]
    playable: Area
    groups: dict[str, Group]
    based_on: str | None = None
    description: Annotated[str, Field(max_length=200)] = ""
    fog: bool = False
    minimap_area: Area | None = None
    camera: Camera = Field(default_factory=Camera)
    minerals: Amount = 0
    gas: Amount = 0
    units: dict[str, UnitType] = {}
    regions: dict[str, Region] = {}
    walls: tuple[Wall, ...] = ()
    buttons: dict[str, tuple[str, ...]] = {}
    score: Score = Field(default_factory=Score)
    win_when_cleared: bool = False
    win_at_score: Annotated[int, Field(ge=1, le=2**31 - 1)] | None = None
    win_by_lasting: bool = False
    lose_when_gone: Names = ()


class GameMap(MapFile):
    """A map with its base and the table of units merged in, and the camera filled in.

    `based_on` is the minigame at the end of its chain of bases, if there is one.
    """

    name: str

    @property
    def bounds(self) -> tuple[float, float, float, float]:
        """The playable area: x0, y0, x1, y1."""
        return self.playable.bounds

    @property
    def loops(self) -> int:
        return round(self.seconds * LOOPS_PER_SECOND)

    @property
    def type_names(self) -> dict[int, str]:
        return {unit.id: name for name, unit in self.units.items()}

    @property
    def raised_forms(self) -> dict[str, str]:
        """By the name of each lowered structure, what it is when raised."""
        return {unit.lowers_to: name for name, unit in self.units.items() if unit.lowers_to}

    @property
    def wall_grid(self) -> np.ndarray:
        """bool [y, x] for each cell of the world, y up."""
        grid = np.zeros((WORLD, WORLD), bool)
        for wall in self.walls:
            grid[int(wall.y[0]) : int(wall.y[1]), int(wall.x[0]) : int(wall.x[1])] = True
        return grid

    @property
    def has_enemies(self) -> bool:
        return bool(self.types_of("enemy"))

    @property
    def most_units(self) -> int:
        """How many units can be alive at once, if no wave on a timer is ever killed or taken."""
        groups, total = self.groups.values(), 0
        for group in groups:
            if group.every:
                waves = int(self.seconds // group.every)
                total += group.size + waves * group.refill + group.grow * waves * (waves + 1) // 2
            elif group.grow or (group.refill and group.owner == "own"):
                return MAX_UNITS
            else:
                total += max(group.size, group.refill)
        makes_more = any(self.makes(name) for name in self.types_of("own"))
        return min(total + MAX_SUPPLY * makes_more, MAX_UNITS)

    def makes(self, name: str) -> tuple[str, ...]:
        """What a unit of this type trains or builds. `abilities.MAKERS` has the ability for each."""
        unit, buttons = self.units[name], self.buttons.get(name)
        products = dict.fromkeys(unit.builds if unit.role == "worker" else unit.trains)
        return tuple(made for made in products if buttons is None or MAKERS[made].name in buttons)

    def commands(self, name: str) -> set[str]:
        """The buttons of this type, by their names in `abilities`, apart from those that make a unit."""
        unit = self.units[name]
        cards = {
            "Smart Stop HoldPosition": unit.walks,
            "Move Patrol": unit.speed,
            "Smart Attack Stop": unit.weapon,
            "Harvest_Gather Harvest_Return Effect_Repair Halt": unit.role == "worker",
            "Cancel Halt": unit.has_owner and not unit.walks,
            f"Smart Cancel_Last Rally_{'Workers' if unit.role == 'base' else 'Units'}": unit.trains,
            "Morph_SupplyDepot_Lower": unit.lowers_to,
            "Morph_SupplyDepot_Raise": not unit.lowers_to and name in self.raised_forms,
        }
        buttons = {button for card, has_it in cards.items() if has_it for button in card.split()}
        return buttons & {"Smart", *self.buttons.get(name, buttons)}

    def types_of(self, owner: str) -> list[str]:
        """The types that "own", "enemy" or "neutral" can come to have: those placed, then those made."""
        groups = self.groups.values()
        types = list(dict.fromkeys(group.unit for group in groups if group.owner == owner and group.appears))
        for name in types if owner == "own" else ():  # it grows as it is read
            types += [made for made in self.makes(name) if made not in types]
        return types

    def box(self, region: Region) -> tuple[float, float, float, float]:
        """The smallest rectangle of the playable area that holds `region`: x0, y0, x1, y1."""
        center = region.center or (WORLD / 2, WORLD / 2)
        lows, highs = [], []
        for span, limit, middle in zip(
            (region.x, region.y), (self.playable.x, self.playable.y), center, strict=True
        ):
            lows.append(max((span or limit)[0], limit[0], middle - region.max_distance))
            highs.append(min((span or limit)[1], limit[1], middle + region.max_distance))
        return lows[0], lows[1], highs[0], highs[1]
