number_steps: 160_000
eval_episodes: 32
n_step: 64
gamma: 0.95
batch_size: 128
