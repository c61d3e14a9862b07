import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from sc2bot.envs.minigame.grid import Grid
from sc2bot.envs.minigame.planes import PlaneEncoder
from sc2bot.settings.features import SCREEN_PLANES, where_equal

PLANES = [
    SCREEN_PLANES["own"],
    SCREEN_PLANES["density"],
    SCREEN_PLANES["enemy"],
    where_equal("unit_type", 1680),
    SCREEN_PLANES["visibility"],
]


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.integers(1, 3), *[st.integers(8, 41)] * 2, st.sampled_from([0, 0.01, 0.2, 1]), st.integers(0, 999))
def test_planes_equal_the_plain_formula_at_any_size_window_and_density(side, width, height, density, seed):
    random = np.random.default_rng(seed)
    left, top = random.integers(0, 4, 2)
    right, bottom = (width, height) - random.integers(0, 4, 2)
    grid = Grid(left, top, np.arange(right - left) // side, np.arange(bottom - top) // side)
    encoder = PlaneEncoder(PLANES, (width, height), grid)
    assert encoder.layers == ("player_relative", "unit_density", "unit_type", "visibility_map")
    layers = random.choice([1, 2, 3, 4, 1680, -5], (3, 4, height, width)).astype(np.int16)
    layers *= random.random(layers.shape) < density

    relative, count, kind, seen = layers[[2, 0], :, top:bottom, left:right].astype(int).swapaxes(0, 1)
    expected = [
        255 * (relative == 1),
        (64 * count).clip(0, 255),
        255 * (relative == 4),
        255 * (kind == 1680),
        128 * (seen == 1) + 255 * (seen == 2),
    ]
    planes, pixels = np.full((2, *encoder.shape), 7, np.uint8), np.stack(expected, axis=-1)
    encoder.encode(layers, np.array([2, 0]), planes)
    for row, column in np.ndindex(grid.shape):
        mean = pixels[:, grid.row_of == row][:, :, grid.column_of == column].mean(axis=(1, 2))
        # Each pixel's share is rounded down, but a full cell is exactly 255.
        tolerance = np.where(mean % 255, side**2 * (side > 1), 0)
        assert (np.abs(planes[:, row, column] - mean) <= tolerance).all()
