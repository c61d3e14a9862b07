from typing import get_args

import numpy as np
import pytest

from sc2bot.envs.factory import open_task
from sc2bot.networks.dense_copy import DenseCopy
from sc2bot.networks.policy import PolicyNetwork
from sc2bot.settings.env import EnvSettings
from sc2bot.settings.network import Layer
from sc2bot.settings.policy_gradient import A2cSettings, ReinforceSettings

ACTIVATIONS = get_args(Layer.model_fields["activation"].annotation)
BLOCKS = {
    "trunk": [
        {"kind": "dense", "units": 5, "activation": each, "residual": index > 0}
        for index, each in enumerate(ACTIVATIONS)
    ],
    "other_head": [{"kind": "dense", "units": 4, "activation": "tanh"}],
    "value_head": [{"kind": "dense", "units": 3, "activation": "elu"}],
}


@pytest.mark.parametrize(
    ("env", "settings"),
    [
        ("Acrobot-v1", ReinforceSettings(**BLOCKS)),
        ("Acrobot-v1", A2cSettings(**BLOCKS)),
        ("Pendulum-v1", A2cSettings(**BLOCKS, separate_networks=True)),
    ],
)
def test_the_copy_gives_what_the_network_gives(env, settings):
    task, rng = open_task(env, EnvSettings(), 8), np.random.default_rng(0)
    observation, network = task.reset(0), PolicyNetwork(task.spec, settings, 0)
    if "available" in observation:
        observation["available"][::2, 1] = False
    weights = [rng.normal(0, 0.5, each.shape).astype(np.float32) for each in network.variables]
    for variable, values in zip(network.variables, weights, strict=True):
        variable.assign(values)
    distribution, value, _ = network(observation)
    copied = DenseCopy(network, settings, weights)(observation)
    assert copied.dtype == np.float32
    np.testing.assert_allclose(copied, np.column_stack([distribution.parameters, value]), 1e-4, 1e-5)
