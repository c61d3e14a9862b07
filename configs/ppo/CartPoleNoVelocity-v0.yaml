# The velocities are hidden, so the policy needs memory. Compare with --lstm_units=0.
number_steps: 100_000
eval_steps: 10_000
trunk:
  - {kind: dense, units: 32, activation: tanh, initializer: orthogonal}
lstm_units: 32
sequence_length: 8
n_step: 32
epochs: 8
gamma: 0.98
gae_lambda: 0.9
learning_rate: 3e-3
