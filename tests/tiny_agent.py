"""A NumPy agent for the tests of run folders. The `tiny_agent` fixture makes it known by name."""

import numpy as np

from sc2bot.agents.base import Agent
from sc2bot.agents.random_agent import RandomPolicy
from sc2bot.settings.network import AgentSettings


class TinySettings(AgentSettings):
    gain: float = 1.0
    """How much its one weight grows with each step."""


class Tiny(Agent):
    """Plays at random. Its weight, counter and memory show how much it has been trained."""

    settings_class = TinySettings

    def __init__(self, spec, settings, run):
        super().__init__(spec, run)
        self.gain, self.player = settings.gain, RandomPolicy(spec, run.seed)
        self.weight, self.updates, self.memory = np.zeros(1), 0, np.zeros(10_000)

    def act(self, observation, first):
        return self.player.act(observation, first)

    def learn(self, observation, decision, step):
        self.steps += len(step.reward)
        self.weight = self.weight + self.gain * len(step.reward)
        self.memory[self.updates % len(self.memory)] = self.steps
        self.updates += 1

    def metrics(self):
        return {"weight": float(self.weight[0]), "memory": self.memory}

    def policy(self, num_envs, epsilon, seed):
        return RandomPolicy(self.spec, seed)

    def policy_state(self):
        return {"weight": self.weight}

    def load_policy_state(self, arrays):
        self.weight = arrays["weight"]

    def training_state(self):
        return {"updates": self.updates}, {}

    def load_training_state(self, values, arrays):
        self.updates = values["updates"]

    def memory_state(self):
        return {"steps": self.memory}

    def load_memory_state(self, arrays):
        self.memory = np.array(arrays["steps"])
