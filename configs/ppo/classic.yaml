# The plain textbook PPO on any task: --config=classic. Add --use_kl_loss for the KL penalty.
number_steps: 1_000_000
num_envs: 1

separate_networks: true
normalize_observations: false
reward_transform: none

n_step: 2048
epochs: 10
batch_size: 64
gamma: 0.99
gae_lambda: 0.95
clip_range: 0.2
final_clip_share: 1
kl_target: 0.01
kl_beta: 1
kl_eta: 30
entropy_weight: 0.01
optimizer: adam
learning_rate: 3e-4
final_rate_share: 1
max_gradient_norm: 10
