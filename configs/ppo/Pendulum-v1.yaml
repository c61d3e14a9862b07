number_steps: 80_000
n_step: 64
gamma: 0.92
learning_rate: 2e-3
