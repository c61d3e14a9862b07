env: MoveToBeacon
agent: dqn
seed: 0
number_steps: 40
num_envs: 2
save_steps: 20000
log_steps: 2000
eval_steps: 10000
eval_episodes: 2
backend: builtin
step_mul: 8
game_steps_per_episode: 80
screen_resolution: 24
screen_window: [1.0, 1.0, 23.0, 17.0]
screen_layers: [neutral, selected]
frames: 1
minimap_resolution: 64
minimap_layers: []
counters: []
functions: [select_army, Move_screen]
fallback_functions: [select_army]
reward_scaling: 1.0
action_cost: 0.0
time_cost: 0.0
invalid_cost: 0.0
game_timeout: 120.0
game_version: null
trunk:
- {kind: conv, filters: 2, kernel: 3, stride: 1, dilation: 1, padding: same, residual: false, activation: relu,
  initializer: he_uniform}
map_head: []
other_head:
- {kind: global_pool}
value_head:
- {kind: global_pool}
xla: false
learning_rate: 0.003
final_rate_share: 0.05
optimizer: adam
gamma: 0.9
batch_size: 8
learn_freq: 4
training_start: 20
mem_size: 200
explore_step: 20000
final_epsilon: 0.2
other_action_probability: 0.2
explore_hold: 4.0
n_step: 3
target_update: 50
double_q: true
dueling: true
loss: huber
max_gradient_norm: 10.0
prioritized: true
priority_exponent: 0.6
importance_exponent: 0.4
mirror: xy
