"""Advantage actor-critic (Mnih et al. 2016): one update from each rollout of n steps."""

import numpy as np

from sc2bot.agents.base import Arrays, Metrics
from sc2bot.agents.policy import Decision
from sc2bot.agents.policy_gradient.agent import CriticAgent, critic_metrics
from sc2bot.agents.policy_gradient.learner import TwoPartUpdate
from sc2bot.agents.policy_gradient.rollouts import flattened
from sc2bot.envs.task import Observation, Step, TaskSpec
from sc2bot.errors import UserError
from sc2bot.settings.policy_gradient import A2cSettings, A3cSettings
from sc2bot.settings.run import RunSettings


class A2c(CriticAgent[A2cSettings]):
    def __init__(self, spec: TaskSpec, settings: A2cSettings, run: RunSettings) -> None:
        if settings.eps_decay and spec.codec is None:
            raise UserError("eps_decay needs discrete actions, and this task's are continuous. Set it to 0.")
        super().__init__(spec, settings, run)
        self._step = TwoPartUpdate(self.learner)

    @property
    def epsilon(self) -> float:
        return 1 / (1 + self.updates / self.settings.eps_decay) if self.settings.eps_decay else 0.0

    def begin(self, observation: Observation) -> None:
        self._worker = RolloutWorker(self, self.rng)

    def act(self, observation: Observation, first: np.ndarray) -> Decision:
        return self._worker.act(observation, first)

    def learn(self, observation: Observation, decision: Decision, step: Step) -> None:
        self.steps += len(step.reward)
        self._worker.learn(decision, step)

    def update(self, rollout: Arrays) -> None:
        metrics = self._step.compute(flattened(rollout))
        metrics |= self._step.apply(
            metrics["gradients"], np.float32(self.decayed(self.settings.final_rate_share))
        )
        self.count_update(metrics | critic_metrics(rollout))

    def metrics(self) -> Metrics:
        return super().metrics() | ({"epsilon": self.epsilon} if self.settings.eps_decay else {})


class A3c(A2c):
    """The agent is the first worker. training/parallel/threads.py runs the others beside it."""

    settings: A3cSettings

    def other_workers(self) -> list["RolloutWorker"]:
        seeds = self.rng.integers(2**63, size=self.settings.threads - 1)
        return [RolloutWorker(self, np.random.default_rng(seed)) for seed in seeds]

    def memory_bytes(self) -> int:
        return super().memory_bytes() * self.settings.threads


class RolloutWorker:
    """Plays one batch of games with the agent's network, and updates it from each rollout."""

    def __init__(self, agent: A2c, rng: np.random.Generator) -> None:
        self._agent = agent
        self._collector = agent.new_collector(rng)

    def act(self, observation: Observation, first: np.ndarray) -> Decision:
        self._collector.policy.epsilon = self._agent.epsilon
        return self._collector.policy.act(observation, first)

    def learn(self, decision: Decision, step: Step) -> None:
        if rollout := self._collector.add(decision.actions, step):
            self._agent.update(rollout)
