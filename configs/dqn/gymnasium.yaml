# The DQN on any Gymnasium task with discrete actions. A task's own file is laid over this one.
number_steps: 100_000
num_envs: 16
log_steps: 2_000
eval_steps: 5_000
save_steps: 25_000

trunk:
  - {kind: dense, units: 128}
  - {kind: dense, units: 128}

batch_size: 128
learn_freq: 32
prioritized: false

learning_rule: soft
gamma: 0.99
n_step: 8
td_lambda: 0.95
target_update: 16
normalize_returns: true
temperature: 0.2

loss: squared
learning_rate: 1e-3
final_rate_share: 0.05

explore_step: 20_000
final_epsilon: 0.03
