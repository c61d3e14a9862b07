"""Draws rows in proportion to their priority."""

import numpy as np

# A wide tree is shallow, so a whole batch descends it in a few NumPy calls.
_FAN_OUT = 32


class SumTree:
    def __init__(self, size: int) -> None:
        self._levels: list[np.ndarray] = []  # leaves first
        while not self._levels or size > 1:
            size = -(-size // _FAN_OUT)
            self._levels.append(np.zeros(size * _FAN_OUT))

    @property
    def priorities(self) -> np.ndarray:
        return self._levels[0]

    @property
    def total(self) -> float:
        return float(self._levels[-1].sum())

    def set(self, rows: np.ndarray, priorities: np.ndarray | float) -> None:
        self._levels[0][rows] = priorities
        # Sums are made anew, not adjusted, so rounding errors never build up.
        for children, parents in zip(self._levels, self._levels[1:], strict=False):
            rows = np.unique(rows // _FAN_OUT)
            parents[rows] = children.reshape(-1, _FAN_OUT)[rows].sum(axis=1)

    def sample(self, count: int, rng: np.random.Generator) -> np.ndarray:
        """Never a row of priority 0. The total must be above 0."""
        rows = np.zeros(count, np.int64)
        for level in reversed(self._levels):
            running = level.reshape(-1, _FAN_OUT)[rows].cumsum(axis=1)
            drawn = (1 - rng.random(count)) * running[:, -1]
            rows = rows * _FAN_OUT + (running < drawn[:, None]).sum(axis=1)
        return rows
