"""What an actor sends to the learner: T steps of its N games, with each frame in it once."""

import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from sc2bot.agents.base import Arrays, Metrics
from sc2bot.envs.task import EpisodeResult, Observation, Step

TRANSITIONS_PER_MESSAGE = 256


class Experience(NamedTuple):
    start: Observation | None  # [N], in an actor's first message only
    next_observation: Observation  # [T, N]
    restarts: Observation  # the first observation of each new episode, in order of step and then of game
    actions: np.ndarray  # [T, N], like the next five
    reward: np.ndarray
    terminated: np.ndarray
    truncated: np.ndarray
    broken: np.ndarray
    errors: np.ndarray  # n-step TD errors, for the first priorities
    episodes: list[list[EpisodeResult]]  # [T]
    metrics: Metrics

    def steps(self) -> Iterator[tuple[np.ndarray, Step, np.ndarray]]:
        """Each step's actions, outcome and TD errors. Its screens hold the newest frame only."""
        used = 0
        for t, ended in enumerate(self.terminated | self.truncated):
            observation = next_observation = {name: each[t] for name, each in self.next_observation.items()}
            if count := int(ended.sum()):
                observation = {name: each.copy() for name, each in next_observation.items()}
                for name, each in observation.items():
                    each[ended] = self.restarts[name][used : used + count]
                used += count
            outcome = self.reward[t], self.terminated[t], self.truncated[t], self.broken[t]
            yield (
                self.actions[t],
                Step(observation, next_observation, *outcome, self.episodes[t]),
                self.errors[t],
            )


class SoftExperience(NamedTuple):
    """Under the soft rule: a whole rollout, since its targets are worked out together."""

    rollout: Arrays
    broken: np.ndarray  # the steps at which a game failed
    episodes: list[EpisodeResult]
    metrics: Metrics


def steps_per_message(num_envs: int) -> int:
    return max(TRANSITIONS_PER_MESSAGE // num_envs, 1)


def newest_frame(observation: Observation, frames: int) -> Observation:
    if "screen" not in observation:
        return observation
    screen = observation["screen"]
    return observation | {"screen": screen[..., -(screen.shape[-1] // frames) :]}


def pack_experience(
    start: Observation | None,
    actions: Sequence[np.ndarray],
    steps: Sequence[Step],
    errors: np.ndarray,
    frames: int,
    metrics: Metrics,
) -> Experience:
    nexts = [newest_frame(step.next_observation, frames) for step in steps]
    following = [(newest_frame(step.observation, frames), step.terminated | step.truncated) for step in steps]
    return Experience(
        start=None if start is None else newest_frame(start, frames),
        next_observation={name: np.stack([each[name] for each in nexts]) for name in nexts[0]},
        restarts={
            name: np.concatenate([each[name][ended] for each, ended in following]) for name in nexts[0]
        },
        actions=np.array(actions, np.int32),
        reward=np.array([step.reward for step in steps]),
        terminated=np.array([step.terminated for step in steps]),
        truncated=np.array([step.truncated for step in steps]),
        broken=np.array([step.broken for step in steps]),
        errors=errors,
        episodes=[step.episodes for step in steps],
        metrics=metrics,
    )


def n_step_errors(
    steps: Sequence[Step], chosen: np.ndarray, next_values: np.ndarray, gamma: float, n_step: int
) -> np.ndarray:
    """[T, N] TD errors, from the Q values of the actions chosen and the values of the states reached.

    As in the memory, a return is cut short by the end of an episode, by a broken step, and by the last step.
    """
    reward = np.array([step.reward for step in steps])
    discount = gamma * ~np.array([step.terminated for step in steps])
    goes_on = np.zeros(reward.shape, bool)
    for t, (step, following) in enumerate(itertools.pairwise(steps)):
        goes_on[t] = ~(step.terminated | step.truncated | following.broken)
    returns = reward + discount * next_values
    for _ in range(n_step - 1):
        returns = reward + discount * np.where(goes_on, np.roll(returns, -1, axis=0), next_values)
    return (returns - chosen).astype(np.float32)
