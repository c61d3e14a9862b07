# One pixel a world cell, cropped to the playable rows: 24 x 18.
screen_resolution: 24
screen_window: [0, 1, 24, 19]
screen_layers: [selected, SCV, MineralField, VespeneGeyser, CommandCenter, SupplyDepot, Refinery]
counters: [minerals, food_used, food_cap, food_left, food_workers, idle_worker_count, game_loop]
functions:
  - no_op
  - select_idle_worker select_all
  - Train_SCV_quick
  - select_point
  - Harvest_Gather_screen
  - Build_SupplyDepot_screen
  - Build_CommandCenter_screen
  - Build_Refinery_screen
