"""Returns and advantages, as pure functions. T is time and N the parallel games."""

import numpy as np


def reward_to_go(rewards: np.ndarray, gamma: float) -> np.ndarray:
    """Return the discounted sum of one episode's rewards [T] from each step on, as [T]."""
    return _sum_backwards(rewards, np.full(rewards.shape, gamma))


def advantages(
    rewards: np.ndarray,
    values: np.ndarray,
    next_values: np.ndarray,
    terminated: np.ndarray,
    truncated: np.ndarray,
    broken: np.ndarray,
    gamma: float,
    gae_lambda: float,
) -> np.ndarray:
    """Generalised advantage estimates (Schulman et al. 2016, equation 16). All arrays are [T, N].

    `next_values` are the values of the observations that the actions led to, before any reset. A broken
    step (the game crashed) has advantage 0, so the step before it bootstraps from its own next value.
    """
    shapes = {each.shape for each in (rewards, values, next_values, terminated, truncated, broken)}
    assert len(shapes) == 1, shapes
    errors = np.where(broken, 0, rewards + gamma * np.where(terminated, 0, next_values) - values)
    return _sum_backwards(errors, gamma * gae_lambda * ~(terminated | truncated | broken))


def standardized(values: np.ndarray, mask: np.ndarray | None = None) -> np.ndarray:
    """Shift and scale `values` so that the entries in `mask` (default: all) have mean 0 and deviation 1."""
    sample = values if mask is None else values[mask]
    return (values - sample.mean()) / (sample.std() + 1e-8) if sample.size else values


def explained_variance(values: np.ndarray, returns: np.ndarray) -> float:
    """1 if the values predict the returns exactly, and 0 if they do no better than a constant."""
    spread = returns.var() if returns.size else 0
    return float(1 - (returns - values).var() / spread) if spread else 0.0


def _sum_backwards(terms: np.ndarray, discounts: np.ndarray) -> np.ndarray:
    sums = terms.astype(np.float64)
    for t in range(len(sums) - 2, -1, -1):
        sums[t] += discounts[t] * sums[t + 1]
    return sums.astype(np.float32)
