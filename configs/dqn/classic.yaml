# The plain textbook DQN on a minigame: --config=classic. It is for comparison, and learns slowly.
# The planes and functions stay those that are worked out from the map.
number_steps: 10_000_000
num_envs: 1
save_steps: 5_000
eval_steps: 50_000
eval_episodes: 8
screen_resolution: 64
screen_window: null
grid_resolution: null
click_masks: false
unit_list: 0
history: false
step_mul: 8
action_cost: 0.001
damage_reward: 0
mining_reward: 0
randomize: false

trunk:
  - {kind: conv, filters: 16, kernel: 5}
  - {kind: conv, filters: 32, kernel: 3}
other_head:
  - {kind: pool, stride: 8}
  - {kind: dense, units: 256}
xla: false

learning_rule: max
normalize_returns: false
optimizer: sgd
loss: squared
learning_rate: 5e-4
final_rate_share: 1
max_gradient_norm: 0
gamma: 0.999
batch_size: 64
learn_freq: 4
training_start: 1_000
mem_size: 10_000
explore_step: 12_000
final_epsilon: 0.01
other_action_probability: 0.2
explore_hold: 1
n_step: 1
target_update: 0
double_q: false
dueling: false
prioritized: false
fresh_share: 0
