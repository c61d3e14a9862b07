# One pixel a world cell, cropped to the playable area: 22 x 16. The map selects the Marines for each wave.
screen_resolution: 24
screen_window: [1, 1, 23, 17]
screen_layers: [own, enemy, health]
functions: [no_op, Attack_screen, Move_screen]
