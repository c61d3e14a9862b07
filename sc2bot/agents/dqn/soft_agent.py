"""The default DQN: soft Q values (Haarnoja et al. 2017), learned from a replay memory.

Q = V + temperature x preference, the log of a softmax of the advantages. Training samples that softmax,
which grows sharper over a run, and a test takes the best Q. V is fitted to n-step returns. The advantages
follow lambda-returns with a clipped step, much as PPO's policy does. On a map, an action here is one of the
observation's "choices": see `on_choices`.
"""

import math
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from sc2bot.agents.base import Arrays, DivergedError, Metrics, pack, unpack
from sc2bot.agents.dqn.base import BaseDqn
from sc2bot.agents.dqn.exploration import Explorer, HeldNoise, q_figures
from sc2bot.agents.dqn.soft_learner import ACTING_SHARD, Evaluation, SoftLearner
from sc2bot.agents.dqn.target_buffer import TargetBuffer, buffer_bytes
from sc2bot.agents.normalizers import RewardScaler, RunningMoments
from sc2bot.agents.policy import Decision, Policy
from sc2bot.agents.returns import advantages
from sc2bot.cores import even_parts
from sc2bot.envs.task import Observation, Step, TaskSpec
from sc2bot.errors import UserError
from sc2bot.settings.dqn import DqnSettings
from sc2bot.settings.run import RunSettings

_SMALLEST_SCALE = 0.1  # or the first rewards of a sparse task would be enormous
_SMALLEST_TD_STD = 1e-3
_MOMENT_STEPS = 256  # the TD errors' mean and deviation are those of at least so many

# n_step steps of N games. Each array is [T, N, ...]: the observations, and what `learn` adds to them.
Rollout = Arrays


