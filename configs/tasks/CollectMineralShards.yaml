# One pixel a world cell, cropped to the playable area: 22 x 16.
# The Marines walk together. Add select_point to let an agent split them.
screen_resolution: 24
screen_window: [1, 1, 23, 17]
screen_layers: [own, neutral, selected]
functions: [no_op, select_army, Move_screen]
