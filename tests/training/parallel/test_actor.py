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
from sc2bot.training.parallel.actor import Actor, LatestPolicy, epsilon_exponent
from sc2bot.training.parallel.apex import ApexDriver
from sc2bot.training.parallel.portable_task import PortableTask
from tests.training.default_learner import runs_the_default_learner


class InTurn:
    """An ActorPool without Ray, so that a run is repeatable."""

    def __init__(self, size=1, **settings):
        small = {"env": "CartPole-v1", "num_envs": 8, "xla": False}
        config = resolve([from_flags(small | settings)])
        self.actors, self.working, self.replaced = [Actor() for _ in range(size)], size, 0
        for index, actor in enumerate(self.actors):
            spec = actor.open(PortableTask.of(config), 100 * index, epsilon_exponent(index, size)).spec
        self.agent = build_agent("dqn", spec, config.agent_settings, config.run)
        self._turns = itertools.cycle(enumerate(self.actors))

    def publish(self, policy):
        self.policy = policy

    def receive(self):
        index, actor = next(self._turns)
        return index, actor.collect(self.policy)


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
    assert runs_the_default_learner(pool.agent.settings.model_dump())


def test_each_actor_explores_at_its_own_power_of_the_runs_epsilon(in_turn):
    assert epsilon_exponent(0, 1) == 1
    pool = in_turn(4, num_envs=64, explore_step=1000, final_epsilon=0)
    policy = LatestPolicy(pool.agent.policy_state(), steps=700)  # where the run's epsilon is 0.3
    shares = [np.mean([actor.collect(policy).explored for _ in range(6)]) for actor in pool.actors]
    assert shares == pytest.approx([0.49, 0.36, 0.24, 0.13], abs=0.03)


def test_weights_that_are_not_numbers_stop_the_run(in_turn):
    pool = in_turn(training_start=0)
    pool.agent.load_policy_state({name: np.nan * each for name, each in pool.agent.policy_state().items()})
    driver = ApexDriver(pool.agent, pool)
    with pytest.raises(DivergedError):
        while pool.agent.steps < 256:
            driver.advance()


def test_a_map_file_and_its_base_travel_to_an_actor(tmp_path):
    original = tmp_path / "my héros.yaml"
    base = shutil.copy(shipped("maps") / "MoveToBeacon.yaml", tmp_path / "base.yaml")
    original.write_text("based_on: base.yaml\nseconds: 10\n")
    portable = PortableTask.of(resolve([from_flags({"env": original, "num_envs": 2})]))
    original.unlink()
    base.unlink()
    with contextlib.closing(Actor()) as actor:
        opened = actor.open(portable, 0, 1.0)
    assert (opened.backend, opened.game) == ("builtin", "engine")


def test_actors_play_the_default_task_with_the_default_network(in_turn):
    small = {"n_step": 4, "batch_size": 16, "learn_freq": 64, "training_start": 0, "filters": 2, "width": 4}
    pool = in_turn(2, env="DefeatRoaches", game_steps_per_episode=160, optimizer="adam", **small)
    first, driver, episodes = pool.agent.policy_state(), ApexDriver(pool.agent, pool), []
    while pool.agent.steps < 1024:
        episodes += driver.advance()
    assert episodes
    assert pool.agent.metrics()["updates"] >= 12
    assert any(not np.allclose(pool.policy.weights[x], first[x]) for x in first if x.startswith("network/"))
    shares = {name: each for name, each in driver.metrics().items() if name.startswith("share/")}
    assert list(shares) == [f"share/{name}" for name in pool.agent.spec.codec.names]
    assert min(shares.values()) > 0
