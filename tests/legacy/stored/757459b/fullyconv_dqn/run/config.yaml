env: MoveToBeacon
agent: dqn
seed: 0
number_steps: 64
num_envs: 2
save_steps: 5000
log_steps: 16
eval_steps: 50000
eval_episodes: 0
backend: builtin
step_mul: 8
game_steps_per_episode: 0
screen_resolution: 16
screen_window: null
screen_layers: [neutral, selected]
frames: 1
minimap_resolution: 64
minimap_window: null
minimap_layers: []
counters: []
functions: [select_army, Move_screen]
fallback_functions: []
take_turns: false
reward_scaling: 1.0
action_cost: 0.001
time_cost: 0.0
invalid_cost: 0.0
game_timeout: 120.0
game_version: null
trunk:
- {kind: conv, filters: 4, kernel: 5, stride: 1, dilation: 1, padding: same, residual: false, activation: relu,
  initializer: he_uniform}
- {kind: conv, filters: 4, kernel: 3, stride: 1, dilation: 1, padding: same, residual: false, activation: relu,
  initializer: he_uniform}
map_head: []
other_head:
- {kind: pool, stride: 8}
- {kind: dense, units: 16, residual: false, activation: relu, initializer: he_uniform}
value_head: []
xla: false
learning_rate: 0.0005
final_rate_share: 1.0
optimizer: sgd
gamma: 0.999
batch_size: 8
learn_freq: 8
training_start: 16
mem_size: 64
explore_step: 12000
final_epsilon: 0.01
other_action_probability: 0.2
explore_hold: 1.0
n_step: 4
target_update: 0
double_q: false
dueling: false
gap_weight: 0.0
loss: squared
max_gradient_norm: 0.0
prioritized: false
priority_exponent: 0.6
importance_exponent: 0.4
demonstration_steps: 0
imitation_temperature: 0.2
mirror: none
