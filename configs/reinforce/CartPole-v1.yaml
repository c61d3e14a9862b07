number_steps: 200_000
eval_steps: 10_000
