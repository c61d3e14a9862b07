import numpy as np
import pytest

from sc2bot.agents.episodes import play
from sc2bot.agents.scripted import scripted_policy, scripted_settings
from sc2bot.envs.factory import open_task
from sc2bot.errors import UserError
from sc2bot.interface import MINIGAMES
from sc2bot.settings.env import EnvSettings

# Episodes, and a mean that only competent play reaches.
FLOORS = {
    "MoveToBeacon": (100, 25),
    "CollectMineralShards": (6, 115),
    "FindAndDefeatZerglings": (6, 38),
    "DefeatRoaches": (20, 50),
    "DefeatZerglingsAndBanelings": (20, 60),
    "CollectMineralsAndGas": (2, 5500),
    "BuildMarines": (2, 120),
}


def mean_score(name, keys):
    episodes = FLOORS[name][0]
    # Two episodes a game, so that a script that kept something from its last episode would show.
    task = open_task(name, EnvSettings(**keys), episodes // 2)
    return np.mean(play(task, scripted_policy(name, task.spec, task.num_envs, 0), episodes, 0))


@pytest.mark.parametrize("name", MINIGAMES)
def test_each_script_plays_well(name):
    assert mean_score(name, scripted_settings(name)) >= FLOORS[name][1]


@pytest.mark.parametrize("name", ["MoveToBeacon", "DefeatRoaches", "BuildMarines"])
def test_a_script_follows_another_resolution_window_and_frame_count(name):
    keys = scripted_settings(name) | {"screen_window": [0, 1, 24, 19], "screen_resolution": 40, "frames": 2}
    assert mean_score(name, keys) >= FLOORS[name][1]


def test_a_script_follows_the_minimaps_window():
    name = "FindAndDefeatZerglings"
    assert mean_score(name, scripted_settings(name) | {"minimap_window": [10, 20, 54, 52]}) >= FLOORS[name][1]


def test_a_script_names_what_it_lacks():
    spec = open_task("MoveToBeacon", EnvSettings(screen_layers=["own"]), 1).spec
    with pytest.raises(UserError, match="needs neutral in screen_layers"):
        scripted_policy("MoveToBeacon", spec, 1, 0)
    with pytest.raises(UserError, match="no scripted agent for CartPole-v1"):
        scripted_settings("CartPole-v1")
