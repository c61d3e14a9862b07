# The task and the agent that layer lists got up to release 0.2: `any`, then the map's, then the agent's.
any:
  number_steps: 1000000
  num_envs: 32
  trunk:
  - {kind: conv, filters: 16, kernel: 4, stride: 2}
  - {kind: conv, filters: 32, kernel: 4, stride: 2}
  - {kind: conv, filters: 32, residual: true}
  - {kind: context, units: 64}
  map_head:
  - {kind: upsample, filters: 8, stride: 4}
  - {kind: planes}
  - {kind: conv, filters: 8, kernel: 1}
  other_head:
  - {kind: global_pool}
  - {kind: dense, units: 64}
  value_head:
  - {kind: global_pool}
  - {kind: dense, units: 64}
  xla: false
  unit_list: 0
  unit_types: []
  minimap_window: null
  damage_reward: 0
  mining_reward: 0
  randomize: false
map_file: {screen_resolution: 24}
BuildMarines:
  screen_window: [0, 1, 24, 19]
  minimap_layers: []
  counters: [minerals, food_used, food_cap, food_left, food_workers, idle_worker_count, game_loop]
  screen_resolution: 24
  screen_layers: [own, selected, SCV, MineralField, SupplyDepot, Barracks]
  functions: [no_op, select_idle_worker select_all, Train_SCV_quick, Train_Marine_quick, select_point, 
      Harvest_Gather_screen, Build_SupplyDepot_screen, Build_Barracks_screen]
CollectMineralShards:
  screen_window: [1, 1, 23, 17]
  minimap_layers: []
  counters: []
  screen_resolution: 24
  screen_layers: [own, neutral, selected]
  functions: [no_op, select_army, Move_screen]
CollectMineralsAndGas:
  screen_window: [0, 1, 24, 19]
  minimap_layers: []
  counters: [minerals, food_used, food_cap, food_left, food_workers, idle_worker_count, game_loop]
  screen_resolution: 24
  screen_layers: [selected, SCV, MineralField, VespeneGeyser, CommandCenter, SupplyDepot, Refinery]
  functions: [no_op, select_idle_worker select_all, Train_SCV_quick, select_point, Harvest_Gather_screen, 
      Build_SupplyDepot_screen, Build_CommandCenter_screen, Build_Refinery_screen]
DefeatRoaches:
  screen_window: [1, 1, 23, 17]
  minimap_layers: []
  counters: []
  screen_resolution: 24
  screen_layers: [own, enemy, health]
  functions: [no_op, Attack_screen, Move_screen]
DefeatZerglingsAndBanelings:
  screen_window: [1, 1, 23, 17]
  minimap_layers: []
  counters: []
  screen_resolution: 24
  screen_layers: [own, enemy, selected, health, Baneling]
  functions: [no_op, select_army, select_point, Attack_screen, Move_screen]
FindAndDefeatZerglings:
  screen_window: null
  minimap_layers: [own, enemy, visibility, camera]
  counters: []
  screen_resolution: 24
  screen_layers: [own, enemy, health]
  minimap_resolution: 24
  functions: [no_op, Attack_screen, Attack_minimap, move_camera]
MoveToBeacon:
  screen_window: [1, 1, 23, 17]
  minimap_layers: []
  counters: []
  screen_resolution: 24
  screen_layers: [own, neutral, selected]
  functions: [no_op, select_army, Move_screen]
dqn: {learning_rule: max, optimizer: adam, max_gradient_norm: 10, td_lambda: 1, double_q: true, prioritized: 
    true, loss: huber, normalize_returns: false, training_start: 1000, learning_rate: 0.001, final_rate_share: 
    0.1, gamma: 0.95, n_step: 4, batch_size: 64, learn_freq: 32, mem_size: 100000, target_update: 100, 
    explore_step: 100000, final_epsilon: 0.05, explore_hold: 4, fresh_share: 0}
ppo: {optimizer: adam, reward_transform: scaled, n_step: 32, epochs: 2, batch_size: 128, gamma: 0.95, 
    gae_lambda: 0.8, learning_rate: 0.001, final_rate_share: 0.1, max_gradient_norm: 0.5, value_weight: 0.5, 
    entropy_weight: 0.005, kl_target: 0.03}
a2c: {optimizer: adam, reward_transform: scaled, n_step: 8, gae_lambda: 0.9, gamma: 0.95, learning_rate: 0.001,
  final_rate_share: 0.1, max_gradient_norm: 0.5, entropy_weight: 0.001}
a3c: {optimizer: adam, num_envs: 8, threads: 4, reward_transform: scaled, n_step: 8, gae_lambda: 0.9, gamma: 
    0.95, learning_rate: 0.001, final_rate_share: 0.1, max_gradient_norm: 0.5, entropy_weight: 0.001}
reinforce: {optimizer: adam, number_steps: 2000000, num_envs: 8, batch_episodes: 8, returns: to_go, gamma: 0.9,
  learning_rate: 0.003, final_rate_share: 0.1, entropy_weight: 0.005}
