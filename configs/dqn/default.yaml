# The DQN on every map. What it sees and may do is worked out from the map.
num_envs: 128
randomize: true
save_steps: 500_000
log_steps: 50_000
eval_steps: 250_000
eval_episodes: 32

learning_rule: soft
optimizer: soap
learning_rate: 3e-3
final_rate_share: 0.02
max_gradient_norm: 1
gamma: 0.995
td_lambda: 0.85
temperature: 0.06
noise_hold: 24
final_sharpness: 5
n_step: 64
batch_size: 512
learn_freq: 512
mem_size: 16_384
explore_step: 50_000
final_epsilon: 0.01
