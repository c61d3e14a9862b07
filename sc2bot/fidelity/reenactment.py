"""One game of the engine, whose units stand in for those of a real episode."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from sc2bot.engine import abilities, state
from sc2bot.engine.games import Games
from sc2bot.interface import ENEMY, NEUTRAL, OWN
from sc2bot.sc2replay.abilities import Ability
from sc2bot.sc2replay.model import (
    AGENT,
    BEACON,
    OPPONENT,
    RESOURCES,
    SHARD,
    STRUCTURES,
    Cell,
    Point,
    RealCommand,
    RealEpisode,
    Unit,
)

ALLIANCES = {AGENT: OWN, OPPONENT: ENEMY}

# The real maps start with these amounts and lower them at a reset. The engine's start with the lower ones.
_FIRST_EPISODE_CONTENTS = {"MineralField": 1800, "VespeneGeyser": 2250}
_NEEDS_A_UNIT = {Ability.GATHER, Ability.REPAIR, Ability.BUILD_REFINERY}


class Event(NamedTuple):
    """One of the engine's events."""

    tag: int
    loop: int
    x: float
    y: float
    unit_type: int
    alliance: int
    event: int  # state.BORN, FINISHED or DIED
    killed: bool  # it died, and was not taken away by the map


def seed_of(episode: RealEpisode, run: int = 0) -> int:
    return episode.number * 100_000 + run


