"""The example agent of the first release's manual, unchanged."""

import numpy as np
from pydantic import Field

from sc2bot.agents.base import Agent
from sc2bot.agents.policy import Decision
from sc2bot.errors import UserError
from sc2bot.settings.network import AgentSettings


class BanditSettings(AgentSettings):
    """Bandit"""

    random_share: float = Field(0.1, ge=0, le=1)
    """The share of random actions in training."""


class BanditPolicy:
    def __init__(self, agent, epsilon, rng):
        self.agent, self.epsilon, self.rng = agent, epsilon, rng

    def act(self, observation, first):
        allowed = self.agent.spec.codec.mask(observation["available"], observation.get("screen"))
        explored = self.rng.random(len(allowed)) < self.epsilon
        values = np.broadcast_to(self.agent.means, allowed.shape)
        ranks = np.where(explored[:, None], self.rng.random(allowed.shape), values)
        return Decision(np.where(allowed, ranks, -np.inf).argmax(1), values, explored)


class Bandit(Agent):
    value_kind = "q"

    def __init__(self, spec, settings, run):
        if spec.codec is None:
            raise UserError("The bandit needs discrete actions.")
        super().__init__(spec, run)
        self.means, self.counts = np.zeros((2, spec.codec.size), np.float32)
        self.rng = np.random.default_rng(run.seed)
        self.behaviour = BanditPolicy(self, settings.random_share, self.rng)

    def begin(self, observation):
        """It keeps nothing about the episodes under way."""

    def act(self, observation, first):
        return self.behaviour.act(observation, first)

    def learn(self, observation, decision, step):
        self.steps += len(step.reward)
        for action, reward in zip(decision.actions[~step.broken], step.reward[~step.broken], strict=True):
            self.counts[action] += 1
            self.means[action] += (reward - self.means[action]) / self.counts[action]

    def metrics(self):
        return {"best_mean": float(self.means.max())}

    def policy(self, num_envs, epsilon, seed):
        return BanditPolicy(self, epsilon, np.random.default_rng(seed))

    def policy_state(self):
        return {"means": self.means}

    def load_policy_state(self, arrays):
        self.means = arrays["means"]

    def training_state(self):
        return {"rng": self.rng.bit_generator.state}, {"counts": self.counts}

    def load_training_state(self, values, arrays):
        self.rng.bit_generator.state, self.counts = values["rng"], arrays["counts"]
