"""Gymnasium wrappers around our maps, and masks on any task."""

import gymnasium
import numpy as np
import pytest
from gymnasium import spaces, wrappers

import sc2bot
from sc2bot.agents.random_agent import RandomPolicy
from sc2bot.envs.factory import open_task
from sc2bot.recording.format import load_recording
from sc2bot.runs.config import from_flags, resolve
from sc2bot.runs.metrics import read_metrics

BRIEF = {"screen_resolution": 16, "game_steps_per_episode": 80}
DQN = {"n_step": 2, "batch_size": 8, "learn_freq": 8, "training_start": 8, "mem_size": 200}
LAYERS = {"trunk": [{"kind": "conv", "filters": 2, "kernel": 1}]}


class Strict(gymnasium.Wrapper):
    """Also forbids every third action, fails at a forbidden one, and pays 100 a step."""

    def reset(self, seed=None, options=None):
        observation, info = self.env.reset(seed=seed)
        return observation, self._narrowed(info)

    def step(self, action):
        assert self.mask[action]
        observation, _, *ending, info = self.env.step(action)
        return observation, 100, *ending, self._narrowed(info)

    def _narrowed(self, info):
        self.mask = info["action_mask"] * (np.arange(self.action_space.n) % 3 != 2)
        return info | {"action_mask": self.mask}


@pytest.fixture
def register(monkeypatch):
    def add(wrap, inner="sc2bot/MoveToBeacon-v0", **keys):
        spec = gymnasium.envs.registration.EnvSpec("Mine-v0", lambda: wrap(gymnasium.make(inner, **keys)))
        monkeypatch.setitem(gymnasium.registry, spec.id, spec)
        return spec.id

    return add


def default_task(env_id, **flags):
    config = resolve([from_flags({"env": env_id, **flags})])
    return open_task(config.env, config.env_settings, 2)


@pytest.mark.parametrize(
    ("inner", "settings"),
    [
        ({}, DQN | LAYERS),
        ({"inner": "sc2bot/BuildMarines-v0"}, {"agent": "ppo", "n_step": 10, "frames": 2} | LAYERS),
        (
            {"inner": "sc2bot/Map-v0", "map": "DefeatRoaches"},
            DQN | {"filters": 2, "width": 4, "optimizer": "sgd"},
        ),
    ],
    ids=["planes", "dict", "default"],
)
def test_a_wrapper_trains_and_plays_under_its_mask_and_scores_as_the_map(register, tmp_path, inner, settings):
    short = {"number_steps": 40, "num_envs": 2, "eval_episodes": 1, "xla": False, "quiet": True}
    sc2bot.train(register(Strict, **BRIEF | inner), save_dir=tmp_path, **short | settings)
    row = read_metrics(tmp_path)[-1]
    assert "share/no_op" in row and len(row) < 40 and row["score"] < 100
    result = sc2bot.evaluate(tmp_path, episodes=2, save_replay=True)
    assert result.game == "engine" and result.max < 100
    assert load_recording(next(tmp_path.glob("replays/*.npz"))).episodes[0].about.agent.grid[1] > 1

    player = sc2bot.load(tmp_path)
    envs = player.make_env(2)
    observations, info = envs.reset(seed=0)
    for _ in range(3):
        values = player.values(observations, info["action_mask"])
        assert np.array_equal(values > 0 if "agent" in settings else values > -np.inf, info["action_mask"])
        observations, *_, info = envs.step(player.act(observations, info["action_mask"]))


@pytest.mark.parametrize(
    ("wrap", "channels"),
    [
        (lambda env: wrappers.FrameStackObservation(env, 2), slice(3, 6)),
        (
            lambda env: wrappers.RescaleObservation(
                wrappers.DtypeObservation(env, np.float32), np.float32(-1), np.float32(1)
            ),
            slice(3),
        ),
        (
            lambda env: wrappers.TransformObservation(
                env, lambda x: x.transpose(2, 0, 1), spaces.Box(0, 255, (3, 16, 16), np.uint8)
            ),
            slice(3),
        ),
    ],
    ids=["stacked", "rescaled", "transposed"],
)
def test_the_screen_is_found_again(register, wrap, channels):
    task = default_task(register(wrap, **BRIEF))
    plain = gymnasium.make("sc2bot/MoveToBeacon-v0", **BRIEF).reset(seed=1)[0]
    assert np.array_equal(task.reset(0)["screen"][1, ..., channels], plain) and task.spec.codec.spatial_size


def test_an_episode_that_a_wrapper_cuts_short_has_the_games_score_and_last_moment(register):
    env_id = register(lambda env: wrappers.TimeLimit(env, 30), "sc2bot/CollectMineralShards-v0")
    task = default_task(env_id)
    observation, policy, steps = task.reset(0), RandomPolicy(task.spec, 0), []
    for _ in range(30):
        task.spectate(0)
        steps.append(task.step(policy.act(observation, np.zeros(2, bool)).actions))
        observation = steps[-1].observation
    assert steps[-1].episodes[0].score == sum(step.reward[0] for step in steps) > 0
    assert (task.spectate(0, final=True).loop, task.spectate(0).loop) == (240, 0)


