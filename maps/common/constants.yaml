# Figures of the engine that no map sets. Times are in loops (16 a game second), distances in cells.
# [data] is from Blizzard's catalogs, [fitted] is fitted to replays, [guess] is neither: see docs/fidelity.md.

pickup_period: 8        # [fitted] a shard looks for a taker this often
pickup_delay: 2         # [fitted] and vanishes this long after it finds one
pickup_approach: 0.875  # [fitted] a unit sent to a shard walks this near to its centre: edge to edge
follow_through: 1       # [fitted] 1: a follower walks on to where its target vanished; 0: it stops

edge_margin: 1          # [guess] the share of its radius that a unit keeps from the playable area's edge
formation_diameter: 9   # [fitted] a group no wider than this keeps its shape on the way to a point outside it
push_share: 0.5         # [guess] how much of an overlap between two units is undone in a loop
sidestep: 1             # [guess] how much of a blocked step is turned into a step around the obstacle
follow_gap: 0.1         # [guess] a follower stops this far from its leader's edge
patience: 32            # [guess] a move is given up after this long without progress

scan_period: 8          # [fitted] a unit looks for a target this often
range_slop: 1           # [data] a blow that has begun still lands this far beyond the weapon's range
delay_min: -1           # [data] the random extra on each weapon period
delay_max: 2
backswing_share: 1      # [guess] how much of its backswing a unit waits before it gives chase
turn_degrees: 62.49     # [data] a loop; a unit faces its target before it strikes
help_radius: 4          # [data] a damaged unit calls idle friends this near
help_period: 32         # [data]
leash: 21               # [data] a chase that nobody ordered ends this far from where it began
pursuit_margin: 0       # [guess] or when the target is this far beyond the pursuer's sight
flee_distance: 5        # [data] an idle worker runs this far from an attacker

mineral_load: 5         # [data]
mineral_loops: 45       # [data] 2.786 s
mineral_pause: 8        # [data] before the worker sets off with its load
gas_load: 4             # [data]
gas_loops: 32           # [data] 1.981 s
mine_reach: 0.1         # [guess] edge to edge, where mining begins
drop_reach: 0.1         # [guess] edge to edge, where a load is handed in
braking: 1.15           # [fitted] a worker's deceleration, as a multiple of its acceleration
field_wait: 24          # [fitted] a worker waits at a busy field that will be free within this long
field_search: 10        # [data] otherwise it looks this far for a free one

build_reach: 0.1        # [guess] edge to edge, where building and repair begin
site_life: 0.1          # [data] the share of its life that a building starts with
site_refund: 0.75       # [data]
resource_margin: 3      # [data] kept clear between a CommandCenter and a resource
repair_cost: 0.25       # [guess] the share of a unit's price that a whole repair costs

vision_period: 4        # [guess] the fog is redrawn this often
ground_height: 191      # [guess] the height_map value of the flat ground
