import numpy as np
import pytest
import tensorflow as tf
from sc2bot.networks.layers.points import PointList, with_places
from sc2bot.networks.layers.polar import CircularConv, PolarGrid, selection_centre

from sc2bot.envs.minigame.actions import ActionCodec, GameCodec
from sc2bot.envs.task import ArraySpec, TaskSpec
from sc2bot.errors import UserError
from sc2bot.networks.builder import NetworkBuilder, action_mask
from sc2bot.settings.env import EnvSettings
from sc2bot.settings.network import AgentSettings

CODEC = ActionCodec("abc", "de", 7, 10)
SPEC = TaskSpec(
    {
        "screen": ArraySpec((7, 10, 2), np.dtype("u1")),
        "minimap": ArraySpec((5, 5, 1), np.dtype("u1")),
        "vector": ArraySpec((3,), np.dtype("f4")),
    },
    CODEC,
    plane_names=("own", "selected"),
)
CONV, DENSE = {"kind": "conv", "filters": 4}, {"kind": "dense", "units": 16}


def network(seed=0, **blocks):
    builder = NetworkBuilder(SPEC, AgentSettings(**blocks), seed)
    return builder.model(builder.actions(builder.trunk()))


def observation(seed):
    rng = np.random.default_rng(seed)
    return {
        name: rng.integers(0, 200, (1, *shape)).astype(dtype)
        for name, (shape, dtype) in SPEC.observations.items()
    }


@pytest.mark.parametrize(
    "blocks",
    [
        {
            "trunk": [
                CONV | {"stride": 2},
                CONV | {"dilation": 2, "residual": True},
                {"kind": "context", "units": 8},
            ],
            "map_head": [{"kind": "upsample", "filters": 4, "stride": 2}, {"kind": "planes"}],
            "other_head": [{"kind": "pool", "stride": 2}, {"kind": "global_pool"}, DENSE],
        },
        {
            "trunk": [
                {"kind": "polar", "sectors": 8, "rings": 3},
                CONV | {"padding": "circular"},
                {"kind": "context", "units": 8},
            ],
            "map_head": [{"kind": "unpolar", "filters": 2}],
        },
        {
            "trunk": [
                {"kind": "points", "count": 9},
                {"kind": "context", "units": 8},
            ]
        },
        {"trunk": [{"kind": "global_pool"}, DENSE]},
    ],
)
def test_every_input_reaches_both_heads(blocks):
    model, base = network(**blocks), observation(0)
    before = model(base).numpy()[0]
    assert before.shape == (CODEC.size,)
    for name in base:
        changed = model(base | {name: observation(1)[name]}).numpy()[0] != before
        assert changed[: CODEC.other_size].any(), name
        assert changed[CODEC.other_size :].any(), name


def test_the_seed_decides_the_first_weights():
    first, again, other = (network(seed, trunk=[CONV]).variables[0].numpy() for seed in (0, 0, 1))
    assert (first == again).all()
    assert (first != other).all()


@pytest.mark.parametrize(
    ("blocks", "message"),
    [
        ({"trunk": [DENSE, CONV]}, "Layer 2 of trunk .* needs an image"),
        (
            {"trunk": [{"kind": "points", "count": 71}]},
            "count is larger than the screen",
        ),
        ({"trunk": [CONV | {"residual": True}]}, "must keep its input's shape"),
        ({"trunk": [CONV | {"kernel": 9, "padding": "valid"}]}, "kernel is larger"),
        ({"trunk": [CONV | {"filters": 1024}, DENSE | {"units": 8192}]}, "more than the limit"),
    ],
)
def test_layers_that_do_not_fit_are_named(blocks, message):
    with pytest.raises(UserError, match=message):
        network(**blocks)


def test_the_mask_in_a_graph_is_the_codecs():
    functions = ["no_op", "select_army", "select_point on own off selected", "Move_screen"]
    codec, rng = (
        GameCodec(EnvSettings(screen_resolution="12x8", functions=functions)),
        np.random.default_rng(0),
    )
    seen = {"available": rng.random((9, 4)) < 0.5, "screen": rng.integers(0, 2, (9, 8, 12, 5), np.uint8)}
    in_graph = action_mask(codec, {name: tf.constant(each) for name, each in seen.items()})
    assert (in_graph.numpy() == codec.mask(**seen)).all()


