"""What a replay of the real game says about its episodes. Loops count from an episode's start."""

from dataclasses import dataclass, field
from typing import NamedTuple

from sc2bot.sc2replay.abilities import BUILDS, Ability

Point = tuple[float, float]
Cell = tuple[int, int]

NEUTRAL_PLAYER, AGENT, OPPONENT = 0, 1, 2
SHARD, BEACON = "MineralShard", "Beacon"
RESOURCES = frozenset({"MineralField", "VespeneGeyser"})
STRUCTURES = frozenset({"CommandCenter", "SupplyDepot", "Refinery", "Barracks"})


@dataclass(slots=True, eq=False)
class Unit:
    tag: int
    kind: str  # the engine's name for its type, or else the game's
    owner: int
    born: int  # for a structure, when it was laid down
    cell: Cell  # where it was born; a replay rounds positions down
    constructed: bool = False
    finished: int | None = None  # when its construction ended
    producer: int | None = None  # the tag of the structure that trained it
    gone: int | None = None  # when it died, or the map removed it
    last_cell: Cell | None = None
    killed: bool = False  # it died, or was picked up
    position: Point | None = None  # exact, when a command first named it
    sightings: list[tuple[int, Cell]] = field(default_factory=list)  # occasional (loop, cell) in fights

    @property
    def index(self) -> int:
        """The unit's row in the game's table of units, which sets the loops in which it scans for targets."""
        return self.tag >> 18

    def alive_at(self, loop: int) -> bool:
        return self.born <= loop and (self.gone is None or loop < self.gone)


class RealCommand(NamedTuple):
    loop: int
    ability: Ability | None  # None for an ability that the engine lacks
    queued: bool
    point: Point | None  # the clicked point, or where the target unit stood
    target: int | None  # a tag
    units: tuple[int, ...]  # the tags of the agent's selected units
    fallen: tuple[int, ...]  # the tags of dead units that would otherwise still be selected


class Totals(NamedTuple):
    """The agent's economy at one moment."""

    loop: int
    minerals: int
    gas: int
    minerals_spent: int  # on what stands, is being made or was lost; not on what waits in a queue
    gas_spent: int
    supply: int  # of the living and those in training


@dataclass(eq=False)
class RealEpisode:
    number: int  # its index among all episodes that the game began, from 0
    first_loop: int  # counted from the file's start
    loops: int = 0
    whole: bool = False  # not cut off by the end of the file
    units: dict[int, Unit] = field(default_factory=dict)  # by tag, in order of birth
    commands: list[RealCommand] = field(default_factory=list)
    selections: list[tuple[int, tuple[int, ...]]] = field(default_factory=list)
    cameras: list[tuple[int, Point]] = field(default_factory=list)
    totals: list[Totals] = field(default_factory=list)

    def of_kind(self, kind: str) -> list[Unit]:
        return [unit for unit in self.units.values() if unit.kind == kind]

    def sites_of(self, command: RealCommand) -> list[Unit]:
        """The structures that were laid down later where a build command asked for one."""
        if command.ability not in BUILDS or command.point is None:
            return []
        x, y = command.point
        return [
            unit
            for unit in self.of_kind(BUILDS[command.ability])
            if unit.born > command.loop and max(abs(unit.cell[0] - x), abs(unit.cell[1] - y)) <= 1
        ]

    def starting_units(self) -> list[Unit]:
        return [unit for unit in self.units.values() if unit.born == 0]


@dataclass(frozen=True)
class Replay:
    map: str  # one of the seven minigames
    version: str  # of the game, such as "4.7.1.70326"
    episodes: tuple[RealEpisode, ...]
