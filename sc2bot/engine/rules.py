"""A map's rules as NumPy records, so that one compiled engine runs every map. Times are in loops."""

from typing import Annotated, Any

from sc2bot.engine.abilities import NUM_ABILITIES
from sc2bot.engine.state import MAX_REGIONS, MAX_TYPES, MAX_UNITS, WORLD, record
from sc2bot.interface import NUM_FUNCTIONS

MAX_GROUPS = 16
TRAINED = MAX_GROUPS  # the spawn group of a unit that the map did not place
MAX_POINTS = 2 * MAX_UNITS

# Up to WORKER they walk; from MINERAL_FIELD on they block the way; from STRUCTURE on they have an owner.
ROLES = ("fighter", "worker", "beacon", "pickup", "minerals", "geyser", "structure", "base", "refinery")
FIGHTER, WORKER, BEACON, PICKUP, MINERAL_FIELD, GEYSER, STRUCTURE, BASE, REFINERY = range(len(ROLES))

LAYOUTS = ("scatter", "line", "centered_line", "cluster")
SCATTER, LINE, CENTERED_LINE, CLUSTER = range(len(LAYOUTS))

NONE = -1  # no kind, region or ability

TYPE = record(
    unit_type="i8",
    role="i8",
    rank="i8",  # the lowest leads a selection
    life="f8",
    armor="f8",
    regeneration="f8",
    radius="f8",
    shown_radius="f8",
    half_width="f8",
    half_height="f8",
    width="i8",  # of its footprint
    height="i8",
    speed="f8",
    acceleration="f8",
    sight="f8",
    scan="f8",
    reach="f8",  # of a beacon or a pick-up
    contents="i8",
    weapon_range="f8",
    weapon_period="f8",  # 0 without a weapon
    damage_point="f8",
    backswing="f8",
    missile_speed="f8",
    splash="f8",
    explodes="?",
    lowered="?",
    mechanical="?",
    minerals="i8",
    gas="i8",
    supply="f8",
    provides="f8",
    build_loops="i8",
    made_with="i8",  # an ability
    requires="i8",  # these three are kinds
    trains="i8",
    morphs_to="i8",
    buttons="i8",  # a bit for each ability on its command card
    score_killed="i8",
    score_lost="i8",
    score_made="i8",
    score_reached="i8",
    refilled="?",
    damage=("f8", MAX_TYPES),  # to each kind, after armour
)

REGION = record(
    x0="f8", y0="f8", x1="f8", y1="f8", center_x="f8", center_y="f8", near="f8", far="f8", by_distance="?"
)

GROUP = record(
    kind="i8",
    alliance="i8",
    count="i8",
    refill="i8",
    layout="i8",
    regions=("i8", 2),  # for each side of the coin
    first_points=("i8", 2),
    keep_from_own="f8",
    keep_from_enemy="f8",
    harvest_x="f8",
    harvest_y="f8",
    harvests="?",
    selected="?",
    regroups="?",
)

RULES = record(
    x0="f8",
    y0="f8",
    x1="f8",
    y1="f8",
    loops="i8",
    fog="?",
    has_refill="?",
    wins_when_cleared="?",
    camera_x="f8",
    camera_y="f8",
    camera_x0="f8",
    camera_y0="f8",
    camera_x1="f8",
    camera_y1="f8",
    minerals="i8",
    gas="i8",
    score_mined="i8",
    group_count="i8",
    region_count="i8",
    minimap_area=("f8", 4),  # x0, y0, x1, y1
    terrain=("u1", (WORLD, WORLD)),  # [y, x]: 1 for open ground, playable or not
    types=(TYPE, MAX_TYPES),
    groups=(GROUP, MAX_GROUPS),
    regions=(REGION, MAX_REGIONS),
    points=("f8", (MAX_POINTS, 2)),
    products=("i8", NUM_ABILITIES),  # the kind that each ability makes
    screen_functions=("i8", NUM_ABILITIES),  # or the quick one
    minimap_functions=("i8", NUM_ABILITIES),  # or 0
    ability_of_function=("i1", NUM_FUNCTIONS),
)

Rules = Annotated[Any, RULES]
Region = Annotated[Any, REGION]
Group = Annotated[Any, GROUP]
