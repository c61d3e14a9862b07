"""Scripts for the two maps with a base. They know its fixed layout, as a player would."""

from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass, field

from sc2bot.agents.scripted.sight import WAIT, Moves, Script, Sight, nearest

Point = tuple[float, float]

_COST = {"SCV": 50, "Marine": 50, "Refinery": 75, "SupplyDepot": 100, "Barracks": 150, "CommandCenter": 400}
_TRAINING_LOOPS = {"SCV": 272, "Marine": 400}
_ORDER_AHEAD = 40  # loops before a unit is done at which the next is ordered
_WALKING_LOOPS = 200  # if a building has not appeared after this many loops, its builder has failed
_MAX_SUPPLY = 200


def _on_screen(*places: Point) -> list[Point]:
    """Convert map coordinates to screen points. The camera of these maps is locked."""
    return [(x - 32.934, 24.996 - y) for x, y in places]


_FIELD_PLACES = (25, 32.5), (24, 31.5), (24, 29.5), (23, 28.5), (23, 26.5), (24, 25.5), (24, 23.5), (25, 22.5)
_LEFT_FIELDS = _on_screen(*_FIELD_PLACES)
_RIGHT_FIELDS = _on_screen(*((66 - x, y) for x, y in _FIELD_PLACES))
_HOME, _EXPANSION, _MINING_LANE = _on_screen((30.5, 27.5), (35.5, 27.5), (26, 27.5))
_GEYSERS = _on_screen((26.5, 34.5), (26.5, 20.5), (39.5, 34.5), (39.5, 20.5))


@dataclass
class _Base:
    """Remembers what has been ordered, since the screen does not show queues or walking builders."""

    sight: Sight
    sites: dict[str, deque[Point]]
    buildings: dict[str, list[Point]] = field(default_factory=dict)
    _ordered: tuple[str, Point, int] | None = None
    _busy_until: dict[Point, int] = field(default_factory=dict)
    _miners_sent: int = 0

    def count(self, kind: str) -> int:
        """Count the buildings of this kind, including unfinished ones."""
        return len(self.buildings.get(kind, ()))

    def affords(self, kind: str) -> bool:
        return self.sight.counter("minerals") >= _COST[kind]

    def can_build(self, kind: str) -> bool:
        self._check_on_builder()
        return self._ordered is None and bool(self.sites[kind]) and self.affords(kind)

    def build(self, kind: str) -> Moves:
        workers = self.sight.points("SCV")
        yield self.sight.call("select_point", nearest(workers, _MINING_LANE)) if len(workers) else WAIT
        if self.sight.can(f"Build_{kind}_screen"):
            site = self.sites[kind].popleft()
            self._ordered = kind, site, self._now() + _WALKING_LOOPS
            yield self.sight.call(f"Build_{kind}_screen", site)

    def supply_to_come(self) -> int:
        """Free supply once every depot that has been begun is finished."""
        planned = min(15 + 8 * self.count("SupplyDepot"), _MAX_SUPPLY)
        return max(planned, self.sight.counter("food_cap")) - self.sight.counter("food_used")

    def free_to_train(self, unit: str, buildings: Iterable[Point]) -> Point | None:
        if not (self.affords(unit) and self.sight.counter("food_left") > 0):
            return None
        soon = self._now() + _ORDER_AHEAD
        return next((each for each in buildings if self._busy_until.get(each, 0) <= soon), None)

    def train(self, unit: str, building: Point) -> Moves:
        yield self.sight.call("select_point", building)
        start = max(self._busy_until.get(building, 0), self._now())
        if self.sight.can(f"Train_{unit}_quick"):
            self._busy_until[building] = start + _TRAINING_LOOPS[unit]
            yield self.sight.call(f"Train_{unit}_quick")
        else:  # still being built
            self._busy_until[building] = start + 2 * _ORDER_AHEAD

    def send_idle_to_mine(self, fields: list[Point], kind: str = "MineralField") -> Moves:
        yield self.sight.call("select_idle_worker select_all")
        self._miners_sent += 1
        sources = self.sight.points(kind)
        if len(sources):
            wanted = fields[(3 * self._miners_sent) % len(fields)]
            yield self.sight.call("Harvest_Gather_screen", nearest(sources, wanted))

    def _check_on_builder(self) -> None:
        if self._ordered is None:
            return
        kind, site, deadline = self._ordered
        if self.sight.at(kind, site):
            self.buildings.setdefault(kind, []).append(site)
            self._ordered = None
        elif self._now() > deadline:
            self.sites[kind].append(site)
            self._ordered = None

    def _now(self) -> int:
        return self.sight.counter("game_loop")


