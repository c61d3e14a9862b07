"""Turns the agent's values for each click into heat maps small enough to keep."""

import zlib

import numpy as np

BYTES_PER_STEP = 2800
_COARSE_BITS = 0b111
_SAMPLE_STEPS = 48


def finite(values: np.ndarray) -> np.ndarray:
    """Replaces NaN and infinity, as from a diverged network, with the lowest finite value."""
    good = np.isfinite(values)
    return values if good.all() else np.where(good, values, values[good].min() if good.any() else 0)


def quantise(values: np.ndarray, allowed: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Convert values [S, H, W] to uint8 levels [S, H, W] and their ranges [S, 2].

    A cell that is not allowed is 0, the lowest value 1, and only the highest 255. A flat map is all 1.
    """
    levels, ranges = np.zeros(values.shape, np.uint8), np.zeros((len(values), 2))
    for index in np.flatnonzero(allowed.any(axis=(1, 2))):
        cells = finite(values[index][allowed[index]]).astype(np.float64)
        ranges[index] = low, high = cells.min(), cells.max()
        below = np.minimum(1 + (cells - low) / max(high - low, 1e-300) * 254, 254)
        levels[index][allowed[index]] = np.where((cells == high) & (high > low), 255, below)
    return levels, ranges


def shrink(heat: np.ndarray) -> tuple[np.ndarray, int]:
    """Coarsens heat maps [T, S, H, W] to fit BYTES_PER_STEP, and returns them with the pooling factor.

    Levels 0, 1 and 255 are kept exactly.
    """
    sample = heat[:: max(1, len(heat) // _SAMPLE_STEPS)]
    for pool in range(1, max(heat.shape[2:]) + 1):
        for coarse in (False, True):
            if len(zlib.compress(_reduce(sample, pool, coarse).tobytes(), 1)) <= BYTES_PER_STEP * len(sample):
                return _reduce(heat, pool, coarse), pool
    return heat, 1


def _reduce(heat: np.ndarray, pool: int, coarse: bool) -> np.ndarray:
    if pool > 1:
        for axis in (2, 3):
            heat = np.maximum.reduceat(heat, np.arange(0, heat.shape[axis], pool), axis=axis)
    return np.where(heat % 255 == 0, heat, heat & ~np.uint8(_COARSE_BITS) | 1) if coarse else heat
