import numpy as np
import pytest

from sc2bot.agents.normalizers import RewardScaler, RunningMoments
from sc2bot.errors import UserError


def test_running_moments_match_those_of_all_the_data():
    data = np.random.default_rng(0).normal([5, -300], [0.5, 20], (600, 2)).astype(np.float32)
    moments = RunningMoments("observations", (2,))
    for batch in np.split(data, [1, 50, 51]):
        moments.add(batch)
    np.testing.assert_allclose(moments.standardized(data), (data - data.mean(0)) / data.std(0), atol=1e-3)


def test_missing_statistics_are_named():
    with pytest.raises(UserError, match="no statistics of the observations"):
        RunningMoments("observations", (2,)).load(RunningMoments("observations", (3,)).state())


@pytest.mark.parametrize("floored", [False, True])
def test_rewards_are_scaled_by_the_deviation_of_the_discounted_sum(floored):
    rewards = np.float32([[2], [2], [-6], [500]])
    ended, broken = np.array([[0], [1], [0], [1]], bool), np.array([[0], [0], [0], [1]], bool)
    scaled = RewardScaler(RunningMoments("returns"), 0.5, floored)(rewards, ended, broken)
    deviation = np.std([2, 3, -6])
    expected = [2 / deviation, 2 / deviation, -1 if floored else -6 / deviation]
    assert scaled[:3, 0] == pytest.approx(expected, rel=1e-3)
