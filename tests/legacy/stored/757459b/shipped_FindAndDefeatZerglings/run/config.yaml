action_cost: 0.0
agent: dqn
backend: builtin
batch_size: 128
counters: []
demonstration_steps: 0
double_q: false
dueling: true
env: FindAndDefeatZerglings
eval_episodes: 200
eval_steps: 250000
explore_hold: 3.0
explore_step: 50000
fallback_functions: []
final_epsilon: 0.02
final_rate_share: 0.05
frames: 1
functions: [Attack_minimap]
game_steps_per_episode: 0
game_timeout: 120.0
game_version: null
gamma: 0.99
gap_weight: 0.7
imitation_temperature: 0.2
importance_exponent: 0.4
invalid_cost: 0.0
learn_freq: 128
learning_rate: 0.001
log_steps: 20000
loss: huber
map_head:
- {filters: 1, initializer: he_uniform, kind: unpolar}
max_gradient_norm: 10.0
mem_size: 500000
minimap_layers: [enemy, unseen, selected]
minimap_resolution: 32
minimap_window: [10.0, 20.0, 54.0, 52.0]
mirror: xy
n_step: 12
num_envs: 128
number_steps: 4000000
optimizer: adam
other_action_probability: 0.2
other_head:
- {kind: global_pool}
prioritized: true
priority_exponent: 0.6
reward_scaling: 0.1
save_steps: 500000
screen_layers: [enemy]
screen_resolution: 24
screen_window: [1.0, 1.0, 23.0, 17.0]
seed: 0
step_mul: 8
take_turns: false
target_update: 50
time_cost: 0.0
training_start: 1000
trunk:
- {kind: polar, rings: 8, sectors: 16, squash: true}
- {activation: relu, dilation: 1, filters: 32, initializer: he_uniform, kernel: 
    3, kind: conv, padding: circular, residual: false, stride: 1}
- {activation: relu, initializer: he_uniform, kind: context, units: 32}
- {activation: relu, dilation: 1, filters: 32, initializer: he_uniform, kernel: 
    1, kind: conv, padding: same, residual: true, stride: 1}
value_head:
- {kind: global_pool}
- {activation: relu, initializer: he_uniform, kind: dense, residual: false, 
    units: 32}
xla: true
