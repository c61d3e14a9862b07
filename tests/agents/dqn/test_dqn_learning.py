"""Probe tasks, which only a DQN that works can learn."""

import gymnasium
import numpy as np
import pytest

import sc2bot
from sc2bot.agents.episodes import play
from sc2bot.agents.registry import build_agent
from sc2bot.envs.factory import open_task
from sc2bot.envs.minigame.actions import ActionCodec
from sc2bot.envs.task import ArraySpec, EpisodeResult, Step, Task, TaskSpec
from sc2bot.settings.dqn import DqnSettings
from sc2bot.settings.env import EnvSettings
from sc2bot.settings.run import RunSettings
from sc2bot.training.loop import LocalDriver

GAMES, HEIGHT, WIDTH = 16, 3, 5


class ArmThenClick(Task):
    """Two steps: take the second other action, then click the lit cell. Only both together score."""

    num_envs = GAMES
    spec = TaskSpec(
        {
            "screen": ArraySpec((HEIGHT, WIDTH, 2), np.dtype("u1")),
            "available": ArraySpec((3,), np.dtype(bool)),
        },
        ActionCodec(["wait", "arm"], ["click"], HEIGHT, WIDTH),
    )

    def reset(self, seed):
        self._rng = np.random.default_rng(seed)
        return self._begin()

    def _begin(self):
        self._y, self._x = self._rng.integers(HEIGHT, size=GAMES), self._rng.integers(WIDTH, size=GAMES)
        self._armed, self._last = np.zeros(GAMES, bool), False
        return self._observe()

    def _observe(self):
        screen = np.zeros((GAMES, HEIGHT, WIDTH, 2), np.uint8)
        screen[np.arange(GAMES), self._y, self._x, 0] = 255 * self._armed
        screen[..., 1] = 255 * self._last
        return {
            "screen": screen,
            "available": np.tile([not self._last, not self._last, self._last], (GAMES, 1)),
        }

    def step(self, actions):
        no = np.zeros(GAMES, bool)
        if not self._last:
            self._armed, self._last = actions == 1, True
            return Step(self._observe(), self._observe(), np.zeros(GAMES, np.float32), no, no, no, [])
        reward = np.float32(self._armed & (actions == self.spec.codec.join(2, self._y, self._x)))
        next_observation, episodes = (
            self._observe(),
            [EpisodeResult(env, score, 2) for env, score in enumerate(reward)],
        )
        return Step(self._begin(), next_observation, reward, ~no, no, no, episodes)

    def spectate(self, env, next_observation=False):
        raise NotImplementedError

    def close(self):
        pass


EXTENDED = {"double_q": True, "dueling": True, "prioritized": True, "n_step": 2}
SOFT = {"learning_rule": "soft", "normalize_returns": True, "n_step": 2, "td_lambda": 0.5}
PLAIN = {
    "double_q": False,
    "dueling": False,
    "prioritized": False,
    "target_update": 0,
    "n_step": 1,
}


@pytest.mark.parametrize("switches", [EXTENDED, PLAIN, SOFT], ids=["extended", "plain", "soft"])
def test_both_heads_learn(switches):
    common = {
        "learning_rate": 0.01,
        "training_start": 200,
        "learn_freq": 16,
        "explore_step": 3000,
        "target_update": 20,
        "xla": False,
    }
    settings = DqnSettings(trunk=[{"kind": "conv", "filters": 8, "kernel": 1}], **common | switches)
    task = ArmThenClick()
    agent = build_agent("dqn", task.spec, settings, RunSettings(num_envs=GAMES, number_steps=5000))
    assert np.mean(play(task, agent.policy(GAMES, 1.0, 0), 64, 1)) < 0.2
    driver = LocalDriver(agent, task, 0)
    while agent.steps < 5000:
        driver.advance()
    assert np.mean(play(task, agent.policy(GAMES, 0.0, 0), 64, 1)) == 1


class Echo(gymnasium.Env):
    """Say what you see, with actions that do not start at 0."""

    observation_space, action_space = gymnasium.spaces.Discrete(3), gymnasium.spaces.Discrete(3, start=5)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self._shown = int(self.np_random.integers(3))
        return self._shown, {}

    def step(self, action):
        return self._shown, float(action == self._shown + 5), True, False, {}


def test_a_gymnasium_task_is_learned_with_the_other_head_alone_and_played_after_loading(tmp_path):
    gymnasium.register("DqnEcho-v0", Echo)
    sc2bot.train("DqnEcho-v0", save_dir=tmp_path, number_steps=2500, learn_freq=16, xla=False, quiet=True)
    assert sc2bot.evaluate(tmp_path, test_epsilon=0).mean == 1
    player = sc2bot.load(tmp_path)
    assert [player.act(shown) for shown in range(3)] == [5, 6, 7]


class TwoLevers(gymnasium.Env):
    """They pay about 100 and 60, for ever. With gamma 0.5 they are worth 200 and 160."""

    observation_space, action_space = gymnasium.spaces.Discrete(1), gymnasium.spaces.Discrete(2)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        return 0, {}

    def step(self, action):
        return 0, self.np_random.normal((100, 60)[action], 10), False, False, {}


def trained_on_two_levers(monkeypatch, rule):
    spec = gymnasium.envs.registration.EnvSpec("TwoLevers-v0", TwoLevers)
    monkeypatch.setitem(gymnasium.registry, spec.id, spec)
    task = open_task(spec.id, EnvSettings(game_steps_per_episode=3), GAMES)
    common = {"gamma": 0.5, "n_step": 3, "normalize_returns": True, "prioritized": False, "loss": "squared"}
    common |= {"learning_rate": 0.1, "final_rate_share": 0, "target_update": 4, "max_gradient_norm": 0}
    common |= {"training_start": 64, "learn_freq": GAMES, "batch_size": 96, "xla": False}
    settings = DqnSettings(**common | rule, explore_step=0, final_epsilon=0.5)
    agent = build_agent("dqn", task.spec, settings, RunSettings(num_envs=GAMES, number_steps=4800))
    driver = LocalDriver(agent, task, 0)
    while agent.steps < 4800:
        driver.advance()
    return agent, task


@pytest.mark.parametrize(
    "rule",
    [
        {"learning_rule": "max"},
        {"learning_rule": "max", "gap_weight": 0.5, "dueling": False},
        {"learning_rule": "max", "normalize_returns": False, "learning_rate": 3},
        {"learning_rule": "soft", "temperature": 0.5, "final_temperature_share": 1},
    ],
    ids=["max", "gaps", "raw", "soft"],
)
def test_q_is_in_the_reward_s_own_units_in_spite_of_time_outs_and_random_actions(monkeypatch, rule):
    agent, task = trained_on_two_levers(monkeypatch, rule)
    metrics = agent.metrics()
    assert [metrics["q_max"], metrics["q_min"]] == pytest.approx([200, 160], abs=5)
    values = agent.policy(GAMES, 0.0, 0).act(task.reset(0), np.ones(GAMES, bool)).values
    assert values[0] == pytest.approx([200, 160], abs=5)


def test_gaps_that_are_still_widening_are_shown_at_the_right_order_of_size(monkeypatch):
    """The true gap is 40. The network lags behind its targets, so this is not exact."""
    agent, _ = trained_on_two_levers(monkeypatch, {"learning_rule": "soft", "temperature": 0.015})
    metrics = agent.metrics()
    assert 10 < metrics["q_max"] - metrics["q_min"] < 50
