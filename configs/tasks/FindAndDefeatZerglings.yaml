# The screen and the minimap share one 24 x 24 grid. The Marines start selected.
screen_resolution: 24
screen_layers: [own, enemy, health]
minimap_resolution: 24
minimap_layers: [own, enemy, visibility, camera]
functions: [no_op, Attack_screen, Attack_minimap, move_camera]
