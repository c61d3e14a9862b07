number_steps: 150_000
eval_steps: 10_000
