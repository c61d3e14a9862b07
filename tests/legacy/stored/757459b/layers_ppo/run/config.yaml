env: DefeatRoaches
agent: ppo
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
screen_layers: [own, enemy, health]
frames: 2
minimap_resolution: 64
minimap_window: null
minimap_layers: []
counters: []
functions: [no_op, Attack_screen, Move_screen]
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
max_gradient_norm: 0.5
entropy_weight: 0.005
initial_std: 0.5
bound_weight: 0.01
normalize_observations: false
histograms: false
n_step: 8
gae_lambda: 0.8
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
