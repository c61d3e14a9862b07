"""REINFORCE (Williams 1992): one update from each batch of whole episodes, with no critic."""

import numpy as np

from sc2bot.agents.base import Arrays
from sc2bot.agents.policy import Decision
from sc2bot.agents.policy_gradient.agent import PolicyGradientAgent
from sc2bot.agents.policy_gradient.learner import TwoPartUpdate, UpdateMetrics
from sc2bot.agents.policy_gradient.rollouts import padded
from sc2bot.agents.returns import reward_to_go, standardized
from sc2bot.envs.task import Observation, Step, TaskSpec
from sc2bot.settings.policy_gradient import ReinforceSettings
from sc2bot.settings.run import RunSettings

# Episodes differ in length, so they are learned in chunks of one size, which is compiled once.
_VECTOR_CHUNK, _IMAGE_CHUNK = 1024, 256
_TYPICAL_EPISODE_STEPS = 240  # two minutes of a minigame


class Reinforce(PolicyGradientAgent[ReinforceSettings]):
    def __init__(self, spec: TaskSpec, settings: ReinforceSettings, run: RunSettings) -> None:
        super().__init__(spec, settings, run)
        self._step = TwoPartUpdate(self.learner)
        self._chunk = _IMAGE_CHUNK if "screen" in spec.observations else _VECTOR_CHUNK

    def begin(self, observation: Observation) -> None:
        self._policy = self.training_policy(self.rng)
        self._rows: list[Arrays] = []  # back to the start of the oldest episode still running
        self._lengths = np.zeros(self.run.num_envs, int)
        self._episodes: list[Arrays] = []

    def act(self, observation: Observation, first: np.ndarray) -> Decision:
        return self._policy.act(observation, first)

    def learn(self, observation: Observation, decision: Decision, step: Step) -> None:
        self.steps += len(step.reward)
        self._rows.append(self._policy.latest.inputs | {"action": decision.actions, "reward": step.reward})
        self._lengths += 1
        for env in np.flatnonzero(step.terminated | step.truncated).tolist():
            if not step.broken[env]:
                self._episodes.append(self._episode(env))
            self._lengths[env] = 0
        del self._rows[: len(self._rows) - self._lengths.max()]
        if len(self._episodes) >= self.settings.batch_episodes:
            self.update(
                {name: np.concatenate([each[name] for each in self._episodes]) for name in self._episodes[0]}
            )
            self._episodes = []

    def memory_bytes(self) -> int:
        episodes = self.settings.batch_episodes + self.run.num_envs
        return self._bytes_for(episodes * _TYPICAL_EPISODE_STEPS, _TYPICAL_EPISODE_STEPS)

    def _episode(self, env: int) -> Arrays:
        rows = self._rows[-self._lengths[env] :]
        episode = {name: np.array([row[name][env] for row in rows]) for name in rows[0]}
        rewards = episode.pop("reward")
        if self.settings.returns == "episode":
            return episode | {"advantage": np.full_like(rewards, rewards.sum())}
        return episode | {"advantage": reward_to_go(rewards, self.settings.gamma)}

    def update(self, batch: Arrays) -> None:
        size = len(batch["action"])
        batch = batch | {"advantage": standardized(batch["advantage"]), "mask": np.ones(size, bool)}
        metrics: UpdateMetrics = {}
        for start in range(0, size, self._chunk):
            chunk = {name: each[start : start + self._chunk] for name, each in batch.items()}
            fraction = len(chunk["mask"]) / size
            for name, metric in self._step.compute(padded(chunk, self._chunk)).items():
                metrics[name] = metrics.get(name, 0) + fraction * metric
        metrics |= self._step.apply(
            metrics["gradients"], np.float32(self.decayed(self.settings.final_rate_share))
        )
        self.count_update(metrics)
