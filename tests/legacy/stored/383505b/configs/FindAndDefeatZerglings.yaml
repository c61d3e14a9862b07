number_steps: 4_000_000
num_envs: 128
log_steps: 20_000
eval_steps: 250_000
save_steps: 500_000
eval_episodes: 200

# The agent plays on the minimap, cropped to the playable area. It never moves the camera.
screen_window: [1, 1, 23, 17]
screen_layers: [enemy]
minimap_resolution: 32
minimap_window: [10, 20, 54, 52]
minimap_layers: [enemy, unseen, selected]
functions: [Attack_minimap]

trunk:
  - {kind: polar, sectors: 16, rings: 8, squash: true}
  - {kind: conv, filters: 32, kernel: 3, padding: circular}
  - {kind: context, units: 32}
  - {kind: conv, filters: 32, kernel: 1, residual: true}
map_head:
  - {kind: unpolar, filters: 1}
other_head:
  - {kind: global_pool}
value_head:
  - {kind: global_pool}
  - {kind: dense, units: 32}
xla: true

gamma: 0.99
n_step: 12
reward_scaling: 0.1
gap_weight: 0.7
learning_rate: 1e-3
final_rate_share: 0.05
batch_size: 128
learn_freq: 128
mem_size: 500_000
target_update: 50
double_q: false
explore_step: 50_000
final_epsilon: 0.02
explore_hold: 3
mirror: xy
