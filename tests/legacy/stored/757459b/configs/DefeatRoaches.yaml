number_steps: 250_000
num_envs: 128
log_steps: 20_000
eval_steps: 50_000
save_steps: 200_000
eval_episodes: 256

screen_layers: [own, enemy, health, selected]
functions: [Attack_screen, Move_screen]

# Alone, the DQN learns to focus its fire, but not to walk to a flank before the fight.
demonstration_steps: 200_000

# The two convolutions find the ground before the ends of the Roaches' line. The context chooses among those spots.
trunk:
  - {kind: conv, filters: 6, kernel: 3}
  - {kind: conv, filters: 8, kernel: 3, dilation: 4}
  - {kind: planes}
  - {kind: places}
  - {kind: conv, filters: 16, kernel: 1}
  - {kind: context, units: 32}
  - {kind: conv, filters: 16, kernel: 1}
map_head: []
other_head:
  - {kind: global_pool}
value_head:
  - {kind: global_pool}
  - {kind: dense, units: 64}
xla: false

gamma: 0.99
n_step: 8
reward_scaling: 0.01
learning_rate: 4e-3
final_rate_share: 0.05
batch_size: 64
learn_freq: 64
mem_size: 300_000
target_update: 50
double_q: false
prioritized: false
explore_step: 0
final_epsilon: 0.01
explore_hold: 1
mirror: xy
