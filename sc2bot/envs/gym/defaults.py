"""The settings of the -v0 environments. They are released, so a change needs a new version of the id."""

from typing import Any

_COMMON: dict[str, Any] = {
    "backend": "builtin",
    "step_mul": 8,
    "screen_resolution": 64,
    "minimap_resolution": 64,
    "screen_window": None,
    "frames": 1,
    "minimap_layers": (),
    "counters": (),
}
_FIGHT_LAYERS = ("own", "enemy", "selected", "health")
_FIGHT_FUNCTIONS = ("no_op", "select_army", "select_rect", "Attack_screen", "Move_screen")
_BASE_LAYERS = ("selected", "SCV", "CommandCenter", "SupplyDepot", "MineralField")
_BASE_COUNTERS = ("minerals", "food_used", "food_cap", "food_workers", "idle_worker_count", "game_loop")
_BASE_FUNCTIONS = (
    "no_op",
    "select_idle_worker",
    "Train_SCV_quick",
    "select_point",
    "Harvest_Gather_screen",
    "Build_SupplyDepot_screen",
)
_BY_MAP: dict[str, dict[str, Any]] = {
    "MoveToBeacon": {
        "screen_layers": ("own", "neutral", "selected"),
        "functions": ("no_op", "select_army", "Move_screen"),
    },
    "CollectMineralShards": {
        "screen_layers": ("own", "neutral", "selected"),
        "functions": ("no_op", "select_army", "select_point", "Move_screen"),
    },
    "FindAndDefeatZerglings": {
        "screen_layers": ("own", "enemy", "health"),
        "minimap_layers": ("own", "enemy", "visibility", "camera"),
        "functions": ("no_op", "Attack_screen", "Attack_minimap", "move_camera"),
    },
    "DefeatRoaches": {"screen_layers": _FIGHT_LAYERS, "functions": _FIGHT_FUNCTIONS},
    "DefeatZerglingsAndBanelings": {
        "screen_layers": (*_FIGHT_LAYERS, "Baneling"),
        "functions": _FIGHT_FUNCTIONS,
    },
    "CollectMineralsAndGas": {
        "screen_layers": (*_BASE_LAYERS, "VespeneGeyser", "Refinery"),
        "counters": _BASE_COUNTERS,
        "functions": (
            *_BASE_FUNCTIONS,
            "Build_Refinery_screen",
            "Build_CommandCenter_screen",
            "Rally_Workers_screen",
        ),
    },
    "BuildMarines": {
        "screen_layers": (*_BASE_LAYERS, "Barracks", "Marine"),
        "counters": _BASE_COUNTERS,
        "functions": (*_BASE_FUNCTIONS, "Train_Marine_quick", "Build_Barracks_screen"),
    },
}


def v0_settings(minigame: str) -> dict[str, Any]:
    return _COMMON | _BY_MAP[minigame]
