"""The masks and layers that an earlier release's config may name, where no stored run shows them."""

import numpy as np
import pytest

from sc2bot.agents.random_agent import RandomPolicy
from sc2bot.envs.factory import open_task
from sc2bot.errors import UserError
from sc2bot.legacy.layers import LegacyNetworkBuilder
from sc2bot.legacy.settings import LegacyDqnSettings, LegacyEnvSettings
from tests.networks.test_builder import SPEC, observation

SPLIT = {
    "screen_resolution": 24,
    "screen_layers": ["own", "selected"],
    "functions": ["select_point on own off selected", "Move_screen"],
}


def random_play(steps, name="CollectMineralShards", **keys):
    task = open_task(name, LegacyEnvSettings(**SPLIT | keys), 4)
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
        mask = codec.allowed(seen)
        assert (mask[:, 1 : 1 + 24 * 24].reshape(4, 24, 24) == allowed).all()
        assert (codec.slots_of(mask) == seen["available"]).all()
        assert mask[range(4), actions].all()
        assert (step.reward >= 0).all()
        clicks += (codec.split(actions)[0] == 1).sum()
    assert clicks > 40


def test_an_aim_may_spell_its_plane_as_screen_layers_does():
    typed = ["select_point ON Own off Marine"]
    settings = LegacyEnvSettings(screen_layers=["Own", "Marine"], functions=typed, fallback_functions=typed)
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


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"functions": ["Move_screen on Roach"]}, "needs the plane 'Roach' among screen_layers"),
        ({"functions": ["select_point on"]}, "take one plane"),
        ({"functions": ["select_point on own near enemy"]}, "take one plane"),
        ({"functions": ["Attack_minimap on enemy"]}, "need a screen function"),
    ],
)
def test_a_faulty_setting_is_named(keys, message):
    with pytest.raises((ValueError, UserError), match=message):
        LegacyEnvSettings(**keys)


def trunk_of(layer, seen):
    builder = LegacyNetworkBuilder(SPEC, LegacyDqnSettings(trunk=[layer]), 0)
    return builder.model(builder.trunk(), None)(seen)[0].numpy()


def test_a_blur_is_the_mean_of_a_square_with_zeros_off_the_screen():
    seen, expected = observation(0), np.zeros((7, 10))
    seen["screen"][:] = 0
    seen["screen"][0, 0, 4, 0] = 255
    expected[:2, 3:6] = 1 / 9
    np.testing.assert_allclose(trunk_of({"kind": "blur"}, seen)[0, :, :, 0], expected, atol=1e-6)


def test_a_squashed_polar_image_keeps_large_sums_near_their_root():
    layer = {"kind": "polar", "sectors": 4, "rings": 2}
    plain, squashed = (trunk_of(layer | {"squash": each}, observation(0)) for each in (False, True))
    assert plain.max() > 4
    np.testing.assert_allclose(squashed, plain / np.sqrt(1 + plain), rtol=1e-5)
