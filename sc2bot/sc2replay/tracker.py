"""Reads the tracker's events (births, deaths and totals) into episodes."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from sc2bot.sc2replay.archive import DamageError
from sc2bot.sc2replay.model import AGENT, BEACON, NEUTRAL_PLAYER, RESOURCES, SHARD, RealEpisode, Totals, Unit
from sc2bot.sc2replay.protocol import Event, event_name

_ENGINE_NAMES = {"NaturalMinerals": SHARD, "Beacon_Terran": BEACON}
_SPENDING = [
    state + purpose
    for state in ("UsedInProgress", "UsedCurrent", "Lost")
    for purpose in ("Army", "Economy", "Technology")
]
_UNITS_PER_SUPPLY = 4096
_LARGEST = 2**32


class Tracker:
    """An episode runs from the birth of the agent's first unit to the next reset, or the file's end."""

    def __init__(self, resets: Sequence[int], last_loop: int) -> None:
        self.episodes: list[RealEpisode] = []
        self._ends = sorted({*resets, last_loop}, reverse=True)
        self._resets = set(resets)
        self._current: RealEpisode | None = None
        self._ended: RealEpisode | None = None
        self._waiting: dict[int, Unit] = {}  # born between episodes, or resources that outlast one
        self._by_index: dict[int, Unit] = {}
        self._lost_before = (0, 0)
        self._lost = (0, 0)

    def read(self, events: Iterable[Event]) -> None:
        handlers = {
            "UnitBorn": self._born,
            "UnitInit": self._born,
            "UnitDone": self._done,
            "UnitDied": self._died,
            "UnitPositions": self._sighted,
            "PlayerStats": self._totals,
        }
        for event in events:
            loop = _number(event["_gameloop"])
            while self._ends and loop > self._ends[-1]:
                self._end_episode()
            if self._ends and (handler := handlers.get(event_name(event))):
                handler(event, loop)
        if self._ends:
            self._end_episode()

    def _end_episode(self) -> None:
        end, episode = self._ends.pop(), self._current
        if episode is None:
            return
        episode.loops, episode.whole = end - episode.first_loop, end in self._resets
        self._waiting = {
            tag: replace(unit, born=0)
            for tag, unit in episode.units.items()
            if unit.kind in RESOURCES and unit.gone is None
        }
        self._current, self._ended = None, episode

    def _born(self, event: Event, loop: int) -> None:
        kind, owner = event["m_unitTypeName"].decode(errors="replace"), _number(event["m_controlPlayerId"])
        if kind.startswith("Beacon") and kind not in _ENGINE_NAMES:  # each player's markers, off the field
            return
        kind = _ENGINE_NAMES.get(kind, kind)
        if self._current is None and owner == AGENT:
            self._current = RealEpisode(len(self.episodes), loop, units=self._waiting)
            self.episodes.append(self._current)
            self._waiting, self._lost_before = {}, self._lost
        born = loop - self._current.first_loop if self._current else 0
        unit = Unit(_tag(event), kind, owner, born, _cell(event), constructed=event_name(event) == "UnitInit")
        if event.get("m_creatorUnitTagIndex") is not None and owner != NEUTRAL_PLAYER:
            unit.producer = _tag(event, "m_creatorUnit")
        (self._current.units if self._current else self._waiting)[unit.tag] = unit
        self._by_index[unit.index] = unit

    def _done(self, event: Event, loop: int) -> None:
        if self._current and (unit := self._current.units.get(_tag(event))):
            unit.finished = loop - self._current.first_loop

    def _died(self, event: Event, loop: int) -> None:
        tag = _tag(event)
        self._waiting.pop(tag, None)
        if self._current and (unit := self._current.units.get(tag)):
            unit.gone, unit.last_cell = loop - self._current.first_loop, _cell(event)
            unit.killed = event["m_killerPlayerId"] is not None
        elif self._ended and (unit := self._ended.units.get(tag)):  # cleared away by the reset
            unit.last_cell = _cell(event)

    def _sighted(self, event: Event, loop: int) -> None:
        index, items = event["m_firstUnitIndex"], [_number(item) for item in event["m_items"]]
        for step, x, y in zip(items[::3], items[1::3], items[2::3], strict=False):
            index += step
            if self._current and (unit := self._by_index.get(index)) and unit.tag in self._current.units:
                unit.sightings.append((loop - self._current.first_loop, (x, y)))

    def _totals(self, event: Event, loop: int) -> None:
        if self._current is None or event["m_playerId"] != AGENT:
            return

        def total(resource: str, names: Sequence[str]) -> int:
            return sum(_number(abs(event["m_stats"][f"m_scoreValue{resource}{name}"])) for name in names)

        # Losses add up over the whole file.
        self._lost = total("Minerals", _SPENDING[-3:]), total("Vespene", _SPENDING[-3:])
        self._current.totals.append(
            Totals(
                loop - self._current.first_loop,
                minerals=total("Minerals", ["Current"]),
                gas=total("Vespene", ["Current"]),
                minerals_spent=total("Minerals", _SPENDING) - self._lost_before[0],
                gas_spent=total("Vespene", _SPENDING) - self._lost_before[1],
                supply=total("Food", ["Used"]) // _UNITS_PER_SUPPLY,
            )
        )


def _number(value: object) -> int:
    if not isinstance(value, int) or not 0 <= value < _LARGEST:
        raise DamageError("its record of units holds an impossible number")
    return value


def _tag(event: Event, prefix: str = "m_unit") -> int:
    return _number((_number(event[f"{prefix}TagIndex"]) << 18) + _number(event[f"{prefix}TagRecycle"]))


def _cell(event: Event) -> tuple[int, int]:
    return _number(event["m_x"]), _number(event["m_y"])
