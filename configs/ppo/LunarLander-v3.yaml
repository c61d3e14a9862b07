number_steps: 300_000
eval_steps: 50_000
gamma: 0.995
gae_lambda: 0.97
entropy_weight: 0.01
