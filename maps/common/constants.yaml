# Figures of the engine that no map sets. Times are in loops (16 a game second), distances in cells.
# [data] is from Blizzard's catalogs, [wiki] is players' common knowledge, and [fitted] is fitted to replays.
# A range is what the evidence leaves open, and --randomize draws from it. Whole numbers give a whole number.

pickup_period: {value: 8, range: [8, 8]}              # [fitted] a shard looks for a taker this often
pickup_delay: {value: 2, range: [2, 3]}               # [fitted] and vanishes this long after it finds one
pickup_approach: {value: 0.875, range: [0.5, 1.0]}    # [fitted] a unit sent to a shard walks this near to its centre
follow_through: {value: 1, range: [1, 1]}             # [fitted] 1: a follower walks on to where its target vanished

edge_margin: {value: 1, range: [0.0, 1.0]}            # [guess] the share of its radius that a unit keeps from the edge
formation_diameter: {value: 9, range: [6.0, 12.0]}    # [fitted] a group no wider keeps its shape on the way to a point
push_share: {value: 0.5, range: [0.35, 0.75]}         # [guess] how much of an overlap of two units is undone in a loop
sidestep: {value: 1, range: [0.7, 1.4]}               # [guess] how much of a blocked step becomes a step around
crowd_drag: {value: 0.7, range: [0.5, 1.0]}           # [fitted] how much of a sideways jostle comes off the next step
follow_gap: {value: 0.1, range: [0.0, 0.5]}           # [guess] a follower stops this far from its leader's edge
patience: {value: 32, range: [16, 64]}                # [guess] a move is given up after this long without progress

scan_period: {value: 8, range: [4, 8]}                # [fitted] a unit looks for a target this often
reaction: {value: 2, range: [1, 4]}                   # [fitted] an idle unit waits this long before it gives chase
target_noise: {value: 0.75, range: [0.25, 1.25]}      # [fitted] an enemy this much farther than the nearest may be chosen
range_slop: 1                                         # [data] a blow that has begun lands this far beyond range
delay_min: -1                                         # [data] the random extra on each weapon period
delay_max: 2
backswing_share: {value: 1, range: [0.0, 1.0]}        # [guess] how much of its backswing a unit waits before a chase
turn_degrees: 62.49                                   # [data] a loop; a unit faces its target before it strikes
launch_delay: {value: 1, range: [1, 2]}               # [fitted] a missile sets off this long after the blow
shield_delay: 160                                     # [wiki] shields recharge after this long unhurt
shield_regeneration: 0.125                            # [wiki] by this much a loop
help_radius: 4                                        # [data] a damaged unit calls idle friends this near
help_period: 32                                       # [data]
leash: 21                                             # [data] a chase that nobody ordered ends this far from its start
pursuit_margin: {value: 0, range: [0.0, 2.0]}         # [guess] or when the target is this far beyond that side's sight
return_distance: {value: 5, range: [0.5, 5.0]}        # [guess] the chaser then walks back, if it has come farther
flee_distance: 5                                      # [data] an idle worker runs this far from an attacker

mineral_load: 5                                       # [data]
mineral_loops: 45                                     # [data] 2.786 s
mineral_pause: 8                                      # [data] before the worker sets off with its load
gas_load: 4                                           # [data]
gas_loops: 32                                         # [data] 1.981 s
mine_reach: {value: 0.1, range: [0.05, 0.15]}         # [guess] edge to edge, where mining begins
drop_reach: {value: 0.1, range: [0.05, 0.15]}         # [guess] edge to edge, where a load is handed in
braking: {value: 1.15, range: [1.0, 1.3]}             # [fitted] a worker's deceleration, over its acceleration
field_wait: {value: 24, range: [16, 32]}              # [fitted] a worker waits at a field that will be free within this
field_search: 10                                      # [data] otherwise it looks this far for a free one

build_reach: {value: 0.1, range: [0.05, 0.5]}         # [guess] edge to edge, where building and repair begin
site_life: 0.1                                        # [data] the share of its life that a building starts with
site_refund: 0.75                                     # [data]
resource_margin: 3                                    # [data] kept clear between a CommandCenter and a resource
repair_cost: {value: 0.25, range: [0.2, 0.3]}         # [guess] the share of a unit's price that a whole repair costs

vision_period: {value: 4, range: [1, 8]}              # [guess] the fog is redrawn this often
pickup_inset: {value: 0.1, range: [0.05, 0.12]}       # [fitted] a click hits a disc this much smaller than a shard
click_inset: {value: 0, range: [0.0, 0.1]}            # [guess] the same for any other unit
click_luck: {value: 0, range: [0.0, 1.0]}             # [guess] the share of clicks on several units that hit a random one
