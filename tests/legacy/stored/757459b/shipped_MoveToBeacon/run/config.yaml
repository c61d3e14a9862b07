action_cost: 0.0
agent: dqn
backend: builtin
batch_size: 64
counters: []
demonstration_steps: 0
double_q: true
dueling: true
env: MoveToBeacon
eval_episodes: 100
eval_steps: 10000
explore_hold: 4.0
explore_step: 20000
fallback_functions: [select_army]
final_epsilon: 0.2
final_rate_share: 0.05
frames: 1
functions: [select_army, Move_screen]
game_steps_per_episode: 0
game_timeout: 120.0
game_version: null
gamma: 0.9
gap_weight: 0.0
imitation_temperature: 0.2
importance_exponent: 0.4
invalid_cost: 0.0
learn_freq: 32
learning_rate: 0.003
log_steps: 2000
loss: huber
map_head: []
max_gradient_norm: 10.0
mem_size: 40000
minimap_layers: []
minimap_resolution: 64
minimap_window: null
mirror: xy
n_step: 3
num_envs: 32
number_steps: 40000
optimizer: adam
other_action_probability: 0.2
other_head:
- {kind: global_pool}
prioritized: true
priority_exponent: 0.6
reward_scaling: 1.0
save_steps: 20000
screen_layers: [neutral, selected]
screen_resolution: 32
screen_window: [1.0, 1.0, 23.0, 17.0]
seed: 0
step_mul: 8
take_turns: false
target_update: 50
time_cost: 0.0
training_start: 1000
trunk:
- {kernel: 5, kind: blur}
- {activation: linear, dilation: 1, filters: 2, initializer: he_uniform, kernel: 
    1, kind: conv, padding: same, residual: false, stride: 1}
value_head:
- {kind: polar, rings: 12, sectors: 4, squash: false}
- {activation: relu, initializer: he_uniform, kind: dense, residual: false, 
    units: 32}
xla: true
