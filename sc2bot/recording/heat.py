"""Turns the agent's values for each click into heat maps small enough to keep."""

import zlib

import numpy as np

BYTES_PER_STEP = 2800
_COARSE_BITS = 0b111
_SAMPLE_STEPS = 48


def finite(values: np.ndarray) -> np.ndarray:
    """A masked or diverged value counts as the lowest."""
    good = np.isfinite(values)
    return values if good.all() else np.where(good, values, values[good].min() if good.any() else 0)


def quantise(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """[S, H, W] to uint8 [S, H, W] and its ranges [S, 2]. Only a map's highest is 255; a flat map is 0."""
    values = finite(values).astype(np.float64)
    low, high = (extreme(values, axis=(1, 2), keepdims=True) for extreme in (np.min, np.max))
    below = np.minimum((values - low) / np.maximum(high - low, 1e-300) * 255, 254)
    heat = np.where((values == high) & (high > low), 255, below).astype(np.uint8)
    return heat, np.stack([low[:, 0, 0], high[:, 0, 0]], axis=1)


def shrink(heat: np.ndarray) -> tuple[np.ndarray, int]:
    """[T, S, H, W] within the budget, and how many cells a side were merged. The highest always stays 255."""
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
    return np.where(heat == 255, heat, heat & ~np.uint8(_COARSE_BITS)) if coarse else heat
