number_steps: 600_000
num_envs: 128
log_steps: 10_000
eval_steps: 60_000
save_steps: 200_000
eval_episodes: 64

# The agent selects the other Marine and sends it somewhere, in turn, so the two walk apart.
screen_layers: [neutral, own, selected]
functions: [select_point on own off selected, Move_screen]
take_turns: true

trunk:
  - {kind: polar, sectors: 16, rings: 10}
  - {kind: conv, filters: 32, kernel: 3, padding: circular}
  - {kind: conv, filters: 32, kernel: 3, dilation: 2, padding: circular, residual: true}
  - {kind: context, units: 32}
  - {kind: conv, filters: 32, kernel: 1, residual: true}
map_head:
  - {kind: unpolar, filters: 2}
other_head:
  - {kind: global_pool}
value_head:
  - {kind: global_pool}
  - {kind: dense, units: 32}
xla: true

# With a shorter horizon the Marines make for clusters, and leave lone shards to walk back for.
gamma: 0.97
n_step: 4
reward_scaling: 0.3
learning_rate: 2e-3
final_rate_share: 0.05
batch_size: 128
learn_freq: 128
mem_size: 200_000
target_update: 50
double_q: false
explore_step: 50_000
