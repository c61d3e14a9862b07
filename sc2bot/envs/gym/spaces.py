"""How a Gymnasium task's spaces become the arrays that agents take and give."""

import functools
import itertools
import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from gymnasium import spaces

from sc2bot.envs.minigame.actions import ActionCodec
from sc2bot.envs.task import ArraySpec, Observation, TaskSpec
from sc2bot.errors import UserError

MAX_VECTOR_SIZE = 100_000
MAX_ACTIONS = 100_000
MASK_KEY = "action_mask"
_MAX_LEADING_CHANNELS = 4
_IMAGES = ("screen", "minimap")
_UNIT_LIST_KEYS = ("units", "unit_cells", "summary")


class ObservationFormat(NamedTuple):
    specs: dict[str, ArraySpec]
    batch: Callable[[list[Any]], Observation]  # turns one observation per environment into fresh arrays


class _Part(NamedTuple):
    spec: ArraySpec
    batch: Callable[[list[Any]], np.ndarray]


class ActionFormat(NamedTuple):
    codec: ActionCodec | None
    bounds: tuple[np.ndarray, np.ndarray] | None
    unbatch: Callable[[np.ndarray, int], Any]  # splits a batch of a given size into each env's action
    flatten_mask: Callable[[Any], Any] = lambda mask: mask  # turns an env's mask into one flag per action


def observation_format(
    env_id: str, space: spaces.Space, map_spec: TaskSpec | None = None, reads_stacks: bool = True
) -> ObservationFormat:
    """Read up to two images, and the rest as one vector. `map_spec` describes a wrapped map, if any."""
    is_dict = isinstance(space, spaces.Dict)
    rest = _entries(space)
    parts: dict[str, tuple[str, _Part]] = {}  # our key -> (the source entry's name, how to convert it)
    if map_spec:
        parts = {key: (key, part) for key, part in _parts_of_map(rest, map_spec).items()}
        rest = {
            name: each for name, each in rest.items() if name not in (*parts, "click_masks", "unit_cells")
        }
    for key in (key for key in _IMAGES if key not in parts):
        images = [name for name, each in rest.items() if _is_image(each, reads_stacks)]
        if images:
            name = key if key in images else images[0]
            shape = rest.pop(name).shape or ()
            # A stack of grey frames has fewer frames than rows or columns, and more columns than colours.
            is_stack = len(shape) == 3 and shape[0] < min(shape[1:]) and shape[2] > _MAX_LEADING_CHANNELS
            parts[key] = name, _image_part(shape, 1 if is_stack and reads_stacks else None)
    flat = {name: _flat_part(env_id, each) for name, each in rest.items()}
    size = sum(part.spec.shape[0] for part in flat.values())
    if size > MAX_VECTOR_SIZE or not (size or parts):
        raise UserError(f"{env_id} has observations of {size} values; the limit is {MAX_VECTOR_SIZE}.")

    def batch(observations: list[Any]) -> Observation:
        def of(name: str, part: _Part) -> np.ndarray:
            return part.batch([each[name] for each in observations] if is_dict else observations)

        arrays = {key: of(*source) for key, source in parts.items()}
        if flat:
            arrays["vector"] = np.concatenate([of(*source) for source in flat.items()], axis=1)
        return arrays

    specs = {key: part.spec for key, (_, part) in parts.items()}
    return ObservationFormat(specs | ({"vector": _floats(size)} if flat else {}), batch)


def shows_the_screen(space: spaces.Space, map_spec: TaskSpec) -> bool:
    return "screen" in _parts_of_map(_entries(space), map_spec)


def action_format(env_id: str, space: spaces.Space) -> ActionFormat:
    if isinstance(space, spaces.MultiDiscrete):
        return _multi_discrete_format(env_id, space)
    is_continuous = isinstance(space, spaces.Box) and np.issubdtype(space.dtype, np.floating)
    if not (is_continuous or isinstance(space, spaces.Discrete)):
        kind = "whole-number Box" if isinstance(space, spaces.Box) else type(space).__name__
        raise UserError(
            f"{env_id} has {kind} actions. Agents need Discrete, MultiDiscrete or a Box of floats."
        )
    if spaces.flatdim(space) > MAX_ACTIONS:
        raise UserError(f"{env_id} has {spaces.flatdim(space)} actions; the limit is {MAX_ACTIONS}.")
    if isinstance(space, spaces.Discrete):
        return _discrete_format(int(space.start), int(space.n))
    assert isinstance(space, spaces.Box)
    return _continuous_format(space)


def _entries(space: spaces.Space) -> dict[str, spaces.Space]:
    entries = space.spaces if isinstance(space, spaces.Dict) else {"screen": space}
    return {name: each for name, each in entries.items() if name != MASK_KEY}


def _floats(size: int) -> ArraySpec:
    return ArraySpec((size,), np.dtype(np.float32))


