# The plain textbook A3C on a Gymnasium task: --config=classic. It is for comparison, and learns slowly.
number_steps: 2_000_000
num_envs: 1
threads: 4

trunk:
  - {kind: dense, units: 64}
separate_networks: false
normalize_observations: false
reward_transform: none

n_step: 20
gae_lambda: 1
gamma: 0.99
value_weight: 0.25
entropy_weight: 0.01
eps_decay: 0 # for random actions on top, the classic value is 3000
optimizer: adam
learning_rate: 1e-4
final_rate_share: 1
max_gradient_norm: 5
