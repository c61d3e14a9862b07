"""The state of one game, as NumPy records. Times are in loops; positions are world coordinates, y up."""

from typing import Annotated, Any

import numpy as np

WORLD = 64  # cells a side
NODES = 2 * WORLD + 1  # points a side of the grid for paths, half a cell apart
MAX_UNITS = 256
MAX_TYPES = 32
MAX_REGIONS = 16
MAX_GROUPS = 16
MAX_ORDERS = 32  # queued by one unit
MAX_QUEUED = 512  # queued by all units
MAX_MISSILES = 256
MAX_EVENTS = 4 * MAX_UNITS  # a new wave removes and adds every unit in one loop
MAX_TRAINING = 5
MAX_SUPPLY = 200
MAX_FRONTIER = 2048

# As in the real game, a tag is TAG_BASE + (slot << TAG_SHIFT) + how often the slot has been used.
TAG_BASE = 1 << 32
TAG_SHIFT = 18

# Orders
IDLE, MOVE, FOLLOW, ATTACK_MOVE, ATTACK, PATROL, HOLD, GATHER, RETURN, BUILD, CONSTRUCT, REPAIR = range(12)
# What a worker carries
MINERALS, GAS = 1, 2
# Outcomes, numbered as in the game's protocol
PLAYING, VICTORY, DEFEAT, TIE = range(4)
# Events
BORN, FINISHED, DIED = range(3)
# Rosters
OWN_UNITS, ENEMY_UNITS, WALKERS, OBSTACLES = ROSTERS = range(4)
# Values of the visibility grid
UNEXPLORED, EXPLORED, IN_SIGHT = range(3)

# maps/common/constants.yaml explains each. Every game has its own values, so that they can be randomised.
CONSTANTS = (
    "pickup_period", "pickup_delay", "pickup_approach", "follow_through", "edge_margin",
    "formation_diameter", "push_share", "sidestep", "crowd_drag", "follow_gap", "patience",
    "scan_period", "reaction", "target_noise",
    "range_slop", "delay_min", "delay_max", "backswing_share", "turn_degrees", "launch_delay",
    "shield_delay", "shield_regeneration",
    "help_radius", "help_period", "leash", "pursuit_margin", "return_distance", "flee_distance",
    "mineral_load", "mineral_loops", "mineral_pause", "gas_load", "gas_loops",
    "mine_reach", "drop_reach", "braking", "field_wait", "field_search",
    "build_reach", "site_life", "site_refund", "resource_margin", "repair_cost",
    "vision_period", "pickup_inset", "click_inset", "click_luck",
)  # fmt: skip


def record(**fields: Any) -> np.dtype:
    return np.dtype(list(fields.items()), align=True)


UNIT = record(
    x="f8",
    y="f8",
    radius="f8",  # a unit's shape is a box of half_width by half_height, grown by this
    margin="f8",  # it keeps this far from the playable area's edge
    life="f8",
    alive="?",
    alliance="u1",  # OWN, NEUTRAL or ENEMY
    kind="u1",  # its row in the rules' table of types
    role="u1",
    order="u1",
    solid="?",  # it collides with other walkers
    hidden="?",  # a worker inside a refinery, or the geyser under one
    visible="?",  # to the agent
    selected="?",
    finished="?",  # False while under construction
    walking="?",  # it takes a step in this loop
    restless="?",  # it may overlap another unit
    carrying="u1",  # 0, MINERALS or GAS
    asleep="?",  # it has nothing to do until it gets an order, is pushed or has an enemy
    phase="u1",  # a pick-up vanishes in loops where (loop - phase) % 8 == 1; it also staggers searches
    training="u1",  # units in its production queue
    plan="u1",  # the map's standing order, or 0
    slot="i2",
    unit_type="i2",  # the game's id
    timer="i4",  # left until a harvest ends, a pick-up vanishes or a worker sets off
    tag="i8",
    foe="i8",  # the tag of the unit that it is fighting, or 0
    cooldown="f8",
    half_width="f8",
    half_height="f8",
    order_x="f8",
    order_y="f8",
    order_target="i8",  # a tag, or 0
    heading_x="f8",  # a unit vector
    heading_y="f8",
    speed="f8",  # a loop
    goal_x="f8",  # it walks until it is within goal_reach of this box
    goal_y="f8",
    goal_half_width="f4",
    goal_half_height="f4",
    goal_reach="f8",
    waypoint_x="f8",
    waypoint_y="f8",
    post_x="f4",  # where a patrol or a chase began
    post_y="f4",
    closest="f8",  # the nearest that it has come to its waypoint
    partner="i8",  # of a resource, its harvester; of a site, its builder; of a worker, its last resource
    rally_x="f4",
    rally_y="f4",
    rally_target="i8",  # of a refinery, its geyser
    contents="i4",
    shields="f4",
    hurt_at="i4",
    repair_debt="f4",  # minerals, below 1
    progress="i4",  # of its construction, or of the first unit in its queue
    replan_at="i4",
    jostled_x="f4",  # how far other walkers have pushed it since its last step
    jostled_y="f4",
    help_at="i4",  # when it may next call for help
    windup="i2",  # left until its blow lands
    backswing="i2",  # left until it may give chase
    stalled="i2",  # loops without coming nearer to its waypoint
    groups="u2",  # a bit for each control group
    queued="u1",  # orders after the present one
    order_product="u1",  # the kind to build
    route="u1",
    load="u1",
    spawn_group="u1",
    products=("u1", MAX_TRAINING),  # the kinds in its production queue
    occupied="?",  # of a beacon: it has paid, and has not been left since
    alert="?",  # it looks for a target at once
    harvesting="?",
    rallies="?",
    repairs_unasked="?",
)

