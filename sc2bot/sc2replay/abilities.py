"""What a replay's ability links mean. A link is a row of the game's catalog, so it moves between builds.

The links of builds 55958, 56787, 58400, 66668, 70154 and 95841 were checked against replays. The others,
and the builds at which they move, are from the data tables of sc2reader (github.com/ggtracker/sc2reader).
"""

from collections import Counter
from enum import IntEnum
from typing import NamedTuple


class Ability(IntEnum):
    """Values are the ids of the game's API, which are the same in every build."""

    SMART = 1
    STOP = 4
    MOVE = 16
    PATROL = 17
    HOLD_POSITION = 18
    ATTACK = 23
    RALLY_UNITS = 195
    RALLY_WORKERS = 203
    GATHER = 295
    RETURN_CARGO = 296
    CANCEL_TRAINING = 3671
    CANCEL_BUILDING = 314
    HALT_BUILDING = 315
    REPAIR = 316
    BUILD_COMMAND_CENTER = 318
    BUILD_SUPPLY_DEPOT = 319
    BUILD_REFINERY = 320
    BUILD_BARRACKS = 321
    HALT_BUILDER = 348
    TRAIN_SCV = 524
    LOWER_DEPOT = 556
    RAISE_DEPOT = 558
    TRAIN_MARINE = 560


class Link(NamedTuple):
    """An ability as a replay writes it."""

    row: int
    button: int
    has_target: bool


# The unit that each ability makes.
BUILDS = {
    Ability.BUILD_COMMAND_CENTER: "CommandCenter",
    Ability.BUILD_SUPPLY_DEPOT: "SupplyDepot",
    Ability.BUILD_REFINERY: "Refinery",
    Ability.BUILD_BARRACKS: "Barracks",
}
TRAINS = {Ability.TRAIN_SCV: "SCV", Ability.TRAIN_MARINE: "Marine"}


def _catalog(stop: int, attack: int, harvest: int) -> dict[Link, Ability]:
    """Build a catalog from three anchor rows. In all known builds, nearby rows shift with their anchor."""
    move, rally, queue, build, train = stop + 2, harvest - 17, harvest + 4, harvest + 10, harvest + 36
    targeted = {
        (move, 0): Ability.MOVE,
        (move, 1): Ability.PATROL,
        (attack, 0): Ability.ATTACK,
        (rally, 0): Ability.RALLY_UNITS,
        (rally + 2, 0): Ability.RALLY_WORKERS,
        (harvest, 0): Ability.GATHER,
        (build - 1, 0): Ability.REPAIR,
        (build, 0): Ability.BUILD_COMMAND_CENTER,
        (build, 1): Ability.BUILD_SUPPLY_DEPOT,
        (build, 2): Ability.BUILD_REFINERY,
        (build, 3): Ability.BUILD_BARRACKS,
    }
    instant = {
        (stop, 0): Ability.STOP,
        (move, 2): Ability.HOLD_POSITION,
        (harvest, 1): Ability.RETURN_CARGO,
        # A queue holds one kind of unit here, so cancelling a chosen place is like cancelling the last.
        **{(row, button): Ability.CANCEL_TRAINING for row in (queue, queue + 1) for button in (0, 1)},
        (build - 2, 0): Ability.CANCEL_BUILDING,
        (build - 2, 1): Ability.HALT_BUILDING,
        (build, 30): Ability.HALT_BUILDER,
        (train, 0): Ability.TRAIN_SCV,
        (train + 2, 0): Ability.LOWER_DEPOT,
        (train + 3, 0): Ability.RAISE_DEPOT,
        (train + 4, 0): Ability.TRAIN_MARINE,
    }
    return {
        Link(row, button, has_target): ability
        for has_target, abilities in ((True, targeted), (False, instant))
        for (row, button), ability in abilities.items()
    }


# Each catalog, by the first build known to use it: before 4.0, from 4.0, and from 5.0.
CATALOGS = {
    0: _catalog(stop=36, attack=45, harvest=119),
    59587: _catalog(stop=40, attack=45, harvest=119),
    80949: _catalog(stop=41, attack=46, harvest=121),
}


def choose_catalog(build: int, used: Counter[Link]) -> dict[Link, Ability]:
    """The catalog that explains the most of the links `used`, and on a tie the build's own.

    No table covers the builds just before a shift, such as 4.12's, so the replay's own links decide.
    """
    own = max(first for first in CATALOGS if first <= build)
    neighbours = sorted(CATALOGS, key=lambda first: (first != own, abs(first - build)))[:2]
    return max(
        (CATALOGS[first] for first in neighbours),
        key=lambda catalog: sum(count for link, count in used.items() if link in catalog),
    )
