number_steps: 800_000
num_envs: 64
log_steps: 20_000
eval_steps: 100_000
save_steps: 200_000
eval_episodes: 8

screen_layers: [own, active, SCV, MineralField, CommandCenter, SupplyDepot, Barracks]
functions:
  - select_idle_worker select_all
  - Train_SCV_quick
  - Train_Marine_quick
  - select_point on SCV
  - select_point on CommandCenter off active
  - select_point on Barracks off active
  - Harvest_Gather_screen on MineralField
  - Build_SupplyDepot_screen off own
  - Build_Barracks_screen off own
take_turns: true

# The choice is what to do next, not where: each function has one value, and its cell is drawn at random.
trunk:
  - {kind: global_pool}
  - {kind: dense, units: 64}
  - {kind: dense, units: 64}
map_head: []
other_head: []
value_head: []
xla: true

gamma: 0.995
n_step: 20
reward_scaling: 0.1
# One wasted step costs almost nothing, so without a wider gap the greedy agent wastes them all.
gap_weight: 0.7
learning_rate: 2e-3
final_rate_share: 0.05
batch_size: 128
learn_freq: 128
mem_size: 200_000
target_update: 50
double_q: false
explore_step: 200_000
final_epsilon: 0.01
other_action_probability: 0.4
explore_hold: 1
