"""Actors and the learner's driver in one process."""

import contextlib
import itertools
import shutil

import numpy as np
import pytest

from sc2bot.agents.base import DivergedError
from sc2bot.agents.registry import build_agent
from sc2bot.datafiles import shipped
from sc2bot.runs.config import from_flags, resolve
from sc2bot.training.parallel.actor import Actor, Orders, epsilon_exponent
from sc2bot.training.parallel.apex import ApexDriver
from sc2bot.training.parallel.recipe import Recipe


class InTurn:
    """An ActorPool without Ray, so that a run is repeatable."""

    def __init__(self, size=1, **settings):
        config = resolve([from_flags({"env": "CartPole-v1", "num_envs": 8} | settings)])
        self.actors, self.working, self.replaced = [Actor() for _ in range(size)], size, 0
        for index, actor in enumerate(self.actors):
            spec = actor.open(Recipe.of(config), 100 * index, epsilon_exponent(index, size)).spec
        self.agent = build_agent("dqn", spec, config.agent_settings, config.run)
        self._turns = itertools.cycle(enumerate(self.actors))

    def publish(self, orders):
        self.orders = orders

    def receive(self):
        index, actor = next(self._turns)
        return index, actor.collect(self.orders)


@pytest.fixture
def in_turn():
    with contextlib.ExitStack() as stack:

        def make(*arguments, **settings):
            pool = InTurn(*arguments, **settings)
            for actor in pool.actors:
                stack.callback(actor.close)
            return pool

        yield make


def test_two_actors_teach_the_learner_cartpole(in_turn):
    pool = in_turn(2, num_envs=16, number_steps=16_000, explore_step=5_000)
    driver, scores = ApexDriver(pool.agent, pool), []
    while pool.agent.steps < 16_000:
        scores += [episode.score for episode in driver.advance()]
    # These are the actors' own scores, so the weights reach them.
    assert np.mean(scores[:30]) < 30
    assert np.mean(scores[-30:]) > 80
    assert {"q_max", "share/action 0", "learner_idle"} <= driver.metrics().keys()


@pytest.mark.parametrize("settings", [{}, {"env": "MoveToBeacon", "frames": 2, "game_steps_per_episode": 80}])
def test_first_priorities_are_those_that_the_learner_would_give(in_turn, settings):
    plain = {"target_update": 0, "training_start": 10**9, "prioritized": True, "priority_exponent": 1}
    pool = in_turn(mem_size=1000, n_step=3, **plain, **settings)
    agent, rng = pool.agent, np.random.default_rng(0)
    weights = {name: each + rng.normal(0, 0.05, each.shape) for name, each in agent.policy_state().items()}
    agent.load_policy_state({name: each.astype(np.float32) for name, each in weights.items()})
    driver = ApexDriver(agent, pool)
    assert sum(len(driver.advance()) for _ in range(256 // 8)) > 0

    rows, batch = agent.memory.sample(200, 1.0, rng)
    first = agent.memory.state()["priority"][rows]
    agent.memory.set_errors(rows, agent.learner.compute_gradients(batch)[1].errors.numpy())
    assert first.std() > 0.01
    np.testing.assert_allclose(first, agent.memory.state()["priority"][rows], rtol=1e-3, atol=1e-3)


def test_each_actor_explores_at_its_own_epsilon(in_turn):
    assert epsilon_exponent(0, 1) == 1
    pool = in_turn(4, num_envs=64, dueling=False)
    # With only a bias for action 0, that is the greedy one, so half of the random ones show.
    weights = {name: 0 * each for name, each in pool.agent.policy_state().items()}
    list(weights.values())[-1][0] = 1
    orders = Orders(weights, 0.3)
    shares = [2 * np.mean([actor.collect(orders).actions for _ in range(12)]) for actor in pool.actors]
    assert shares == pytest.approx([0.49, 0.36, 0.24, 0.13], abs=0.04)


def test_weights_that_are_not_numbers_stop_the_run_before_they_reach_the_memory(in_turn):
    pool = in_turn()
    pool.agent.load_policy_state({name: np.nan * each for name, each in pool.agent.policy_state().items()})
    with pytest.raises(DivergedError):
        ApexDriver(pool.agent, pool).advance()
    assert len(pool.agent.memory) == 0


def test_a_map_file_travels_with_the_recipe(tmp_path):
    original = tmp_path / "my héros.yaml"
    shutil.copy(shipped("maps") / "MoveToBeacon.yaml", original)
    recipe = Recipe.of(resolve([from_flags({"env": original, "num_envs": 2})]))
    original.unlink()
    with contextlib.closing(Actor()) as actor:
        opened = actor.open(recipe, 0, 1.0)
    assert (opened.backend, opened.game) == ("builtin", "engine")


@pytest.mark.parametrize("rule", ["soft", "max"])
def test_actors_play_the_default_task(in_turn, rule):
    small = {"n_step": 32, "batch_size": 16, "learn_freq": 64, "training_start": 0, "xla": False, "width": 8}
    pool = in_turn(2, env="DefeatRoaches", learning_rule=rule, **small)
    first, driver, episodes = pool.agent.policy_state(), ApexDriver(pool.agent, pool), []
    while pool.agent.steps < 1024:
        episodes += driver.advance()
    assert episodes
    assert pool.agent.metrics()["updates"] >= 12
    assert not np.allclose(pool.orders.weights["network/0"], first["network/0"])
    shares = {name: each for name, each in driver.metrics().items() if name.startswith("share/")}
    assert list(shares) == [f"share/{name}" for name in pool.agent.spec.codec.names]
    assert min(shares.values()) > 0
