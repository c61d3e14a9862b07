# PPO on any Gymnasium task. A task's own file is laid over this one.
number_steps: 500_000
num_envs: 16
eval_steps: 20_000

trunk:
  - {kind: dense, units: 64, activation: tanh, initializer: orthogonal}
  - {kind: dense, units: 64, activation: tanh, initializer: orthogonal}
separate_networks: true
normalize_observations: true
reward_transform: scaled

n_step: 128
epochs: 10
batch_size: 256
gamma: 0.99
gae_lambda: 0.95
learning_rate: 1e-3
final_rate_share: 0.1
max_gradient_norm: 0.5
entropy_weight: 0
kl_target: 0.02
