"""The names, types and shapes of a recorded episode's arrays, and the check that a file keeps to them."""

import math
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from sc2bot.recording.description import Description

MAX_STEPS = 100_000
MAX_UNITS = 4000  # in one frame
MAX_SIDE = 1024  # of a plane, of the fog and of an image

_PNG_MAGIC = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR"
_PNG_HEAD = np.dtype([("magic", "S16"), ("size", ">u4", 2)])


class Column(NamedTuple):
    dtype: str
    scale: float = 1  # stored as round(value * scale)


# The fields of SPECTATED_UNIT. An array of rounded values for each compresses far better than records.
UNIT_COLUMNS = {
    "tag": Column("<u4"),
    "unit_type": Column("<u2"),
    "alliance": Column("u1"),
    "x": Column("<u2", 64),
    "y": Column("<u2", 64),
    "radius": Column("u1", 16),
    "facing": Column("u1", 128 / math.pi),
    "health": Column("<u2", 4),
    "health_max": Column("<u2", 4),
    "build_progress": Column("u1", 255),
    "selected": Column("u1"),
    "visible": Column("u1"),
    "target_tag": Column("<u4"),
    "weapon_cooldown": Column("u1", 4),
    "contents": Column("<u2"),
    "carrying": Column("u1"),
    "shields": Column("<u2", 4),
    "shields_max": Column("<u2", 4),
    "product": Column("<u2"),
    "product_progress": Column("u1", 255),
    "queue_length": Column("u1"),
    "is_structure": Column("u1"),
}

# Each array's type and axes. Axes with the same name have the same length.
Group = dict[str, tuple[str, tuple[str | int, ...]]]

_ALWAYS: Group = {
    "score": ("<f4", ("frames",)),
    "reward": ("<f4", ("steps",)),
    "command_step": ("<i4", ("commands",)),
    "command_name": ("<u2", ("commands",)),
    "command_place": ("<f4", ("commands", 4)),  # x, y and the other corner; NaN where there is none
}
_FIELD: Group = {
    "loop": ("<i4", ("frames",)),
    "camera": ("<f4", ("frames", 2)),
    "player": ("<i4", ("frames", 11)),
    "unit_count": ("<u2", ("frames",)),
    **{f"units.{name}": (column.dtype, ("units",)) for name, column in UNIT_COLUMNS.items()},
    "death_frame": ("<i4", ("deaths",)),  # the first frame without the unit
    "death_type": ("<u2", ("deaths",)),
    "death_alliance": ("u1", ("deaths",)),
    "death_place": ("<f4", ("deaths", 2)),
}
_IMAGES: Group = {"png_size": ("<u4", ("frames",)), "png": ("u1", ("bytes",))}
_CHOICES: Group = {
    "slot": ("<u2", ("steps",)),
    "cell": ("<u2", ("steps", 2)),  # row and column of a spatial function's click
    "explored": ("u1", ("steps",)),
    "available": ("u1", ("steps", "slots")),
}
_VALUES: Group = {
    "slot_value": ("<f4", ("steps", "slots")),  # a spatial function's highest Q, or its whole probability
    "chosen_value": ("<f4", ("steps",)),
    "heat": ("u1", ("steps", "areas", "heat rows", "heat columns")),  # 0 where no click is allowed
    "heat_range": ("<f4", ("steps", "areas", 2)),  # the values of levels 1 and 255
}
_OPTIONAL: Group = {
    "visibility": ("u1", ("frames", "fog rows", "fog columns")),
    "walls": ("u1", ("wall rows", "wall columns")),
    "planes": ("u1", ("steps", "planes", "screen rows", "screen columns")),
    "minimap_planes": ("u1", ("steps", "minimap planes", "minimap rows", "minimap columns")),
    "vector": ("<f4", ("steps", "vector")),
    "control": ("<f4", ("steps", "controls")),  # a continuous action
}
DEATHS = tuple(name for name in _FIELD if name.startswith("death_"))
ARRAYS = _ALWAYS | _FIELD | _IMAGES | _CHOICES | _VALUES | _OPTIONAL


def empty(name: str, length: int = 0) -> np.ndarray:
    dtype, axes = ARRAYS[name]
    return np.zeros((length, *map(int, axes[1:])), dtype)


