number_steps: 1_000_000
num_envs: 128
log_steps: 20_000
eval_steps: 100_000
save_steps: 200_000
eval_episodes: 128

screen_layers: [own, enemy, health, selected, Baneling]
functions: [no_op, select_army, select_point on own, Attack_screen on enemy]

trunk:
  - {kind: points, count: 40}
  - {kind: conv, filters: 32, kernel: 1}
  - {kind: context, units: 32}
  - {kind: conv, filters: 32, kernel: 1}
map_head: []
other_head:
  - {kind: global_pool}
value_head:
  - {kind: global_pool}
  - {kind: dense, units: 32}
xla: true

gamma: 0.97
n_step: 6
reward_scaling: 0.05
learning_rate: 2e-3
final_rate_share: 0.05
batch_size: 128
learn_freq: 128
mem_size: 200_000
target_update: 50
double_q: false
explore_step: 100_000
final_epsilon: 0.02
explore_hold: 1
mirror: xy
