"""Probe tasks, each small enough to be learned in a moment."""

import gymnasium
import numpy as np
import pytest
from gymnasium import spaces

from sc2bot.agents.registry import AGENTS, build_agent
from sc2bot.envs.factory import open_task
from sc2bot.settings.env import EnvSettings
from sc2bot.settings.run import RunSettings


class Recall(gymnasium.Env):
    """Pays 1 at the last step for naming the cue, which is shown only at the first. Then comes a zero."""

    observation_space = spaces.Box(-1, 1, (1,))
    action_space = spaces.Discrete(2)

    def __init__(self, length):
        self.length = length

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.cue, self.time = self.np_random.integers(2), 0
        return np.float32([2 * self.cue - 1]), {}

    def step(self, action):
        self.time += 1
        is_over = self.time == self.length
        return np.float32([0]), self.reward(action) if is_over else 0, is_over, False, {}

    def reward(self, action):
        return float(action == self.cue)


class Aim(Recall):
    """The best action is 12 or 18, by the cue. Ignoring the cue scores 0 at best."""

    action_space = spaces.Box(10, 20, (1,))

    def reward(self, action):
        return 1 - abs(action[0] - 12 - 6 * self.cue) / 3


class Clock(gymnasium.Env):
    """Shows the step's number, and pays it. Odd episodes time out after 3 steps; even ones end after 2."""

    observation_space = spaces.Box(0, 3, (1,))
    action_space = spaces.Discrete(2)
    episodes = 0

    def reset(self, *, seed=None, options=None):
        self.time, self.episodes = 0, self.episodes + 1
        return np.float32([0]), {}

    def step(self, action):
        self.time += 1
        return (
            np.float32([self.time]),
            self.time,
            self.episodes % 2 == 0 and self.time == 2,
            self.time == 3,
            {},
        )


@pytest.fixture(scope="module", autouse=True)
def probes():
    ids = ["probe/Match-v0", "probe/Recall-v0", "probe/Aim-v0", "probe/Clock-v0"]
    gymnasium.register(ids[0], Recall, kwargs={"length": 1})
    gymnasium.register(ids[1], Recall, kwargs={"length": 3})
    gymnasium.register(ids[2], Aim, kwargs={"length": 1})
    gymnasium.register(ids[3], Clock)
    yield
    for each in ids:
        del gymnasium.registry[each]


@pytest.fixture
def build():
    """An agent and its task. With no trunk the network is linear; without XLA it is ready sooner."""

    def build(name, env, num_envs=1, seed=0, **settings):
        task = open_task(env, EnvSettings(), num_envs)
        run = RunSettings(seed=seed, num_envs=num_envs, number_steps=1000)
        return build_agent(name, task.spec, AGENTS[name].settings(**{"xla": False} | settings), run), task

    return build
