# The policy need only find the beacon. The critic needs its distance, so it sees the screen from the Marine.
number_steps: 80_000
eval_steps: 20_000
eval_episodes: 32

trunk: []
map_head:
  - {kind: conv, filters: 4, kernel: 5}
other_head:
  - {kind: global_pool}
value_head:
  - {kind: polar, sectors: 8, rings: 10}
  - {kind: conv, filters: 16, kernel: 1}
  - {kind: global_pool}

gamma: 0.9
learning_rate: 5e-3
