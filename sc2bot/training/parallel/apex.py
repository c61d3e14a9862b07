"""The learner's side of Ape-X (Horgan et al. 2018): reads the actors' experience and publishes weights."""

import collections
import time
from typing import TYPE_CHECKING, cast

from sc2bot.agents.base import Agent, Metrics, OffPolicyAgent
from sc2bot.agents.policy import Decision
from sc2bot.envs.task import EpisodeResult, Step
from sc2bot.runs.metrics import FunctionCounts
from sc2bot.training.driver import Driver
from sc2bot.training.parallel.actor import LatestPolicy
from sc2bot.training.parallel.experience import steps_per_message

if TYPE_CHECKING:
    from sc2bot.training.parallel.pool import ActorPool


class ApexDriver(Driver):
    """Feeds the actors' steps to the agent. Actors wait for a slow learner, so no update is skipped."""

    def __init__(self, agent: Agent, pool: "ActorPool") -> None:
        self._agent, self._pool = cast(OffPolicyAgent, agent), pool
        self._sender = 0
        self._unread: collections.deque[tuple[Decision, Step]] = collections.deque()
        self._function_counts = FunctionCounts(agent.spec.codec)
        self._q_metrics: Metrics = {}
        self._waited, self._measured_from = 0.0, time.monotonic()
        self._publish()

    def advance(self) -> list[EpisodeResult]:
        if not self._unread:
            self._receive()
        if not self._unread:
            return []
        decision, step = self._unread.popleft()
        self._agent.remember(decision, step, self._sender)
        self._function_counts.count(decision.actions)
        return step.episodes

    def metrics(self) -> Metrics:
        now = time.monotonic()
        idle = self._waited / max(now - self._measured_from, 1e-9)
        self._waited, self._measured_from = 0.0, now
        pool = {"actors": self._pool.working, "actors_replaced": self._pool.replaced, "learner_idle": idle}
        return self._q_metrics | self._function_counts.take() | pool

    def _receive(self) -> None:
        games = self._agent.run.num_envs
        one_message_each = self._pool.working * games * steps_per_message(games)
        if self._agent.steps - self._published_at >= max(one_message_each, 1):
            self._publish()
        began = time.monotonic()
        message = self._pool.receive()
        self._waited += time.monotonic() - began
        if message is None:
            return
        self._sender, experience = message
        self._q_metrics = experience.metrics
        if experience.start is not None:
            self._agent.begin(experience.start, self._sender)
        self._unread.extend(experience.steps())

    def _publish(self) -> None:
        self._pool.publish(LatestPolicy(self._agent.policy_state(), self._agent.steps))
        self._published_at = self._agent.steps
