import numpy as np
import pytest
import tensorflow as tf

from sc2bot.envs.actions import ActionCodec
from sc2bot.envs.task import ArraySpec, TaskSpec
from sc2bot.errors import UserError
from sc2bot.networks.builder import NetworkBuilder, action_mask
from sc2bot.networks.selection import Around, Bearings, selection_centre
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
        {"trunk": [{"kind": "around", "radius": 3}, DENSE], "map_head": [{"kind": "bearings", "filters": 2}]},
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
        ({"trunk": [DENSE]}, "map_head must end in an image"),
        ({"trunk": [CONV | {"residual": True}]}, "must keep its input's shape"),
        ({"trunk": [CONV | {"kernel": 9, "padding": "valid"}]}, "kernel is larger"),
        ({"trunk": [CONV | {"filters": 1024}, DENSE | {"units": 8192}]}, "more than the limit"),
    ],
)
def test_layers_that_do_not_fit_are_named(blocks, message):
    with pytest.raises(UserError, match=message):
        network(**blocks)


def test_the_mask_in_a_graph_is_the_codecs():
    available = np.random.default_rng(0).random((9, CODEC.num_slots)) < 0.5
    assert (action_mask(CODEC, tf.constant(available)).numpy() == CODEC.mask(available)).all()


def test_the_centre_is_the_selections_or_else_the_screens():
    planes = np.zeros((2, 7, 10), np.float32)
    planes[0, 1, 6] = planes[0, 1, 8] = 1
    assert selection_centre(planes).numpy().tolist() == [[1, 7], [3, 5]]


def test_around_cuts_out_a_square_and_flags_what_is_off_the_screen():
    image = np.arange(1, 13, dtype=np.float32).reshape(1, 3, 4, 1)
    seen = Around(1, (3, 4))(image, tf.constant([[0, 3]])).numpy()[0]
    assert seen.tolist() == [0, 0, 0, 3, 4, 0, 7, 8, 0, *(1, 0, 0), *(0, 0, 1)]


def test_bearings_give_cells_that_lie_the_same_way_the_same_value():
    eastward = np.eye(Bearings.SIZE, dtype=np.float32)[None, 4]
    field = Bearings(7, 10)(eastward, tf.constant([[2, 3]])).numpy()[0, :, :, 0]
    np.testing.assert_allclose(field[2], [-1, -1, -1, 0, 1, 1, 1, 1, 1, 1], atol=1e-5)
    np.testing.assert_allclose(field[:, 3], 0, atol=1e-5)
