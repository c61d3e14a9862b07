"""Running statistics, which standardise observations and scale rewards."""

import threading

import numpy as np

from sc2bot.agents.base import Arrays
from sc2bot.errors import UserError

LIMIT = 10.0  # standardised values are clipped to this many standard deviations


class RunningMoments:
    """Mean and variance, merged batch by batch (Chan et al. 1979). Threads may share one."""

    def __init__(self, name: str, shape: tuple[int, ...] = ()) -> None:
        self._name = name
        self._lock = threading.Lock()
        # The tiny count stands for a prior of mean 0 and variance 1, which the first batch outweighs.
        self.count, self.mean, self.variance = np.array(1e-4), np.zeros(shape), np.ones(shape)

    @property
    def deviation(self) -> np.ndarray:
        return np.sqrt(self.variance + 1e-8)

    def add(self, batch: np.ndarray) -> None:
        size = len(batch)
        mean = batch.sum(0, np.float64) / size
        squares = np.square(batch - mean).sum(0)
        with self._lock:
            total, shift = self.count + size, mean - self.mean
            self.variance = (self.count * (self.variance + shift**2 * size / total) + squares) / total
            self.mean = self.mean + shift * size / total
            self.count = total

    def scaled(self, values: np.ndarray) -> np.ndarray:
        return (values / self.deviation).clip(-LIMIT, LIMIT).astype(np.float32)

    def standardized(self, values: np.ndarray) -> np.ndarray:
        return self.scaled(values - self.mean)

    def state(self) -> Arrays:
        return {
            f"{self._name}/{key}": np.asarray(getattr(self, key)) for key in ("count", "mean", "variance")
        }

    def load(self, arrays: Arrays) -> None:
        own = self.state()
        if any(key not in arrays or arrays[key].shape != own[key].shape for key in own):
            raise UserError(
                f"The checkpoint has no statistics of the {self._name} that fit these settings. "
                "Leave out the flags that change them, or train in another --save_dir."
            )
        self.count, self.mean, self.variance = (arrays[key].astype(np.float64) for key in own)


class RewardScaler:
    """Divides the rewards of one batch of games by the standard deviation of their discounted sum."""

    def __init__(self, moments: RunningMoments, gamma: float, floored: bool = False) -> None:
        self._moments, self._gamma, self._floored = moments, gamma, floored
        self._sums: np.ndarray | float = 0.0

    def __call__(self, rewards: np.ndarray, ended: np.ndarray, broken: np.ndarray) -> np.ndarray:
        self.track(rewards, ended, broken)
        scaled = self._moments.scaled(rewards)
        return np.maximum(scaled, -1) if self._floored else scaled

    def track(self, rewards: np.ndarray, ended: np.ndarray, broken: np.ndarray) -> None:
        """Add the discounted sums to the running statistics. All arguments are [T, N]."""
        sums = np.empty(rewards.shape)
        for t, reward in enumerate(rewards):
            sums[t] = self._gamma * self._sums + reward
            self._sums = np.where(ended[t], 0, sums[t])
        if not broken.all():
            self._moments.add(sums[~broken])
