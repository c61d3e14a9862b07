env: WrappedBeacon-v0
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
screen_resolution: 64
screen_window: null
screen_layers: [own, enemy, neutral, selected, health]
frames: 1
minimap_resolution: 64
minimap_window: null
minimap_layers: []
counters: []
unit_list: 0
unit_types: []
functions: [no_op, select_army, select_point, Attack_screen, Move_screen]
fallback_functions: []
take_turns: false
reward_scaling: 1.0
damage_reward: 0.0
mining_reward: 0.0
action_cost: 0.0
time_cost: 0.0
invalid_cost: 0.0
as_map: true
randomize: false
game_timeout: 120.0
game_version: null
width: 32
trunk:
- {kind: conv, filters: 4, kernel: 5, stride: 1, dilation: 1, padding: same, residual: false, activation: relu,
  initializer: he_uniform}
- {kind: conv, filters: 4, kernel: 3, stride: 1, dilation: 1, padding: same, residual: false, activation: relu,
  initializer: he_uniform}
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
learning_rule: max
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
td_lambda: 0.9
temperature: 0.02
final_temperature_share: 0.1
final_sharpness: 1.0
noise_hold: 1.0
max_change: 0.2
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
