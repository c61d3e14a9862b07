number_steps: 60_000
eval_steps: 10_000