class SoftDqn(BaseDqn):
    staggers_episodes = True

    def __init__(self, spec: TaskSpec, settings: DqnSettings, run: RunSettings) -> None:
        super().__init__(spec, settings, run)
        self.learner = SoftLearner(spec, settings, run.seed)
        self._noise = HeldNoise(settings.noise_hold, self._rng)
        self._returns = RunningMoments("returns")
        self._scalers: dict[int, RewardScaler] = defaultdict(
            lambda: RewardScaler(self._returns, settings.gamma)
        )
        # Values are learned as (value - centre) / scale. `td_std` is the TD errors' deviation in those units.
        self.centre, self.scale, self.td_std = 0.0, 1.0, 1.0
        self.temperature, self._td_mean = settings.temperature, 0.0
        self._rows: list[Arrays] = []
        self._cut_off: list[Observation] = []
        self._latest: tuple[Evaluation, Observation] | None = None
        self._figures: list[Arrays] = []

    @cached_property
    def memory(self) -> TargetBuffer:
        return TargetBuffer(self.spec, self.settings.mem_size)

    def begin(self, observation: Observation) -> None:
        self._rows, self._cut_off = [], []

    def act(self, observation: Observation, first: np.ndarray) -> Decision:
        evaluation = self.learner.evaluate(observation)
        self._latest = evaluation, observation
        sampled = self._noise.sample(evaluation.log_probabilities)
        actions, explored = self._explorer.choose(sampled, observation, first, self.epsilon)
        return Decision(actions, self.q_values(evaluation), explored)

    def learn(self, observation: Observation, decision: Decision, step: Step) -> None:
        self.count_steps(len(decision.actions))
        if rollout := self.collect(observation, decision, step, flush=self.steps >= self.run.number_steps):
            self.learn_from(rollout)

    def collect(
        self, observation: Observation, decision: Decision, step: Step, flush: bool
    ) -> Rollout | None:
        """Notes a step. Gives a rollout after every n_step."""
        assert self._latest is not None and decision.explored is not None
        _, preferences, value, mean_preference = self._latest[0]
        self._rows.append(
            observation
            | {name: getattr(step, name) for name in ("reward", "terminated", "truncated", "broken")}
            | {"action": decision.actions, "explored": decision.explored, "value": value}
            | {"preference": preferences[np.arange(len(value)), decision.actions]}
            | {"mean_preference": mean_preference}
        )
        # A time-out is not the game's end, so the state that it cut off still has a value.
        self._cut_off.append({name: each[step.truncated] for name, each in step.next_observation.items()})
        if len(self._rows) < self.settings.n_step and not flush:
            return None
        rollout = _joined(np.stack, self._rows)
        following = self.learner.evaluate(step.observation).value
        rollout["next_value"] = np.concatenate([rollout["value"][1:], following[None]])
        rollout["next_value"][rollout["truncated"]] = self._values_of(_joined(np.concatenate, self._cut_off))
        self._rows, self._cut_off = [], []
        return rollout

    def learn_from(self, rollout: Rollout, sender: int = 0) -> None:
        """Stores a rollout with its targets, and makes one update for each learn_freq steps."""
        settings, real = self.settings, ~rollout["broken"]
        if not real.any():
            return
        rollout["target"], rollout["advantage"] = self._targets(rollout, self._scalers[sender])
        steps, count = {name: rollout[name][real] for name in self.memory.arrays}, int(real.sum())
        updates = self._take_due_updates()
        # A rollout that the memory cannot hold goes through it in parts.
        parts = -(-count // settings.mem_size)
        for part, its_updates in zip(even_parts(count, parts), even_parts(updates, parts), strict=True):
            self.memory.add({name: each[part] for name, each in steps.items()})
            for _ in range(updates)[its_updates]:
                self._update()
        # Only now, or the updates would take the sharper softmax for a change of their own.
        self.learner.sharpness = settings.final_sharpness**self.progress

    def _update(self) -> None:
        rows = self.memory.sample(self.settings.batch_size, self._rng)
        rate = self.settings.learning_rate * self._decayed(self.settings.final_rate_share)
        self._figures.append(
            self.learner.update(self.memory.arrays, rows, self.temperature, self.td_std, rate)
        )
        if not math.isfinite(self._figures[-1]["loss"]):
            raise DivergedError
        self.updates += 1

    def _targets(self, rollout: Rollout, scaler: RewardScaler) -> tuple[np.ndarray, np.ndarray]:
        """The n-step return, and the lambda-return's centred lead over the value. Both are [T, N].

        As in Watkins's rule, a random action cuts the trace.
        """
        settings, terminated, broken = self.settings, rollout["terminated"], rollout["broken"]
        scaler.track(rollout["reward"], terminated | rollout["truncated"], broken)
        self.centre = float(self._returns.mean)
        self.scale = max(math.sqrt(self._returns.variance), _SMALLEST_SCALE)
        self.temperature = (
            settings.temperature * self._decayed(settings.final_temperature_share) * self.td_std
        )
        q = rollout["value"] + self.temperature * rollout["preference"]
        cut = rollout["truncated"] | np.roll(rollout["explored"], -1, axis=0)
        rewards = (rollout["reward"] - self.centre * (1 - settings.gamma * ~terminated)) / self.scale
        # Cancels the soft value's entropy bonus, which would pay an agent just for staying alive.
        rewards += self.temperature * rollout["mean_preference"]
        target, lambda_return = (
            q + advantages(rewards, q, rollout["next_value"], terminated, cut, broken, settings.gamma, decay)
            for decay in (1.0, settings.td_lambda)
        )
        errors = (lambda_return - q)[~broken]
        weight = min(len(errors) / _MOMENT_STEPS, 1)
        self._td_mean += weight * (float(errors.mean()) - self._td_mean)
        variance = (1 - weight) * self.td_std**2 + weight * float(np.mean((errors - self._td_mean) ** 2))
        self.td_std = max(math.sqrt(variance), _SMALLEST_TD_STD)
        return target, lambda_return - rollout["value"] - self._td_mean

    def _values_of(self, observation: Observation) -> np.ndarray:
        """Padded to a size that acting has compiled already."""
        count, size = len(observation["available"]), min(self.run.num_envs, ACTING_SHARD)
        rows = np.resize(np.arange(count), -(-count // size) * size).reshape(-1, size)
        values = [
            self.learner.evaluate({name: x[part] for name, x in observation.items()}).value for part in rows
        ]
        return np.ravel(values)[:count]

    def q_values(self, evaluation: Evaluation) -> np.ndarray:
        """In the rewards' own units."""
        return self.centre + self.scale * (
            evaluation.value[:, None] + self.temperature * evaluation.preferences
        )

    def policy(self, num_envs: int, epsilon: float, seed: int) -> Policy:
        return _Greedy(self, self._test_explorer(seed), epsilon)

    def metrics(self) -> Metrics:
        metrics: Metrics = {"epsilon": self.epsilon, "updates": self.updates}
        if self._figures:
            metrics |= {name: float(each.mean()) for name, each in _joined(np.stack, self._figures).items()}
            self._figures.clear()
        return metrics | {"temperature": self.scale * self.temperature} | self.q_metrics()

    def q_metrics(self) -> Metrics:
        if self._latest is None:
            return {}
        return q_figures(self._codec, self.q_values(self._latest[0]), self._latest[1])

    def split_over(self, devices: Sequence[str]) -> None:
        if self.settings.batch_size < len(devices):
            raise UserError(
                f"batch_size ({self.settings.batch_size}) must be at least --devices ({len(devices)})."
            )
        self.learner.devices = devices

    def policy_state(self) -> Arrays:
        scales = np.array([self.centre, self.scale, self.td_std, self.temperature, self.learner.sharpness])
        return pack("network", self.learner.variables) | {"scales": scales} | self._returns.state()

    def load_policy_state(self, arrays: Arrays) -> None:
        unpack("network", self.learner.variables, arrays)
        self.learner.adopt_variables()
        self._returns.load(arrays)
        scales = arrays["scales"].tolist()
        self.centre, self.scale, self.td_std, self.temperature, self.learner.sharpness = scales

    def training_state(self) -> tuple[dict[str, Any], Arrays]:
        return self._counters(), pack("optimizer", self.learner.optimizer.variables)

    def load_training_state(self, values: dict[str, Any], arrays: Arrays) -> None:
        unpack("optimizer", self.learner.optimizer.variables, arrays)
        self._load_counters(values)

    def memory_bytes(self) -> int:
        # A rollout is held as rows, stacked, and as it enters the memory.
        return buffer_bytes(self.spec, self.settings.mem_size + 3 * self.settings.n_step * self.run.num_envs)

    def memory_state(self) -> Arrays:
        return self.memory.state()

    def load_memory_state(self, arrays: Arrays) -> None:
        self.memory.add(arrays)


class _Greedy:
    def __init__(self, agent: SoftDqn, explorer: Explorer, epsilon: float) -> None:
        self._agent, self._explorer, self._epsilon = agent, explorer, epsilon

    def act(self, observation: Observation, first: np.ndarray) -> Decision:
        evaluation = self._agent.learner.evaluate(observation)
        best = evaluation.preferences.argmax(1)
        actions, explored = self._explorer.choose(best, observation, first, self._epsilon)
        return Decision(actions, self._agent.q_values(evaluation), explored)


def _joined(join: Any, rows: Sequence[Arrays]) -> Arrays:
    return {name: join([row[name] for row in rows]) for name in rows[0]}
