"""The commands that the engine knows, with their ids in the game's protocol and in pysc2."""

from typing import Literal, NamedTuple

import numpy as np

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
    kind: Literal["order", "instant", "build", "train"]  # an instant one takes effect with no order
    target: Literal["none", "point", "point_or_unit"]
    general_id: int  # what pysc2 sends
    listed_ids: tuple[int, ...]  # what the game lists: for a unit or a CommandCenter, then any other
    functions: tuple[int, ...]  # pysc2's: the screen or quick one, then any for the minimap

    @property
    def requires_point(self) -> bool:
        return self.target != "none"


ABILITIES = (
    Ability("Smart", "order", "point_or_unit", 1, (1,), (451, 452)),
    Ability("Attack", "order", "point_or_unit", 3674, (23,), (12, 13)),
    Ability("Move", "order", "point_or_unit", 3794, (16,), (331, 332)),
    Ability("Patrol", "order", "point_or_unit", 3795, (17,), (333, 334)),
    Ability("HoldPosition", "order", "none", 3793, (18,), (274,)),
    Ability("Stop", "order", "none", 3665, (4,), (453,)),
    Ability("Harvest_Gather", "order", "point_or_unit", 3666, (295,), (264,)),
    Ability("Harvest_Return", "order", "none", 3667, (296,), (269,)),
    Ability("Effect_Repair", "order", "point_or_unit", 3685, (316,), (220,)),
    Ability("Build_SupplyDepot", "build", "point", 319, (319,), (91,)),
    Ability("Build_Barracks", "build", "point", 321, (321,), (42,)),
    Ability("Build_Refinery", "build", "point", 320, (320,), (79,)),
    Ability("Build_CommandCenter", "build", "point", 318, (318,), (44,)),
    Ability("Train_SCV", "train", "none", 524, (524,), (490,)),
    Ability("Train_Marine", "train", "none", 560, (560,), (477,)),
    Ability("Rally_Workers", "instant", "point_or_unit", 3690, (203,), (343, 344)),
    Ability("Rally_Units", "instant", "point_or_unit", 3673, (195,), (335, 336)),
    Ability("Cancel_Last", "instant", "none", 3671, (308, 306), (168,)),
    Ability("Cancel", "instant", "none", 3659, (314,), (140,)),
    Ability("Halt", "instant", "none", 3660, (348, 315), (261,)),
    Ability("Morph_SupplyDepot_Lower", "instant", "none", 556, (556,), (318,)),
    Ability("Morph_SupplyDepot_Raise", "instant", "none", 558, (558,), (319,)),
)
NUM_ABILITIES = len(ABILITIES)
ROW_BY_NAME = {ability.name: row for row, ability in enumerate(ABILITIES)}
ROW_BY_ID = {
    each: row for row, ability in enumerate(ABILITIES) for each in (ability.general_id, *ability.listed_ids)
}

# The rows that the engine treats one by one.
DO_SMART, DO_ATTACK, DO_MOVE, DO_PATROL, DO_HOLD, DO_STOP = (
    ROW_BY_NAME[name] for name in ("Smart", "Attack", "Move", "Patrol", "HoldPosition", "Stop")
)
DO_GATHER, DO_RETURN, DO_REPAIR = (
    ROW_BY_NAME[name] for name in ("Harvest_Gather", "Harvest_Return", "Effect_Repair")
)
RALLY_WORKERS, RALLY_UNITS, CANCEL_LAST, CANCEL_SITE, HALT = (
    ROW_BY_NAME[name] for name in ("Rally_Workers", "Rally_Units", "Cancel_Last", "Cancel", "Halt")
)
LOWER, RAISE = ROW_BY_NAME["Morph_SupplyDepot_Lower"], ROW_BY_NAME["Morph_SupplyDepot_Raise"]

# Columns as arrays, which compiled code can read.
IS_INSTANT = np.array([ability.kind == "instant" for ability in ABILITIES])
IS_TRAINING = np.array([ability.kind == "train" for ability in ABILITIES])
TARGETS_UNITS = np.array([ability.target == "point_or_unit" for ability in ABILITIES])

# pysc2's functions that are not abilities.
NO_OP, MOVE_CAMERA, SELECT_POINT, SELECT_RECT, CONTROL_GROUP, SELECT_UNIT, SELECT_IDLE, SELECT_ARMY = range(8)
BUILD_QUEUE = 11
REPAIR_AUTOCAST = 221
