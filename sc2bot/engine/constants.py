"""The figures of the engine that no map sets, and the ranges that the evidence leaves open."""

import functools
from collections.abc import Mapping

import numpy as np

from sc2bot.engine.maps import common_file
from sc2bot.engine.state import CONSTANTS


def best_values(overrides: Mapping[str, float]) -> dict[str, float]:
    if unknown := sorted(set(overrides) - set(CONSTANTS)):
        raise KeyError(f"Unknown constants: {unknown}")
    table = common_file("constants").data
    values = {name: table[name]["value"] if name in ranges() else table[name] for name in CONSTANTS}
    return values | dict(overrides)


@functools.cache
def ranges() -> dict[str, tuple[float, float]]:
    table = common_file("constants").data
    return {name: tuple(entry["range"]) for name, entry in table.items() if isinstance(entry, dict)}


def draw_values(random: np.random.Generator) -> dict[str, float]:
    """Uniform in each range. One that is written in whole numbers gives a whole number."""
    values = {}
    for (name, (low, high)), share in zip(ranges().items(), random.random(len(ranges())), strict=True):
        is_whole = isinstance(low + high, int)
        values[name] = low + (int(share * (high + 1 - low)) if is_whole else share * (high - low))
    return values
