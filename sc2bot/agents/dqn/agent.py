"""The DQN: acts epsilon-greedily, remembers, and updates from samples of its memory."""

import math
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from sc2bot.agents.base import Arrays, DivergedError, Metrics, pack, unpack
from sc2bot.agents.dqn.base import BaseDqn
from sc2bot.agents.dqn.exploration import Explorer, q_figures
from sc2bot.agents.dqn.learner import Learner
from sc2bot.agents.dqn.mirror import mirrored
from sc2bot.agents.dqn.replay_buffer import ReplayBuffer, memory_bytes
from sc2bot.agents.dqn.split_learner import SplitLearner
from sc2bot.agents.policy import Decision, Policy
from sc2bot.agents.scripted import scripted_policy
from sc2bot.envs.task import Observation, Step, TaskSpec
from sc2bot.errors import UserError
from sc2bot.settings.dqn import WITHOUT_DEMONSTRATIONS, DqnSettings
from sc2bot.settings.run import RunSettings


class EpsilonGreedy:
    def __init__(self, learner: Learner, explorer: Explorer, epsilon: float | np.ndarray) -> None:
        self._learner, self._explorer, self.epsilon = learner, explorer, epsilon

    def act(self, observation: Observation, first: np.ndarray) -> Decision:
        best, q = self._learner.act(observation)
        greedy = self._explorer.break_ties(best)
        actions, explored = self._explorer.choose(greedy, observation, first, self.epsilon)
        return Decision(actions, q, explored)


class Dqn(BaseDqn):
    def __init__(self, spec: TaskSpec, settings: DqnSettings, run: RunSettings) -> None:
        super().__init__(spec, settings, run)
        if settings.mirror != "none" and not self._codec.spatial_size:
            raise UserError("mirror needs a task with spatial actions. Set --mirror=none.")
        smallest_memory = 2 * run.num_envs * (spec.frames + 1)
        if settings.mem_size < smallest_memory:
            raise UserError(f"mem_size must be at least {smallest_memory} for {run.num_envs} parallel games.")
        self.learner = Learner(spec, settings, run.seed)
        self._updater: Learner | SplitLearner = self.learner
        self.teacher: Policy | None = None  # plays the first demonstration_steps
        self._behaviour = EpsilonGreedy(self.learner, self._explorer, 1.0)
        self._tails = np.zeros(0, np.int64)
        self._losses: list[float] = []
        self._latest: tuple[np.ndarray, Observation] | None = None  # Q values, and what they were of

    @cached_property
    def memory(self) -> ReplayBuffer:
        return ReplayBuffer(self.spec, self.settings)

    @property
    def _present_teacher(self) -> Policy | None:
        return self.teacher if self.steps < self.settings.demonstration_steps else None

    def prepare(self, map_name: str, resumed_settings: Mapping[str, Any]) -> None:
        """Takes the map's script as its teacher, if there are demonstrations still to see."""
        if self.steps >= self.settings.demonstration_steps:
            return
        # The memory would take the DQN's own earlier steps for demonstrations too.
        if self.steps > (shown := resumed_settings.get("demonstration_steps", 0)):
            raise UserError(
                f"Demonstrations are a run's first steps, and this run is past its {shown:,}. "
                f"Resume with --demonstration_steps={shown}, or start a new run with --init_from."
            )
        try:
            self.teacher = scripted_policy(map_name, self.spec, self.run.num_envs, self.run.seed)
        except UserError as error:
            raise UserError(f"{error} {WITHOUT_DEMONSTRATIONS}") from None

    def split_over(self, devices: Sequence[str]) -> None:
        self._updater = SplitLearner(self.learner, self.spec, self.settings.batch_size, devices)

    def begin(self, observation: Observation) -> None:
        self._tails = self.memory.start(observation)

    def act(self, observation: Observation, first: np.ndarray) -> Decision:
        self._behaviour.epsilon = self.epsilon
        decision = self._behaviour.act(observation, first)
        assert decision.values is not None
        self._latest = decision.values, observation
        if teacher := self._present_teacher:
            return Decision(teacher.act(observation, first).actions, decision.values)
        return decision

    def learn(self, observation: Observation, decision: Decision, step: Step) -> None:
        if self._present_teacher:
            self.memory.mark_demonstrated()
        self._tails = self.memory.add(self._tails, decision.actions, step)
        self.catch_up(len(decision.actions))

    def catch_up(self, new_steps: int) -> None:
        """Counts steps that have entered the memory, and makes the updates that they call for."""
        self.count_steps(new_steps)
        updates = self._take_due_updates()
        for _ in range(updates if self.memory.can_sample else 0):
            self._update()

    def _update(self) -> None:
        settings, progress = self.settings, self.progress
        importance = settings.importance_exponent + progress * (1 - settings.importance_exponent)
        rows, batch = self.memory.sample(settings.batch_size, importance, self._rng)
        if settings.mirror != "none":
            batch = mirrored(batch, self._codec, settings.mirror)
        rate = settings.learning_rate * self._decayed(settings.final_rate_share)
        loss, errors = self._updater.update(batch, rate)
        if not math.isfinite(loss):
            raise DivergedError
        self.memory.set_errors(rows, errors)
        self._losses.append(loss)
        self.updates += 1
        if settings.target_update and self.updates % settings.target_update == 0:
            self.learner.sync_target()

    def metrics(self) -> Metrics:
        metrics: Metrics = {"epsilon": self.epsilon, "updates": self.updates}
        if self._losses:
            metrics["loss"] = float(np.mean(self._losses))
            self._losses.clear()
        return metrics | self.q_metrics()

    def q_metrics(self) -> Metrics:
        """Of the latest `act`."""
        return q_figures(self._codec, *self._latest) if self._latest else {}

    def policy(self, num_envs: int, epsilon: float, seed: int) -> Policy:
        return EpsilonGreedy(self.learner, self._test_explorer(seed), epsilon)

    def policy_state(self) -> Arrays:
        return pack("network", self.learner.online.variables)

    def load_policy_state(self, arrays: Arrays) -> None:
        unpack("network", self.learner.online.variables, arrays)
        self.learner.sync_target()

    def training_state(self) -> tuple[dict[str, Any], Arrays]:
        return self._counters(), pack("target", self.learner.target.variables) | pack(
            "optimizer", self.learner.optimizer.variables
        )

    def load_training_state(self, values: dict[str, Any], arrays: Arrays) -> None:
        if self.settings.target_update:
            unpack("target", self.learner.target.variables, arrays)
        unpack("optimizer", self.learner.optimizer.variables, arrays)
        self._load_counters(values)

    def memory_bytes(self) -> int:
        return memory_bytes(self.spec, self.settings.mem_size)

    def memory_state(self) -> Arrays:
        return self.memory.state()

    def load_memory_state(self, arrays: Arrays) -> None:
        self.memory.load(arrays)
