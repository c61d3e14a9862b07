"""The interface of a backend: pysc2 function calls go in, and what pysc2 would show comes out."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from enum import IntEnum
from typing import Literal, Self

import numpy as np

from sc2bot.interface import NUM_FUNCTIONS, PLAYER_COUNTERS, Snapshot, View

MAX_FEATURE_UNITS = 256  # units are sorted by pixel, row by row, and any beyond this are dropped
# Integer columns of pysc2's feature_units. Only "order" is ours: the kind of order that `order_id_0` is.
UNIT_COLUMNS = (
    "unit_type", "alliance", "x", "y", "health", "shield", "health_ratio", "build_progress", "is_selected",
    "weapon_cooldown", "order_length", "order", "assigned_harvesters",
)  # fmt: skip
(
    UNIT_TYPE, ALLIANCE, X, Y, HEALTH, SHIELD, HEALTH_RATIO, BUILD_PROGRESS, IS_SELECTED,
    WEAPON_COOLDOWN, ORDER_LENGTH, ORDER, ASSIGNED_HARVESTERS,
) = range(len(UNIT_COLUMNS))  # fmt: skip
# Values of "order". pysc2's names for the middle three begin with Attack, Harvest and Build.
NO_ORDER, ATTACKS, HARVESTS, BUILDS, OTHER_ORDER = range(5)


class Ending(IntEnum):
    NONE = 0
    TIME_UP = 1  # the map's timer or the step limit: a truncation
    FINISHED = 2  # the army is lost, or the map ended the game for another reason: a termination
    BROKEN = 3  # the game crashed or hung: this step and its episode count for nothing


@dataclass(frozen=True)
class GameSpec:
    """Which game to play, and how to show it."""

    map: str  # a minigame's name, or the path of a map file
    view: View
    num_games: int = 1
    step_mul: int = 8
    game_steps_per_episode: int = 0  # loops; 0 leaves it to the map
    feature_units: bool = False
    randomize: bool = False  # the engine draws its uncertain constants anew for each game


@dataclass
class Frames:
    """What N games show. The arrays belong to the backend and are overwritten by its next call."""

    screen: np.ndarray  # int16 [N, len(view.screen_layers), H, W], pysc2's values
    minimap: np.ndarray  # int16 [N, len(view.minimap_layers), H, W]
    available: np.ndarray  # bool [N, NUM_FUNCTIONS]
    player: np.ndarray  # int32 [N, 11]
    score: np.ndarray  # int64 [N], score_cumulative[0]
    reward: np.ndarray  # float32 [N], as pysc2 gives it: 0 after a reset and on an episode's first step
    loop: np.ndarray  # int32 [N]
    ending: np.ndarray  # int8 [N], an Ending
    units: np.ndarray  # int32 [N, rows, UNIT_COLUMNS]; no rows unless the spec asks for them
    unit_count: np.ndarray  # int32 [N], the rows in use
    # These two count from the episode's start, although the game's own counters continue over a restart.
    damage_dealt: np.ndarray  # float32 [N], score_by_vital's total_damage_dealt, life and shields
    collected: np.ndarray  # float32 [N], score_cumulative's collected_minerals and collected_vespene

    @classmethod
    def blank(cls, spec: GameSpec) -> Self:
        games, view = spec.num_games, spec.view
        return cls(
            screen=np.zeros((games, len(view.screen_layers), *view.screen_size[::-1]), np.int16),
            minimap=np.zeros((games, len(view.minimap_layers), *view.minimap_size[::-1]), np.int16),
            available=np.zeros((games, NUM_FUNCTIONS), bool),
            player=np.zeros((games, len(PLAYER_COUNTERS)), np.int32),
            score=np.zeros(games, np.int64),
            reward=np.zeros(games, np.float32),
            loop=np.zeros(games, np.int32),
            ending=np.zeros(games, np.int8),
            units=np.zeros((games, MAX_FEATURE_UNITS * spec.feature_units, len(UNIT_COLUMNS)), np.int32),
            unit_count=np.zeros(games, np.int32),
            damage_dealt=np.zeros(games, np.float32),
            collected=np.zeros(games, np.float32),
        )


class Backend(ABC):
    """N games of one map, stepped together. A game that has ended must be reset before the next step."""

    spec: GameSpec
    game: Literal["engine", "blizzard"]
    build: str

    @abstractmethod
    def reset(self, games: np.ndarray, seeds: np.ndarray | None = None) -> Frames:
        """Start a new episode in each of `games` (indices). The other games' rows stay as they are.

        `seeds` (one a game, 0 <= seed < 2**32) starts a game's random stream anew, as pysc2's
        `random_seed` does. Without them the stream goes on. A game's first reset must have a seed.
        """

    @abstractmethod
    def step(self, calls: np.ndarray) -> Frames:
        """Make one call (CALL [N]) in each game, then run step_mul loops. Unavailable calls do nothing."""

    @abstractmethod
    def spectate(self, game: int) -> Snapshot:
        """The present moment of one game, for a recording."""

    def game_replay(self, game: int) -> bytes | None:
        """The game's own .SC2Replay so far, where it makes one."""
        return None

    @abstractmethod
    def close(self) -> None: ...
