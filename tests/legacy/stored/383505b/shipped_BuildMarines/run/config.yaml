action_cost: 0.0
agent: dqn
as_map: false
backend: builtin
batch_size: 512
counters: [minerals, vespene, food_used, food_left, food_workers, 
    idle_worker_count]
damage_reward: 0.03
demonstration_steps: 0
double_q: true
dueling: true
env: BuildMarines
eval_episodes: 32
eval_steps: 250000
explore_hold: 1.0
explore_step: 50000
fallback_functions: []
final_epsilon: 0.01
final_rate_share: 0.02
final_sharpness: 5.0
final_temperature_share: 0.1
frames: 1
functions: [no_op, select_point, select_point select_all_type, 
    select_idle_worker select_all, Train_SCV_quick, Rally_Workers_screen, 
    Harvest_Gather_screen, Build_SupplyDepot_screen, Build_Barracks_screen, 
    Train_Marine_quick]
game_steps_per_episode: 0
game_timeout: 120.0
game_version: null
gamma: 0.995
gap_weight: 0.0
imitation_temperature: 0.2
importance_exponent: 0.4
invalid_cost: 0.0
learn_freq: 512
learning_rate: 0.003
learning_rule: soft
log_steps: 50000
loss: huber
map_head: []
max_change: 0.2
max_gradient_norm: 1.0
mem_size: 16384
minimap_layers: []
minimap_resolution: 64
minimap_window: null
mining_reward: 0.01
mirror: none
n_step: 64
noise_hold: 24.0
num_envs: 128
number_steps: 3000000
optimizer: soap
other_action_probability: 0.2
other_head: []
prioritized: true
priority_exponent: 0.6
randomize: true
reward_scaling: 1.0
save_steps: 500000
screen_layers: [own, neutral, selected]
screen_resolution: 64
screen_window: [0.0, 0.0, 24.0, 19.0]
seed: 0
step_mul: 8
take_turns: false
target_update: 200
td_lambda: 0.85
temperature: 0.06
time_cost: 0.0
training_start: 1000
trunk: []
unit_list: 32
unit_types: [CommandCenter, SCV, SupplyDepot, Barracks, Marine, MineralField]
value_head: []
width: 32
xla: true
