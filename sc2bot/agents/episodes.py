"""Plays episodes without learning."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

import numpy as np

from sc2bot.agents.policy import Policy
from sc2bot.envs.task import Task
from sc2bot.settings.env import REAL_GAMES, EnvSettings

if TYPE_CHECKING:
    from sc2bot.training.callbacks import Callback

MAX_GAMES = 100


def games_for(episodes: int, settings: EnvSettings) -> int:
    return min(episodes, REAL_GAMES if settings.backend == "sc2" else MAX_GAMES)


def play(
    task: Task,
    policy: Policy,
    episodes: int,
    seed: int,
    callbacks: Sequence["Callback"] = (),
    should_stop: Callable[[], bool] = lambda: False,
) -> list[float]:
    """Return the scores of `episodes` episodes, or an empty list if `should_stop` interrupts.

    Each game plays a fixed number of episodes. Taking the first to finish would favour short episodes.
    """
    scores: list[float] = [0.0] * episodes
    next_index = list(range(task.num_envs))  # where each game's next score goes
    observation, first = task.reset(seed), np.ones(task.num_envs, bool)
    for callback in callbacks:
        callback.begin(observation)
    while min(next_index) < episodes:
        if should_stop():
            return []
        decision = policy.act(observation, first)
        step = task.step(decision.actions)
        for callback in callbacks:
            callback.see(observation, decision, step)
        for episode in step.episodes:
            if next_index[episode.env] < episodes:
                scores[next_index[episode.env]] = float(episode.score)
                next_index[episode.env] += task.num_envs
        observation, first = step.observation, step.terminated | step.truncated
    return scores
