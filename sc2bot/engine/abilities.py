"""The commands that the engine knows, with their ids in the game's protocol and in pysc2."""

from typing import NamedTuple

# Results of an action, numbered as in the game's protocol.
SUCCESS = 1
NOT_SUPPORTED = 2
ERROR = 3
QUEUE_IS_FULL = 7
NOT_ENOUGH_MINERALS = 9
NOT_ENOUGH_GAS = 10
BAD_LOCATION = 44


class Ability(NamedTuple):
    name: str
    general_id: int  # what pysc2 sends
    listed_ids: tuple[int, ...]  # what the game lists: for a unit or a CommandCenter, then any other
    functions: tuple[int, ...]  # pysc2's: the screen or quick one, then any for the minimap
    requires_point: bool


ABILITIES = (
    Ability("Smart", 1, (1,), (451, 452), True),
    Ability("Attack", 3674, (23,), (12, 13), True),
    Ability("Move", 3794, (16,), (331, 332), True),
    Ability("Patrol", 3795, (17,), (333, 334), True),
    Ability("HoldPosition", 3793, (18,), (274,), False),
    Ability("Stop", 3665, (4,), (453,), False),
    Ability("Harvest_Gather", 3666, (295,), (264,), True),
    Ability("Harvest_Return", 3667, (296,), (269,), False),
    Ability("Effect_Repair", 3685, (316,), (220,), True),
    Ability("Build_SupplyDepot", 319, (319,), (91,), True),
    Ability("Build_Barracks", 321, (321,), (42,), True),
    Ability("Build_Refinery", 320, (320,), (79,), True),
    Ability("Build_CommandCenter", 318, (318,), (44,), True),
    Ability("Train_SCV", 524, (524,), (490,), False),
    Ability("Train_Marine", 560, (560,), (477,), False),
    Ability("Rally_Workers", 3690, (203,), (343, 344), True),
    Ability("Rally_Units", 3673, (195,), (335, 336), True),
    Ability("Cancel_Last", 3671, (308, 306), (168,), False),
    Ability("Cancel", 3659, (314,), (140,), False),
    Ability("Halt", 3660, (348, 315), (261,), False),
    Ability("Morph_SupplyDepot_Lower", 556, (556,), (318,), False),
    Ability("Morph_SupplyDepot_Raise", 558, (558,), (319,), False),
)

# Rows of ABILITIES.
(
    DO_SMART, DO_ATTACK, DO_MOVE, DO_PATROL, DO_HOLD, DO_STOP, DO_GATHER, DO_RETURN, DO_REPAIR,
    BUILD_DEPOT, BUILD_BARRACKS, BUILD_REFINERY, BUILD_CENTER, TRAIN_SCV, TRAIN_MARINE,
    RALLY_WORKERS, RALLY_UNITS, CANCEL_LAST, CANCEL_SITE, HALT, LOWER, RAISE,
) = range(len(ABILITIES))  # fmt: skip
NUM_ABILITIES = len(ABILITIES)

ROW_BY_NAME = {ability.name: row for row, ability in enumerate(ABILITIES)}
ROW_BY_ID = {
    each: row for row, ability in enumerate(ABILITIES) for each in (ability.general_id, *ability.listed_ids)
}

# pysc2's functions that are not abilities.
NO_OP, MOVE_CAMERA, SELECT_POINT, SELECT_RECT, CONTROL_GROUP, SELECT_UNIT, SELECT_IDLE, SELECT_ARMY = range(8)
BUILD_QUEUE = 11
REPAIR_AUTOCAST = 221
