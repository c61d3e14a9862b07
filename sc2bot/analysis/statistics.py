"""Estimates over seeds, as in Agarwal et al. 2021, arXiv 2108.13264. Seeds are along the first axis."""

from collections.abc import Callable

import numpy as np

RESAMPLES = 2000
CONFIDENCE = 0.95


def mean(values: np.ndarray) -> np.ndarray:
    return values.mean(axis=0)


def interquartile_mean(values: np.ndarray) -> np.ndarray:
    """Without the lowest and the highest quarter, rounded down."""
    cut = len(values) // 4
    return np.sort(values, axis=0)[cut : len(values) - cut].mean(axis=0)


def bootstrap_interval(values: np.ndarray, statistic: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
    """The low and high ends of the percentile interval. The same values give the same interval."""
    draws = np.random.default_rng(0).integers(len(values), size=(len(values), RESAMPLES))
    tail = (1 - CONFIDENCE) / 2
    return np.quantile(statistic(np.sort(values, axis=0)[draws]), [tail, 1 - tail], axis=0)
