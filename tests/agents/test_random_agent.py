import numpy as np
import pytest

from sc2bot.agents.random_agent import RandomPolicy
from sc2bot.envs.minigame.actions import ActionCodec
from sc2bot.envs.task import TaskSpec

COUNT = 6000
FIRST = np.zeros(COUNT, bool)


def test_available_functions_are_equally_likely_and_every_cell_is_reached():
    codec = ActionCodec(["a", "b"], ["c", "d"], height=3, width=5)
    observation = {"available": np.tile([True, False, False, True], (COUNT, 1))}
    actions = RandomPolicy(TaskSpec({}, codec), 0).act(observation, FIRST).actions
    assert set(actions) == {0, *range(17, 32)}
    assert (actions == 0).mean() == pytest.approx(0.5, abs=0.03)


def test_continuous_actions_fill_their_bounds_and_stay_finite_without_any():
    bounds = np.float32([2, -np.inf, 0]), np.float32([4, np.inf, np.inf])
    actions = RandomPolicy(TaskSpec({}, None, bounds), 0).act({}, FIRST).actions
    assert np.isfinite(actions).all() and actions[:, 2].min() == 0
    assert (actions[:, 0].min(), actions[:, 0].max()) == pytest.approx((2, 4), abs=0.01)