QUEUED_ORDER = record(target="i8", x="f4", y="f4", slot="i2", order="u1", product="u1")
MISSILE = record(target="i8", shooter="i8", x="f4", y="f4", kind="u1", alliance="u1", delay="u2")
EVENT = record(tag="i8", loop="i4", x="f4", y="f4", unit_type="i2", alliance="u1", event="u1", killed="?")

GAME = record(
    random="u8",
    loop="i8",
    score="i8",
    outcome="i8",
    timed_out="?",
    side="u1",  # of the coin, when the agent's units were last placed anew
    refills="?",  # False turns off the map's own refills, waves and beacon moves
    scripted="?",  # True keeps damage from killing, and the game from ending before its time is up
    has_deaths="?",  # some unit has run out of life in this loop
    has_losses="?",  # some unit has gone in this loop
    top="i8",  # no slot from here on is in use
    enemies="i8",
    obstacles="i8",
    minerals="i8",
    gas="i8",
    food_used="f8",
    food_cap="f8",
    collected_minerals="i8",
    collected_gas="i8",
    spent_minerals="i8",
    spent_gas="i8",
    mineral_rate="i8",
    gas_rate="i8",
    minerals_at_last_rate="i8",
    gas_at_last_rate="i8",
    idle_worker_loops="i8",
    idle_production_loops="i8",
    damage_dealt="f8",  # these two are of life
    damage_taken="f8",
    shield_damage_dealt="f8",
    shield_damage_taken="f8",
    accrued="i8",  # the part of the score that is for damage and time
    life_repaired="f8",
    camera_x="f8",
    camera_y="f8",
    **dict.fromkeys(CONSTANTS, "f8"),
    last_idle_worker="i8",
    queued_count="i8",
    missile_count="i8",
    event_count="i8",  # `events` is a ring that holds the newest
    chosen_count="i8",
    roster_sizes=("i8", len(ROSTERS)),
    scanning="i8",  # a bit for each phase whose units look for targets in this loop
    viewpoints="i8",  # a checksum of the cells from which the fog was last drawn
    painted="i8",  # a bit for each layer being drawn that is no longer blank
    rosters=("u1", (len(ROSTERS), MAX_UNITS)),  # lists of slots, so that a search can skip the rest
    units=(UNIT, MAX_UNITS),
    blank=(UNIT, (1,)),  # all zeros, to start a unit from
    chosen=("i2", MAX_UNITS),  # the slots that the present command is for
    busy=("i2", MAX_UNITS),  # the slots with more to do in this loop
    made=("i4", MAX_TYPES),  # by kind: the agent's finished units
    killed=("i4", MAX_TYPES),
    lost=("i4", MAX_TYPES),
    waves=("i4", MAX_GROUPS),  # how many each group has had since the start
    anchors=("f8", (MAX_REGIONS, 2)),
    survivor_lives=("f8", MAX_UNITS),
    events=(EVENT, MAX_EVENTS),
    missiles=(MISSILE, MAX_MISSILES),
    queue=(QUEUED_ORDER, MAX_QUEUED),
    visibility=("u1", (WORLD, WORLD)),  # these three are [y, x], y up
    pathable=("u1", (WORLD, WORLD)),
    buildable=("u1", (WORLD, WORLD)),
    clearance=("u1", (NODES, NODES)),
    came_from=("u1", (NODES, NODES)),
    frontier=("i4", MAX_FRONTIER),
)

# How pixels lie on the world. Scales are pixels a cell.
PROJECTION = record(
    screen_width="i8",
    screen_height="i8",
    screen_scale="f8",
    minimap_width="i8",
    minimap_height="i8",
    minimap_left="f8",
    minimap_top="f8",
    minimap_scale_x="f8",
    minimap_scale_y="f8",
)

# Annotations from which compiled functions take their signatures.
Unit = Annotated[Any, UNIT]
Game = Annotated[Any, GAME]
Projection = Annotated[Any, PROJECTION]
