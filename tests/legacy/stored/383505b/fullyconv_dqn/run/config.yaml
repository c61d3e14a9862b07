env: DefeatRoaches
agent: dqn
seed: 0
number_steps: 64
num_envs: 2
save_steps: 500000
log_steps: 16
eval_steps: 500000
eval_episodes: 0
backend: builtin
step_mul: 8
game_steps_per_episode: 0
screen_resolution: 16
screen_window: null
screen_layers: [own, enemy, neutral, Marine, Roach, selected, visibility, hit_points, shields, density, 
    coverage]
frames: 1
minimap_resolution: 16
minimap_window: null
minimap_layers: [own, enemy, neutral, selected, visibility, camera]
counters: [minerals, vespene, food_used, food_cap, food_army, food_workers, idle_worker_count, army_count]
unit_list: 0
unit_types: []
functions: [no_op, move_camera, select_point, select_rect, select_unit select 0, select_control_group recall 0,
  select_control_group set 0, select_army, Smart_screen, Attack_screen, Move_screen, Patrol_screen, 
    HoldPosition_quick, Stop_quick, Smart_minimap, Attack_minimap, Move_minimap, Patrol_minimap]
fallback_functions: []
take_turns: false
reward_scaling: 1.0
damage_reward: 0.0
mining_reward: 0.0
action_cost: 0.0
time_cost: 0.0
invalid_cost: 0.0
as_map: false
randomize: false
game_timeout: 120.0
game_version: null
width: 32
trunk:
- {kind: conv, filters: 4, kernel: 5, stride: 1, dilation: 1, padding: same, residual: false, activation: relu,
  initializer: he_uniform}
- {kind: conv, filters: 4, kernel: 3, stride: 1, dilation: 1, padding: same, residual: false, activation: relu,
  initializer: he_uniform}
- {kind: shared, units: 4, activation: relu, initializer: he_uniform}
map_head: []
other_head: []
value_head: []
xla: false
learning_rule: soft
learning_rate: 0.0005
final_rate_share: 0.1
optimizer: adam
gamma: 0.99
batch_size: 8
learn_freq: 8
training_start: 16
mem_size: 64
explore_step: 20000
final_epsilon: 0.01
other_action_probability: 0.2
explore_hold: 1.0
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
max_gradient_norm: 1.0
prioritized: true
priority_exponent: 0.6
importance_exponent: 0.4
demonstration_steps: 0
imitation_temperature: 0.2
mirror: none
