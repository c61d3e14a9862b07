action_cost: 0.0
agent: dqn
backend: builtin
batch_size: 64
counters: []
demonstration_steps: 200000
double_q: false
dueling: true
env: DefeatRoaches
eval_episodes: 256
eval_steps: 50000
explore_hold: 1.0
explore_step: 0
fallback_functions: []
final_epsilon: 0.01
final_rate_share: 0.05
frames: 1
functions: [Attack_screen, Move_screen]
game_steps_per_episode: 0
game_timeout: 120.0
game_version: null
gamma: 0.99
gap_weight: 0.0
imitation_temperature: 0.2
importance_exponent: 0.4
invalid_cost: 0.0
learn_freq: 64
learning_rate: 0.004
log_steps: 20000
loss: huber
map_head: []
max_gradient_norm: 10.0
mem_size: 300000
minimap_layers: []
minimap_resolution: 64
minimap_window: null
mirror: xy
n_step: 8
num_envs: 128
number_steps: 250000
optimizer: adam
other_action_probability: 0.2
other_head:
- {kind: global_pool}
prioritized: false
priority_exponent: 0.6
reward_scaling: 0.01
save_steps: 200000
screen_layers: [own, enemy, health, selected]
screen_resolution: 24
screen_window: [1.0, 1.0, 23.0, 17.0]
seed: 0
step_mul: 8
take_turns: false
target_update: 50
time_cost: 0.0
training_start: 1000
trunk:
- {activation: relu, dilation: 1, filters: 6, initializer: he_uniform, kernel: 3,
  kind: conv, padding: same, residual: false, stride: 1}
- {activation: relu, dilation: 4, filters: 8, initializer: he_uniform, kernel: 3,
  kind: conv, padding: same, residual: false, stride: 1}
- {kind: planes}
- {kind: places}
- {activation: relu, dilation: 1, filters: 16, initializer: he_uniform, kernel: 
    1, kind: conv, padding: same, residual: false, stride: 1}
- {activation: relu, initializer: he_uniform, kind: context, units: 32}
- {activation: relu, dilation: 1, filters: 16, initializer: he_uniform, kernel: 
    1, kind: conv, padding: same, residual: false, stride: 1}
value_head:
- {kind: global_pool}
- {activation: relu, initializer: he_uniform, kind: dense, residual: false, 
    units: 64}
xla: false