def check_arrays(about: Description, arrays: Mapping[str, np.ndarray]) -> None:
    """Raises ValueError unless the arrays can be drawn as `about` describes them."""
    agent = about.agent
    needed = _ALWAYS | (_IMAGES if about.playable is None else _FIELD)
    needed |= (_CHOICES if agent.slots else {}) | (_VALUES if agent.value_kind else {})
    _require(not (missing := needed.keys() - arrays.keys()), f"it lacks {min(missing, default='')}")
    _require(arrays.keys() <= needed.keys() | _OPTIONAL.keys(), "it holds an unknown array")
    steps = arrays["reward"].size
    _require(steps <= MAX_STEPS, f"an episode is longer than the limit of {MAX_STEPS} steps")
    lengths = {
        "steps": steps,
        "frames": steps + 1,
        "slots": len(agent.slots),
        "areas": len(agent.areas),
        "heat rows": math.ceil(agent.grid[0] / about.heat_pool),
        "heat columns": math.ceil(agent.grid[1] / about.heat_pool),
        "planes": len(agent.planes),
        "minimap planes": len(agent.minimap_planes),
        "vector": len(agent.vector),
    }
    for name, array in arrays.items():
        dtype, axes = ARRAYS[name]
        _require(array.dtype == dtype and array.ndim == len(axes), f"{name} has the wrong type")
        for axis, length in zip(axes, array.shape, strict=True):
            expected = axis if isinstance(axis, int) else lengths.setdefault(axis, length)
            _require(length == expected, f"{name} has the wrong shape")
            if str(axis).endswith(("rows", "columns", "controls")):
                _require(0 < length <= MAX_SIDE, f"{name} is empty or wider than the limit of {MAX_SIDE}")
        if array.dtype.kind == "f" and name != "command_place":
            _require(np.isfinite(array).all(), f"{name} is not finite")
    _check_commands(about, arrays)
    _check_choices(about, arrays)
    if about.playable is None:
        _check_images(arrays["png"], arrays["png_size"])
    else:
        x0, y0, x1, y1 = about.playable
        _require(x1 - x0 >= 1 and y1 - y0 >= 1, "its playable area is empty")
        _require((abs(arrays["camera"]) <= MAX_SIDE).all(), "its camera is off the map")
        _require(arrays["unit_count"].max() <= MAX_UNITS, f"more than the limit of {MAX_UNITS} units")
        _require(arrays["unit_count"].sum() == lengths["units"], "its units are cut short")
        _require(_is_sorted(arrays["death_frame"], 0, steps), "its deaths are out of order")
        _require((abs(arrays["death_place"]) <= MAX_SIDE).all(), "a death is off the map")


def _check_images(png: np.ndarray, sizes: np.ndarray) -> None:
    _require(sizes.sum() == len(png) and sizes.min() >= _PNG_HEAD.itemsize, "its images are cut short")
    starts = np.cumsum(sizes, dtype=np.int64) - sizes
    heads = png[starts[:, None] + np.arange(_PNG_HEAD.itemsize)].view(_PNG_HEAD)
    _require((heads["magic"] == _PNG_MAGIC).all(), "an image is not a PNG")
    _require((heads["size"] <= MAX_SIDE).all(), f"an image is wider than the limit of {MAX_SIDE}")


def _check_commands(about: Description, arrays: Mapping[str, np.ndarray]) -> None:
    last = max(len(arrays["reward"]) - 1, 0)
    _require(_is_sorted(arrays["command_step"], 0, last), "its commands are out of order")
    _require((arrays["command_name"] < len(about.command_names)).all(), "a command has no name")
    points = arrays["command_place"].reshape(-1, 2)
    placed = (abs(points) <= MAX_SIDE).all(axis=1) | np.isnan(points).all(axis=1)
    _require(placed.all(), "a command is off the map")


def _check_choices(about: Description, arrays: Mapping[str, np.ndarray]) -> None:
    agent = about.agent
    _require(len(agent.areas) <= len(agent.slots), "a grid of clicks has no function")
    _require(agent.slots or not agent.value_kind, "its values have no functions")
    if agent.slots:
        _require((arrays["slot"] < len(agent.slots)).all(), "an action has no function")
        _require((arrays["cell"] < agent.grid).all(), "a click is off the grid")


def _is_sorted(values: np.ndarray, low: int, high: int) -> bool:
    return bool((np.diff(values.astype(np.int64), prepend=low, append=high) >= 0).all())


def _require(condition: object, fault: str) -> None:
    if not condition:
        raise ValueError(fault)
