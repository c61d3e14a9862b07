number_steps: 120_000
