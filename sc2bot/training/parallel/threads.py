"""A3C's driver: workers that play their own games and update one network, none waiting for another."""

import contextlib
import threading
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING

import numpy as np

from sc2bot.agents.base import Agent, DivergedError, Worker
from sc2bot.envs.task import EpisodeResult, Task
from sc2bot.runs.seeds import Purpose, game_seed
from sc2bot.training.loop import LocalDriver

if TYPE_CHECKING:
    from sc2bot.training.callbacks import Callback


class ThreadedDriver(LocalDriver):
    """The calling thread is the first worker, on `task`, so that callbacks and signals stay on it.

    The other workers' steps are added only in `advance`, so the count never changes under the loop.
    """

    def __init__(
        self,
        agent: Agent,
        workers: Sequence[Worker],
        task: Task,
        open_task: Callable[[], Task],
        seed: int,
        callbacks: Sequence["Callback"] = (),
    ) -> None:
        super().__init__(agent, task, seed, callbacks)
        self._changed = threading.Condition()  # guards all that the workers and the loop both touch
        self._uncounted_steps, self._busy = 0, 0
        self._is_paused, self._is_stopped = False, False
        self._episodes: list[EpisodeResult] = []
        self._error: BaseException | None = None
        self._threads: list[threading.Thread] = []
        self._tasks: list[Task] = []
        try:
            for index, worker in enumerate(workers, 1):
                self._tasks.append(open_task())
                arguments = worker, self._tasks[-1], game_seed(Purpose.TRAINING, seed, index)
                thread = threading.Thread(
                    target=self._work, args=arguments, name=f"worker {index}", daemon=True
                )
                self._threads.append(thread)
        except BaseException:
            self.close()
            raise

    def advance(self) -> list[EpisodeResult]:
        # Started here, not before, so that nothing trains while the loop is still setting up.
        for thread in self._threads:
            if thread.ident is None:
                thread.start()
        own = super().advance()
        if self._error is not None:
            raise self._error
        with self._changed:
            self._agent.steps += self._uncounted_steps
            others, self._episodes, self._uncounted_steps = self._episodes, [], 0
        return own + others

    @contextlib.contextmanager
    def paused(self) -> Iterator[None]:
        try:
            with self._changed:
                self._is_paused = True
                self._changed.wait_for(lambda: not self._busy)
            if isinstance(self._error, DivergedError):
                raise self._error  # the weights are spoiled, and must not be saved
            yield
        finally:
            with self._changed:
                self._is_paused = False
                self._changed.notify_all()

    def close(self) -> None:
        with self._changed:
            self._is_stopped = True
            self._changed.notify_all()
        for thread in self._threads:
            if thread.ident is not None:
                thread.join()
        while self._tasks:
            self._tasks.pop().close()

    def _work(self, worker: Worker, task: Task, seed: int) -> None:
        observation, first = None, np.ones(task.num_envs, bool)
        while self._begin_step(task.num_envs):
            try:
                if observation is None:
                    observation = task.reset(seed)
                    if self._agent.staggers_episodes:
                        task.stagger()
                decision = worker.act(observation, first)
                step = task.step(decision.actions)
                worker.learn(decision, step)
                observation, first = step.observation, step.terminated | step.truncated
            except BaseException as error:
                self._end_step([], error)
            else:
                self._end_step(step.episodes, None)

    def _begin_step(self, steps: int) -> bool:
        with self._changed:
            self._changed.wait_for(lambda: self._is_stopped or not self._is_paused)
            if self._is_stopped or self._agent.steps + self._uncounted_steps >= self._agent.run.number_steps:
                return False
            self._uncounted_steps += steps
            self._busy += 1
            return True

    def _end_step(self, episodes: list[EpisodeResult], error: BaseException | None) -> None:
        with self._changed:
            self._busy -= 1
            self._episodes += episodes
            if error is not None:
                self._is_stopped = True
                if self._error is None or isinstance(error, DivergedError):
                    self._error = error
            self._changed.notify_all()
