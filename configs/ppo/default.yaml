# PPO on every map, with the default DQN's task and network.
num_envs: 128
randomize: true
save_steps: 500_000
log_steps: 50_000
eval_steps: 250_000
eval_episodes: 32

reward_transform: scaled
optimizer: soap
learning_rate: 3e-3
final_rate_share: 0.02
max_gradient_norm: 1
gae_lambda: 0.9
n_step: 16
epochs: 1
batch_size: 256
value_weight: 0.5
entropy_weight: 0.02
kl_target: 0
