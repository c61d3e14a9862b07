# The DQN on a map, with layer lists in the default network's place. A minigame's own file is laid over this one.
number_steps: 1_000_000
num_envs: 32

trunk:
  - {kind: conv, filters: 16, kernel: 4, stride: 2}
  - {kind: conv, filters: 32, kernel: 4, stride: 2}
  - {kind: conv, filters: 32, residual: true}
  - {kind: context, units: 64}
map_head:
  - {kind: upsample, filters: 8, stride: 4}
  - {kind: planes}
  - {kind: conv, filters: 8, kernel: 1}
other_head:
  - {kind: global_pool}
  - {kind: dense, units: 64}
value_head:
  - {kind: global_pool}
  - {kind: dense, units: 64}
xla: false

learning_rate: 1e-3
final_rate_share: 0.1
gamma: 0.95
n_step: 4
batch_size: 64
learn_freq: 32
mem_size: 100_000
target_update: 100
explore_step: 100_000
final_epsilon: 0.05
explore_hold: 4
