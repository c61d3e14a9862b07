"""`functions: all`, the plane `unit_type`, and the config that uses them."""

import gymnasium
import numpy as np
import pytest

import sc2bot
from sc2bot.agents.random_agent import RandomPolicy
from sc2bot.agents.registry import build_agent
from sc2bot.backends.functions import parse_function
from sc2bot.envs.factory import open_task
from sc2bot.interface import MINIGAMES
from sc2bot.runs.checkpoints import Checkpoints
from sc2bot.runs.config import from_flags, read_config, resolve


def fullyconv(env, agent="dqn", **flags):
    return resolve([read_config("fullyconv", agent), from_flags({"env": env, "agent": agent, **flags})])


@pytest.mark.parametrize("name", MINIGAMES)
def test_all_holds_whatever_the_game_offers_and_each_unit_has_its_types_plane(name):
    config = fullyconv(name, screen_resolution=24, minimap_resolution=24)
    task, planes = open_task(name, config.env_settings, 8), config.env_settings.screen_layers
    observation, policy, offered = task.reset(0), RandomPolicy(task.spec, 0), set()
    for _ in range(400):
        observation = task.step(policy.act(observation, np.zeros(8, bool)).actions).observation
        offered |= set(task._games._frames.available.nonzero()[1].tolist())
        sides, types = np.split(observation["screen"][..., : planes.index("selected")], [3], axis=-1)
        assert np.array_equal(sides.any(axis=-1), types.any(axis=-1))
    listed = {parse_function(each).id for each in config.env_settings.functions}
    assert offered <= listed
    if "SCV" in planes:  # random play does not get to all of them
        assert "Train_Marine_quick" in config.env_settings.functions
        assert ("Build_Refinery_screen" in config.env_settings.functions) == (name != "BuildMarines")
    else:
        assert listed - offered <= {parse_function("select_unit").id}


def test_the_words_work_for_the_default_agent_and_in_gymnasium():
    config = resolve([from_flags({"env": "MoveToBeacon", "functions": "ALL"})])
    assert "Move_minimap" in open_task(config.env, config.env_settings, 1).spec.codec.names
    env = gymnasium.make("sc2bot/DefeatRoaches-v0", screen_layers="selected, unit_type, Roach")
    assert env.observation_space.shape == (64, 64, 3)


def test_a_task_that_is_no_map_is_told_so():
    with pytest.raises(sc2bot.UserError, match="'all' in functions needs a minigame or a map file"):
        fullyconv("CartPole-v1")


@pytest.mark.parametrize("agent", ["dqn", "ppo"])
def test_fullyconv_is_one_setting_on_every_minigame(agent):
    of_the_map = ("env", "functions", "screen_layers", "unit_types")
    flats = [fullyconv(name, agent).flat() | dict.fromkeys(of_the_map) for name in MINIGAMES]
    assert all(each == flats[0] for each in flats)


@pytest.mark.parametrize("agent", ["dqn", "ppo"])
def test_fullyconv_trains_with_one_dense_layer_for_all_heads(agent, tmp_path):
    tiny = {"screen_resolution": 8, "num_envs": 2, "number_steps": 32, "batch_size": 8, "eval_episodes": 0}
    sc2bot.train("BuildMarines", agent=agent, config="fullyconv", save_dir=tmp_path, quiet=True, **tiny)
    shapes = [each.shape for each in Checkpoints(tmp_path / "checkpoints").newest().policy.values()]
    assert shapes.count((8 * 8 * 32 + 8, 256)) == 1 and (256, 1) in shapes


def test_a_spatial_function_starts_as_likely_as_any_other_however_many_cells_it_has():
    config = fullyconv("MoveToBeacon", "ppo", screen_resolution=8, num_envs=1)
    task = open_task(config.env, config.env_settings, 1)
    agent, observation = build_agent("ppo", task.spec, config.agent_settings, config.run), task.reset(0)
    (chances,) = agent.policy(1, 0.0, 0).act(observation, np.ones(1, bool)).values
    by_function = np.bincount(task.spec.codec.split(np.arange(len(chances)))[0], chances)
    offered = observation["available"][0]
    assert by_function == pytest.approx(offered / offered.sum(), rel=0.2)