def _flat_part(env_id: str, space: spaces.Space) -> _Part:
    if not space.is_np_flattenable:
        raise UserError(f"{env_id} has {type(space).__name__} observations. Agents need a fixed size.")
    size, is_box = spaces.flatdim(space), isinstance(space, spaces.Box)

    def batch(values: list[Any]) -> np.ndarray:
        rows = values if is_box else [spaces.flatten(space, each) for each in values]
        return np.array(rows, np.float32).reshape(len(values), size)

    return _Part(_floats(size), batch)


def _is_image(space: spaces.Space, reads_stacks: bool) -> bool:
    if not isinstance(space, spaces.Box):
        return False
    ranks = (2, 3, 4) if reads_stacks else (2, 3)  # grey, colour, and a stack of colour frames
    return space.dtype == np.uint8 and len(space.shape) in ranks and space.high.max() == 255


def _image_part(
    shape: tuple[int, ...], rows_axis: int | None = None, span: tuple[float, float] | None = None
) -> _Part:
    """All axes but the rows and the columns after them become channels. `span` is scaled to 0..255."""
    if rows_axis is None:
        is_channels_first = len(shape) >= 3 and shape[-3] <= _MAX_LEADING_CHANNELS < shape[-1]
        rows_axis = len(shape) - 2 if is_channels_first else max(len(shape) - 3, 0)
    height, width = shape[rows_axis : rows_axis + 2]
    axes, channels = (rows_axis + 1, rows_axis + 2), math.prod(shape) // (height * width)

    def batch(values: list[Any]) -> np.ndarray:
        images = np.array(values)
        if span:
            images = np.rint(np.interp(images, span, (0, 255)))
        images = np.ascontiguousarray(np.moveaxis(images, axes, (1, 2)), np.uint8)
        return images.reshape(len(values), height, width, channels)

    return _Part(ArraySpec((height, width, channels), np.dtype(np.uint8)), batch)


def _parts_of_map(entries: dict[str, spaces.Space], map_spec: TaskSpec) -> dict[str, _Part]:
    """Find the map's arrays that are still usable after a wrapper stacked, transposed or rescaled them."""
    boxes = {name: each for name, each in entries.items() if isinstance(each, spaces.Box)}
    own, parts = map_spec.observations, {}
    for name in (name for name in _IMAGES if name in boxes and name in own and boxes[name].is_bounded()):
        box = boxes[name]
        axes = [axis for axis in range(len(box.shape)) if box.shape[axis : axis + 2] == own[name].shape[:2]]
        span = None if box.dtype == np.uint8 else (box.low.min(), box.high.max())
        if axes:
            parts[name] = _image_part(box.shape, axes[0], span)
    kept = {
        name
        for name in own.keys() & boxes.keys() - {*_IMAGES, "vector"}
        if boxes[name].shape == own[name].shape
    }
    if not kept.issuperset(own.keys() & _UNIT_LIST_KEYS):
        kept -= set(_UNIT_LIST_KEYS)  # the network reads them together
    for name in sorted(kept):
        parts[name] = _Part(own[name], functools.partial(np.array, dtype=own[name].dtype))
    return parts


def _discrete_format(start: int, size: int) -> ActionFormat:
    codec = ActionCodec([f"action {start + offset}" for offset in range(size)])

    def unbatch(actions: np.ndarray, count: int) -> list[int]:
        return [start + action for action in codec.checked(actions, count).tolist()]

    return ActionFormat(codec, None, unbatch)


def _multi_discrete_format(env_id: str, space: spaces.MultiDiscrete) -> ActionFormat:
    """Each combination of the parts is one discrete action, so every agent can learn it."""
    sizes = space.nvec.ravel().tolist()
    if math.prod(sizes) > MAX_ACTIONS:
        raise UserError(f"The actions of {env_id} have more combinations than the limit of {MAX_ACTIONS}.")
    offsets = np.array(list(itertools.product(*map(range, sizes))))
    table = (offsets + space.start.ravel()).astype(space.dtype)
    codec = ActionCodec([f"action {' '.join(map(str, row))}" for row in table])
    places = offsets + np.cumsum([0, *sizes[:-1]])

    def unbatch(actions: np.ndarray, count: int) -> np.ndarray:
        return table[codec.checked(actions, count)].reshape(count, *space.nvec.shape)

    def flatten_mask(mask: Any) -> np.ndarray:
        # Gymnasium gives a tuple with a mask for each part, and sb3-contrib joins them end to end.
        flags = np.hstack(mask)
        return flags[places].all(axis=1) if len(flags) == sum(sizes) else flags

    return ActionFormat(codec, None, unbatch, flatten_mask)


def _continuous_format(space: spaces.Box) -> ActionFormat:
    def unbatch(actions: np.ndarray, count: int) -> np.ndarray:
        shaped = np.asarray(actions, space.dtype).reshape(count, *space.shape)
        return np.minimum(np.maximum(shaped, space.low), space.high)

    bounds = space.low.astype(np.float32).ravel(), space.high.astype(np.float32).ravel()
    return ActionFormat(None, bounds, unbatch)
