"""Logs metrics, evaluates and saves checkpoints while a run trains."""

import collections
import contextlib
import math
import time
from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np

from sc2bot.agents.base import Agent, Metrics
from sc2bot.agents.episodes import games_for, play
from sc2bot.envs.factory import open_task
from sc2bot.envs.task import EpisodeResult, Task
from sc2bot.runs.changes import map_digest
from sc2bot.runs.checkpoints import Checkpoint, Checkpoints, Header, describe_task
from sc2bot.runs.config import Config
from sc2bot.runs.folder import RunFolder, rules_version
from sc2bot.runs.metrics import MetricsWriter
from sc2bot.runs.seeds import Purpose, game_seed
from sc2bot.training.driver import Driver
from sc2bot.training.progress import ProgressDisplay

_RECENT_EPISODES = 32


class Monitor:
    def __init__(
        self,
        config: Config,
        folder: RunFolder,
        agent: Agent,
        game: str | None,
        resumed: Header | None,
        display: ProgressDisplay,
        interrupted: Callable[[], bool],
        callbacks: Sequence[Callable[[dict[str, float]], object]] = (),
    ) -> None:
        self.stopped = False  # by a callback
        self._callbacks, self._map_digest = callbacks, map_digest(config.env.name)
        self._config, self._agent, self._game = config, agent, game
        self._display, self._interrupted = display, interrupted
        self._checkpoints = Checkpoints(folder.checkpoints)
        self._writer = MetricsWriter(folder.path, agent.steps)
        self._cleanup = contextlib.ExitStack()
        self._episodes = resumed.episodes if resumed else 0
        self._earlier_seconds = resumed.seconds if resumed else 0.0
        self._started = time.monotonic()
        self._logged = self._evaluated = self._saved = agent.steps
        self._logged_seconds = self.seconds
        self._unlogged: list[EpisodeResult] = []
        self._recent_scores: collections.deque[float] = collections.deque(maxlen=_RECENT_EPISODES)
        best = self._checkpoints.best()
        self.best_score = best.header.eval_score if best and config.run.eval_episodes else None

    @property
    def elapsed(self) -> float:
        return time.monotonic() - self._started

    @property
    def seconds(self) -> float:
        """The training time, summed over all invocations."""
        return self._earlier_seconds + self.elapsed

    def after_step(self, driver: Driver, episodes: list[EpisodeResult], last: bool) -> None:
        """Logs, evaluates and saves when each is due. `last` marks the final step of training."""
        settings = self._config.run
        self._count(episodes)
        score = float(np.mean(self._recent_scores)) if self._recent_scores else None
        self._display.update(self._agent.steps, self.elapsed, score, last)
        evaluate = self._is_due(self._evaluated, settings.eval_steps, last) and settings.eval_episodes > 0
        save = self._is_due(self._saved, settings.save_steps, last)
        if evaluate or save or self._is_due(self._logged, settings.log_steps, last):
            with driver.paused():
                self._log(driver, self._evaluate() if evaluate else {})
                if save or self.stopped:
                    self.save()

    def start_clock(self) -> None:
        self._started = time.monotonic()

    def close(self) -> None:
        self._cleanup.close()

    def _is_due(self, done_at: int, period: int, last: bool) -> bool:
        # Steps advance by a batch, so they may never be a multiple of the period.
        return self._agent.steps // period > done_at // period or (last and self._agent.steps > done_at)

    def _count(self, episodes: list[EpisodeResult]) -> None:
        self._episodes += len(episodes)
        self._unlogged += episodes
        self._recent_scores.extend(episode.score for episode in episodes)

    def _log(self, driver: Driver, evaluation: Metrics) -> None:
        step, seconds = self._agent.steps, self.seconds
        if step == self._logged:
            return
        metrics: Metrics = {
            "seconds": seconds,
            "episodes": self._episodes,
            "steps_per_second": (step - self._logged) / max(seconds - self._logged_seconds, 1e-9),
        }
        if self._unlogged:
            metrics["score"] = float(np.mean([episode.score for episode in self._unlogged]))
            metrics["length"] = float(np.mean([episode.length for episode in self._unlogged]))
        row = self._writer.write(step, metrics | evaluation | self._agent.metrics() | driver.metrics())
        self._logged, self._logged_seconds, self._unlogged = step, seconds, []
        try:
            answers = [callback(dict(row)) for callback in self._callbacks]
        except Exception:
            self.save()  # the user's callback failed, and the weights are still good
            raise
        self.stopped = any(answer is False or answer is np.False_ for answer in answers)

    def _evaluate(self) -> Metrics:
        self._evaluated = self._agent.steps
        if self._interrupted():
            return {}
        task, settings = self._validation_task, self._config.run
        seed = game_seed(Purpose.VALIDATION, settings.seed)
        policy = self._agent.policy(task.num_envs, self._agent.default_test_epsilon, seed)
        scores = play(task, policy, settings.eval_episodes, seed, should_stop=self._interrupted)
        if not scores:
            return {}
        score = float(np.mean(scores))
        if score >= (-math.inf if self.best_score is None else self.best_score):
            self._checkpoints.save_best(self._checkpoint(score))
            self.best_score = score
        return {"eval_score": score}

    @cached_property
    def _validation_task(self) -> Task:
        config = self._config
        unrandomized = config.env_settings.model_copy(update={"randomize": False})
        task = open_task(config.env, unrandomized, games_for(config.run.eval_episodes, unrandomized))
        return self._cleanup.enter_context(contextlib.closing(task))

    def save(self) -> None:
        if self._agent.steps == self._saved:
            return
        checkpoint = self._checkpoint()
        checkpoint.memory = self._agent.memory_state()
        self._checkpoints.save(checkpoint)
        self._saved = self._agent.steps

    def _checkpoint(self, eval_score: float | None = None) -> Checkpoint:
        values, arrays = self._agent.training_state()
        header = Header(
            step=self._agent.steps,
            episodes=self._episodes,
            seconds=self.seconds,
            game=self._game,
            rules_version=rules_version(self._game),
            map_digest=self._map_digest,
            eval_score=eval_score,
            settings=self._config.flat() | {"env": self._config.env.label},
            task=describe_task(self._agent.spec),
            weight_labels=self._agent.weight_labels(),
            agent=values,
        )
        return Checkpoint(header, self._agent.policy_state(), arrays)
