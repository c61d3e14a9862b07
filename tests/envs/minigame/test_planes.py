import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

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
@given(st.integers(8, 41), st.integers(8, 41), st.sampled_from([0, 0.01, 0.2, 1]), st.integers(0, 999))
def test_planes_equal_the_plain_formula_at_any_size_window_and_density(width, height, density, seed):
    random = np.random.default_rng(seed)
    left, top = random.integers(0, 4, 2)
    right, bottom = (width, height) - random.integers(0, 4, 2)
    encoder = PlaneEncoder(PLANES, (width, height), (left, top, right, bottom))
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
    assert np.array_equal(encoder.encode(layers, np.array([2, 0])), np.stack(expected, axis=-1))
