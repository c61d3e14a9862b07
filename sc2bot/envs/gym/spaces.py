"""How a Gymnasium task's spaces become the arrays that agents take and give."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from gymnasium import spaces

from sc2bot.envs.minigame.actions import ActionCodec
from sc2bot.envs.task import ArraySpec
from sc2bot.errors import UserError

MAX_VECTOR_SIZE = 100_000
MAX_ACTIONS = 100_000
_MAX_LEADING_CHANNELS = 4


class ObservationFormat(NamedTuple):
    key: str
    spec: ArraySpec
    batch: Callable[[list[Any]], np.ndarray]  # one observation an environment, to a fresh array


class ActionFormat(NamedTuple):
    codec: ActionCodec | None
    bounds: tuple[np.ndarray, np.ndarray] | None
    unbatch: Callable[[np.ndarray, int], Any]  # a batch and its size, to one action an environment


def observation_format(env_id: str, space: spaces.Space) -> ObservationFormat:
    if not isinstance(space, spaces.Box | spaces.Discrete):
        raise UserError(
            f"{env_id} has {type(space).__name__} observations. "
            "Agents take vectors or images (Box) and Discrete observations."
        )
    if isinstance(space, spaces.Box) and _is_image(space):
        return _image_format(space.shape)
    size = spaces.flatdim(space)
    if size > MAX_VECTOR_SIZE:
        raise UserError(f"{env_id} has observations of {size} values; the limit is {MAX_VECTOR_SIZE}.")

    def as_vectors(observations: list[Any]) -> np.ndarray:
        return np.array(observations, np.float32).reshape(-1, size)

    def as_one_hot(observations: list[Any]) -> np.ndarray:
        vectors = np.zeros((len(observations), size), np.float32)
        vectors[np.arange(len(observations)), np.array(observations) - getattr(space, "start", 0)] = 1
        return vectors

    batch = as_one_hot if isinstance(space, spaces.Discrete) else as_vectors
    return ObservationFormat("vector", ArraySpec((size,), np.dtype(np.float32)), batch)


def action_format(env_id: str, space: spaces.Space) -> ActionFormat:
    is_continuous = isinstance(space, spaces.Box) and np.issubdtype(space.dtype, np.floating)
    if not (is_continuous or isinstance(space, spaces.Discrete)):
        kind = "whole-number Box" if isinstance(space, spaces.Box) else type(space).__name__
        raise UserError(f"{env_id} has {kind} actions. Agents need Discrete actions or a Box of floats.")
    if spaces.flatdim(space) > MAX_ACTIONS:
        raise UserError(f"{env_id} has {spaces.flatdim(space)} actions; the limit is {MAX_ACTIONS}.")
    if isinstance(space, spaces.Discrete):
        return _discrete_format(int(space.start), int(space.n))
    assert isinstance(space, spaces.Box)
    return _continuous_format(space)


def _is_image(space: spaces.Box) -> bool:
    return space.dtype == np.uint8 and len(space.shape) in (2, 3) and space.high.max() == 255


def _image_format(shape: tuple[int, ...]) -> ObservationFormat:
    channels_first = len(shape) == 3 and shape[0] <= _MAX_LEADING_CHANNELS < shape[2]
    height, width, channels = (*shape[1:], shape[0]) if channels_first else (*shape, 1)[:3]

    def batch(observations: list[Any]) -> np.ndarray:
        images = np.array(observations, np.uint8)
        if channels_first:
            return np.ascontiguousarray(images.transpose(0, 2, 3, 1))
        return images.reshape(-1, height, width, channels)

    return ObservationFormat("screen", ArraySpec((height, width, channels), np.dtype(np.uint8)), batch)


def _discrete_format(start: int, size: int) -> ActionFormat:
    codec = ActionCodec([f"action {start + offset}" for offset in range(size)])

    def unbatch(actions: np.ndarray, count: int) -> list[int]:
        return [start + action for action in codec.checked(actions, count).tolist()]

    return ActionFormat(codec, None, unbatch)


def _continuous_format(space: spaces.Box) -> ActionFormat:
    def unbatch(actions: np.ndarray, count: int) -> np.ndarray:
        shaped = np.asarray(actions, space.dtype).reshape(count, *space.shape)
        return np.minimum(np.maximum(shaped, space.low), space.high)

    bounds = space.low.astype(np.float32).ravel(), space.high.astype(np.float32).ravel()
    return ActionFormat(None, bounds, unbatch)
