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
from sc2bot.envs.task import Observation, Step, TaskSpec
from sc2bot.errors import UserError
from sc2bot.networks.runtime import start_tensorflow
from sc2bot.training.parallel.experience import (
    Experience,
    SoftExperience,
    n_step_errors,
    pack_experience,
    steps_per_message,
)
from sc2bot.training.parallel.recipe import Recipe

if TYPE_CHECKING:
    from sc2bot.agents.dqn.agent import Dqn
    from sc2bot.agents.dqn.soft_agent import SoftDqn
    from sc2bot.agents.on_choices import OnChoices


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
        self._agent: Dqn | SoftDqn | None = None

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

    def collect(self, orders: Orders) -> Experience | SoftExperience:
        start = self._start() if self._agent is None else None
        agent = self._agent
        assert agent is not None
        agent.load_policy_state(orders.weights)
        agent.fixed_epsilon = orders.epsilon**self._exponent
        if start is not None:
            self._decision = agent.act(start, np.ones(self._task.num_envs, bool))
        if agent.settings.learning_rule == "soft":
            return self._rollout(cast("SoftDqn", agent))
        return self._transitions(cast("Dqn", agent), start)

    def close(self) -> None:
        self._cleanup.close()

    def _start(self) -> Observation:
        config = self._config
        run = config.run.model_copy(update={"seed": self._seed})
        self._outer = build_agent(config.agent, self._task.spec, config.agent_settings, run)
        self._agent = cast("Dqn | SoftDqn", self._outer.unwrapped)
        if self._outer.staggers_episodes:
            self._task.stagger()
        if self._agent is not self._outer:
            self._observation = cast("OnChoices", self._outer).narrow(self._observation)
        return self._observation

    def _step(self, actions: np.ndarray) -> Step:
        """In the terms of the agent that learns, which may be those of the observation's choices."""
        if self._agent is self._outer:
            step = self._task.step(actions)
        else:
            outer = cast("OnChoices", self._outer)
            step = outer.narrow_step(self._task.step(outer.widen(actions, self._observation)))
        self._observation = step.observation
        return step

    def _rollout(self, agent: "SoftDqn") -> SoftExperience:
        episodes, rollout = [], None
        while rollout is None:
            observation, step = self._observation, self._step(self._decision.actions)
            rollout = agent.collect(observation, self._decision, step, flush=False)
            self._decision = agent.act(step.observation, step.terminated | step.truncated)
            episodes += step.episodes
        failed = rollout["broken"] & (self._task.backend != "builtin")  # ours are only cut short, to stagger
        return SoftExperience(rollout, failed, episodes, agent.q_metrics())

    def _transitions(self, agent: "Dqn", start: Observation | None) -> Experience:
        games = np.arange(self._task.num_envs)
        actions, steps, chosen, next_values = [], [], [], []
        for _ in range(steps_per_message(len(games))):
            assert self._decision.values is not None
            actions.append(self._decision.actions)
            chosen.append(self._decision.values[games, self._decision.actions])
            step = self._step(self._decision.actions)
            steps.append(step)
            # The next choice is made at once, since its Q values also give this step's target.
            self._decision = agent.act(step.observation, step.terminated | step.truncated)
            next_values.append(self._next_value(agent, step))
        settings = agent.settings
        errors = n_step_errors(
            steps, np.array(chosen), np.array(next_values), settings.gamma, settings.n_step
        )
        return pack_experience(start, actions, steps, errors, agent.spec.frames, agent.q_metrics())

    def _next_value(self, agent: "Dqn", step: Step) -> np.ndarray:
        assert agent.spec.codec is not None
        # After a time-out, the choice just made was about the next episode.
        q = agent.learner.act(step.next_observation)[1] if step.truncated.any() else self._decision.values
        assert q is not None
        mask = agent.spec.codec.mask(step.next_observation["available"], step.next_observation.get("screen"))
        return np.where(mask, q, -np.inf).max(axis=1)
