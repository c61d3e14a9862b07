import copy
import importlib.util
import pickle
import subprocess
import sys

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env, data_equivalence
from gymnasium.vector import AutoresetMode

from sc2bot.envs.factory import open_task
from sc2bot.envs.gym.env import MinigameVectorEnv
from sc2bot.errors import UserError
from sc2bot.interface import MINIGAMES
from sc2bot.runs.config import from_flags, resolve

# Released with the ids. A change needs a new version of the id, not a new figure here.
V0_SPACES = {
    "MoveToBeacon": ((64, 64, 3), 4098),
    "CollectMineralShards": ((64, 64, 3), 8194),
    "FindAndDefeatZerglings": ({"screen": (64, 64, 3), "minimap": (64, 64, 4)}, 12289),
    "DefeatRoaches": ((64, 64, 4), 12290),
    "DefeatZerglingsAndBanelings": ((64, 64, 5), 12290),
    "CollectMineralsAndGas": ({"screen": (64, 64, 7), "counters": (6,)}, 24579),
    "BuildMarines": ({"screen": (64, 64, 7), "counters": (6,)}, 16388),
}


@pytest.mark.filterwarnings("error::UserWarning")
@pytest.mark.parametrize("name", MINIGAMES)
def test_each_minigame_passes_gymnasiums_checks_with_its_released_spaces(name):
    env = gymnasium.make(f"sc2bot/{name}-v0")
    check_env(env.unwrapped)
    space = env.observation_space
    assert (space.shape or {key: box.shape for key, box in space.items()}, env.action_space.n) == V0_SPACES[
        name
    ]


@pytest.mark.parametrize("name", MINIGAMES)
def test_a_released_id_shows_and_offers_every_pixel_and_pays_the_game_s_own_reward(name):
    env = gymnasium.make(f"sc2bot/{name}-v0", game_steps_per_episode=800)
    task, info, rewards = env.unwrapped.sc2bot_map.task, env.reset(seed=0)[1], []
    codec, settings = task.codec, task.settings
    assert not (settings.grid_resolution or settings.click_masks or settings.unit_list or settings.randomize)
    for slot in range(codec.other_size, codec.num_slots):
        if not codec.names[slot].startswith("select_rect"):
            assert codec.calls(codec.join([slot], 5, 60))[["x", "y"]].tolist() == [(60, 5)]
    env.action_space.seed(0)
    while "score" not in info:
        cells = info["action_mask"][codec.other_size :].reshape(-1, 64 * 64)
        assert (cells == cells[:, :1]).all()
        _, reward, *_, info = env.step(env.action_space.sample(info["action_mask"]))
        rewards.append(reward)
    assert sum(rewards) == info["score"]


@pytest.mark.parametrize("name", ["DefeatRoaches", "BuildMarines"])
def test_the_native_vector_env_equals_gymnasiums_own_over_single_envs(name):
    keys = {"screen_resolution": 16, "frames": 2, "game_steps_per_episode": 640}
    native = gymnasium.make_vec(f"sc2bot/{name}-v0", 3, **keys)
    same_step = {"autoreset_mode": AutoresetMode.SAME_STEP}
    looped = gymnasium.make_vec(f"sc2bot/{name}-v0", 3, "sync", vector_kwargs=same_step, **keys)
    assert isinstance(native, MinigameVectorEnv)
    assert native.metadata["autoreset_mode"] == AutoresetMode.SAME_STEP
    assert (native.observation_space, native.action_space) == (looped.observation_space, looped.action_space)

    result = native.reset(seed=7)
    assert data_equivalence(result, looped.reset(seed=7), exact=True)
    native.single_action_space.seed(0)
    endings = 0
    for _ in range(170):
        actions = np.array([native.single_action_space.sample(mask) for mask in result[-1]["action_mask"]])
        result, expected = native.step(actions), looped.step(actions)
        assert native.observation_space.contains(result[0])
        last, expected_last = (list(each[-1].pop("final_obs", ())) for each in (result, expected))
        np.testing.assert_equal((result, last), (expected, expected_last))
        endings += sum(each is not None for each in last)
    assert endings >= 6


