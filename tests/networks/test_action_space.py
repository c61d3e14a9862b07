import numpy as np
import pytest

from sc2bot.envs.minigame.actions import ActionCodec
from sc2bot.networks.action_space import is_offered, log_prior
from sc2bot.settings.features import GROUND, UNIT

CODEC, RNG = ActionCodec("ab", "cd", 3, 4), np.random.default_rng(0)
AVAILABLE = {"available": RNG.random((20, 4)) < 0.6}
MASKED = AVAILABLE | {"click_masks": RNG.choice(np.uint8([0, GROUND, UNIT]), (20, 2, 3, 4))}


@pytest.mark.parametrize("observation", [AVAILABLE, MASKED], ids=["functions", "cells"])
def test_the_mask_in_a_graph_is_the_codec_s(observation):
    assert (is_offered(log_prior(CODEC, observation)).numpy() == CODEC.allowed(observation)).all()


def test_a_function_s_cells_together_weigh_as_much_as_one_other_action():
    weights = np.exp(log_prior(CODEC, AVAILABLE))
    totals = np.add.reduceat(weights, CODEC.join(range(4)), axis=1)
    np.testing.assert_allclose(totals, AVAILABLE["available"], atol=1e-5)


@pytest.mark.parametrize("kind", [GROUND, UNIT])
def test_the_clicks_on_the_ground_weigh_as_one_action_and_so_do_those_on_units(kind):
    weights = np.exp(log_prior(CODEC, MASKED))[:, 2:].reshape(20, 2, 3, 4)
    of_kind = MASKED["click_masks"] == kind
    expected = of_kind.any(axis=(2, 3)) & MASKED["available"][:, 2:]
    np.testing.assert_allclose((weights * of_kind).sum(axis=(2, 3)), expected, atol=1e-5)
