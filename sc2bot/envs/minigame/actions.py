"""The combined action space, and all of its index arithmetic.

Non-spatial actions come first. Spatial function f at row y, column x of the grid is action
`other_size + (f * height + y) * width + x`. A "slot" is an action without its cell: one for each
non-spatial action, then one for each spatial function.
"""

from collections.abc import Mapping, Sequence
from functools import cached_property, reduce
from operator import and_
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from sc2bot.backends.functions import NO_OP, Function, parse_function
from sc2bot.interface import CALL
from sc2bot.settings.env import MAX_FUNCTIONS, EnvSettings


def any_true(flags: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """bool [N, K] to the place of one True in each row, drawn uniformly. Every row must have one."""
    rows, places = np.divmod(np.flatnonzero(flags), flags.shape[1])
    counts = np.bincount(rows, minlength=len(flags))
    return places[counts.cumsum() - counts + rng.integers(counts)]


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
        self.is_click = np.arange(self.num_slots) >= self.other_size
        self.has_few_slots = self.num_slots <= MAX_FUNCTIONS + 1  # so each may have a column of metrics
        # For each slot whose clicks are bounded: channels of the screen, and whether each must be lit.
        self.aims: dict[int, tuple[tuple[int, bool], ...]] = {}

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

    def aimed_cells(self, slot: int, screen: Any) -> Any:
        """[..., H, W, C], an array or a tensor, to bool [..., H, W]: where a slot in `aims` may click."""
        return reduce(
            and_, (screen[..., at] > 0 if lit else screen[..., at] < 1 for at, lit in self.aims[slot])
        )

    def mask(self, available: np.ndarray, screen: np.ndarray | None = None) -> np.ndarray:
        """bool [..., num_slots] to bool [..., size]. `screen` is needed if there are `aims`."""
        mask = np.empty((*available.shape[:-1], self.size), bool)
        mask[..., : self.other_size] = available[..., : self.other_size]
        for slot in range(self.other_size, self.num_slots):
            start = self.other_size + (slot - self.other_size) * self._cells
            mask[..., start : start + self._cells] = available[..., slot, None]
            if slot in self.aims:
                cells = self.aimed_cells(slot, screen)
                mask[..., start : start + self._cells] &= cells.reshape(*cells.shape[:-2], self._cells)
        return mask

    def allowed(self, observation: Mapping[str, np.ndarray]) -> np.ndarray:
        """bool [..., size]: the actions that an observation, or each of a batch, offers."""
        if "choices" not in observation:
            return self.mask(observation["available"], observation.get("screen"))
        choices = observation["choices"]
        mask = np.zeros((*choices.shape[:-1], self.size + 1), bool)  # the last place takes each -1
        np.put_along_axis(mask, choices, True, axis=-1)
        return mask[..., :-1]

    def slots_of(self, mask: np.ndarray) -> np.ndarray:
        """The inverse of `mask`."""
        return np.logical_or.reduceat(mask, self.join(np.arange(self.num_slots)), axis=-1)

    def allows(self, actions: np.ndarray, available: np.ndarray, screen: np.ndarray | None) -> np.ndarray:
        """`mask` at one action of each row."""
        rows, (slots, y, x) = np.arange(len(actions)), self.split(actions)
        allowed = available[rows, slots]
        if screen is not None and self.aims:
            clicked = screen[rows, y, x]
            for slot in self.aims:
                allowed &= (slots != slot) | self.aimed_cells(slot, clicked)
        return allowed

    def random_clicks(
        self, slots: np.ndarray, screen: np.ndarray | None, rng: np.random.Generator
    ) -> np.ndarray:
        """An action for each of the available `slots`, at any cell that it may click."""
        y, x = rng.integers((self.height, self.width), size=(len(slots), 2)).T
        for slot in self.aims:
            rows = np.flatnonzero(slots == slot)
            if screen is not None and len(rows):
                cells = self.aimed_cells(slot, screen[rows]).reshape(len(rows), -1)
                y[rows], x[rows] = np.divmod(any_true(cells, rng), self.width)
        return self.join(slots, y, x)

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
        self._selects = np.array([each.selects for each in self.functions])
        self._take_turns = settings.take_turns
        planes = settings.screen_layers  # counted from the end, where the newest frame is
        self.aims = {
            slot: tuple((planes.index(plane) - len(planes), side == "on") for side, plane in function.aim)
            for slot, function in enumerate(self.functions)
            if function.aim
        }
        left_edge, top_edge, right_edge, bottom_edge = settings.minimap_pixels
        self.minimap_window = (left_edge, top_edge, right_edge - left_edge, bottom_edge - top_edge)
        self.screen_size, self.minimap_size = settings.screen_size, settings.minimap_size
        self.window = (left, top, self.width, self.height)  # the grid's place on the screen, in pixels
        self.on_minimap = tuple(each.target == "minimap" for each in spatial)

    def available(
        self, functions: np.ndarray, screen: np.ndarray | None = None, previous: np.ndarray | None = None
    ) -> np.ndarray:
        """The game's bool [N, NUM_FUNCTIONS] to bool [N, num_slots]. No row is all False.

        `previous` are the actions just played, if the episodes have begun.
        """
        slots = functions.take(self._ids, axis=1)
        for slot in self.aims:
            slots[:, slot] &= self.aimed_cells(slot, screen).any(axis=(1, 2))
        if self._take_turns and previous is not None:
            slots[:, 0] = False
            in_turn = slots & (self._selects != self._selects[self.split(previous)[0], None])
            slots = np.where(in_turn.any(axis=1, keepdims=True), in_turn, slots)
        slots[:, 0] = self._no_op_is_listed
        if self._is_fallback.any():
            # A listed no_op is always available, and would hide the fallbacks for good.
            has_another = (slots & ~self._is_fallback)[:, 1:].any(axis=1, keepdims=True)
            slots &= ~(self._is_fallback & has_another)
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
            left, top, width, height = self.minimap_window
            calls["x"] = left + (2 * x + 1) * width // (2 * self.width)
            calls["y"] = top + (2 * y + 1) * height // (2 * self.height)
        elif function.box_radius is not None:
            width, height = self.screen_size
            calls["x"] = np.maximum(left + x - function.box_radius, 0)
            calls["y"] = np.maximum(top + y - function.box_radius, 0)
            calls["x2"] = np.minimum(left + x + function.box_radius, width - 1)
            calls["y2"] = np.minimum(top + y + function.box_radius, height - 1)
        elif function.target == "screen":
            calls["x"], calls["y"] = left + x, top + y
