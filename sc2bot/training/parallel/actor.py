"""One actor: plays a batch of games with the weights that it is sent. It knows nothing of Ray."""

import contextlib
import platform
import tempfile
from pathlib import Path
from typing import NamedTuple, cast

import numpy as np

from sc2bot._version import __version__
from sc2bot.agents.base import Arrays, OffPolicyAgent
from sc2bot.agents.registry import build_agent
from sc2bot.envs.task import TaskSpec
from sc2bot.errors import UserError
from sc2bot.networks.runtime import start_tensorflow
from sc2bot.training.parallel.experience import Experience, pack_experience, steps_per_message
from sc2bot.training.parallel.portable_task import PortableTask


class GameInfo(NamedTuple):
    """An actor's first reply, which describes its games."""

    spec: TaskSpec
    backend: str
    game: str | None
    build: str | None
    version: str  # of sc2bot


class LatestPolicy(NamedTuple):
    weights: Arrays
    steps: int  # the run's step count, which the exploration schedules follow


def epsilon_exponent(index: int, actors: int) -> float:
    """An actor explores at the run's epsilon to this power, which lies between 1/2 and 2.

    Ape-X (Horgan et al. 2018) spreads fixed epsilons by such powers. Applying the powers to the run's epsilon
    keeps its schedule, and a single actor explores just as a run without actors does.
    """
    return 2 ** ((2 * index + 1) / actors - 1)


class Actor:
    def __init__(self) -> None:
        self._cleanup = contextlib.ExitStack()
        self._agent: OffPolicyAgent | None = None

    def open(self, portable: PortableTask, seed: int, exponent: float) -> GameInfo:
        self._config, self._seed, self._exponent = portable.config, seed, exponent
        scratch = self._cleanup.enter_context(tempfile.TemporaryDirectory(prefix="sc2bot-actor-"))
        try:
            task = self._task = portable.open(Path(scratch))
            self._cleanup.callback(task.close)
            self._observation, self._first = task.reset(seed), np.ones(task.num_envs, bool)
        except BaseException as error:
            self.close()
            if isinstance(error, UserError):
                raise UserError(f"An actor on {platform.node()} could not open its games. {error}") from None
            raise
        start_tensorflow()
        return GameInfo(task.spec, task.backend, task.game, task.build, __version__)

    def collect(self, policy: LatestPolicy) -> Experience:
        start = self._observation if self._agent is None else None
        agent = self._agent = self._agent or self._new_agent()
        agent.load_policy_state(policy.weights)
        agent.steps = policy.steps
        decisions, steps = [], []
        for _ in range(steps_per_message(self._task.num_envs)):
            decision = agent.act(self._observation, self._first)
            step = self._task.step(decision.actions)
            self._observation, self._first = step.observation, step.terminated | step.truncated
            decisions.append(decision._replace(values=None))
            steps.append(step)
        return pack_experience(start, decisions, steps, agent.spec.frames, agent.acting_metrics())

    def close(self) -> None:
        self._cleanup.close()

    def _new_agent(self) -> OffPolicyAgent:
        config = self._config
        run = config.run.model_copy(update={"seed": self._seed})
        agent = cast(OffPolicyAgent, build_agent(config.agent, self._task.spec, config.agent_settings, run))
        agent.epsilon_exponent = self._exponent
        if agent.staggers_episodes:
            self._task.stagger()
        return agent
