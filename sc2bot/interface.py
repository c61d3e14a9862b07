"""Internal. What a game takes and shows, in pysc2's terms. Shared by every layer of the package."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

MINIGAMES = (
    "MoveToBeacon",
    "CollectMineralShards",
    "FindAndDefeatZerglings",
    "DefeatRoaches",
    "DefeatZerglingsAndBanelings",
    "CollectMineralsAndGas",
    "BuildMarines",
)
MINIGAME_IDS = {f"sc2bot/{name}-v0": name for name in MINIGAMES}  # in Gymnasium

LOOPS_PER_SECOND = 16
MAP_SIDE = 64  # world cells
MAP_SUFFIXES = (".yaml", ".yml")  # of our map files
CAMERA_WIDTH = 24
NUM_FUNCTIONS = 573

# These three are in pysc2's order.
SCREEN_LAYERS = (
    "height_map", "visibility_map", "creep", "power", "player_id", "player_relative", "unit_type",
    "selected", "unit_hit_points", "unit_hit_points_ratio", "unit_energy", "unit_energy_ratio",
    "unit_shields", "unit_shields_ratio", "unit_density", "unit_density_aa", "effects", "hallucinations",
    "cloaked", "blip", "buffs", "buff_duration", "active", "build_progress", "pathable", "buildable",
    "placeholder",
)  # fmt: skip
MINIMAP_LAYERS = (
    "height_map", "visibility_map", "creep", "camera", "player_id", "player_relative", "selected",
    "unit_type", "alerts", "pathable", "buildable",
)  # fmt: skip
PLAYER_COUNTERS = (
    "player_id", "minerals", "vespene", "food_used", "food_cap", "food_army", "food_workers",
    "idle_worker_count", "army_count", "warp_gate_count", "larva_count",
)  # fmt: skip

# Values of the player_relative layer.
OWN, NEUTRAL, ENEMY = 1, 3, 4

# One pysc2 function call. Fields that the function does not take are 0.
CALL = np.dtype(
    [
        ("function", np.int32),  # pysc2's function id
        ("mode", np.int32),  # its enum argument, from 0: queued, select_point_act, select_add, ...
        ("x", np.int32),  # screen or minimap pixel, from the top left
        ("y", np.int32),
        ("x2", np.int32),  # the other corner of select_rect
        ("y2", np.int32),
        ("index", np.int32),  # control_group_id, select_unit_id, build_queue_id or unload_id
    ]
)

# One unit as a spectator sees it. Positions are world coordinates, y up.
SPECTATED_UNIT = np.dtype(
    [
        ("tag", np.int64),
        ("unit_type", np.int32),
        ("alliance", np.uint8),  # OWN, NEUTRAL or ENEMY
        ("x", np.float32),
        ("y", np.float32),
        ("radius", np.float32),
        ("facing", np.float32),  # radians
        ("health", np.float32),
        ("health_max", np.float32),
        ("build_progress", np.float32),  # 0..1
        ("selected", np.bool_),
        ("visible", np.bool_),  # to the agent
        ("target_tag", np.int64),  # the unit that it is fighting, or 0
        ("weapon_cooldown", np.float32),  # loops; a rise means that it fired
        ("contents", np.int32),  # minerals or gas left in a resource
        ("carrying", np.uint8),  # 0 nothing, 1 minerals, 2 gas
        ("shields", np.float32),
        ("shields_max", np.float32),
        ("product", np.int32),  # the type of unit that it is training, or 0
        ("product_progress", np.float32),  # 0..1
        ("queue_length", np.uint8),  # counts the unit in training
        ("is_structure", np.bool_),
    ]
)

# A player's unit that was killed. A unit that the map removed, as at a wave's end, does not count.
DEATH = np.dtype([("loop", "i4"), ("unit_type", "i4"), ("alliance", "u1"), ("x", "f4"), ("y", "f4")])


@dataclass(frozen=True)
class View:
    """What a backend is asked to render. Sizes are (width, height)."""

    screen_size: tuple[int, int]
    screen_layers: tuple[str, ...]
    minimap_size: tuple[int, int] = (64, 64)
    minimap_layers: tuple[str, ...] = ()


@dataclass(frozen=True)
class Snapshot:
    """One moment of one game, for drawing it. Agents never see this."""

    loop: int
    score: int
    camera: tuple[float, float]
    playable: tuple[float, float, float, float]  # x0, y0, x1, y1
    player: np.ndarray  # int32 [11], as PLAYER_COUNTERS
    units: np.ndarray  # SPECTATED_UNIT [U]
    type_names: Mapping[int, str]  # covers every type in `units` and `deaths`
    visibility: np.ndarray | None  # uint8 [y, x] per cell, y up, as visibility_map; None without fog
    deaths: np.ndarray = field(default_factory=lambda: np.zeros(0, DEATH))  # covers at least the last step
    walls: np.ndarray | None = None  # bool [y, x] a world cell, y up; None without walls
    map_description: str = ""
