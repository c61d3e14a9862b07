import numpy as np
import pytest

from sc2bot.envs.minigame.grid import minimap_grid, screen_grid
from sc2bot.settings.env import EnvSettings


@pytest.mark.parametrize("resolution", [24, 48, 64, 84, "64x48"])
def test_at_24_across_a_cell_is_a_world_cell_and_is_clicked_inside_itself(resolution):
    settings = EnvSettings(screen_resolution=resolution, grid_resolution=24, screen_window=[1, 2, 23, 17])
    grid, pixels_per_cell = screen_grid(settings), settings.screen_size[0] / 24
    assert grid.shape == (15, 22)
    x, y = (np.floor((each + 0.5) / pixels_per_cell).tolist() for each in grid.centres())
    assert (x, y) == (list(range(1, 23)), list(range(2, 17)))


def test_a_grid_is_never_finer_than_its_pixels_and_the_minimap_no_finer_than_the_screen_s_grid():
    assert screen_grid(EnvSettings(screen_resolution="16x12", grid_resolution=24)).shape == (12, 16)
    assert minimap_grid(EnvSettings(grid_resolution=24, minimap_resolution="64x16")).shape == (16, 24)
    assert minimap_grid(EnvSettings(screen_resolution=24)).shape == (64, 64)
