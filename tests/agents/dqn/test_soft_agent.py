"""The soft DQN, and the default task and network under every agent."""

import contextlib

import numpy as np
import pytest
import tensorflow as tf

import sc2bot
from sc2bot import cores
from sc2bot.agents.dqn import losses
from sc2bot.agents.registry import build_agent
from sc2bot.envs.opening import open_task
from sc2bot.runs.checkpoints import Checkpoints
from sc2bot.runs.config import from_flags, resolve
from sc2bot.runs.folder import RunFolder
from sc2bot.runs.metrics import read_metrics
from sc2bot.training.loop import LocalDriver

SMALL = {"num_envs": 8, "n_step": 4, "batch_size": 16, "xla": False, "width": 8, "eval_episodes": 0}


@pytest.fixture
def started():
    with contextlib.ExitStack() as stack:

        def make(env="DefeatRoaches", **flags):
            config = resolve([from_flags({"env": env} | flags)])
            task = open_task(config.env, config.env_settings, config.run.num_envs)
            stack.callback(task.close)
            return build_agent(config.agent, task.spec, config.agent_settings, config.run), task

        yield make


def test_the_loss_by_hand():
    value, now = tf.Variable([1.0, 2.0, 3.0]), tf.Variable([-1.0, -2.0, -1.0])
    with tf.GradientTape() as tape:
        target, then = tf.constant([2.5, 0.0, 4.5]), tf.constant([-1.1, -2.5, -1.3])
        advantage, scales = tf.constant([1.5, -5.0, 1.5]), tf.constant([0.5, 2.0])
        loss, errors = losses.soft_loss(target, advantage, value, now, then, *scales, 0.2)
    to_value, to_preference = tape.gradient(loss, [value, now])
    assert errors.numpy().tolist() == [2, -1, 2]
    np.testing.assert_allclose(to_value, np.array([-2, 1, -2]) / 2 / 2 / 3)
    # The advantages' errors are 2, -4 and 2. The last two have moved far, but only the third its own way.
    np.testing.assert_allclose(to_preference, np.array([-2, 4, 0]) / 2 / 3)


def test_targets_by_hand(started):
    rule = {"learning_rule": "soft", "gamma": 0.5, "td_lambda": 0.5, "temperature": 1}
    agent, _ = started("CartPole-v1", **rule, num_envs=3, training_start=10**9)
    no = np.zeros((2, 3), bool)
    last = {name: no.copy() for name in ("terminated", "explored")}
    last["terminated"][1, 1] = last["explored"][1, 2] = True
    rollout = last | {"truncated": no, "broken": no, "action": no.astype(int), "reward": np.zeros((2, 3))}
    rollout |= {"value": np.tile([[1.0], [2.0]], 3), "next_value": np.tile([[2.0], [8.0]], 3)}
    rollout |= {"preference": np.full((2, 3), -1.0), "mean_preference": np.full((2, 3), -0.5)}
    rollout |= {name: np.zeros((2, 3, *each.shape)) for name, each in agent.spec.observations.items()}
    agent.learn_from(rollout)
    # Each step's reward is -0.5, its mean preference, and the next step's return gains 1 for its own.
    stored = {name: each.reshape(2, -1).tolist() for name, each in agent.memory.state().items()}
    assert stored["target"] == [[1.75, -0.25, 0.5], [3.5, -0.5, 3.5]]
    centred = np.array(stored["advantage"])
    np.testing.assert_allclose(centred - centred[0, 0], [[0, -1, -0.625], [1.375, -2.625, 1.375]], atol=1e-6)


def test_a_rollout_larger_than_the_memory_is_all_learned_from(started, monkeypatch):
    agent, task = started(**SMALL, mem_size=8, learn_freq=8, training_start=0)
    learner, seen = agent.inner.learner, set()
    update = learner.update

    def noting(memory, rows, *scales):
        seen.update(memory["target"][rows].tolist())
        return update(memory, rows, *scales)

    monkeypatch.setattr(learner, "update", noting)
    driver = LocalDriver(agent, task, 0)
    for _ in range(4):
        driver.advance()
    assert (agent.metrics()["updates"], len(seen)) == (4, 32)


def test_one_step_at_a_time_still_moves_the_advantages(started):
    single = dict.fromkeys(("num_envs", "n_step", "batch_size", "learn_freq"), 1)
    agent, task = started("CartPole-v1", learning_rule="soft", training_start=0, **single)
    observation = task.reset(0)
    before, driver = agent.learner.evaluate(observation), LocalDriver(agent, task, 0)
    for _ in range(20):
        driver.advance()
    assert agent.td_std > 0.1
    assert np.abs(agent.learner.evaluate(observation).preferences - before.preferences).max() > 1e-3


def test_a_constant_reward_has_its_value_in_the_reward_s_own_units(started):
    agent, task = started("MoveToBeacon", **SMALL, time_cost=5, gamma=0.5, training_start=0, learn_freq=8)
    driver = LocalDriver(agent, task, 0)
    for _ in range(80):
        driver.advance()
    metrics = agent.metrics()
    assert (metrics["q_min"], metrics["q_max"]) == pytest.approx((-10, -10), abs=0.5)


