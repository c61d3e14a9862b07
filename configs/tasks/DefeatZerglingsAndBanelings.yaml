# One pixel a world cell, cropped to the playable area: 22 x 16.
screen_resolution: 24
screen_window: [1, 1, 23, 17]
screen_layers: [own, enemy, selected, health, Baneling]
functions: [no_op, select_army, select_point, Attack_screen, Move_screen]
