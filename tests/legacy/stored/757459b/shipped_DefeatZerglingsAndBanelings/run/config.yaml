action_cost: 0.0
agent: dqn
backend: builtin
batch_size: 128
counters: []
demonstration_steps: 0
double_q: false
dueling: true
env: DefeatZerglingsAndBanelings
eval_episodes: 128
eval_steps: 100000
explore_hold: 1.0
explore_step: 100000
fallback_functions: []
final_epsilon: 0.02
final_rate_share: 0.05
frames: 1
functions: [no_op, select_army, select_point on own, Attack_screen on enemy]
game_steps_per_episode: 0
game_timeout: 120.0
game_version: null
gamma: 0.97
gap_weight: 0.0
imitation_temperature: 0.2
importance_exponent: 0.4
invalid_cost: 0.0
learn_freq: 128
learning_rate: 0.002
log_steps: 20000
loss: huber
map_head: []
max_gradient_norm: 10.0
mem_size: 200000
minimap_layers: []
minimap_resolution: 64
minimap_window: null
mirror: xy
n_step: 6
num_envs: 128
number_steps: 1000000
optimizer: adam
other_action_probability: 0.2
other_head:
- {kind: global_pool}
prioritized: true
priority_exponent: 0.6
reward_scaling: 0.05
save_steps: 200000
screen_layers: [own, enemy, health, selected, Baneling]
screen_resolution: 24
screen_window: [1.0, 1.0, 23.0, 17.0]
seed: 0
step_mul: 8
take_turns: false
target_update: 50
time_cost: 0.0
training_start: 1000
trunk:
- {count: 40, kind: points}
- {activation: relu, dilation: 1, filters: 32, initializer: he_uniform, kernel: 
    1, kind: conv, padding: same, residual: false, stride: 1}
- {activation: relu, initializer: he_uniform, kind: context, units: 32}
- {activation: relu, dilation: 1, filters: 32, initializer: he_uniform, kernel: 
    1, kind: conv, padding: same, residual: false, stride: 1}
value_head:
- {kind: global_pool}
- {activation: relu, initializer: he_uniform, kind: dense, residual: false, 
    units: 32}
xla: true
