number_steps: 300_000
num_envs: 64
eval_steps: 30_000
save_steps: 250_000
eval_episodes: 32
screen_layers: [neutral, selected]
functions: [select_army, Move_screen]

trunk:
  - {kind: polar, sectors: 16, rings: 10}
  - {kind: conv, filters: 32, kernel: 3, padding: circular}
  - {kind: conv, filters: 32, kernel: 3, dilation: 2, padding: circular, residual: true}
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

learning_rate: 1e-3
gamma: 0.9
n_step: 3
batch_size: 128
learn_freq: 64
mem_size: 200_000
explore_step: 50_000
mirror: none
