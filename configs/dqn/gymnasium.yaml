# The DQN on any Gymnasium task with discrete actions. A task's own file is laid over this one.
number_steps: 100_000
num_envs: 16
log_steps: 2_000
eval_steps: 5_000
reward_scaling: 0.1
save_steps: 25_000

trunk:
  - {kind: dense, units: 128}
  - {kind: dense, units: 128}

learning_rate: 1e-3
final_rate_share: 0.05
gamma: 0.99
n_step: 8
loss: squared
prioritized: true
double_q: false
batch_size: 128
learn_freq: 16
target_update: 20
explore_step: 20_000
final_epsilon: 0.03
