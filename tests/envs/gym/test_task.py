import subprocess
import sys

import gymnasium
import numpy as np
import pytest
from gymnasium import spaces

from sc2bot.agents.random_agent import RandomPolicy
from sc2bot.envs.factory import open_task
from sc2bot.envs.gym.spaces import action_format, observation_format
from sc2bot.envs.gym.task import FALLBACK_EPISODE_STEPS
from sc2bot.errors import UserError
from sc2bot.settings.env import EnvSettings

IMAGE = spaces.Box(0, 255, (6, 8, 3), np.uint8)
TWO_ACTIONS = spaces.Discrete(2)


class Counter(gymnasium.Env):
    """Shows its step count in one reused array, pays the action, and ends after `length` steps."""

    metadata = {"render_modes": ["rgb_array"], "render_fps": 1}  # noqa: RUF012

    def __init__(self, observations=IMAGE, actions=TWO_ACTIONS, length=3, render_mode=None):
        self.observation_space, self.action_space = observations, actions
        self.length, self.render_mode = length, render_mode

    def reset(self, seed=None, options=None):
        if not hasattr(self, "count"):
            self.count = np.zeros(self.observation_space.shape, self.observation_space.dtype)
        self.count[...] = 1
        return self.count, {}

    def step(self, action):
        self.count += 1
        return self.count, np.sum(action), self.count.max() > self.length, False, {}

    def render(self):
        return np.full((2, 2, 3), self.count.max())


@pytest.fixture
def counter(monkeypatch):
    def open_counter(settings=None, spectated=False, **keys):
        spec = gymnasium.envs.registration.EnvSpec("Counter-v0", Counter, kwargs=keys)
        monkeypatch.setitem(gymnasium.registry, spec.id, spec)
        return open_task(spec.id, EnvSettings(**settings or {}), 1, spectated)

    return open_counter


@pytest.mark.parametrize("env_id", ["CartPole-v1", "Pendulum-v1", "LunarLander-v3"])
def test_each_environment_plays_as_gymnasium_would_alone(env_id):
    task, alone = open_task(env_id, EnvSettings(), 3), gymnasium.make(env_id)
    policy = RandomPolicy(task.spec, 0)
    observation, expected = task.reset(10), alone.reset(seed=12)[0]
    score, endings = 0, 0
    for _ in range(450):
        assert (observation["vector"][2] == expected).all()
        actions = policy.act(observation, np.zeros(3, bool)).actions
        step = task.step(actions)
        expected, reward, terminated, truncated, _ = alone.step(actions[2])
        observation, score = step.observation, score + float(reward)
        assert (step.next_observation["vector"][2] == expected).all()
        assert (step.reward[2], step.terminated[2], step.truncated[2]) == (
            np.float32(reward), terminated, truncated,
        )  # fmt: skip
        if terminated or truncated:
            assert [episode.score for episode in step.episodes if episode.env == 2] == [score]
            expected, score, endings = alone.reset()[0], 0, endings + 1
    assert endings >= 2


def test_no_frame_of_an_episode_shows_in_the_next(counter):
    task = counter({"frames": 2}, spectated=True)
    seen = [task.reset(0)]
    assert task.spectate(0).max() == 1
    for _ in range(3):
        step = task.step(np.array([1]))
        seen.append(step.observation)
    assert (task.spectate(0, final=True).max(), task.spectate(0).max()) == (4, 1)
    seen += [step.next_observation, task.step(np.array([1])).observation]
    assert [each["screen"][0, 0, 0, ::3].tolist() for each in seen] == [
        [1, 1], [1, 2], [2, 3], [1, 1], [3, 4], [1, 2],
    ]  # fmt: skip
    assert seen[0]["screen"].shape[1:] == task.spec.observations["screen"].shape == (6, 8, 6)


@pytest.mark.parametrize(("shape", "expected"), [((3, 6, 8), (6, 8, 3)), ((6, 8), (6, 8, 1))])
def test_images_become_channels_last(counter, shape, expected):
    assert counter(observations=spaces.Box(0, 255, shape, np.uint8)).reset(0)["screen"].shape[1:] == expected


@pytest.mark.parametrize("channels_first", [False, True])
def test_stacked_colour_frames_are_one_image(channels_first):
    frames = np.random.default_rng(0).integers(256, size=(4, 6, 8, 3), dtype=np.uint8)
    given = np.moveaxis(frames, 3, 1) if channels_first else frames
    space = spaces.Box(0, 255, given.shape, np.uint8)
    [screen] = observation_format("Stacked-v0", space).batch([given])["screen"]
    assert np.array_equal(screen, np.concatenate(frames, axis=-1))


def test_a_long_stack_of_grey_frames_becomes_the_channels():
    specs = observation_format("Stack", spaces.Box(0, 255, (8, 20, 30), np.uint8)).specs
    assert specs["screen"].shape == (20, 30, 8)