def test_arrays_are_fresh_and_the_mask_follows_the_selection():
    env = gymnasium.make("sc2bot/MoveToBeacon-v0", screen_resolution="32x24")
    before, info = env.reset(seed=0)
    assert (info["action_mask"].dtype, info["action_mask"].sum()) == (np.int8, 2)
    after, *_, later_info = env.step(1)
    assert after[..., 2].any() and not before[..., 2].any()
    assert (later_info["action_mask"].sum(), info["action_mask"].sum()) == (2 + 32 * 24, 2)


def test_an_ended_episode_gives_its_score_shows_its_last_moment_and_needs_a_reset():
    env = gymnasium.make("sc2bot/DefeatRoaches-v0", render_mode="rgb_array", game_steps_per_episode=8)
    env.reset(seed=0)
    *_, truncated, info = env.step(0)
    assert (truncated, info["score"]) == (True, 0)
    last = env.render()
    with pytest.raises(gymnasium.error.ResetNeeded):
        env.step(0)
    env.reset()
    assert last.shape == env.render().shape and not np.array_equal(last, env.render())


def test_unseeded_games_differ_and_a_list_seeds_each():
    envs = gymnasium.make_vec("sc2bot/CollectMineralShards-v0", 2)
    assert not np.array_equal(*envs.reset()[0])
    assert np.array_equal(*envs.reset(seed=[3, 3])[0])
    first, second = (envs.reset(seed=[1, None])[0] for _ in range(2))
    assert np.array_equal(first[0], second[0]) and not np.array_equal(first[1], second[1])


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"screen_resolutoin": 32}, "Did you mean screen_resolution"),
        ({"step_mul": 0}, "step_mul should be greater"),
        ({"map": "CartPole-v1"}, "must be a StarCraft II map"),
        ({"num_envs": 4096, "screen_resolution": 256, "frames": 16}, "the limit is 2 GB"),
        ({"num_envs": 0}, "from 1 to 4096"),
        ({"num_envs": 5000, "autoreset_mode": "NextStep"}, "from 1 to 4096"),
        ({"autoreset_mode": "next"}, "one of NextStep, SameStep, Disabled"),
    ],
)
def test_a_faulty_argument_names_the_cause(keys, message):
    with pytest.raises(UserError, match=message):
        gymnasium.make_vec("sc2bot/MoveToBeacon-v0", **keys)


def test_any_map_gets_what_train_works_out_with_the_games_own_reward(tmp_path):
    (mine := tmp_path / "mine.yaml").write_text("based_on: DefeatRoaches\nseconds: 10\n")
    env = gymnasium.make("sc2bot/Map-v0", map=mine)
    check_env(env.unwrapped)
    config = resolve([from_flags({"env": mine})])
    trained_on = open_task(config.env, config.env_settings, 1).reset(3)
    observation, info = env.reset(seed=3)
    assert all(np.array_equal(each, trained_on[key][0]) for key, each in observation.items())
    env.action_space.seed(0)
    rewards = []
    for _ in range(20):
        _, reward, terminated, truncated, info = env.step(env.action_space.sample(info["action_mask"]))
        rewards.append(reward)
        if terminated or truncated:
            break
    assert sum(rewards) == info["score"] and config.env_settings.damage_reward > 0
    assert "units" not in gymnasium.make("sc2bot/Map-v0", map=mine, unit_list=0).observation_space.spaces
    with pytest.raises(UserError, match="needs map="):
        gymnasium.make("sc2bot/Map-v0")


