"""The soft DQN's replay memory: the latest transitions, each with the target that was worked out for it."""

import math

import numpy as np

from sc2bot.agents.base import Arrays
from sc2bot.envs.task import ArraySpec, TaskSpec


def columns(spec: TaskSpec) -> dict[str, ArraySpec]:
    number = ArraySpec((), np.dtype(np.float32))
    numbers = dict.fromkeys(("preference", "target", "advantage"), number)
    return spec.observations | {"action": ArraySpec((), np.dtype(np.int32))} | numbers


def buffer_bytes(spec: TaskSpec, rows: int) -> int:
    return rows * sum(math.prod(shape) * dtype.itemsize for shape, dtype in columns(spec).values())


class TargetBuffer:
    def __init__(self, spec: TaskSpec, capacity: int) -> None:
        self.arrays = {
            name: np.zeros((capacity, *shape), dtype) for name, (shape, dtype) in columns(spec).items()
        }
        self._capacity, self._added = capacity, 0
        self._unused = np.zeros(0, np.int64)  # the places of the latest rows, until they are sampled

    def __len__(self) -> int:
        return min(self._added, self._capacity)

    def add(self, rows: Arrays) -> None:
        count = min(len(rows["target"]), self._capacity)
        places = (self._added + np.arange(count)) % self._capacity
        for name, array in self.arrays.items():
            array[places] = rows[name][len(rows[name]) - count :]
        self._added, self._unused = self._added + count, places

    def sample(self, count: int, rng: np.random.Generator) -> np.ndarray:
        """The latest rows first, each once: uniform draws would never use a third of them."""
        unused = rng.permutation(self._unused)
        latest, self._unused = unused[:count], unused[count:]
        return np.concatenate([latest, rng.integers(len(self), size=count - len(latest))])

    def state(self) -> Arrays:
        """Oldest first."""
        order = np.arange(self._added - len(self), self._added) % self._capacity
        return {name: array[order] for name, array in self.arrays.items()}
