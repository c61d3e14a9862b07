"""Gathers n steps of every game, and lays them out for an update."""

import numpy as np

from sc2bot.agents.base import Arrays
from sc2bot.agents.normalizers import RewardScaler, RunningMoments
from sc2bot.agents.policy_gradient.acting import ActingPolicy
from sc2bot.agents.returns import advantages
from sc2bot.envs.task import Step
from sc2bot.settings.policy_gradient import CriticSettings


class Collector:
    def __init__(
        self, policy: ActingPolicy, settings: CriticSettings, returns: RunningMoments, sees_clock: bool
    ) -> None:
        self.policy, self._settings, self._sees_clock = policy, settings, sees_clock
        self._scaler = RewardScaler(returns, settings.gamma, settings.reward_transform == "floored")
        self._rows: list[Arrays] = []
        self._final_values: dict[int, np.ndarray] = {}

    def add(self, actions: np.ndarray, step: Step) -> Arrays | None:
        """Record the result of the latest actions. Every n steps, return the rollout as [T, N, ...]."""
        inputs, parameters, value, _ = self.policy.latest
        terminal = step.is_terminal(self._sees_clock)
        self._rows.append(
            inputs
            | {"action": actions, "parameters": parameters, "value": value, "reward": step.reward}
            | {"terminated": terminal, "truncated": step.truncated, "broken": step.broken}
        )
        is_full = len(self._rows) == self._settings.n_step
        # On other steps, the next value comes from the next row or is not needed.
        if is_full or (step.truncated & ~terminal).any():
            self._final_values[len(self._rows) - 1] = self.policy.value_of(step.next_observation)
        return self._finish() if is_full else None

    def _finish(self) -> Arrays:
        settings, rollout = self._settings, stacked(self._rows)
        reward, terminated, truncated, broken = map(
            rollout.pop, ("reward", "terminated", "truncated", "broken")
        )
        if settings.reward_transform != "none":
            reward = self._scaler(reward, terminated | truncated, broken)
        value = rollout["value"]
        next_values = np.roll(value, -1, 0)
        for t, values in self._final_values.items():
            next_values[t] = values
        self._rows, self._final_values = [], {}
        advantage = advantages(
            reward, value, next_values, terminated, truncated, broken, settings.gamma, settings.gae_lambda
        )
        return rollout | {"advantage": advantage, "return": value + advantage, "mask": ~broken}


def stacked(rows: list[Arrays]) -> Arrays:
    return {name: np.array([row[name] for row in rows]) for name in rows[0]}


def flattened(rollout: Arrays) -> Arrays:
    """[T, N, ...] to [T * N, ...]."""
    return {name: each.reshape(-1, *each.shape[2:]) for name, each in rollout.items()}


def padded(batch: Arrays, multiple: int) -> Arrays:
    """Pad the first axis with zeros to a multiple of `multiple`. `mask` is False on the padding."""
    missing = -len(batch["mask"]) % multiple
    if not missing:
        return batch
    return {
        name: np.concatenate([each, np.zeros((missing, *each.shape[1:]), each.dtype)])
        for name, each in batch.items()
    }


def sequences(rollout: Arrays, length: int) -> Arrays:
    """Cut each game's steps into sequences: [T, N, ...] to [S, length, ...]. Only first states are kept."""
    cut = {
        name: each.swapaxes(0, 1).reshape(-1, length, *each.shape[2:])
        for name, each in padded(rollout, length).items()
    }
    if "state" in cut:
        cut["state"] = cut["state"][:, :1]
    return cut
