"""A batch of minigames or Gymnasium environments, as agents and the training loop see it."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from sc2bot.interface import Snapshot

if TYPE_CHECKING:
    from sc2bot.envs.minigame.actions import ActionCodec

# Batched arrays, fresh on every step. A task has those of these keys that its TaskSpec lists:
#   "screen"     uint8 [N, H, W, C], 0..255; the planes of a minigame, or a Gymnasium task's image
#   "minimap"    uint8 [N, H, W, C], 0..255
#   "vector"     float32 [N, D]; player counters scaled to about 0..1, or a Gymnasium task's vector
#   "available"  bool [N, codec.num_slots], whenever actions are discrete
#   "click_masks"  uint8 [N, spatial functions, H, W]; 0 where a function may not click, else GROUND or UNIT
#   "history"    float32 [N, D]; see HISTORY_FEATURES
# With the setting unit_list, also:
#   "units"      float32 [N, unit_list, features]; see UNIT_FEATURES
#   "unit_cells" int32 [N, unit_list]; y * W + x of the cell that clicks each unit, or -1
#   "summary"    float32 [N, D]; totals of all the units on the screen
Observation = dict[str, np.ndarray]
MASKS = ("available", "click_masks")  # the keys that say which actions are available


def is_bounded(low: np.ndarray, high: np.ndarray) -> np.ndarray:
    """Which continuous actions have both bounds. Some tasks write "no bound" as the largest float."""
    return (low > -1e30) & (high < 1e30)


class ArraySpec(NamedTuple):
    shape: tuple[int, ...]  # without the batch axis
    dtype: np.dtype


@dataclass(frozen=True)
class TaskSpec:
    observations: dict[str, ArraySpec]
    codec: "ActionCodec | None"  # None where actions are continuous
    action_bounds: tuple[np.ndarray, np.ndarray] | None = None  # low and high, float32 [A]
    plane_names: tuple[str, ...] = ()  # the planes of one frame of "screen"
    minimap_plane_names: tuple[str, ...] = ()
    vector_names: tuple[str, ...] = ()
    # For "units", "summary" and "history", the name of each column of the last axis.
    feature_names: dict[str, tuple[str, ...]] = field(default_factory=dict)
    frames: int = 1  # "screen" holds this many frames along its channels, oldest first
    network: Callable[["TaskSpec"], Any] | None = None  # gives a Keras model, in place of the config's layers

    @property
    def action_size(self) -> int:
        """The number of discrete actions, or the length of a continuous action."""
        return self.codec.size if self.codec else np.size(self.action_bounds or ()) // 2


class EpisodeResult(NamedTuple):
    env: int
    score: float  # the game's own, never the shaped reward
    length: int


class Step(NamedTuple):
    """One step of N environments. An environment that ends is reset within the same step."""

    observation: Observation  # what to act on next; after an ending, the new episode's first observation
    next_observation: Observation  # what the action led to; after an ending, the old episode's last one
    reward: np.ndarray  # float32 [N], shaped
    terminated: np.ndarray  # bool [N]
    truncated: np.ndarray  # bool [N]: time ran out; see `is_terminal`
    # bool [N]: the game crashed, or `stagger` cut it short. `truncated` is set too. Do not learn from it.
    broken: np.ndarray
    episodes: list[EpisodeResult]  # the episodes that ended in this step, except broken ones

    def is_terminal(self, sees_clock: bool) -> np.ndarray:
        """bool [N]: no value follows the step. That includes a time-out, if the agent sees the clock."""
        return self.terminated | (self.truncated & ~self.broken & sees_clock)


class Task(ABC):
    spec: TaskSpec
    num_envs: int
    backend: str  # "builtin", "sc2" or "gymnasium"
    game: str | None  # "engine" or "blizzard"; None for a Gymnasium task
    build: str | None

    @abstractmethod
    def reset(self, seed: int) -> Observation:
        """Start every environment anew. Environment i is seeded with seed + i, whatever the batch."""

    @abstractmethod
    def step(self, actions: np.ndarray) -> Step:
        """`actions` is int [N] in the combined action space, or float32 [N, A], clipped to its bounds."""

    @abstractmethod
    def spectate(self, env: int, final: bool = False) -> Snapshot | np.ndarray:
        """Return a view of the latest `observation`, or of `next_observation` if `final` is set.

        The view is a Snapshot or an RGB image. The task must have been opened with `spectated=True`.
        """

    def stagger(self) -> None:  # noqa: B027
        """After `reset`, cut the first episodes short (marked as broken) to desynchronise the games."""

    def game_replay(self, env: int) -> bytes | None:
        """The game's own .SC2Replay so far, where it makes one."""
        return None

    @abstractmethod
    def close(self) -> None: ...