@pytest.mark.parametrize(
    ("wrap", "flags"),
    [
        (wrappers.FlattenObservation, {}),
        (gymnasium.Wrapper, {"as_map": False, "randomize": False}),
    ],
)
def test_a_flat_list_of_actions_keeps_its_mask_and_gets_no_columns(register, tmp_path, wrap, flags):
    short = {"number_steps": 32, "num_envs": 2, "eval_episodes": 1, "xla": False, "optimizer": "sgd"}
    env_id = register(lambda env: Strict(wrap(env)), **BRIEF)
    sc2bot.train(env_id, save_dir=tmp_path, quiet=True, **DQN | short | flags)
    assert len(read_metrics(tmp_path)[-1]) < 20 and sc2bot.evaluate(tmp_path, episodes=1).mean == 1000


def test_a_mask_of_other_actions_is_named_and_not_used(register, capsys):
    env_id = register(lambda env: wrappers.TransformAction(env, lambda action: action, spaces.Discrete(3)))
    task = default_task(env_id)
    assert task.reset(0)["available"].all() and task.step(np.array([1, 2])).observation["available"].all()
    assert capsys.readouterr().err.count("has 3 actions, so its mask of shape (4098,) is not used") == 1
    with pytest.raises(sc2bot.UserError, match="as_map needs a wrapper that keeps"):
        default_task(env_id, as_map=True)


class Doors(gymnasium.Env):
    """Only the door of this step is open, which it tells in one of the three usual ways."""

    action_space = spaces.Discrete(3)

    def __init__(self, way):
        self.way, parts = way, {"lamp": spaces.Discrete(2), "view": spaces.Box(0, 255, (4, 4), np.uint8)}
        self.observation_space = spaces.Dict(
            parts | {"action_mask": spaces.MultiBinary(3)} if way == "key" else parts
        )
        if way == "method":
            self.action_masks = lambda: np.arange(3) == self.door

    def reset(self, seed=None, options=None):
        self.door = 0
        return self._seen()

    def step(self, action):
        assert action == self.door
        self.door += 1
        observation, info = self._seen()
        return observation, 1, self.door == 3, False, info

    def _seen(self):
        mask = {"action_mask": np.int8(np.arange(3) == self.door)}
        observation = {"lamp": 1, "view": np.ones((4, 4), np.uint8)} | (mask if self.way == "key" else {})
        return observation, mask if self.way == "info" else {}


@pytest.mark.parametrize(("way", "agent"), [("info", "dqn"), ("key", "ppo"), ("method", "a2c")])
def test_any_task_is_played_under_its_mask(monkeypatch, tmp_path, way, agent):
    spec = gymnasium.envs.registration.EnvSpec("Doors-v0", Doors, kwargs={"way": way})
    monkeypatch.setitem(gymnasium.registry, spec.id, spec)
    seen = default_task(spec.id).reset(0)
    assert (seen["screen"].shape, seen["vector"][0].tolist()) == ((2, 4, 4, 1), [0, 1])
    short = {"number_steps": 32, "num_envs": 2, "eval_episodes": 1, "xla": False, "quiet": True}
    assert sc2bot.train(spec.id, agent=agent, save_dir=tmp_path, **short).best_score == 3
    observation, _ = Doors(way).reset()
    assert sc2bot.load(tmp_path).act(observation, None if way == "key" else [1, 0, 0]) == 0


PLAIN = {"damage_reward": 0, "randomize": False}


@pytest.mark.parametrize(
    ("inner", "flags"),
    [({}, {}), (PLAIN, {}), ({"damage_reward": 0.5, "randomize": True}, PLAIN)],
    ids=["the_map_s", "the_wrapper_s", "the_flags"],
)
def test_a_wrapped_map_trains_with_the_shaping_and_randomizing_of_the_bare_map(register, inner, flags):
    wrapped = default_task(
        register(gymnasium.Wrapper, "sc2bot/Map-v0", map="DefeatRoaches", **inner), **flags
    )
    bare = default_task("DefeatRoaches", **inner | flags)
    other = default_task("DefeatRoaches", randomize=not bare.settings.randomize)
    policy, observation, rewards, differs = RandomPolicy(bare.spec, 0), bare.reset(0), [], False
    np.testing.assert_equal(wrapped.reset(0), observation)
    other.reset(0)
    for _ in range(120):
        actions = policy.act(observation, np.zeros(2, bool)).actions
        step = bare.step(actions)
        np.testing.assert_equal(wrapped.step(actions)._asdict(), step._asdict())
        differs |= not np.array_equal(other.step(actions).observation["units"], step.observation["units"])
        observation = step.observation
        rewards += step.reward.tolist()
    assert differs  # so the comparison can tell whether the engine's constants were drawn
    assert any(each % 1 for each in rewards) == (not inner)
