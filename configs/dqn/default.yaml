# The DQN on every map. What it sees and may do is worked out from the map.
num_envs: 128
randomize: true
save_steps: 500_000
log_steps: 50_000
eval_steps: 250_000
eval_episodes: 32

# The replay buffer
mem_size: 16_384
training_start: 2_048
batch_size: 256
learn_freq: 256
fresh_share: 0.875
prioritized: false

# The target. The default gamma follows from the length of the map's episodes.
learning_rule: soft
n_step: 16
td_lambda: 0.85
target_update: 4
double_q: false
normalize_returns: true
temperature: 0.0125

# The update
dueling: true
loss: squared
optimizer: soap
learning_rate: 3e-3
final_rate_share: 0.02
max_gradient_norm: 1

# Exploration
explore_step: 50_000
final_epsilon: 0.01
noise_hold: 24
final_sharpness: 15
