"""Tells which of the seven minigames a replay is of."""

from collections import Counter
from collections.abc import Iterable, Mapping
from pathlib import Path, PureWindowsPath
from typing import NamedTuple

from sc2bot.errors import UserError
from sc2bot.interface import MINIGAMES
from sc2bot.sc2replay.model import BEACON, SHARD, Unit


class RealMap(NamedTuple):
    """Facts of Blizzard's map file. A replay is read by these, whatever the engine's own maps say."""

    title: str
    loops: int
    start: Mapping[str, int]
    points: Mapping[str, int]  # for a unit that is killed or picked up


_BASE = {"CommandCenter": 1, "SCV": 12}
REAL_MAPS = {
    "MoveToBeacon": RealMap("Movement01", 1920, {"Marine": 1, BEACON: 1}, {}),
    "CollectMineralShards": RealMap("MovementBeaconUnselected", 1920, {"Marine": 2, SHARD: 20}, {SHARD: 1}),
    "FindAndDefeatZerglings": RealMap(
        "CombatGroup", 2880, {"Marine": 3, "Zergling": 25}, {"Zergling": 1, "Marine": -1}
    ),
    "DefeatRoaches": RealMap("CombatFocus", 1920, {"Marine": 9, "Roach": 4}, {"Roach": 10, "Marine": -1}),
    "DefeatZerglingsAndBanelings": RealMap(
        "CombatFocus",
        1920,
        {"Marine": 9, "Zergling": 6, "Baneling": 4},
        {"Zergling": 5, "Baneling": 5, "Marine": -1},
    ),
    "CollectMineralsAndGas": RealMap(
        "MacroEconomy", 6720, {**_BASE, "MineralField": 16, "VespeneGeyser": 4}, {}
    ),
    "BuildMarines": RealMap("MacroEconomy", 14400, {**_BASE, "MineralField": 8}, {}),
}


def candidates(path: Path, map_file: str, title: str) -> list[str]:
    """List the minigames that the map may be. A map sent as bytes has a title but no file name."""
    stem = PureWindowsPath(map_file).stem  # takes either kind of slash
    if stem:
        names = [name for name in MINIGAMES if name.lower() == stem.lower()]
    else:
        names = [name for name in MINIGAMES if REAL_MAPS[name].title == title]
    if not names:
        raise UserError(
            f"{path} is a replay of the map {(stem or title)[:80]!r}, which is not one of the seven "
            f"minigames: {', '.join(MINIGAMES)}."
        )
    return names


def identify(path: Path, names: list[str], starting_units: Iterable[Unit]) -> str:
    """Return the minigame in `names` that starts with these units. People edit maps and keep the names."""
    found = Counter(unit.kind for unit in starting_units)
    for name in names:
        if found == Counter(REAL_MAPS[name].start):
            return name
    raise UserError(
        f"{path} is a replay of a changed {names[0]}, not of the minigame itself: it starts with "
        f"{_listed(found)}, and the minigame with {_listed(REAL_MAPS[names[0]].start)}."
    )


def _listed(counts: Mapping[str, int]) -> str:
    return ", ".join(f"{count} {kind[:40]!r}" for kind, count in list(counts.items())[:8])
