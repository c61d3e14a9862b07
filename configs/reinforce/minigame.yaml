# REINFORCE on a map, with layer lists in the default network's place. A minigame's own file is laid over this one.
number_steps: 2_000_000
num_envs: 8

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

batch_episodes: 8
returns: to_go
gamma: 0.9
learning_rate: 3e-3
final_rate_share: 0.1
entropy_weight: 0.005