def test_the_memory_gives_each_new_row_once_before_any_old_one(started):
    agent, _ = started("CartPole-v1", learning_rule="soft", mem_size=30)
    rng = np.random.default_rng(0)
    for count in (20, 12):
        agent.memory.add({name: each[:count] for name, each in agent.memory.arrays.items()})
    rows = np.concatenate([agent.memory.sample(8, rng) for _ in range(20)])
    assert sorted(rows[:12]) == [0, 1, *range(20, 30)]
    assert set(rows[12:]) == set(range(30))


def test_a_function_is_no_likelier_for_having_many_clicks_until_the_softmax_sharpens(started):
    agent, task = started(**SMALL)
    observation, learner = agent.narrow(task.reset(0)), agent.inner.learner
    learner.sharpness = 0.0
    slots = task.spec.choices.slots
    shares = np.bincount(slots, np.exp(learner.evaluate(observation).log_probabilities[0]))
    offered = np.unique(slots[observation["available"][0]])
    np.testing.assert_allclose(shares[offered], 1 / len(offered), rtol=1e-4)
    learner.sharpness = 1e5
    sharp = learner.evaluate(observation)
    assert sharp.log_probabilities.argmax(1).tolist() == sharp.preferences.argmax(1).tolist()


def test_a_time_out_bootstraps_from_the_state_that_it_cut_off(started):
    agent, task = started("MoveToBeacon", **SMALL, game_steps_per_episode=16)
    observation, first = task.reset(0), np.ones(8, bool)
    for index in range(4):
        decision = agent.inner.act(narrowed := agent.narrow(observation), first)
        step = task.step(agent.widen(decision.actions, observation))
        rollout = agent.inner.collect(narrowed, decision, agent.narrow_step(step), flush=False)
        if index == 1:
            cut_off = agent.inner.learner.evaluate(agent.narrow(step.next_observation)).value
        observation = step.observation
    assert rollout["truncated"][1].all()
    np.testing.assert_allclose(rollout["next_value"][1], cut_off, atol=1e-5)
    assert not np.allclose(cut_off, rollout["value"][2], atol=1e-3)


def test_the_default_learns_the_beacon(tmp_path):
    flags = {"number_steps": 60_000, "num_envs": 64, "n_step": 16, "batch_size": 128, "learn_freq": 128}
    flags |= {"explore_step": 5_000, "mem_size": 2048, "gamma": 0.9, "eval_episodes": 0}
    sc2bot.train("MoveToBeacon", save_dir=tmp_path, quiet=True, **flags)
    tested = sc2bot.evaluate(tmp_path, episodes=64)
    assert tested.epsilon == 0.01
    assert tested.mean > 22


def test_the_dqn_s_flags_keep_their_meaning_and_a_run_resumes(tmp_path):
    flags = {"training_start": 100, "learn_freq": 20, "explore_step": 800, "mem_size": 50, "log_steps": 400}
    sc2bot.train("DefeatRoaches", save_dir=tmp_path, number_steps=400, quiet=True, **SMALL, **flags)
    row = read_metrics(tmp_path)[-1]
    assert (row["updates"], row["epsilon"]) == (15, pytest.approx(0.505))
    assert len(row) < 30
    before = Checkpoints(RunFolder(tmp_path).checkpoints).newest(resuming=True)
    assert len(before.memory["target"]) == 50
    sc2bot.train(save_dir=tmp_path, number_steps=480, quiet=True)
    assert read_metrics(tmp_path)[-1]["updates"] == 19
    after = Checkpoints(RunFolder(tmp_path).checkpoints).newest()
    assert 0 < np.abs(after.policy["network/0"] - before.policy["network/0"]).max() < 0.01


@pytest.mark.parametrize(
    "flags", [{}, {"learning_rule": "max"}, {"agent": "ppo"}], ids=lambda flags: str(flags)
)
def test_values_and_actions_are_those_of_the_combined_space(started, flags):
    agent, task = started(**SMALL, **flags, **({} if "agent" in flags else {"training_start": 0}))
    driver = LocalDriver(agent, task, 0)
    for _ in range(70):
        driver.advance()
    assert agent.metrics()["updates"] > 0
    observation = task.reset(1)
    decision = agent.policy(8, 0.0, 0).act(observation, np.ones(8, bool))
    values = np.asarray(decision.values)
    assert (decision.values[3] == values[3]).all()
    assert ((values > (0 if "agent" in flags else -np.inf)) == task.codec.allowed(observation)).all()
    if "agent" in flags:  # it picks the function first
        functions = task.codec.split(np.arange(task.codec.size))[0]
        values = values * (functions == functions[decision.actions, None])
    assert (values[np.arange(8), decision.actions] == values.max(axis=1)).all()


def test_sharing_a_batch_among_our_threads_changes_no_weight(started, monkeypatch):
    weights = []
    for count in (1, 3):
        monkeypatch.setattr(cores, "usable_cores", lambda count=count: count)
        agent, task = started(**SMALL | {"num_envs": 256, "batch_size": 384}, training_start=0)
        first = agent.policy_state()
        driver = LocalDriver(agent, task, 0)
        for _ in range(4):
            driver.advance()
        weights.append(agent.policy_state())
    np.testing.assert_equal(*weights)
    assert not np.allclose(first["network/0"], weights[0]["network/0"])
