# REINFORCE on every map, with the default DQN's task and network.
num_envs: 8
randomize: true

batch_episodes: 8
returns: to_go
gamma: 0.9
learning_rate: 3e-3
final_rate_share: 0.1
entropy_weight: 0.005
