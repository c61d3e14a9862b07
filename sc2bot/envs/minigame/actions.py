"""The combined action space, and all of its index arithmetic.

Non-spatial actions come first. Spatial function f at row y, column x of the grid is action
`other_size + (f * height + y) * width + x`. A "slot" is an action without its cell: one for each
non-spatial action, then one for each spatial function.
"""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import ArrayLike

from sc2bot.backends.functions import NO_OP, parse_function
from sc2bot.envs.minigame.grid import minimap_grid, screen_grid
from sc2bot.interface import CALL
from sc2bot.settings.env import MAX_FUNCTIONS, EnvSettings


def any_true(flags: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Return the index of one uniformly drawn True in each row of bool [N, K]. Every row must have one."""
    rows, places = np.divmod(np.flatnonzero(flags), flags.shape[1])
    counts = np.bincount(rows, minlength=len(flags))
    return places[counts.cumsum() - counts + rng.integers(counts)]


class ActionCodec:
    """Numbers the actions. Without spatial functions this is a plain discrete space. Maps use GameCodec."""

    clicks_share_weight = True  # in a softmax, a function's clicks weigh as one action; see `log_prior`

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
        self.has_few_slots = self.num_slots <= MAX_FUNCTIONS + 1  # few enough to log a metric for each slot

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

    def allowed(self, observation: Mapping[str, np.ndarray]) -> np.ndarray:
        """bool [..., size]: the actions that an observation, or each of a batch, offers."""
        available = observation["available"]
        mask = np.repeat(available, self.slot_sizes, axis=-1)
        if "click_masks" in observation:
            mask[..., self.other_size :] &= observation["click_masks"].reshape(*available.shape[:-1], -1) > 0
        return mask

    def slots_of(self, mask: np.ndarray) -> np.ndarray:
        """bool [..., size] to bool [..., num_slots]: the slots that have an action in `mask`."""
        return np.logical_or.reduceat(mask, self.join(np.arange(self.num_slots)), axis=-1)

    def allows(self, actions: np.ndarray, observation: Mapping[str, np.ndarray]) -> np.ndarray:
        """Return bool [N]: whether each row's observation allows that row's action."""
        rows, (slots, y, x) = np.arange(len(actions)), self.split(actions)
        allowed = observation["available"][rows, slots]
        if "click_masks" in observation:
            rows = rows[self.is_click[slots]]
            allowed[rows] &= (
                observation["click_masks"][rows, slots[rows] - self.other_size, y[rows], x[rows]] > 0
            )
        return allowed

    def random_clicks(
        self, slots: np.ndarray, observation: Mapping[str, np.ndarray], rng: np.random.Generator
    ) -> np.ndarray:
        """Return an action for each row's slot, at a random cell that the slot may click."""
        cells = rng.integers(self._cells, size=len(slots))
        if "click_masks" in observation and (rows := self.is_click[slots].nonzero()[0]).size:
            masks = observation["click_masks"][rows, slots[rows] - self.other_size]
            cells[rows] = any_true(masks.reshape(len(rows), -1) > 0, rng)
        return self.join(slots, *np.divmod(cells, self.width))

    def checked(self, actions: ArrayLike, count: int) -> np.ndarray:
        """Return `actions` as int64 [count], or raise a ValueError. A negative index would wrap around."""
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
    """Action 0 is always no_op. If the settings omit no_op, it is available only when nothing else is."""

    def __init__(self, settings: EnvSettings) -> None:
        listed = [parse_function(name) for name in settings.functions]
        other = [NO_OP, *(each for each in listed if each.target is None and each != NO_OP)]
        spatial = [each for each in listed if each.target is not None]
        self.grid = screen_grid(settings)
        super().__init__([each.name for each in other], [each.name for each in spatial], *self.grid.shape)
        self.functions = (*other, *spatial)
        self.screen_size, self.minimap_size = settings.screen_size, settings.minimap_size
        # Left, top, width and height of the pixels that the grid covers.
        self.window, self.minimap_window = self.grid.window, minimap_grid(settings).window
        self.on_minimap = tuple(each.target == "minimap" for each in spatial)
        self._no_op_is_listed = NO_OP in listed
        self._calls = np.zeros(self.num_slots, CALL)
        for field, values in zip(("function", "mode", "index"), ("id", "mode", "index"), strict=True):
            self._calls[field] = [getattr(each, values) for each in self.functions]
        self._box_radii = np.array([each.box_radius or 0 for each in self.functions])
        self._is_box = np.array([each.box_radius is not None for each in self.functions])
        left, top, width, height = self.minimap_window
        on_minimap = (
            left + (2 * np.arange(self.width) + 1) * width // (2 * self.width),
            top + (2 * np.arange(self.height) + 1) * height // (2 * self.height),
        )
        nowhere = np.zeros(self.width, int), np.zeros(self.height, int)
        pixels = {"screen": self.grid.centres(), "minimap": on_minimap, None: nowhere}
        self._x, self._y = (
            np.array([pixels[each.target][axis] for each in self.functions]) for axis in (0, 1)
        )

    def available(self, functions: np.ndarray) -> np.ndarray:
        """Convert the game's bool [N, NUM_FUNCTIONS] to bool [N, num_slots]. No row is all False."""
        slots = functions.take(self._calls["function"], axis=1)
        slots[:, 0] = self._no_op_is_listed or ~slots[:, 1:].any(axis=1)
        return slots

    def calls(self, actions: np.ndarray) -> np.ndarray:
        slots, rows, columns = self.split(np.atleast_1d(actions))
        return self.calls_at(slots, *self.pixels(slots, rows, columns))

    def pixels(
        self, slots: np.ndarray, rows: np.ndarray, columns: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """The x and y of the middle of each cell, on the screen or the minimap, whichever its slot clicks."""
        return self._x[slots, columns], self._y[slots, rows]

    def calls_at(self, slots: np.ndarray, x: np.ndarray, y: np.ndarray) -> np.ndarray:
        """Each slot's pysc2 call at a pixel. select_rect draws its box around that pixel."""
        calls = self._calls[slots]
        calls["x"], calls["y"] = x, y
        if (boxes := self._is_box[slots].nonzero()[0]).size:
            radii = self._box_radii[slots[boxes]]
            for name, pixels, size in zip("xy", (x[boxes], y[boxes]), self.screen_size, strict=True):
                calls[name][boxes] = np.maximum(pixels - radii, 0)
                calls[f"{name}2"][boxes] = np.minimum(pixels + radii, size - 1)
        return calls
