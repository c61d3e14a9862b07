env: map/DefeatHydralisks.yaml
agent: dqn
seed: 0
number_steps: 64
num_envs: 2
save_steps: 50000
log_steps: 16
eval_steps: 50000
eval_episodes: 0
backend: builtin
step_mul: 8
game_steps_per_episode: 0
screen_resolution: 24
screen_window: [1.0, 1.0, 23.0, 17.0]
screen_layers: [own, enemy, selected, health, Hydralisk, Zergling]
frames: 1
minimap_resolution: 64
minimap_window: null
minimap_layers: []
counters: []
functions: [no_op, select_army, select_point, Move_screen, Attack_screen]
fallback_functions: []
take_turns: false
reward_scaling: 1.0
action_cost: 0.0
time_cost: 0.0
invalid_cost: 0.0
game_timeout: 120.0
game_version: null
trunk:
- {kind: conv, filters: 16, kernel: 4, stride: 2, dilation: 1, padding: same, residual: false, activation: relu,
  initializer: he_uniform}
- {kind: conv, filters: 32, kernel: 4, stride: 2, dilation: 1, padding: same, residual: false, activation: relu,
  initializer: he_uniform}
- {kind: conv, filters: 32, kernel: 3, stride: 1, dilation: 1, padding: same, residual: true, activation: relu,
  initializer: he_uniform}
- {kind: context, units: 64, activation: relu, initializer: he_uniform}
map_head:
- {kind: upsample, filters: 8, stride: 4, activation: relu, initializer: he_uniform}
- {kind: planes}
- {kind: conv, filters: 8, kernel: 1, stride: 1, dilation: 1, padding: same, residual: false, activation: relu,
  initializer: he_uniform}
other_head:
- {kind: global_pool}
- {kind: dense, units: 64, residual: false, activation: relu, initializer: he_uniform}
value_head:
- {kind: global_pool}
- {kind: dense, units: 64, residual: false, activation: relu, initializer: he_uniform}
xla: false
learning_rate: 0.001
final_rate_share: 0.1
optimizer: adam
gamma: 0.95
batch_size: 8
learn_freq: 8
training_start: 16
mem_size: 64
explore_step: 100000
final_epsilon: 0.05
other_action_probability: 0.2
explore_hold: 4.0
n_step: 4
target_update: 100
double_q: true
dueling: true
gap_weight: 0.0
loss: huber
max_gradient_norm: 10.0
prioritized: true
priority_exponent: 0.6
importance_exponent: 0.4
demonstration_steps: 0
imitation_temperature: 0.2
mirror: none
