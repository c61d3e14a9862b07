# The hard maximum with epsilon-greedy, on the default network: --config=max.
learning_rule: max
gap_weight: 0.5
gamma: 0.99
final_epsilon: 0.05
explore_hold: 4
