env: DefeatRoaches
agent: ppo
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
learning_rate: 0.0005
final_rate_share: 0.1
optimizer: adam
gamma: 0.99
max_gradient_norm: 0.5
entropy_weight: 0.001
initial_std: 0.5
bound_weight: 0.01
normalize_observations: false
histograms: false
n_step: 8
gae_lambda: 0.9
value_weight: 0.5
separate_networks: false
value_learning_rate: null
reward_transform: scaled
epochs: 1
batch_size: 16
clip_range: 0.2
final_clip_share: 1.0
use_kl_loss: false
kl_target: 0.03
kl_beta: 1.0
kl_eta: 30.0
lstm_units: 0
sequence_length: 16
