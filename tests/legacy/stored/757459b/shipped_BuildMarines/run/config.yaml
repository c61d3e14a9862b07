action_cost: 0.0
agent: dqn
backend: builtin
batch_size: 128
counters: [minerals, food_used, food_cap, food_left, food_workers, 
    idle_worker_count, game_loop]
demonstration_steps: 0
double_q: false
dueling: true
env: BuildMarines
eval_episodes: 8
eval_steps: 100000
explore_hold: 1.0
explore_step: 200000
fallback_functions: []
final_epsilon: 0.01
final_rate_share: 0.05
frames: 1
functions: [select_idle_worker select_all, Train_SCV_quick, Train_Marine_quick, 
    select_point on SCV, select_point on CommandCenter off active, select_point 
    on Barracks off active, Harvest_Gather_screen on MineralField, 
    Build_SupplyDepot_screen off own, Build_Barracks_screen off own]
game_steps_per_episode: 0
game_timeout: 120.0
game_version: null
gamma: 0.995
gap_weight: 0.7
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
mirror: none
n_step: 20
num_envs: 64
number_steps: 800000
optimizer: adam
other_action_probability: 0.4
other_head: []
prioritized: true
priority_exponent: 0.6
reward_scaling: 0.1
save_steps: 200000
screen_layers: [own, active, SCV, MineralField, CommandCenter, SupplyDepot, 
    Barracks]
screen_resolution: 24
screen_window: [0.0, 1.0, 24.0, 19.0]
seed: 0
step_mul: 8
take_turns: true
target_update: 50
time_cost: 0.0
training_start: 1000
trunk:
- {kind: global_pool}
- {activation: relu, initializer: he_uniform, kind: dense, residual: false, 
    units: 64}
- {activation: relu, initializer: he_uniform, kind: dense, residual: false, 
    units: 64}
value_head: []
xla: true
