"""The soft DQN's replay memory: the latest transitions, each with the target that was worked out for it."""

import math

import numpy as np

from sc2bot.agents.base import Arrays
from sc2bot.envs.task import ArraySpec, TaskSpec


def columns(spec: TaskSpec) -> dict[str, ArraySpec]:
    number = ArraySpec((), np.dtype(np.float32))
    stored = {"action": ArraySpec((), np.dtype(np.int32)), "log_probability": number, "target": number}
    return spec.observations | stored


def buffer_bytes(spec: TaskSpec, rows: int) -> int:
    return rows * sum(math.prod(shape) * dtype.itemsize for shape, dtype in columns(spec).values())


class TargetBuffer:
    def __init__(self, spec: TaskSpec, capacity: int) -> None:
        self.arrays = {
            name: np.zeros((capacity, *shape), dtype) for name, (shape, dtype) in columns(spec).items()
        }
        self._capacity, self._added = capacity, 0

    def __len__(self) -> int:
        return min(self._added, self._capacity)

    def add(self, rows: Arrays) -> None:
        count = min(len(rows["target"]), self._capacity)
        places = (self._added + np.arange(count)) % self._capacity
        for name, array in self.arrays.items():
            array[places] = rows[name][len(rows[name]) - count :]
        self._added += count

    def sample(self, count: int, rng: np.random.Generator) -> np.ndarray:
        return rng.integers(len(self), size=count)

    def state(self) -> Arrays:
        """Oldest first."""
        order = np.arange(self._added - len(self), self._added) % self._capacity
        return {name: array[order] for name, array in self.arrays.items()}
