import contextlib
import threading
import time

import pytest

from sc2bot.agents.base import DivergedError
from sc2bot.agents.registry import build_agent
from sc2bot.envs.gym.task import GymnasiumTask
from sc2bot.errors import UserError
from sc2bot.settings.env import EnvSettings
from sc2bot.settings.policy_gradient import A3cSettings
from sc2bot.settings.run import RunSettings
from sc2bot.training.parallel.threads import ThreadedDriver

PATIENCE = 60  # seconds; only a failing test waits this long


class Games(GymnasiumTask):
    def __init__(self, before_step=lambda: None):
        super().__init__("CartPole-v1", EnvSettings(), 1)
        self.before_step, self.steps, self.is_closed = before_step, 0, False

    def reset(self, seed):
        self.seed = seed
        return super().reset(seed)

    def step(self, actions):
        self.before_step()
        self.steps += 1
        return super().step(actions)

    def close(self):
        self.is_closed = True


@pytest.fixture(scope="module")
def agent():
    return build_agent("a3c", Games().spec, A3cSettings(threads=3, n_step=2, xla=False), RunSettings())


@contextlib.contextmanager
def driving(agent, *others):
    own, running = Games(), set(threading.enumerate())
    with contextlib.closing(
        ThreadedDriver(agent, agent.other_workers(), own, iter(others).__next__, 0)
    ) as driver:
        yield driver, own
    assert set(threading.enumerate()) <= running  # earlier tests' threads may end meanwhile
    assert all(each.is_closed for each in others)
    assert not own.is_closed


def until(condition, meanwhile=lambda: time.sleep(0.005)):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline
        meanwhile()


def test_a_worker_updates_the_network_while_the_others_are_stuck(agent):
    release = threading.Event()
    stuck, free = Games(lambda: release.wait(PATIENCE)), Games()
    with driving(agent, stuck, free) as (driver, own):
        driver.advance()
        updates, weights = agent.updates, agent.policy_state()["network/0"]
        until(lambda: agent.updates >= updates + 10)
        assert (own.steps, stuck.steps) == (1, 0)
        assert (agent.policy_state()["network/0"] != weights).any()
        release.set()
    assert len({own.seed, stuck.seed, free.seed}) == 3


def test_a_pause_holds_every_worker_and_then_lets_them_go_on(agent):
    others = Games(), Games()
    with driving(agent, *others) as (driver, _):
        until(lambda: all(each.steps > 4 for each in others), driver.advance)
        with driver.paused():
            held = agent.updates, [each.steps for each in others]
            time.sleep(0.1)
            assert (agent.updates, [each.steps for each in others]) == held
        until(lambda: all(each.steps > steps for each, steps in zip(others, held[1], strict=True)))


def test_workers_stop_at_the_step_limit_and_all_their_steps_count(agent):
    others, episodes = (Games(), Games()), []
    start = agent.steps = agent.run.number_steps - 200
    with driving(agent, *others) as (driver, own):
        episodes += driver.advance()
        until(lambda: not any(each.name.startswith("worker") for each in threading.enumerate()))
        episodes += driver.advance()
    assert agent.steps - start == own.steps + sum(each.steps for each in others) <= 202
    assert sum(each.length for each in episodes) > 2
    agent.steps = 0


@pytest.mark.parametrize("error", [UserError("The game has gone."), DivergedError()])
def test_one_workers_error_ends_the_run(agent, error):
    def fail():
        raise error

    with driving(agent, Games(fail), Games()) as (driver, _):
        with pytest.raises(UserError) as caught:
            until(lambda: False, driver.advance)
        assert caught.value is error
        # The loop saves inside a pause: sound weights may be saved, and spoiled ones may not.
        spoiled = isinstance(error, DivergedError)
        with pytest.raises(DivergedError) if spoiled else contextlib.nullcontext(), driver.paused():
            assert not spoiled
