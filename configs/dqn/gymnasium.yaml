# The DQN on any Gymnasium task with discrete actions. A task's own file is laid over this one.
number_steps: 100_000
num_envs: 32
log_steps: 2_000
eval_steps: 10_000
save_steps: 25_000

trunk:
  - {kind: dense, units: 64}
  - {kind: dense, units: 64}

# The replay buffer
mem_size: 16_384
batch_size: 256
learn_freq: 64
prioritized: false

# The target
learning_rule: soft
gamma: 0.99
n_step: 16
td_lambda: 0.95
target_update: 8
normalize_returns: true
temperature: 0.015

# The update
loss: squared
optimizer: soap
learning_rate: 3e-3
final_rate_share: 0.05
max_gradient_norm: 1

# Exploration
explore_step: 5_000
noise_hold: 24
final_sharpness: 5
