# A3C on every map, with the default DQN's task and network.
num_envs: 8 # for each thread
randomize: true
threads: 4

reward_transform: scaled

n_step: 8
gae_lambda: 0.9
gamma: 0.95
learning_rate: 1e-3
final_rate_share: 0.1
max_gradient_norm: 0.5
entropy_weight: 0.001
