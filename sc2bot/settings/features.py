"""What an observation can hold: planes made from pysc2's feature layers, and counters."""

from collections import namedtuple
from typing import Any, NamedTuple

from sc2bot.interface import ENEMY, NEUTRAL, OWN


class Plane(NamedTuple):
    """A layer's values, brought to 0..255. Zero always stays zero."""

    layer: str
    gain: float = 0  # values are multiplied by this, and capped
    levels: tuple[tuple[int, int], ...] = ()  # without a gain: (layer value, plane value) pairs; others are 0


def where_equal(layer: str, *values: int) -> Plane:
    return Plane(layer, levels=tuple((value, 255) for value in values))


_CARRYING_BUFFS = (271, 272, 273)  # minerals, rich minerals, gas

_ON_BOTH = {
    "own": where_equal("player_relative", OWN),
    "enemy": where_equal("player_relative", ENEMY),
    "neutral": where_equal("player_relative", NEUTRAL),
    "selected": where_equal("selected", 1),
    "visibility": Plane("visibility_map", levels=((1, 128), (2, 255))),
    "pathable": where_equal("pathable", 1),
    "buildable": where_equal("buildable", 1),
    "creep": where_equal("creep", 1),
    "height": Plane("height_map", gain=1),
}
SCREEN_PLANES = {
    **_ON_BOTH,
    "health": Plane("unit_hit_points_ratio", gain=1),
    "hit_points": Plane("unit_hit_points", gain=1),
    "shields": Plane("unit_shields_ratio", gain=1),
    "energy": Plane("unit_energy_ratio", gain=1),
    "density": Plane("unit_density", gain=64),
    "coverage": Plane("unit_density_aa", gain=8),
    "build_progress": Plane("build_progress", gain=1),
    "active": where_equal("active", 1),
    "carrying": where_equal("buffs", *_CARRYING_BUFFS),
}
UNSEEN = "unseen"  # the wrapper turns this plane into the steps since each cell was last visible
MINIMAP_PLANES = {**_ON_BOTH, "camera": where_equal("camera", 1), UNSEEN: where_equal("visibility_map", 2)}

# A counter is shown as sqrt(value / scale), which keeps small values apart and large ones near 1.
COUNTER_SCALES = {
    "minerals": 2500,
    "vespene": 2500,
    "food_used": 200,
    "food_cap": 200,
    "food_left": 25,
    "food_army": 200,
    "food_workers": 50,
    "idle_worker_count": 25,
    "army_count": 200,
    "game_loop": 14_400,
}

GROUND, UNIT = 1, 2  # what a click would hit, in an observation's "click_masks"; 0 forbids the click
PLACE_SCALE = 8  # a position's x and y are measured from the grid's middle, in units of this many cells

# The columns of the unit list. One more column follows for each of the settings' unit_types.
UNIT_FEATURES = (
    "present", "own", "enemy", "neutral", "selected", "x", "y", "dx", "dy", "distance",
    "ring_0", "ring_1", "ring_2", "ring_3", "life", "inverse_life", "life_lost", "cooldown", "orders",
    "working", "building", "harvesters", "speed_x", "speed_y", "speed_away", "to_ally", "to_other_side",
    "to_unselected_other", "allies_near", "other_side_near",
)  # fmt: skip
UNIT_COLUMN: Any = namedtuple("UnitColumn", UNIT_FEATURES)(*range(len(UNIT_FEATURES)))
# The first columns of "history". A one-hot encoding of the last function called follows them.
HISTORY_FEATURES = ("time", "click_x", "click_y")
