number_steps: 50_000
eval_steps: 5_000
n_step: 32
gamma: 0.98
gae_lambda: 0.8
