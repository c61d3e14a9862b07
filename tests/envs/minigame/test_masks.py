"""The settings that narrow what an agent may do: aimed functions, turns, and the minimap's window."""

import gymnasium
import numpy as np
import pytest

from sc2bot.agents.random_agent import RandomPolicy
from sc2bot.envs.opening import open_task
from sc2bot.errors import UserError
from sc2bot.settings.env import EnvSettings

SPLIT = {
    "screen_resolution": 24,
    "screen_layers": ["own", "selected"],
    "functions": ["select_point on own off selected", "Move_screen"],
}


def random_play(steps, name="CollectMineralShards", **keys):
    task = open_task(name, EnvSettings(**SPLIT | keys), 4)
    policy, observation = RandomPolicy(task.spec, 0), task.reset(0)
    for _ in range(steps):
        actions = policy.act(observation, np.zeros(4, bool)).actions
        step = task.step(actions)
        yield task.codec, observation, actions, step
        observation = step.observation


def test_an_aimed_function_clicks_only_where_the_newest_frame_allows():
    clicks = 0
    for codec, seen, actions, step in random_play(40, frames=2, invalid_cost=100):
        allowed = (seen["screen"][..., 2] > 0) & (seen["screen"][..., 3] == 0)
        mask = codec.mask(seen["available"], seen["screen"])
        assert (mask[:, 1 : 1 + 24 * 24].reshape(4, 24, 24) == allowed).all()
        assert (codec.slots_of(mask) == seen["available"]).all()
        assert mask[range(4), actions].all()
        assert (step.reward >= 0).all()
        clicks += (codec.split(actions)[0] == 1).sum()
    assert clicks > 40


def test_a_click_off_its_aim_is_masked_and_invalid_in_gymnasium():
    env = gymnasium.make("sc2bot/CollectMineralShards-v0", invalid_cost=5, **SPLIT)
    screen, info = env.reset(seed=0)
    assert (np.flatnonzero(info["action_mask"]) == 1 + np.flatnonzero(screen[..., 0])).all()
    assert env.step(1)[1] == -5
    assert env.step(info["action_mask"].argmax())[0][..., 1].any()


def test_an_aimed_function_with_nowhere_to_click_is_unavailable():
    (_, _, _, step), *_ = random_play(1, "MoveToBeacon")
    assert step.observation["available"].tolist() == [[False, False, True]] * 4


def test_an_aim_may_spell_its_plane_as_screen_layers_does():
    typed = ["select_point ON Own off Marine"]
    settings = EnvSettings(screen_layers=["Own", "Marine"], functions=typed, fallback_functions=typed)
    assert settings.functions == settings.fallback_functions == ("select_point on own off Marine",)


def test_selections_and_commands_take_turns_and_each_episode_begins_anew():
    played = random_play(12, take_turns=True, game_steps_per_episode=24)
    assert [codec.split(actions)[0].tolist() for codec, _, actions, _ in played] == [
        [1] * 4,
        [2] * 4,
        [1] * 4,
    ] * 4


def test_a_turn_with_nothing_to_choose_from_passes():
    played = random_play(4, "MoveToBeacon", take_turns=True)
    assert [codec.split(actions)[0][0] for codec, _, actions, _ in played] == [1, 2, 2, 2]


def test_the_minimaps_window_crops_its_planes_and_its_clicks():
    keys = {"screen_resolution": "22x16", "minimap_resolution": 32, "minimap_layers": ["own", "visibility"]}
    whole, part = (
        open_task("FindAndDefeatZerglings", EnvSettings(functions=["Attack_minimap"], **keys | more), 1)
        for more in ({}, {"minimap_window": [10, 20, 54, 52]})
    )
    assert (part.reset(0)["minimap"] == whole.reset(0)["minimap"][:, 10:26, 5:27]).all()
    assert part.codec.calls(part.codec.join([1], 3, 20))[["x", "y"]].tolist() == [(25, 13)]


def test_unseen_counts_the_steps_since_a_pixel_was_in_sight_and_forgets_with_the_episode():
    keys = {
        "minimap_layers": ["visibility", "unseen"],
        "functions": ["Move_minimap"],
        "game_steps_per_episode": 8 * 15,
    }
    task = open_task("FindAndDefeatZerglings", EnvSettings(**keys), 1)
    minimap, last_seen, oldest = task.reset(0)["minimap"][0], np.full((64, 64), -np.inf), 0
    for step in range(30):
        if step == 15:
            last_seen[:] = -np.inf
        last_seen[minimap[..., 0] == 255] = step
        assert (minimap[..., 1] == np.minimum(step - last_seen, 255)).all()
        oldest = max(oldest, minimap[..., 1][np.isfinite(last_seen)].max())
        minimap = task.step(task.codec.join([1], 36, 12)).observation["minimap"][0]
    assert oldest > 5


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"functions": ["Move_screen on Roach"]}, "needs the plane 'Roach' among screen_layers"),
        ({"functions": ["select_point on"]}, "takes one plane"),
        ({"functions": ["select_point on own near enemy"]}, "takes one plane"),
        ({"functions": ["Attack_minimap on enemy"]}, "does not click on the screen"),
        ({"minimap_window": [70, 0, 80, 10]}, "holds no pixel of the minimap"),
    ],
)
def test_a_faulty_setting_is_named(keys, message):
    with pytest.raises((ValueError, UserError), match=message):
        EnvSettings(**keys)
