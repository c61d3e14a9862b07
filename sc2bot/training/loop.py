"""The training loop: act, step and learn, until the run is done."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

import numpy as np

from sc2bot.agents.base import Agent, DivergedError, Metrics
from sc2bot.envs.task import EpisodeResult, Task
from sc2bot.errors import UserError
from sc2bot.runs.metrics import FunctionCounts
from sc2bot.training.driver import Driver
from sc2bot.training.monitor import Monitor

if TYPE_CHECKING:
    from sc2bot.training.callbacks import Callback


class LocalDriver(Driver):
    """Acts, steps and learns in turn."""

    def __init__(self, agent: Agent, task: Task, seed: int, callbacks: Sequence["Callback"] = ()) -> None:
        self._agent, self._task, self._callbacks = agent, task, callbacks
        self._observation = task.reset(seed)
        if agent.staggers_episodes:
            task.stagger()
        self._first = np.ones(task.num_envs, bool)
        self._function_counts = FunctionCounts(task.spec.codec)
        agent.begin(self._observation)
        for callback in callbacks:
            callback.begin(self._observation)

    def advance(self) -> list[EpisodeResult]:
        decision = self._agent.act(self._observation, self._first)
        step = self._task.step(decision.actions)
        self._agent.learn(self._observation, decision, step)
        self._function_counts.count(decision.actions)
        for callback in self._callbacks:
            callback.see(self._observation, decision, step)
        self._observation, self._first = step.observation, step.terminated | step.truncated
        return step.episodes

    def metrics(self) -> Metrics:
        return self._function_counts.take()


def run_loop(driver: Driver, monitor: Monitor, is_done: Callable[[], bool]) -> None:
    monitor.start_clock()
    last = False
    try:
        while not (last or monitor.stopped):
            episodes = driver.advance()
            last = is_done()
            monitor.after_step(driver, episodes, last)
    except DivergedError:
        raise
    except UserError:
        # The games of training or of an evaluation have failed, but the weights are good.
        with driver.paused():
            monitor.save()
        raise
