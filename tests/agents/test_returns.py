import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sc2bot.agents.returns import advantages, explained_variance, reward_to_go, standardized

REWARDS, VALUES, REACHED = [1, 2, 3], [10, 20, 30], [20, 40, 50]


def three_steps(middle=None, gae_lambda=0.5):
    """With gamma 0.5 the TD errors are 1, 2 and -2; the middle one is -18 if its step terminates."""
    flags = [
        np.array([[False], [middle in names], [False]])
        for names in (["terminated"], ["truncated", "broken"], ["broken"])
    ]
    columns = (np.array(each, np.float32)[:, None] for each in (REWARDS, VALUES, REACHED))
    return advantages(*columns, *flags, 0.5, gae_lambda)[:, 0].tolist()


def test_reward_to_go():
    assert reward_to_go(np.array([1.0, 2.0, 4.0]), 0.5).tolist() == [3, 4, 4]


@pytest.mark.parametrize(
    ("middle", "expected"),
    [
        (None, [1 + 0.25 * 1.5, 2 + 0.25 * -2, -2]),
        ("terminated", [1 + 0.25 * -18, -18, -2]),
        ("truncated", [1 + 0.25 * 2, 2, -2]),
        ("broken", [1, 0, -2]),
    ],
)
def test_advantages_across_each_kind_of_ending(middle, expected):
    assert three_steps(middle) == expected


def test_lambda_zero_gives_the_td_errors():
    assert three_steps(gae_lambda=0) == [1, 2, -2]


@settings(derandomize=True, max_examples=50, deadline=None)
@given(st.integers(0, 1000), st.integers(1, 12), st.floats(0, 1))
def test_lambda_one_gives_the_n_step_return(seed, length, gamma):
    rng = np.random.default_rng(seed)
    rewards, values = rng.normal(size=(length, 3)), rng.normal(size=(length + 1, 3))
    never = np.zeros((length, 3), bool)
    result = advantages(rewards, values[:-1], values[1:], never, never, never, gamma, 1)
    expected = gamma ** np.arange(length) @ rewards + gamma**length * values[-1]
    np.testing.assert_allclose(result[0] + values[0], expected, atol=1e-5)


def test_mismatched_shapes_are_refused():
    never = np.zeros((2, 3), bool)
    with pytest.raises(AssertionError):
        advantages(np.zeros((2, 1)), np.zeros((2, 3)), np.zeros((2, 3)), never, never, never, 1, 1)


def test_standardizing_looks_only_at_real_steps():
    result = standardized(np.array([1.0, 3.0, 1000.0]), np.array([True, True, False]))
    assert result[:2] == pytest.approx([-1, 1])


def test_explained_variance():
    returns = np.array([0.0, 2.0, 4.0])
    assert [explained_variance(each, returns) for each in (returns, returns / 2, np.ones(3))] == [1, 0.75, 0]
