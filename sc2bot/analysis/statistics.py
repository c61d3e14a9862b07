"""Estimates over seeds, as in Agarwal et al. 2021, arXiv 2108.13264. Seeds are along the first axis."""

from collections.abc import Callable

import numpy as np
import scipy.stats

RESAMPLES = 2000


def interquartile_mean(values: np.ndarray, axis: int = 0) -> np.ndarray:
    """Return the mean without the lowest and the highest quarter of the values, rounded down."""
    return scipy.stats.trim_mean(values, 0.25, axis=axis)


def bootstrap_interval(values: np.ndarray, statistic: Callable[..., np.ndarray]) -> np.ndarray:
    """The ends of the 95% percentile interval. The same values, in any order, give the same interval."""
    sample = np.sort(values, axis=0)
    result = scipy.stats.bootstrap([sample], statistic, n_resamples=RESAMPLES, method="percentile", rng=0)
    return np.array(result.confidence_interval)
