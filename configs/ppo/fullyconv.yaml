# The FullyConv network and interface of Vinyals et al. 2017, for a GPU: --config=fullyconv.
# docs/environments.md lists the differences.
number_steps: 100_000_000
log_steps: 20_000
eval_steps: 500_000
save_steps: 500_000
eval_episodes: 32

step_mul: 8
screen_resolution: 64
screen_window: null
screen_layers: [own, enemy, neutral, unit_type, selected, visibility, hit_points, shields, density, coverage]
minimap_resolution: 64
minimap_window: null
minimap_layers: [own, enemy, neutral, selected, visibility, camera]
counters: [minerals, vespene, food_used, food_cap, food_army, food_workers, idle_worker_count, army_count]
functions: all
grid_resolution: null
click_masks: false
unit_list: 0
history: false
damage_reward: 0
mining_reward: 0
randomize: false

trunk:
  - {kind: conv, filters: 16, kernel: 5}
  - {kind: conv, filters: 32, kernel: 3}
  - {kind: shared, units: 256}
xla: false

num_envs: 64
optimizer: adam
learning_rate: 5e-4
final_rate_share: 0.1
max_gradient_norm: 0.5
kl_target: 0.03
gamma: 0.99
n_step: 16
epochs: 2
batch_size: 128
entropy_weight: 0.001
