import numpy as np
import pytest

from sc2bot import cores
from sc2bot.agents.random_agent import RandomPolicy
from sc2bot.envs.catalog import default_task, find_env
from sc2bot.envs.factory import open_task
from sc2bot.errors import UserError
from sc2bot.interface import ENEMY, OWN
from sc2bot.settings.env import EnvSettings
from tests.envs.minigame.playing import played


def open_map(name, num_envs=1, spectated=False, **keys):
    return open_task(name, EnvSettings(**default_task(find_env(name)).data | keys), num_envs, spectated)


def call(task, name, y=0, x=0):
    codec = task.spec.codec
    return task.step(codec.join([codec.names.index(name)] * task.num_envs, y, x))


def own_units(task):
    units = task.spectate(0).units
    return units[units["alliance"] == OWN]


@pytest.mark.parametrize(
    "keys",
    [
        {},
        {"screen_resolution": "48x40", "grid_resolution": None},
        {"screen_resolution": "32x20", "screen_window": None, "click_masks": False},
    ],
)
def test_the_marine_walks_to_the_cell_that_was_clicked(keys):
    task = open_map("MoveToBeacon", **keys)
    task.reset(0)
    call(task, "select_army")
    for _ in range(30):
        own, _, selected = np.moveaxis(call(task, "Move_screen", y=3, x=17).observation["screen"][0], -1, 0)
    assert own[3, 17] == selected[3, 17] == own.max()
    assert np.average(np.argwhere(own), 0, own[own > 0]) == pytest.approx((3, 17), abs=0.6)


def test_costs_shape_the_reward_and_an_unavailable_action_does_nothing():
    task = open_map("MoveToBeacon", spectated=True, action_cost=0.25, time_cost=1, invalid_cost=4)
    assert task.reset(0)["available"].tolist() == [[True, True, False]]
    before = own_units(task)[["x", "y"]].tolist()
    rewards = [call(task, name).reward.item() for name in ("Move_screen", "no_op", "select_army")]
    assert rewards == [-5, -1, -1.25]
    assert own_units(task)[["x", "y"]].tolist() == before


def test_the_score_stays_the_games_own_and_a_time_out_is_a_truncation():
    task = open_map("CollectMineralShards", reward_scaling=0.5, time_cost=2)
    policy, observation, total = RandomPolicy(task.spec, 0), task.reset(0), 0
    for _ in range(240):
        step = task.step(policy.act(observation, np.zeros(1, bool)).actions)
        observation, total = step.observation, total + step.reward.item()
    (episode,) = step.episodes
    assert (step.truncated[0], step.terminated[0], episode.length) == (True, False, 240)
    assert episode.score > 5
    assert total == 0.5 * episode.score - 2 * 240


def test_losing_the_army_is_a_termination_whose_last_moment_is_kept():
    task = open_map("DefeatRoaches", spectated=True)
    task.reset(0)
    for _ in range(240):
        units = task.spectate(0).units
        roach = units[units["alliance"] == ENEMY][0]
        step = call(task, "Move_screen", int(36 - roach["y"]), int(roach["x"] - 22))
        if step.episodes:
            break
    assert (step.terminated[0], step.truncated[0], step.episodes[0].score) == (True, False, -9)
    assert not step.next_observation["screen"][..., 0].any() and step.observation["screen"][..., 0].any()
    assert OWN not in task.spectate(0, final=True).units["alliance"]
    assert len(own_units(task)) == 9


def test_frames_hold_the_latest_screens_of_their_own_episode_only():
    single, stacked = (open_map("DefeatRoaches", 4, frames=frames) for frames in (1, 3))
    policy = RandomPolicy(single.spec, 0)
    observation = single.reset(0)
    history = [[screen] * 3 for screen in observation["screen"]]
    assert np.array_equal(stacked.reset(0)["screen"], [np.dstack(each) for each in history])
    partial_resets = 0
    for _ in range(250):
        actions = policy.act(observation, np.zeros(4, bool)).actions
        step, stacked_step = single.step(actions), stacked.step(actions)
        observation = step.observation
        history = [[*old[1:], new] for old, new in zip(history, step.next_observation["screen"], strict=True)]
        assert np.array_equal(stacked_step.next_observation["screen"], [np.dstack(each) for each in history])
        for episode in step.episodes:
            history[episode.env] = [observation["screen"][episode.env]] * 3
        assert np.array_equal(stacked_step.observation["screen"], [np.dstack(each) for each in history])
        partial_resets += 0 < len(step.episodes) < 4
    assert partial_resets


def test_an_environment_plays_the_same_whatever_its_batch():
    batch, alone = open_map("DefeatZerglingsAndBanelings", 3), open_map("DefeatZerglingsAndBanelings")
    policy, observation = RandomPolicy(batch.spec, 0), batch.reset(2**32 - 1)
    alone.reset(1)
    for _ in range(300):
        actions = policy.act(observation, np.zeros(3, bool)).actions
        observation = batch.step(actions).observation
        assert np.array_equal(alone.step(actions[2:]).observation["screen"][0], observation["screen"][2])


def test_counters_and_unit_type_planes_show_the_base():
    counters = ["food_left", "minerals", "game_loop"]
    task = open_map("CollectMineralsAndGas", counters=counters, screen_layers=["Commandcenter", 18, "own"])
    task.reset(0)
    observation = call(task, "no_op").observation
    assert observation["vector"][0] ** 2 == pytest.approx([3 / 25, 50 / 2500, 8 / 14_400])
    by_name, by_id, own = observation["screen"][0].transpose(2, 0, 1)
    assert np.array_equal(by_name, by_id)
    assert 15 < np.count_nonzero(by_name) == np.count_nonzero(by_name[own >= by_name]) < np.count_nonzero(own)


def test_an_unknown_unit_type_gets_a_suggestion():
    with pytest.raises(UserError, match=r"no unit type 'Marin'\. Did you mean Marine"):
        open_map("MoveToBeacon", screen_layers=["Marin"])


def test_the_number_of_cores_changes_no_observation(monkeypatch):
    seen = []
    for count in (1, 3):
        monkeypatch.setattr(cores, "usable_cores", lambda count=count: count)
        *_, last = played(open_map("DefeatRoaches", 200), 25)
        seen.append(last)
    np.testing.assert_equal(*seen)


def test_staggered_games_end_at_different_times_and_the_cut_episodes_do_not_count():
    task = open_map("MoveToBeacon", 4, game_steps_per_episode=160)
    task.reset(0)
    task.stagger()
    steps = [call(task, "no_op") for _ in range(39)]
    assert [np.flatnonzero([step.broken[env] for step in steps]).tolist() for env in range(4)] == [
        [], [4], [9], [14],
    ]  # fmt: skip
    assert [(each.env, each.length) for step in steps for each in step.episodes] == [
        (n, 20) for n in range(4)
    ]
