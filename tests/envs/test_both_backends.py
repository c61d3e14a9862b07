"""The wrapper above the sc2 backend: the real pysc2 client, talking to the engine's server."""

import numpy as np
import psutil
import pytest

from sc2bot.agents.random_agent import RandomPolicy
from sc2bot.envs.catalog import open_task, task_config
from sc2bot.settings.env import EnvSettings


@pytest.fixture
def open_map(stand_in):
    tasks = []

    def open_one(name, **keys):
        tasks.append(open_task(name, EnvSettings(**task_config(name).data | keys), 1, spectated=True))
        return tasks[-1]

    yield open_one
    for task in tasks:
        task.close()


@pytest.mark.parametrize("name", ["CollectMineralShards", "FindAndDefeatZerglings", "BuildMarines"])
def test_one_seed_and_one_action_list_give_identical_tensors_masks_and_rewards(open_map, name):
    keys = {"frames": 2, "action_cost": 0.01, "game_steps_per_episode": 400, "screen_resolution": "32x24"}
    builtin, sc2 = open_map(name, **keys), open_map(name, backend="sc2", **keys)
    policy, observation, episodes = RandomPolicy(builtin.spec, 0), builtin.reset(5), 0
    np.testing.assert_equal(sc2.reset(5), observation)
    for _ in range(110):
        actions = policy.act(observation, np.zeros(1, bool)).actions
        step = builtin.step(actions)
        np.testing.assert_equal(sc2.step(actions), step)
        observation, episodes = step.observation, episodes + len(step.episodes)
    assert episodes == 2
    assert sc2.game_replay(0) and builtin.game_replay(0) is None


def test_a_game_that_dies_is_dropped_and_never_terminated(open_map):
    task = open_map("MoveToBeacon", backend="sc2", time_cost=1, game_steps_per_episode=24)
    task.reset(0)
    task.step(np.array([0]))
    children = psutil.Process().children(recursive=True)
    (game,) = [each for each in children if each.status() != "zombie" and "-listen" in each.cmdline()]
    game.kill()

    step = task.step(np.array([0]))
    assert (step.broken[0], step.truncated[0], step.terminated[0]) == (True, True, False)
    assert (step.episodes, step.reward[0]) == ([], 0)
    steps = [task.step(np.array([0])) for _ in range(3)]
    assert [episode.length for step in steps for episode in step.episodes] == [3]
