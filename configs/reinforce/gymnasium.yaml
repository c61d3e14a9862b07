# REINFORCE on any Gymnasium task. A task's own file is laid over this one.
number_steps: 500_000
num_envs: 16
eval_steps: 20_000

trunk:
  - {kind: dense, units: 64, activation: tanh, initializer: orthogonal}
  - {kind: dense, units: 64, activation: tanh, initializer: orthogonal}
normalize_observations: true

batch_episodes: 16
returns: to_go
gamma: 0.99
learning_rate: 5e-3
final_rate_share: 0.1
entropy_weight: 0
