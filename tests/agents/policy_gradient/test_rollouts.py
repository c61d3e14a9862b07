"""What reaches an update, from real Gymnasium tasks that reset within the step."""

import numpy as np
import pytest
import tensorflow as tf

from sc2bot.agents.policy_gradient.rollouts import sequences
from sc2bot.envs.factory import open_task
from sc2bot.runs.config import from_flags, resolve
from sc2bot.runs.loading import new_agent
from sc2bot.training.loop import LocalDriver


def gathered(agent, task, steps, broken_step=None):
    """The batches that the agent would learn from."""
    batches, play = [], task.step
    agent.update = batches.append

    def step(actions):
        result = play(actions)
        if agent.steps != broken_step:
            return result
        yes, garbage = np.ones(1, bool), np.float32([np.nan])
        next_observation = result.next_observation | {"vector": garbage[None]}
        return result._replace(
            next_observation=next_observation, reward=garbage, terminated=~yes, truncated=yes, broken=yes
        )

    task.step = step
    driver = LocalDriver(agent, task, 0)
    for _ in range(steps):
        driver.advance()
    return batches


@pytest.fixture
def clock_critic(build):
    """Its value is 100 + 10 times the observation, and it does not discount."""
    agent, task = build("a2c", "probe/Clock-v0", n_step=6, gamma=1, separate_networks=True)
    kernel, bias = agent.learner.network.groups[1]
    kernel.assign([[10.0]])
    bias.assign([100.0])
    agent.learner.weights_changed()
    return agent, task


def test_no_return_spans_two_episodes(clock_critic):
    (rollout,) = gathered(*clock_critic, steps=6)
    assert rollout["vector"].ravel().tolist() == [0, 1, 2, 0, 1, 0]
    timed_out, ended, unfinished = [6 + 130, 5 + 130, 3 + 130], [3, 2], [1 + 110]
    assert rollout["return"].ravel().tolist() == timed_out + ended + unfinished
    assert rollout["mask"].all()


@pytest.mark.parametrize("blind", [{}, {"history": False}, {"trunk": [{"kind": "dense", "units": 8}]}])
def test_a_time_out_has_no_value_after_it_if_the_agent_sees_the_clock(blind):
    settings = {"env": "MoveToBeacon", "agent": "a2c", "num_envs": 1, "n_step": 3, "gamma": 1, "xla": False}
    settings |= {"game_steps_per_episode": 16, "reward_transform": "none"} | blind
    config = resolve([from_flags(settings)])
    task = open_task(config.env, config.env_settings, 1)
    (rollout,) = gathered(new_agent(config, task.spec), task, steps=3)
    assert (abs(rollout["return"][1]).item() < 1e-6) == (not blind)


@pytest.mark.filterwarnings("ignore:invalid value")
def test_a_broken_step_is_dropped_and_not_learned_as_an_ending(clock_critic):
    (rollout,) = gathered(*clock_critic, steps=6, broken_step=2)
    assert rollout["mask"].ravel().tolist() == [True, True, False, True, True, True]
    assert rollout["return"].ravel().tolist()[:2] == [3 + 120, 2 + 120]
    assert np.isfinite(rollout["advantage"]).all()


@pytest.mark.parametrize(
    ("returns", "broken_step", "seen", "credit"),
    [
        ("to_go", None, [0, 1, 2, 0, 1], [2.75, 3.5, 3, 2, 2]),
        ("episode", None, [0, 1, 2, 0, 1], [6, 6, 6, 3, 3]),
        ("episode", 2, [0, 1, 0, 1, 2], [3, 3, 6, 6, 6]),
    ],
)
def test_reinforce_learns_from_whole_episodes(build, returns, broken_step, seen, credit):
    agent, task = build("reinforce", "probe/Clock-v0", batch_episodes=2, gamma=0.5, returns=returns)
    (batch,) = gathered(agent, task, 8, broken_step)
    assert batch["vector"].ravel().tolist() == seen
    assert batch["advantage"].tolist() == credit


def test_the_recurrent_loss_ignores_padding_and_keeps_real_zeros(build):
    agent, task = build("ppo", "probe/Recall-v0", 2, n_step=7, lstm_units=4, separate_networks=True)
    (rollout,) = gathered(agent, task, 7)
    loss = agent.learner.compile(lambda batch: agent.loss(batch, tf.constant(0.2), tf.constant(1.0)))
    whole, cut = loss(sequences(rollout, 7)), sequences(rollout, 4)
    assert cut["mask"].sum(1).tolist() == [4, 3, 4, 3]
    assert (cut["vector"][cut["mask"]] == 0).sum() == 8

    # Run again from the stored states, across resets, the network gives what it gave while acting.
    assert whole["value_loss"] == pytest.approx(np.square(rollout["advantage"]).mean(), rel=1e-4)
    assert whole["policy_loss"] == pytest.approx(-rollout["advantage"].mean(), rel=1e-4)
    assert loss(cut) == pytest.approx(whole, abs=1e-6)

    for name in ("vector", "advantage", "return", "parameters"):
        cut[name][~cut["mask"]] = -50
    assert loss(cut) == pytest.approx(whole, abs=1e-6)

    assert cut["vector"][0, 1] == 0
    cut["return"][0, 1] += 10
    assert loss(cut)["value_loss"] > whole["value_loss"] + 1


def test_the_lstm_forgets_between_episodes_and_not_within_one(build):
    agent, _ = build("ppo", "probe/Recall-v0", lstm_units=4)
    actor = agent.policy(2, 0, 0)

    def values(cues, first):
        actor.act(
            {"vector": np.float32(cues)[:, None], "available": np.ones((2, 2), bool)}, np.full(2, first)
        )
        return actor.latest.value

    values([1, -1], first=True)
    assert len(set(values([0, 0], first=False))) == 2
    assert len(set(values([1, 1], first=True))) == 1
