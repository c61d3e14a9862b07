"""A map's rules as NumPy records, so that one compiled engine runs every map. Times are in loops."""

from typing import Annotated, Any

from sc2bot.engine.abilities import NUM_ABILITIES
from sc2bot.engine.state import MAX_GROUPS, MAX_REGIONS, MAX_TYPES, MAX_UNITS, NODES, WORLD, record
from sc2bot.interface import NUM_FUNCTIONS

TRAINED = MAX_GROUPS  # the spawn group of a unit that the map did not place
MAX_POINTS = 2 * MAX_UNITS

# Up to WORKER they walk; from MINERAL_FIELD on they block the way; from STRUCTURE on they have an owner.
ROLES = ("fighter", "worker", "beacon", "pickup", "minerals", "geyser", "structure", "base", "refinery")
FIGHTER, WORKER, BEACON, PICKUP, MINERAL_FIELD, GEYSER, STRUCTURE, BASE, REFINERY = range(len(ROLES))

LAYOUTS = ("scatter", "line", "centered_line", "cluster")
SCATTER, LINE, CENTERED_LINE, CLUSTER = range(len(LAYOUTS))

# Standing orders: none; attack-move to a point; to the agent's nearest unit; patrol; flee.
STANDS, ADVANCES, HUNTS, PATROLS, FLEES = range(5)

# Values of a clearance grid: how near a node is to an obstacle.
OPEN, NEAR, BLOCKED = range(3)
BLOCKED_WITHIN = 0.3  # a little under a Marine's radius, so that paths lead through gaps of one cell

NONE = -1  # no kind, region or ability

TYPE = record(
    unit_type="i8",
    role="i8",
    rank="i8",  # the lowest leads a selection
    life="f8",
    shields="f8",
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
    attacks="i8",
    attack_interval="f8",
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
    requires="i8",  # these two are kinds
    morphs_to="i8",
    trains="?",
    is_inert="?",  # a structure that neither shoots nor recovers
    buttons="i8",  # its command card: see abilities.NUM_COMMANDS
    score_killed="i8",
    score_lost="i8",
    score_made="i8",
    score_reached="i8",
    refilled="?",
    damage=("f8", MAX_TYPES),  # to each kind, after armour
    shield_damage=("f8", MAX_TYPES),
)

REGION = record(
    x0="f8", y0="f8", x1="f8", y1="f8", center_x="f8", center_y="f8", near="f8", far="f8", by_distance="?"
)

GROUP = record(
    bit="i8",  # its own, in the grids of `ground`
    kind="i8",
    alliance="i8",
    count="i8",
    refill="i8",
    growth="i8",
    period="i8",  # of its waves, or 0 if they come when the last is cleared
    plan="i8",
    goal_x="f8",
    goal_y="f8",
    is_vital="?",  # the game is lost when it is gone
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
    has_walls="?",
    has_script="?",  # there are timers, standing orders, points for damage or time, or a score to reach
    wins_when_cleared="?",
    wins_by_lasting="?",
    winning_score="i8",  # or 0
    most_own="i8",  # the agent's units leave room for the others' waves
    camera_x="f8",
    camera_y="f8",
    camera_x0="f8",
    camera_y0="f8",
    camera_x1="f8",
    camera_y1="f8",
    minerals="i8",
    gas="i8",
    score_mined="i8",
    score_victory="i8",
    score_dealt="f8",
    score_taken="f8",
    score_second="f8",
    group_count="i8",
    region_count="i8",
    minimap_area=("f8", 4),  # x0, y0, x1, y1
    terrain=("u1", (WORLD, WORLD)),  # [y, x]: 1 for open ground, playable or not
    walls=("u1", (WORLD, WORLD)),
    ground=("u2", (2, WORLD, WORLD)),  # [side, y, x]: a bit for each group that chance may put there
    clearance=("u1", (NODES, NODES)),  # from the walls
    types=(TYPE, MAX_TYPES),
    groups=(GROUP, MAX_GROUPS),
    regions=(REGION, MAX_REGIONS),
    points=("f8", (MAX_POINTS, 2)),
    products=("i8", NUM_ABILITIES),  # the kind that each ability makes
    buttons=("i8", NUM_ABILITIES),  # each ability's bit, or 0 if the map lacks its product
    screen_functions=("i8", NUM_ABILITIES),  # or the quick one
    minimap_functions=("i8", NUM_ABILITIES),  # or 0
    ability_of_function=("i1", NUM_FUNCTIONS),
)

Rules = Annotated[Any, RULES]
Group = Annotated[Any, GROUP]
