number_steps: 200_000
# A policy may hang still from a few starts in a hundred, which a small evaluation would miss.
eval_episodes: 128
eval_steps: 40_000
n_step: 64
gamma: 0.97
batch_size: 128
