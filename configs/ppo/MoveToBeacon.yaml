# The network sees the screen from the Marine, and scores each cell by its bearing.
number_steps: 200_000
eval_steps: 20_000

trunk:
  - {kind: pool, stride: 2}
  - {kind: around, radius: 10}
  - {kind: dense, units: 64}
  - {kind: dense, units: 64}
map_head:
  - {kind: bearings, filters: 4}
other_head: []
value_head: []
xla: true

gamma: 0.9
epochs: 3
learning_rate: 2e-3
