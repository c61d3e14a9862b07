# The plain textbook REINFORCE on a Gymnasium task: --config=classic.
number_steps: 1_000_000
num_envs: 1

trunk:
  - {kind: dense, units: 36}
normalize_observations: false

batch_episodes: 10
returns: episode
entropy_weight: 0
optimizer: rmsprop
learning_rate: 1e-2
final_rate_share: 1
max_gradient_norm: 0
