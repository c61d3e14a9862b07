"""The learner's side of Ape-X (Horgan et al. 2018): reads the actors' experience and publishes weights."""

import collections
import time
from typing import TYPE_CHECKING, cast

import numpy as np

from sc2bot.agents.base import Agent, DivergedError, Metrics
from sc2bot.envs.task import EpisodeResult, Step
from sc2bot.runs.metrics import FunctionShares
from sc2bot.training.driver import Driver
from sc2bot.training.parallel.actor import Orders
from sc2bot.training.parallel.experience import Experience, SoftExperience, steps_per_message

if TYPE_CHECKING:
    from sc2bot.agents.dqn.agent import Dqn
    from sc2bot.agents.dqn.soft_agent import SoftDqn
    from sc2bot.training.parallel.pool import ActorPool


class ApexDriver(Driver):
    """Reads a step only when the updates for the one before are made, so a slow learner holds actors back."""

    def __init__(self, agent: Agent, pool: "ActorPool") -> None:
        self._agent, self._pool = cast("Dqn", agent.unwrapped), pool
        self._spec = agent.spec
        self._tails: dict[int, np.ndarray] = {}
        self._sender = 0
        self._unread: collections.deque[tuple[np.ndarray, Step, np.ndarray]] = collections.deque()
        self._shares = FunctionShares(agent.spec.codec)
        self._q_metrics: Metrics = {}
        self._waited, self._measured_from = 0.0, time.monotonic()
        self._publish()

    def advance(self) -> list[EpisodeResult]:
        if not self._unread:
            experience = self._receive()
            if experience is None:
                return []
            if isinstance(experience, SoftExperience):
                return self._learn_from(experience)
            self._open(experience)
        actions, step, errors = self._unread.popleft()
        self._tails[self._sender] = self._agent.memory.add(self._tails[self._sender], actions, step, errors)
        self._agent.catch_up(len(actions))
        self._count(actions)
        return step.episodes

    def metrics(self) -> Metrics:
        now = time.monotonic()
        idle = self._waited / max(now - self._measured_from, 1e-9)
        self._waited, self._measured_from = 0.0, now
        pool = {"actors": self._pool.working, "actors_replaced": self._pool.replaced, "learner_idle": idle}
        return self._q_metrics | self._shares.take() | pool

    def _learn_from(self, experience: SoftExperience) -> list[EpisodeResult]:
        agent, actions = cast("SoftDqn", self._agent), experience.rollout["action"].ravel()
        updates = agent.updates
        agent.count_steps(len(actions))
        agent.learn_from(experience.rollout, self._sender)
        self._count(actions)
        if agent.updates > updates:
            self._publish()  # a stored target is soon out of date, so actors need the newest weights
        return experience.episodes

    def _count(self, actions: np.ndarray) -> None:
        codec, choices = self._spec.codec, self._spec.choices
        if codec and choices and self._agent.spec is not self._spec:
            actions = codec.join(choices.slots[actions])
        self._shares.count(actions)

    def _receive(self) -> Experience | SoftExperience | None:
        games = self._agent.run.num_envs
        one_message_each = self._pool.working * games * steps_per_message(games)
        if self._agent.steps - self._published_at >= max(one_message_each, 1):
            self._publish()
        began = time.monotonic()
        message = self._pool.receive()
        self._waited += time.monotonic() - began
        if message is None:
            return None
        self._sender, experience = message
        self._q_metrics = experience.metrics
        return experience

    def _open(self, experience: Experience) -> None:
        if not np.isfinite(experience.errors[~experience.broken]).all():
            raise DivergedError("An actor's TD error")
        if experience.start is not None:
            self._tails[self._sender] = self._agent.memory.start(experience.start)
        self._unread.extend(experience.steps())

    def _publish(self) -> None:
        self._pool.publish(Orders(self._agent.policy_state(), self._agent.epsilon))
        self._published_at = self._agent.steps
