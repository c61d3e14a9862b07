"""Moves a policy's weights to the same network on another map, by what each weight stands for."""

from collections.abc import Mapping

import numpy as np

from sc2bot.agents.base import Arrays
from sc2bot.errors import UserError
from sc2bot.networks.weight_labels import WeightLabels

# A function that is new to the policy starts out unlikely, so that the learned behaviour still plays.
_NEW_FUNCTION_BIAS = -2.0


def transferred(
    stored: Arrays, stored_labels: WeightLabels, fresh: Arrays, fresh_labels: WeightLabels
) -> Arrays:
    """Return arrays shaped like `fresh`, filled from `stored`. New inputs and outputs get weights of 0.

    A layer that was not stored, such as a minimap's, keeps its initial weights. It feeds only new inputs.
    """
    arrays = {name: stored.get(name, each) for name, each in fresh.items()}
    for name in fresh_labels.keys() & stored_labels.keys():
        if not _fits(stored.get(name), stored_labels[name], fresh_labels[name]):
            raise UserError(f"The checkpoint's {name} does not fit its labels.")
        is_function_bias = name.endswith("other_head/bias")
        fill = float(stored[name].min()) + _NEW_FUNCTION_BIAS if is_function_bias else 0.0
        arrays[name] = _relabelled(stored[name], stored_labels[name], fresh_labels[name], fill)
    return arrays


def fresh_return_statistics(fresh: Arrays) -> Arrays:
    """Another task's statistics, from millions of steps, would set the scale of this task's rewards."""
    return {name: each for name, each in fresh.items() if name.startswith("returns/")}


def _fits(weight: np.ndarray | None, before: Mapping[int, list[str]], after: Mapping[int, list[str]]) -> bool:
    if weight is None or before.keys() != after.keys():
        return False
    return all(weight.shape[axis : axis + 1] == (len(labels),) for axis, labels in before.items())


def _relabelled(
    weight: np.ndarray, before: Mapping[int, list[str]], after: Mapping[int, list[str]], fill: float
) -> np.ndarray:
    for axis, labels in after.items():
        place_of = {label: place for place, label in enumerate(before[axis])}
        padding = [(0, int(each == axis)) for each in range(weight.ndim)]
        padded = np.pad(weight, padding, constant_values=fill)  # the extra last entry fills new labels
        weight = padded.take([place_of.get(label, -1) for label in labels], axis)
    return weight
