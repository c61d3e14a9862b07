import numpy as np
import pytest

from sc2bot.envs.minigame.actions import ActionCodec
from sc2bot.envs.task import ArraySpec, TaskSpec
from sc2bot.errors import UserError
from sc2bot.networks.builder import NetworkBuilder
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
SHARED = {"kind": "shared", "units": 16}


def network(seed=0, **blocks):
    builder = NetworkBuilder(SPEC, AgentSettings(**blocks), seed)
    return builder.model(builder.actions(builder.trunk()), None)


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
            "trunk": [CONV | {"stride": 2}, CONV | {"dilation": 2, "residual": True}, SHARED],
            "other_head": [DENSE],
        },
        {"trunk": [{"kind": "pool", "stride": 2}, DENSE], "map_head": [DENSE | {"residual": True}]},
        {"trunk": [{"kind": "global_pool"}, DENSE]},
    ],
)
def test_every_input_reaches_both_heads(blocks):
    model, base = network(**blocks), observation(0)
    before = model(base)[0].numpy()[0]
    assert before.shape == (CODEC.size,)
    for name in base:
        changed = model(base | {name: observation(1)[name]})[0].numpy()[0] != before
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
        ({"trunk": [CONV | {"residual": True}]}, "must keep its input's shape"),
        ({"trunk": [CONV | {"kernel": 9, "padding": "valid"}]}, "kernel is larger"),
        ({"trunk": [CONV | {"filters": 1024}, DENSE | {"units": 8192}]}, "more than the limit"),
    ],
)
def test_layers_that_do_not_fit_are_named(blocks, message):
    with pytest.raises(UserError, match=message):
        network(**blocks)


@pytest.mark.parametrize("trunk", [[CONV], [DENSE]])
def test_the_map_heads_last_layer_is_named_when_it_passes_the_limit_on_weights(trunk, monkeypatch):
    weights = sum(each.numpy().size for each in network(trunk=trunk).variables if len(each.shape) > 1)
    monkeypatch.setattr("sc2bot.networks.layers.MAX_PARAMETERS", weights - 1)
    with pytest.raises(UserError, match=r"^The output layer does not fit: .* more than the limit"):
        network(trunk=trunk)


def test_a_map_head_that_ends_in_a_vector_values_all_of_a_functions_cells_alike():
    values = network(trunk=[DENSE])(observation(0))[0].numpy()[0, CODEC.other_size :].reshape(2, -1)
    assert (values == values[:, :1]).all()
    assert values[0, 0] != values[1, 0]
