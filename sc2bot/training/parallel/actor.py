"""One actor: plays a batch of games with the weights that it is sent. It knows nothing of Ray."""

import contextlib
import platform
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, cast

import numpy as np

from sc2bot._version import __version__
from sc2bot.agents.base import Arrays
from sc2bot.agents.registry import build_agent
from sc2bot.envs.task import Step, TaskSpec
from sc2bot.errors import UserError
from sc2bot.networks.runtime import start_tensorflow
from sc2bot.training.parallel.experience import (
    Experience,
    n_step_errors,
    pack_experience,
    steps_per_message,
)
from sc2bot.training.parallel.recipe import Recipe

if TYPE_CHECKING:
    from sc2bot.agents.dqn.agent import Dqn


class Opened(NamedTuple):
    """An actor's first answer: the games that it has."""

    spec: TaskSpec
    backend: str
    game: str | None
    build: str | None
    version: str  # of sc2bot


class Orders(NamedTuple):
    weights: Arrays
    epsilon: float  # the run's


def epsilon_exponent(index: int, actors: int) -> float:
    """An actor explores at the run's epsilon to this power, which lies between 1/2 and 2.

    Ape-X (Horgan et al. 2018) spreads fixed epsilons by such powers. Spreading the run's own keeps the
    meaning of its schedule, and one actor explores just as one process does.
    """
    return 2 ** ((2 * index + 1) / actors - 1)


class Actor:
    def __init__(self) -> None:
        self._cleanup = contextlib.ExitStack()
        self._agent: Dqn | None = None

    def open(self, recipe: Recipe, seed: int, exponent: float) -> Opened:
        self._config, self._seed, self._exponent = recipe.config, seed, exponent
        scratch = self._cleanup.enter_context(tempfile.TemporaryDirectory(prefix="sc2bot-actor-"))
        try:
            task = self._task = recipe.open(Path(scratch))
            self._cleanup.callback(task.close)
            self._observation = task.reset(seed)
        except BaseException as error:
            self.close()
            if isinstance(error, UserError):
                raise UserError(f"An actor on {platform.node()} could not open its games. {error}") from None
            raise
        start_tensorflow()
        return Opened(task.spec, task.backend, task.game, task.build, __version__)

    def collect(self, orders: Orders) -> Experience:
        start = self._observation if self._agent is None else None
        agent = self._agent = self._agent or self._build_agent()
        agent.load_policy_state(orders.weights)
        agent.fixed_epsilon = orders.epsilon**self._exponent
        games = np.arange(self._task.num_envs)
        if start is not None:
            self._decision = agent.act(start, np.ones(len(games), bool))

        actions, steps, chosen, next_values = [], [], [], []
        for _ in range(steps_per_message(len(games))):
            assert self._decision.values is not None
            actions.append(self._decision.actions)
            chosen.append(self._decision.values[games, self._decision.actions])
            step = self._task.step(self._decision.actions)
            steps.append(step)
            # The next choice is made at once, since its Q values also give this step's target.
            self._decision = agent.act(step.observation, step.terminated | step.truncated)
            next_values.append(self._next_value(agent, step))
        settings = agent.settings
        errors = n_step_errors(
            steps, np.array(chosen), np.array(next_values), settings.gamma, settings.n_step
        )
        return pack_experience(start, actions, steps, errors, agent.spec.frames, agent.q_metrics())

    def close(self) -> None:
        self._cleanup.close()

    def _build_agent(self) -> "Dqn":
        config = self._config
        run = config.run.model_copy(update={"seed": self._seed})
        return cast("Dqn", build_agent(config.agent, self._task.spec, config.agent_settings, run))

    def _next_value(self, agent: "Dqn", step: Step) -> np.ndarray:
        assert agent.spec.codec is not None
        # After a time-out, the choice just made was about the next episode.
        q = agent.learner.act(step.next_observation)[1] if step.truncated.any() else self._decision.values
        assert q is not None
        mask = agent.spec.codec.mask(step.next_observation["available"], step.next_observation.get("screen"))
        return np.where(mask, q, -np.inf).max(axis=1)
