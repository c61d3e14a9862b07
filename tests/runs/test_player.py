import re
from pathlib import Path

import numpy as np
import pytest

import sc2bot


def test_a_shipped_policy_plays_a_batch_by_its_values():
    player = sc2bot.load("MoveToBeacon", pretrained=True)
    envs = player.make_env(num_envs=3)
    observations, info = envs.reset(seed=0)
    score, greedy = 0, []
    for _ in range(60):
        values, actions = (ask(observations, info["action_mask"]) for ask in (player.values, player.act))
        assert np.array_equal(np.isfinite(values), info["action_mask"])
        greedy += list(values[range(3), actions] == values.max(1))
        observations, reward, _, _, info = envs.step(actions)
        score += reward
    assert score.min() >= 3 and np.mean(greedy) > 0.9
    with pytest.raises(sc2bot.UserError, match="action_mask"):
        player.act(observations, info["action_mask"][0])


def test_each_game_of_a_batch_has_its_own_memory_which_values_leaves_alone(tmp_path):
    short = {"number_steps": 1, "eval_episodes": 0, "lstm_units": 4, "xla": False}
    sc2bot.train("CartPole-v1", agent="ppo", save_dir=tmp_path, quiet=True, **short)
    player = sc2bot.load(tmp_path)
    old, new = np.random.default_rng(0).normal(size=(2, 2, 4)).astype(np.float32)
    fresh = player.values(new)
    assert player.act(old).shape == (2,)
    remembering = player.values(new)
    assert np.array_equal(player.values(new), remembering) and (remembering != fresh).any(axis=1).all()
    player.reset([True, False])
    assert np.array_equal(player.values(new), [fresh[0], remembering[1]])
    assert player.values(new[0]) == pytest.approx(fresh[0]) and player.act(new[0]) in (0, 1)


@pytest.mark.parametrize("observation", ["text", {"screen": [[1], 2]}, np.zeros((2, 2))])
def test_what_is_not_an_observation_is_named(observation):
    with pytest.raises(sc2bot.UserError, match="make_env"):
        sc2bot.load("MoveToBeacon", pretrained=True).act(observation, np.ones(3))


def test_the_manuals_example_plays(capsys):
    page = (Path(__file__).parents[2] / "docs/python.md").read_text("utf-8")
    exec(re.search(r"```python\n(.*?)```", page, re.S)[1], {})
    assert float(capsys.readouterr().out) >= 20
