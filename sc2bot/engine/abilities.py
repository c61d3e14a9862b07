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

    @property
    def product(self) -> str | None:
        """The name of the unit that it makes."""
        return self.name.partition("_")[2] if self.kind in ("build", "train") else None

    @property
    def function_name(self) -> str:
        """pysc2's, for the screen if it takes a point."""
        return f"{self.name}_{'screen' if self.requires_point else 'quick'}"


_COMMANDS = (
    Ability("Smart", "order", "point_or_unit", 1, (1,), (451, 452)),
    Ability("Attack", "order", "point_or_unit", 3674, (23,), (12, 13)),
    Ability("Move", "order", "point_or_unit", 3794, (16,), (331, 332)),
    Ability("Patrol", "order", "point_or_unit", 3795, (17,), (333, 334)),
    Ability("HoldPosition", "order", "none", 3793, (18,), (274,)),
    Ability("Stop", "order", "none", 3665, (4,), (453,)),
    Ability("Harvest_Gather", "order", "point_or_unit", 3666, (295,), (264,)),
    Ability("Harvest_Return", "order", "none", 3667, (296,), (269,)),
    Ability("Effect_Repair", "order", "point_or_unit", 3685, (316,), (220,)),
    Ability("Rally_Workers", "instant", "point_or_unit", 3690, (203,), (343, 344)),
    Ability("Rally_Units", "instant", "point_or_unit", 3673, (195,), (335, 336)),
    Ability("Cancel_Last", "instant", "none", 3671, (308, 306), (168,)),
    Ability("Cancel", "instant", "none", 3659, (314,), (140,)),
    Ability("Halt", "instant", "none", 3660, (348, 315), (261,)),
    Ability("Morph_SupplyDepot_Lower", "instant", "none", 556, (556,), (318,)),
    Ability("Morph_SupplyDepot_Raise", "instant", "none", 558, (558,), (319,)),
)
# Whatever pysc2 has a function to make, but for add-ons: the id of the ability, and of the function.
_TRAINED = {
    "Adept": (922, 457), "Baneling": (80, 458), "Banshee": (621, 459), "Battlecruiser": (623, 460),
    "Carrier": (948, 461), "Colossus": (978, 462), "Corruptor": (1353, 463), "Cyclone": (597, 464),
    "DarkTemplar": (920, 465), "Disruptor": (994, 466), "Drone": (1342, 467), "Ghost": (562, 468),
    "Hellbat": (596, 469), "Hellion": (595, 470), "HighTemplar": (919, 471), "Hydralisk": (1345, 472),
    "Immortal": (979, 473), "Infestor": (1352, 474), "Liberator": (626, 475), "Marauder": (563, 476),
    "Marine": (560, 477), "Medivac": (620, 478), "MothershipCore": (1853, 479), "Mothership": (110, 541),
    "Mutalisk": (1346, 480), "Observer": (977, 481), "Oracle": (954, 482), "Overlord": (1344, 483),
    "Phoenix": (946, 484), "Probe": (1006, 485), "Queen": (1632, 486), "Raven": (622, 487),
    "Reaper": (561, 488), "Roach": (1351, 489), "SCV": (524, 490), "Sentry": (921, 491),
    "SiegeTank": (591, 492), "Stalker": (917, 493), "SwarmHost": (1356, 494), "Tempest": (955, 495),
    "Thor": (594, 496), "Ultralisk": (1348, 497), "VikingFighter": (624, 498), "Viper": (1354, 499),
    "VoidRay": (950, 500), "WarpPrism": (976, 501), "WidowMine": (614, 502), "Zealot": (916, 503),
    "Zergling": (1343, 504),
}  # fmt: skip
_BUILT = {
    "Armory": (331, 39), "Assimilator": (882, 40), "BanelingNest": (1162, 41), "Barracks": (321, 42),
    "Bunker": (324, 43), "CommandCenter": (318, 44), "CyberneticsCore": (894, 48), "DarkShrine": (891, 49),
    "EngineeringBay": (322, 50), "EvolutionChamber": (1156, 51), "Extractor": (1154, 52),
    "Factory": (328, 53), "FleetBeacon": (885, 54), "Forge": (884, 55), "FusionCore": (333, 56),
    "Gateway": (883, 57), "GhostAcademy": (327, 58), "Hatchery": (1152, 59), "HydraliskDen": (1157, 60),
    "InfestationPit": (1160, 61), "LurkerDen": (1163, 524), "MissileTurret": (323, 64), "Nexus": (880, 65),
    "NydusNetwork": (1161, 67), "PhotonCannon": (887, 69), "Pylon": (881, 70), "Refinery": (320, 79),
    "RoachWarren": (1165, 80), "RoboticsBay": (892, 81), "RoboticsFacility": (893, 82),
    "SensorTower": (326, 83), "ShieldBattery": (895, 525), "SpawningPool": (1155, 84),
    "SpineCrawler": (1166, 85), "Spire": (1158, 86), "SporeCrawler": (1167, 87), "Stargate": (889, 88),
    "Starport": (329, 89), "SupplyDepot": (319, 91), "TemplarArchive": (890, 100),
    "TwilightCouncil": (886, 101), "UltraliskCavern": (1159, 102),
}  # fmt: skip
ABILITIES = (
    *_COMMANDS,
    *(Ability(f"Build_{name}", "build", "point", ids[0], ids[:1], ids[1:]) for name, ids in _BUILT.items()),
    *(Ability(f"Train_{name}", "train", "none", ids[0], ids[:1], ids[1:]) for name, ids in _TRAINED.items()),
)
# A set of buttons has a bit for each command, and then one for each kind of unit that may be made.
NUM_COMMANDS = len(_COMMANDS)
NUM_ABILITIES = len(ABILITIES)
ROW_BY_NAME = {ability.name: row for row, ability in enumerate(ABILITIES)}
MAKERS = {ability.product: ability for ability in ABILITIES if ability.product}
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