class Reenactment:
    """`cast` maps a real unit's tag to its engine unit's tag. `constants` overrides the engine's own."""

    def __init__(self, map_name: str, constants: Mapping[str, float] | None = None) -> None:
        self.games = Games(map_name, constants=constants)
        self.now, self.units = self.games.state[0], self.games.units[0]
        self.cast: dict[int, int] = {}
        self._episode = RealEpisode(0, 0)
        self._random = np.random.default_rng(0)

    @property
    def loop(self) -> int:
        return int(self.now["loop"])

    @property
    def over(self) -> bool:
        return bool(self.now["outcome"] != state.PLAYING)

    def start(self, episode: RealEpisode, seed: int, refills: bool) -> None:
        """Begins the map as it begins in training, then moves its units to where the real ones stood."""
        self.games.reset([0], [seed])
        self.now["refills"], self.now["scripted"] = refills, False
        self.cast, self._episode, self._random = {}, episode, np.random.default_rng(seed)
        real = episode.starting_units()
        self._match_fixtures([unit for unit in real if unit.kind in RESOURCES | STRUCTURES])
        if any(unit.kind in (SHARD, BEACON) for unit in real):
            # Positions within a cell are unknown, and the centre has the smallest error.
            self.games.clear(0)
            for unit in real:
                self.enter(unit)
        else:
            for owner in ALLIANCES:
                self.move_to_cells(
                    [unit for unit in real if unit.owner == owner and unit.tag not in self.cast]
                )
        self.take_events()

    def advance_to(self, loop: int) -> None:
        if (loops := loop - self.loop) > 0:
            self.games.advance(loops)

    def take_events(self) -> list[Event]:
        if not self.now["event_count"]:
            return []
        return [Event(*each) for each in self.games.take_events(0)[list(Event._fields)].tolist()]

    def kind_of(self, unit_type: int) -> str:
        return self.games.map.type_names[unit_type]

    def slots(self, alliance: int) -> np.ndarray:
        return np.flatnonzero(self.units["alive"] & (self.units["alliance"] == alliance))

    def slot_of(self, real_tag: int) -> int | None:
        """Where the stand-in of a real unit is in `units`, if it lives."""
        return self.games.slot(0, self.cast[real_tag]) if real_tag in self.cast else None

    def enter(self, unit: Unit) -> None:
        """Adds a stand-in for `unit`, if the engine has its type and room for it."""
        if unit.kind in self.games.map.units:
            tag = self.games.spawn(0, unit.kind, ALLIANCES.get(unit.owner, NEUTRAL), *_best_guess(unit))
            if (slot := self.games.slot(0, tag)) is not None:
                self._assign(unit, slot)

    def leave(self, unit: Unit) -> None:
        if self.slot_of(unit.tag) is not None:
            self.games.remove(0, self.cast[unit.tag])

    def move_to_cells(self, real: Sequence[Unit], slots: Iterable[int] | None = None) -> None:
        """Pairs the engine's units of one player, in order, with `real`, and moves them to their cells."""
        if not real:
            return
        pairs = self.pair(real, self.slots(ALLIANCES[real[0].owner]) if slots is None else slots)
        chosen = [slot for _, slot in pairs]
        for axis, name in enumerate("xy"):
            cells = np.array([unit.cell[axis] for unit, _ in pairs])
            self.units[name][chosen] = self._within_cells(self.units[name][chosen], cells, axis)
        self.units["restless"][chosen] = True

    def nudge_into(self, unit: Unit, cell: Cell) -> None:
        """Moves a walker's stand-in the shortest way into a cell."""
        if (slot := self.slot_of(unit.tag)) is not None and self.games.map.units[unit.kind].speed:
            for axis, name in enumerate("xy"):
                inside = np.clip(self.units[name][slot], cell[axis], cell[axis] + 0.99)
                self.units[name][slot] = self._on_the_map(inside, axis)
            self.units["restless"][slot] = True

    def pair(self, real: Iterable[Unit], slots: Iterable[int]) -> list[tuple[Unit, int]]:
        """Pair real units with engine slots of the same type, in order. Any surplus is left out."""
        by_kind = defaultdict(list)
        for slot in slots:
            by_kind[self.kind_of(self.units["unit_type"][slot])].append(slot)
        pairs = [(unit, by_kind[unit.kind].pop(0)) for unit in real if by_kind[unit.kind]]
        for unit, slot in pairs:
            self._assign(unit, slot)
        return pairs

    def issue(self, command: RealCommand, tags: Sequence[int] | None = None) -> bool:
        """Gives a command to the stand-ins of its units, or to the engine's `tags`. False if refused."""
        if tags is None:
            tags = [self.cast[tag] for tag in (*command.units, *command.fallen) if tag in self.cast]
        if command.ability is None or not len(tags):
            return False
        # Where the target has gone from the engine's game, the same click would have hit the ground.
        target = 0
        if command.target is not None and self.slot_of(command.target) is not None:
            target = self.cast[command.target]
        elif command.target is not None and command.ability in _NEEDS_A_UNIT:
            return False
        result = self.games.command(0, command.ability, tags, command.point, target, command.queued)
        return result == abilities.SUCCESS

    def _assign(self, unit: Unit, slot: int) -> None:
        self.cast[unit.tag] = int(self.units["tag"][slot])
        self.units["phase"][slot] = (unit.index - self._episode.first_loop) % 8

    def _match_fixtures(self, real: list[Unit]) -> None:
        """Pair resources and structures by position, and remove the fields that were mined out."""
        by_place = {(unit.kind, unit.cell): unit for unit in real}
        for slot in np.flatnonzero(self.units["alive"]).tolist():
            engine_unit = self.units[slot]
            kind = self.kind_of(engine_unit["unit_type"])
            if unit := by_place.get((kind, (int(engine_unit["x"]), int(engine_unit["y"])))):
                self._assign(unit, slot)
                if self._episode.number == 0 and kind in _FIRST_EPISODE_CONTENTS:
                    engine_unit["contents"] = _FIRST_EPISODE_CONTENTS[kind]
            elif kind in RESOURCES:
                self.games.remove(0, int(engine_unit["tag"]))

    def _within_cells(self, drawn: np.ndarray, cells: np.ndarray, axis: int) -> np.ndarray:
        """Move a group into its cells: as a whole if it fits, or else each unit with its own offset."""
        if not len(cells):
            return drawn
        least, most = np.max(cells - drawn), np.min(cells + 1 - drawn)
        fits_between_cells = least < most <= math.ceil(least)
        moved = drawn + self._random.uniform(least, most) if fits_between_cells else cells + drawn % 1
        return self._on_the_map(moved, axis)

    def _on_the_map(self, places: np.ndarray, axis: int) -> np.ndarray:
        bounds = self.games.map.bounds
        return np.clip(places, bounds[axis], bounds[axis + 2])


def _best_guess(unit: Unit) -> Point:
    if unit.kind == SHARD and unit.position:
        return unit.position
    offset = 0.0 if unit.kind == "SupplyDepot" else 0.5  # an even footprint is centred on a corner
    return unit.cell[0] + offset, unit.cell[1] + offset
