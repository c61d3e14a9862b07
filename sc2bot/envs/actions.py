"""The combined action space, and all of its index arithmetic.

Non-spatial actions come first. Spatial function f at row y, column x of the grid is action
`other_size + (f * height + y) * width + x`. A "slot" is an action without its cell: one for each
non-spatial action, then one for each spatial function.
"""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from sc2bot.backends.functions import NO_OP, Function, parse_function
from sc2bot.interface import CALL
from sc2bot.settings.env import EnvSettings


class ActionCodec:
    """With no spatial functions, a plain discrete space. GameCodec is a minigame's."""

    def __init__(
        self, other: Sequence[str], spatial: Sequence[str] = (), height: int = 1, width: int = 1
    ) -> None:
        self.names = (*other, *spatial)
        self.other_size = len(other)
        self.spatial_size = len(spatial)
        self.height, self.width = height, width
        self.num_slots = self.other_size + self.spatial_size
        self.size = self.other_size + self.spatial_size * height * width
        self.slot_sizes = np.array([1] * self.other_size + [height * width] * self.spatial_size)

    def split(self, actions: ArrayLike) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Slot, y and x of each action. y and x are 0 for a non-spatial one."""
        actions = np.asarray(actions)
        function, cell = np.divmod(np.maximum(actions, self.other_size) - self.other_size, self._cells)
        y, x = np.divmod(cell, self.width)
        return np.minimum(actions, self.other_size) + function, y, x

    def join(self, slot: ArrayLike, y: ArrayLike = 0, x: ArrayLike = 0) -> np.ndarray:
        """The inverse of `split`. y and x are ignored for a non-spatial slot."""
        slot = np.asarray(slot, np.int64)
        spatial = self.other_size + ((slot - self.other_size) * self.height + y) * self.width + x
        return np.where(slot < self.other_size, slot, spatial)

    def mask(self, available: np.ndarray) -> np.ndarray:
        """bool [..., num_slots] to bool [..., size]."""
        mask = np.empty((*available.shape[:-1], self.size), bool)
        mask[..., : self.other_size] = available[..., : self.other_size]
        for slot in range(self.other_size, self.num_slots):
            start = self.other_size + (slot - self.other_size) * self._cells
            mask[..., start : start + self._cells] = available[..., slot, None]
        return mask

    def checked(self, actions: ArrayLike, count: int) -> np.ndarray:
        """`actions` as int64 [count], or a ValueError: a negative index would silently wrap around."""
        actions = np.asarray(actions)
        if actions.shape != (count,) or actions.dtype.kind not in "iu":
            raise ValueError(f"Expected {count} whole-number actions; got {actions.dtype} {actions.shape}.")
        if actions.min() < 0 or actions.max() >= self.size:
            outside = actions[(actions < 0) | (actions >= self.size)][0]
            raise ValueError(f"Action {outside} is outside the action space, 0 to {self.size - 1}.")
        return actions.astype(np.int64, copy=False)

    def calls(self, actions: np.ndarray) -> np.ndarray:
        """The pysc2 function call (CALL [N]) of each action."""
        raise TypeError("Only a minigame's actions are pysc2 function calls.")

    @property
    def _cells(self) -> int:
        return self.height * self.width


class GameCodec(ActionCodec):
    """Action 0 is always no_op. Where the settings leave it out, it is available only if nothing else is."""

    def __init__(self, settings: EnvSettings) -> None:
        listed = [parse_function(name) for name in settings.functions]
        other = [NO_OP, *(each for each in listed if each.target is None and each != NO_OP)]
        spatial = [each for each in listed if each.target is not None]
        left, top, right, bottom = settings.window_pixels
        super().__init__(
            [each.name for each in other], [each.name for each in spatial], bottom - top, right - left
        )
        self.functions = (*other, *spatial)
        self._ids = np.array([each.id for each in self.functions])
        self._is_fallback = np.array([each.name in settings.fallback_functions for each in self.functions])
        self._no_op_is_listed = NO_OP in listed
        self.screen_size, self.minimap_size = settings.screen_size, settings.minimap_size
        self.window = (left, top, self.width, self.height)  # the grid's place on the screen, in pixels
        self.on_minimap = tuple(each.target == "minimap" for each in spatial)

    def available(self, functions: np.ndarray) -> np.ndarray:
        """The game's bool [N, NUM_FUNCTIONS] to bool [N, num_slots]. No row is all False."""
        slots = functions.take(self._ids, axis=1)
        slots[:, 0] = self._no_op_is_listed
        if self._is_fallback.any():
            slots &= ~(self._is_fallback & (slots & ~self._is_fallback).any(axis=1, keepdims=True))
        if not self._no_op_is_listed:
            slots[:, 0] = ~slots.any(axis=1)
        return slots

    def calls(self, actions: np.ndarray) -> np.ndarray:
        return self._call_of_action.take(actions)

    @cached_property
    def _call_of_action(self) -> np.ndarray:
        table = np.zeros(self.size, CALL)
        _, y, x = self.split(np.arange(self.size))
        ends = np.cumsum(self.slot_sizes)
        for function, start, end in zip(self.functions, ends - self.slot_sizes, ends, strict=True):
            calls = table[start:end]
            calls["function"], calls["mode"], calls["index"] = function.id, function.mode, function.index
            self._aim(calls, function, y[start:end], x[start:end])
        return table

    def _aim(self, calls: np.ndarray, function: Function, y: np.ndarray, x: np.ndarray) -> None:
        left, top, _, _ = self.window
        if function.target == "minimap":
            width, height = self.minimap_size
            calls["x"] = (2 * x + 1) * width // (2 * self.width)
            calls["y"] = (2 * y + 1) * height // (2 * self.height)
        elif function.box_radius is not None:
            width, height = self.screen_size
            calls["x"] = np.maximum(left + x - function.box_radius, 0)
            calls["y"] = np.maximum(top + y - function.box_radius, 0)
            calls["x2"] = np.minimum(left + x + function.box_radius, width - 1)
            calls["y2"] = np.minimum(top + y + function.box_radius, height - 1)
        elif function.target == "screen":
            calls["x"], calls["y"] = left + x, top + y
