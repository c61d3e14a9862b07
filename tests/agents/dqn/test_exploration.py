import numpy as np
import pytest

from sc2bot.agents.dqn.exploration import Explorer, HeldNoise, epsilon_at
from sc2bot.envs.minigame.actions import ActionCodec
from sc2bot.settings.dqn import DqnSettings

CODEC = ActionCodec("ab", "cd", 4, 6)
GAMES = 2000
GREEDY, GOING_ON = np.zeros(GAMES, int), np.zeros(GAMES, bool)


def explorer(hold=1):
    return Explorer(CODEC, 0.2, hold, np.random.default_rng(0))


def available(*slots):
    return {"available": np.tile(np.array(slots, bool), (GAMES, 1))}


def test_epsilon_falls_in_a_straight_line():
    settings = DqnSettings(explore_step=100)
    assert [epsilon_at(step, settings) for step in (0, 50, 100, 900)] == pytest.approx([1, 0.505, 0.01, 0.01])


def test_random_actions_are_available_ones_and_a_set_share_is_not_spatial():
    actions, _ = explorer().choose(GREEDY, available(0, 1, 1, 0), GOING_ON, 1.0)
    assert set(actions) == set(range(1, 2 + 24))
    assert (actions == 1).mean() == pytest.approx(0.2, abs=0.03)


def test_with_no_spatial_function_available_every_random_action_is_another():
    assert set(explorer().choose(GREEDY, available(1, 1, 0, 0), GOING_ON, 1.0)[0]) == {0, 1}


def test_a_tie_goes_to_each_of_the_best_actions_equally_often():
    best = np.tile([[-1.0, 0, -2, 0], [1, 2, 3, 2]], (GAMES, 1))
    tied, alone = explorer().best(best).reshape(GAMES, 2).T
    assert np.bincount(tied) / GAMES == pytest.approx([0, 0.5, 0, 0.5], abs=0.03)
    assert set(alone) == {2}


def test_held_clicks_keep_the_share_of_random_steps_and_end_with_the_episode():
    held, slots = explorer(hold=4), available(0, 0, 1, 1)
    steps = [held.choose(GREEDY, slots, GOING_ON, 0.2) for _ in range(40)]
    (before, was_random), (after, is_random) = steps[-2:]
    assert is_random.mean() == pytest.approx(0.2, abs=0.04)
    assert (before == after)[was_random].mean() == pytest.approx(0.75, abs=0.06)
    assert not held.choose(GREEDY, slots, ~GOING_ON, 0.0)[1].any()


@pytest.mark.parametrize("hold", [1, 10])
def test_held_noise_samples_the_softmax_and_lasts_as_long_as_asked(hold):
    probabilities = np.array([0.6, 0.3, 0.1])
    noise, logs = HeldNoise(hold, np.random.default_rng(0)), np.log(np.tile(probabilities, (GAMES, 1)))
    actions = np.array([noise.sample(logs) for _ in range(40)])
    np.testing.assert_allclose(np.bincount(actions.ravel()) / actions.size, probabilities, atol=0.02)
    changes = (1 - (probabilities**2).sum()) / hold
    assert (actions[1:] != actions[:-1]).mean() == pytest.approx(changes, rel=0.05)


def test_random_and_held_clicks_stay_within_the_click_masks():
    held, rng, clicked = explorer(hold=4), np.random.default_rng(1), set()
    for _ in range(3):
        masks = (rng.random((GAMES, 2, 4, 6)) < 0.3).astype(np.uint8)
        masks[..., 0, 0] = 1
        observation = available(1, 0, 1, 1) | {"click_masks": masks}
        actions, _ = held.choose(GREEDY, observation, GOING_ON, 1.0)
        assert CODEC.allowed(observation)[range(GAMES), actions].all()
        clicked |= set(actions)
    assert clicked == set(range(CODEC.size)) - {1}


@pytest.mark.parametrize("value", [np.nan, np.inf, -np.inf])
def test_diverged_values_still_have_a_best_action(value):
    assert set(explorer().best(np.full((GAMES, 3), value))) == {0, 1, 2}