def _collect_minerals_and_gas(sight: Sight) -> Moves:
    """Trains SCVs nonstop, builds a second CommandCenter as soon as it is affordable, then mines gas."""
    sites = {
        "SupplyDepot": _on_screen(*((x, y) for y in (35, 19) for x in (30, 32, 34, 36))),
        "CommandCenter": [_EXPANSION],
        "Refinery": _GEYSERS,
    }
    base = _Base(sight, {kind: deque(places) for kind, places in sites.items()})
    while True:
        workers = sight.counter("food_workers")
        centers = [_HOME, *base.buildings.get("CommandCenter", ())]
        if sight.counter("idle_worker_count") and workers > 38:
            yield from base.send_idle_to_mine(_GEYSERS, "Refinery")
        elif sight.counter("idle_worker_count"):
            yield from base.send_idle_to_mine(_LEFT_FIELDS if workers <= 20 else _RIGHT_FIELDS)
        elif center := base.free_to_train("SCV", centers):
            yield from base.train("SCV", center)
        elif base.supply_to_come() <= len(centers) * 2 and base.can_build("SupplyDepot"):
            yield from base.build("SupplyDepot")
        elif base.can_build("CommandCenter"):
            yield from base.build("CommandCenter")
        elif workers >= 32 and base.can_build("Refinery"):
            yield from base.build("Refinery")
        else:
            yield WAIT


def _build_marines(sight: Sight) -> Moves:
    """Fills the mineral line, keeps supply ahead, and adds a Barracks whenever the others are all busy."""
    # Marines leave a Barracks at its lower side, so the depots nearest to them are built first.
    sites = {
        "SupplyDepot": _on_screen(*((x, y) for x in range(43, 22, -2) for y in (19, 21) if x > 27 or y < 20)),
        "Barracks": _on_screen(*((x, 33.5) for x in (31.5, 35.5, 39.5, 43.5)), (36.5, 28.5), (40.5, 28.5)),
    }
    base = _Base(sight, {kind: deque(places) for kind, places in sites.items()})
    while True:
        needs_supply = base.supply_to_come() <= 2 + 2 * base.count("Barracks")
        if sight.counter("idle_worker_count"):
            yield from base.send_idle_to_mine(_LEFT_FIELDS)
        elif sight.counter("food_workers") < 21 and base.free_to_train("SCV", [_HOME]):
            yield from base.train("SCV", _HOME)
        elif needs_supply and base.can_build("SupplyDepot"):
            yield from base.build("SupplyDepot")
        elif barracks := base.free_to_train("Marine", base.buildings.get("Barracks", ())):
            yield from base.train("Marine", barracks)
        elif sight.counter("food_cap") > 15 and base.can_build("Barracks"):
            yield from base.build("Barracks")
        else:
            yield WAIT


_SETTINGS = {
    "screen_resolution": 24,
    "screen_window": None,
    "counters": (
        "minerals", "food_used", "food_cap", "food_left", "food_workers", "idle_worker_count", "game_loop",
    ),
}  # fmt: skip
_LAYERS = ("SCV", "MineralField", "SupplyDepot")
_FUNCTIONS = (
    "no_op",
    "select_idle_worker select_all",
    "Train_SCV_quick",
    "select_point",
    "Harvest_Gather_screen",
    "Build_SupplyDepot_screen",
)
COLLECT_MINERALS_AND_GAS = Script(
    _collect_minerals_and_gas,
    _SETTINGS
    | {
        "screen_layers": (*_LAYERS, "CommandCenter", "Refinery"),
        "functions": (*_FUNCTIONS, "Build_CommandCenter_screen", "Build_Refinery_screen"),
    },
)
BUILD_MARINES = Script(
    _build_marines,
    _SETTINGS
    | {
        "screen_layers": (*_LAYERS, "Barracks"),
        "functions": (*_FUNCTIONS, "Train_Marine_quick", "Build_Barracks_screen"),
    },
)
