"""What an actor sends to the learner: T steps of its N games, with no frame sent twice."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from sc2bot.agents.base import Metrics
from sc2bot.agents.policy import Decision
from sc2bot.envs.task import EpisodeResult, Observation, Step

TRANSITIONS_PER_MESSAGE = 256
_FEWEST_STEPS = 8  # an actor loads new weights for each message, which costs as much as a few steps


class Experience(NamedTuple):
    start: Observation | None  # [N], in an actor's first message only
    next_observation: Observation  # [T, N]
    restarts: Observation  # the first observation of each new episode, in order of step and then of game
    actions: np.ndarray  # [T, N], like the next five
    explored: np.ndarray
    reward: np.ndarray
    terminated: np.ndarray
    truncated: np.ndarray
    broken: np.ndarray
    episodes: list[list[EpisodeResult]]  # [T]
    metrics: Metrics

    def steps(self) -> Iterator[tuple[Decision, Step]]:
        """Yield each step with its decision. The screens hold only the newest frame."""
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
                Decision(self.actions[t], explored=self.explored[t]),
                Step(observation, next_observation, *outcome, self.episodes[t]),
            )


def steps_per_message(num_envs: int) -> int:
    return max(TRANSITIONS_PER_MESSAGE // num_envs, _FEWEST_STEPS)


def newest_frame(observation: Observation, frames: int) -> Observation:
    if "screen" not in observation:
        return observation
    screen = observation["screen"]
    return observation | {"screen": screen[..., -(screen.shape[-1] // frames) :]}


def pack_experience(
    start: Observation | None,
    decisions: Sequence[Decision],
    steps: Sequence[Step],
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
        actions=np.array([each.actions for each in decisions], np.int32),
        explored=np.array([each.explored for each in decisions], bool),
        reward=np.array([step.reward for step in steps]),
        terminated=np.array([step.terminated for step in steps]),
        truncated=np.array([step.truncated for step in steps]),
        broken=np.array([step.broken for step in steps]),
        episodes=[step.episodes for step in steps],
        metrics=metrics,
    )