def test_a_map_head_that_ends_in_a_vector_values_all_of_a_functions_cells_alike():
    values = network(trunk=[DENSE])(observation(0)).numpy()[0, CODEC.other_size :].reshape(2, -1)
    assert (values == values[:, :1]).all()
    assert values[0, 0] != values[1, 0]


def test_lit_cells_get_a_row_each_and_the_others_share_one():
    points, centre = PointList(7, 10, count=3), tf.constant([[0, 0], [2, 3]])
    image = np.zeros((2, 7, 10, 1), np.float32)
    image[1, 2, 7], image[1, 6, 3] = 0.5, 1
    taken = points.lit_cells(tf.constant(image))
    assert taken.numpy().tolist() == [[70, 70, 70], [27, 63, 70]]
    rows = points.gather(tf.constant(image), taken, centre).numpy()[1, 0]
    np.testing.assert_allclose(rows[0], [0.5, -2 / 7, 0.5, 0, 0.5, 0.5], atol=1e-6)
    np.testing.assert_allclose(rows[:2], with_places(tf.constant(image), centre).numpy()[1, [2, 6], [7, 3]])
    assert not rows[2:].any()

    field = points.spread(tf.reshape(tf.range(8.0), [2, 1, 4, 1]), taken).numpy().reshape(2, 7, 10)
    assert (field[0] == 3).all()
    assert (field[1, 2, 7], field[1, 6, 3], (field[1] == 7).sum()) == (4, 5, 68)


def test_the_centre_is_the_selections_or_else_the_screens():
    planes = np.zeros((2, 7, 10), np.float32)
    planes[0, 1, 6] = planes[0, 1, 8] = 1
    assert selection_centre(planes).numpy().tolist() == [[1, 7], [3, 5]]


def test_a_cell_is_gathered_into_its_bearing_and_distance_and_spread_back_there():
    grid = PolarGrid(7, 10, sectors=4, rings=2)
    bins = grid.bins(tf.constant([[0, 0], [2, 3]]))
    image = np.zeros((2, 7, 10, 1), np.float32)
    image[1, 2, 4], image[1, 6, 3], image[1, 5, 3] = 1, 2, 3  # near on the right, and twice far below
    polar = grid.gather(tf.constant(image), bins).numpy()
    assert polar[1, 0, :, :2].tolist() == [[1, 0], [0, 5], [0, 0], [0, 0]]
    assert not polar[0, 0, :, :2].any()
    assert (polar[0, 0, :, 3] > 0).tolist() == [True, True, False, False]  # the corner has two open sides

    leftward = np.zeros((2, 1, 4, 3), np.float32)
    leftward[1, 0, 2, 0] = 1
    field = grid.spread(tf.constant(leftward), bins).numpy()[..., 0]
    assert field[1, 2].tolist() == [1, 1, 1, 0, 0, 0, 0, 0, 0, 0]
    assert not field[0].any()


def test_a_circular_convolution_wraps_around():
    each_tap = CircularConv(3, taps=3, dilation=2, activation="linear", kernel_initializer="identity")
    assert each_tap(tf.reshape(tf.range(5.0), [1, 1, 5, 1])).numpy()[0, 0].tolist() == [
        [3, 0, 2],
        [4, 1, 3],
        [0, 2, 4],
        [1, 3, 0],
        [2, 4, 1],
    ]


def test_a_blur_is_the_mean_of_a_square_with_zeros_off_the_screen():
    builder = NetworkBuilder(SPEC, AgentSettings(trunk=[{"kind": "blur"}]), 0)
    seen = observation(0)
    seen["screen"][:] = 0
    seen["screen"][0, 0, 4, 0] = 255
    expected = np.zeros((7, 10))
    expected[:2, 3:6] = 1 / 9
    np.testing.assert_allclose(builder.model(builder.trunk())(seen)[0, :, :, 0], expected, atol=1e-6)


def test_a_squashed_polar_image_keeps_large_sums_near_their_root():
    def sums(squash):
        settings = AgentSettings(trunk=[{"kind": "polar", "sectors": 4, "rings": 2, "squash": squash}])
        builder = NetworkBuilder(SPEC, settings, 0)
        return builder.model(builder.trunk())(observation(0)).numpy()

    plain = sums(False)
    assert plain.max() > 4
    np.testing.assert_allclose(sums(True), plain / np.sqrt(1 + plain), rtol=1e-5)
