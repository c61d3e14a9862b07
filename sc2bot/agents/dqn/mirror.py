"""Mirror images of transitions: more to learn from, on a map that looks the same both ways."""

import numpy as np

from sc2bot.agents.dqn.replay_buffer import Batch
from sc2bot.envs.minigame.actions import ActionCodec
from sc2bot.envs.task import Observation


def mirrored(batch: Batch, codec: ActionCodec, axes: str) -> Batch:
    """Flips half of a batch, whose order is random, along each of `axes`. Its images change in place."""
    count = len(batch.action)
    slot, y, x = codec.split(batch.action)
    if "x" in axes:
        part = slice(0, count // 2)
        x[part] = codec.width - 1 - x[part]
        _flip(batch.observation, part, 2)
        _flip(batch.next_observation, part, 2)
    if "y" in axes:
        part = slice(count // 4, count // 4 + count // 2)
        y[part] = codec.height - 1 - y[part]
        _flip(batch.observation, part, 1)
        _flip(batch.next_observation, part, 1)
    return batch._replace(action=codec.join(slot, y, x).astype(np.int32))


def _flip(observation: Observation, part: slice, axis: int) -> None:
    for name in observation.keys() & {"screen", "minimap"}:
        images = observation[name][part]
        images[:] = images.take(np.arange(images.shape[axis])[::-1], axis=axis)
