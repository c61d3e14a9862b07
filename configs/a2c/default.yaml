# A2C on every map, with the default DQN's task and network.
num_envs: 64
randomize: true
save_steps: 500_000
log_steps: 50_000
eval_steps: 500_000
eval_episodes: 32

reward_transform: scaled
learning_rate: 2e-3
final_rate_share: 0.02
max_gradient_norm: 1
gamma: 0.99
gae_lambda: 0.9
n_step: 8
value_weight: 0.5
entropy_weight: 0.003
