number_steps: 100_000
eval_steps: 10_000
