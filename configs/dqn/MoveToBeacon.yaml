number_steps: 60_000
eval_steps: 10_000
eval_episodes: 32

trunk:
  - {kind: conv, filters: 8, kernel: 5}
map_head: []
other_head:
  - {kind: global_pool}
value_head:
  - {kind: pool, stride: 2}
  - {kind: dense, units: 64}

learning_rate: 2e-3
gamma: 0.9
n_step: 3
batch_size: 64
learn_freq: 32
mem_size: 50_000
explore_step: 30_000
mirror: xy