def test_discrete_spaces_need_not_start_at_zero(counter):
    task = counter(observations=spaces.Discrete(5, start=1), actions=spaces.Discrete(2, start=7))
    assert task.reset(0)["vector"].tolist() == [[1, 0, 0, 0, 0]]
    assert task.step(np.array([1])).reward.tolist() == [8]


def test_each_multi_discrete_combination_is_one_action():
    space = spaces.MultiDiscrete([3, 2], start=[-1, 20])
    actions = action_format("Dials-v0", space).unbatch(np.arange(6), 6)
    assert actions.tolist() == [[-1, 20], [-1, 21], [0, 20], [0, 21], [1, 20], [1, 21]]
    assert all(map(space.contains, actions))


@pytest.mark.parametrize(
    ("sizes", "mask", "allowed"),
    [
        ([3, 2], ([1, 0, 1], [0, 1]), [1, 5]),
        ([3, 2], [1, 0, 1, 0, 1], [1, 5]),
        ([2, 2], [1, 1, 1, 0], [0, 2]),
    ],
)
def test_a_multi_discrete_mask_applies_to_each_part(counter, monkeypatch, sizes, mask, allowed):
    monkeypatch.setattr(Counter, "action_masks", lambda _: mask, raising=False)
    available = counter(actions=spaces.MultiDiscrete(sizes)).reset(0)["available"]
    assert np.flatnonzero(available).tolist() == allowed


def test_continuous_actions_are_clipped_and_the_score_is_not_shaped(counter):
    task = counter({"reward_scaling": 10, "time_cost": 1}, actions=spaces.Box(-1, 2, (2, 1)), length=1)
    task.reset(0)
    step = task.step(np.array([[5, 0.5]], np.float32))
    assert (step.reward.tolist(), step.episodes[0].score) == ([24], 2.5)


@pytest.mark.parametrize(("limit", "length"), [(5, 5), (0, FALLBACK_EPISODE_STEPS)])
def test_an_endless_episode_is_truncated(counter, limit, length):
    task = counter({"game_steps_per_episode": limit}, observations=spaces.Box(0, 1e9, (1,)), length=1e9)
    task.reset(0)
    steps = [task.step(np.array([0])) for _ in range(length)]
    assert [episode.length for step in steps for episode in step.episodes] == [length]
    assert steps[-1].truncated[0] and not steps[-1].terminated[0]


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"observations": spaces.Dict(a=spaces.Sequence(IMAGE))}, "Sequence observations"),
        ({"observations": spaces.Discrete(10**9)}, "the limit is 100000"),
        ({"actions": spaces.MultiDiscrete([10] * 30)}, "more combinations than the limit"),
        ({"actions": spaces.Box(0, 3, (1,), np.int64)}, "whole-number Box actions"),
        ({"settings": {"step_mul": 4}}, "step_mul is a setting of StarCraft II maps"),
        ({"settings": {"frames": 2}, "observations": TWO_ACTIONS}, "not images"),
    ],
)
def test_what_does_not_fit_is_refused(counter, keys, message):
    with pytest.raises(UserError, match=message):
        counter(**keys)


def test_a_missing_package_is_named(monkeypatch):
    spec = gymnasium.envs.registration.EnvSpec("Missing-v0", "not_installed_package:Env")
    monkeypatch.setitem(gymnasium.registry, spec.id, spec)
    with pytest.raises(UserError, match=r"not installed.*not_installed_package"):
        open_task(spec.id, EnvSettings(), 1)


def test_cartpole_without_velocities_shows_position_and_angle():
    hidden = open_task("sc2bot/CartPoleNoVelocity-v0", EnvSettings(), 2)
    full = open_task("CartPole-v1", EnvSettings(), 2)
    assert (hidden.reset(0)["vector"] == full.reset(0)["vector"][:, [0, 2]]).all()
    steps = [task.step(np.array([0, 1])).observation["vector"] for task in (hidden, full)]
    assert (steps[0] == steps[1][:, [0, 2]]).all()


def test_a_gymnasium_task_loads_no_heavy_package():
    program = (
        "import sys; from sc2bot.envs.factory import EnvSettings, open_task;"
        "open_task('CartPole-v1', EnvSettings(), 1).reset(0);"
        "print(sorted({'numba', 'tensorflow', 'pysc2'} & set(sys.modules)))"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "[]"


def test_drawing_without_a_display_is_silent_and_leaves_the_environment_alone(monkeypatch):
    for name in ("DISPLAY", "WAYLAND_DISPLAY", "SDL_VIDEODRIVER", "XDG_RUNTIME_DIR"):
        monkeypatch.delenv(name, raising=False)
    program = (
        "import os; from sc2bot.envs.factory import EnvSettings, open_task;"
        "task = open_task('CartPole-v1', EnvSettings(), 1, spectated=True); task.reset(0);"
        "print(task.spectate(0).shape, 'SDL_VIDEODRIVER' in os.environ)"
    )
    result = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert (result.stdout, result.stderr) == ("(400, 600, 3) False\n", "")
