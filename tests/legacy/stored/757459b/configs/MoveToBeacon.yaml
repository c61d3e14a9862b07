number_steps: 40_000
num_envs: 32
log_steps: 2_000
eval_steps: 10_000
save_steps: 20_000
eval_episodes: 100

# Without a way to wait, the agent cannot mistake standing still for carrying on.
screen_layers: [neutral, selected]
functions: [select_army, Move_screen]
fallback_functions: [select_army]

# Clicks a cell apart are worth almost the same, so a learned filter can settle on one off the beacon's centre.
# At 32 pixels the beacon is 5 wide, and a blur of that width has one peak, in its middle.
screen_resolution: 32
trunk:
  - {kind: blur, kernel: 5}
  - {kind: conv, filters: 2, kernel: 1, activation: linear}
map_head: []
other_head:
  - {kind: global_pool}
value_head:
  - {kind: polar, sectors: 4, rings: 12}
  - {kind: dense, units: 32}
xla: true

learning_rate: 3e-3
final_rate_share: 0.05
gamma: 0.9
n_step: 3
batch_size: 64
learn_freq: 32
mem_size: 40_000
target_update: 50
explore_step: 20_000
final_epsilon: 0.2
explore_hold: 4
mirror: xy