def test_a_minigames_id_warns_of_what_it_hides_on_another_map(recwarn):
    gymnasium.make("sc2bot/MoveToBeacon-v0", map="CollectMineralShards")
    gymnasium.make("sc2bot/MoveToBeacon-v0", map="DefeatRoaches", screen_layers="own", functions="no_op")
    assert not recwarn
    with pytest.warns(UserWarning, match="leave out the enemy Roach and any way to attack. sc2bot/Map-v0"):
        gymnasium.make("sc2bot/MoveToBeacon-v0", map="DefeatRoaches")


def test_next_step_resets_work_under_gymnasiums_normalizer():
    keys = {"screen_resolution": 8, "game_steps_per_episode": 16, "autoreset_mode": AutoresetMode.NEXT_STEP}
    envs = gymnasium.wrappers.vector.NormalizeObservation(
        gymnasium.make_vec("sc2bot/MoveToBeacon-v0", 2, **keys)
    )
    envs.reset(seed=0)
    steps = [envs.step(np.array([1, 1])) for _ in range(3)]
    assert [step[3].all() for step in steps] == [False, True, False] and steps[1][0].min() < 0
    assert [step[4]["action_mask"].sum() for step in steps] == [132, 132, 4]  # the reset drops the selection


def test_action_masks_is_the_latest_mask():
    env = gymnasium.make("sc2bot/MoveToBeacon-v0")
    env.reset(seed=0)
    info, mask = env.step(1)[-1], env.get_wrapper_attr("action_masks")()
    assert mask.dtype == bool and np.array_equal(mask, info["action_mask"]) and mask.all()


@pytest.mark.skipif(not importlib.util.find_spec("sb3_contrib"), reason="sb3-contrib is not installed")
def test_maskable_ppo_trains_on_available_actions_only():
    program = """
import gymnasium, sb3_contrib, sc2bot
env = gymnasium.make("sc2bot/MoveToBeacon-v0", screen_resolution=8, invalid_cost=1)
model = sb3_contrib.MaskablePPO("MlpPolicy", env, n_steps=64, n_epochs=1, seed=0).learn(64)
assert model.rollout_buffer.rewards.min() == 0 and not model.rollout_buffer.action_masks.all()
"""
    subprocess.run([sys.executable, "-c", program], check=True)


def play_on(env, steps=300):
    random, seen = np.random.default_rng(0), []
    for _ in range(steps):
        seen.append(env.step(random.choice(np.flatnonzero(env.action_masks()))))
        if seen[-1][2] or seen[-1][3]:
            seen.append(env.reset())
    return seen


@pytest.mark.parametrize("options", [{}, {"randomize": True, "frames": 2, "damage_reward": 0.03}], ids=str)
def test_a_copied_or_pickled_environment_plays_on_as_the_original_does(options):
    original = gymnasium.make("sc2bot/DefeatRoaches-v0", **options).unwrapped
    original.reset(seed=0)
    play_on(original, 20)
    copies = [copy.deepcopy(original), pickle.loads(pickle.dumps(original))]
    *of_copies, expected = (play_on(env) for env in (*copies, original))
    assert len(expected) > 300 and any(step[1] for step in expected if len(step) == 5)
    assert all(data_equivalence(each, expected, exact=True) for each in of_copies)


def test_a_pickled_vector_environment_plays_on_in_another_process():
    env = MinigameVectorEnv("BuildMarines", num_envs=2)
    env.reset(seed=0)
    code = "import pickle, sys; env = pickle.load(sys.stdin.buffer); "
    code += "pickle.dump([env.step([0, 0]) for _ in range(40)][-1], sys.stdout.buffer)"
    theirs = pickle.loads(subprocess.check_output([sys.executable, "-c", code], input=pickle.dumps(env)))
    assert data_equivalence(theirs, [env.step([0, 0]) for _ in range(40)][-1], exact=True)


def test_a_game_in_another_process_refuses_to_be_copied(stand_in):
    with (
        gymnasium.make("sc2bot/MoveToBeacon-v0", backend="sc2") as env,
        pytest.raises(UserError, match="copied"),
    ):
        copy.deepcopy(env.unwrapped)
