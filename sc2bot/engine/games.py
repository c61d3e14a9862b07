"""Python's handle on a batch of games. Making one loads the compiled engine."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from sc2bot.engine import abilities
from sc2bot.engine.compiling import load_engine
from sc2bot.engine.constants import best_values, draw_values
from sc2bot.engine.kernel import entries
from sc2bot.engine.kernel.drawing import LAYER_CODES
from sc2bot.engine.maps import GameMap, load_map
from sc2bot.engine.packing import pack_rules
from sc2bot.engine.state import GAME, MAX_EVENTS, MAX_UNITS, PROJECTION, TAG_SHIFT, WORLD
from sc2bot.interface import CAMERA_WIDTH, NUM_FUNCTIONS, PLAYER_COUNTERS

ALL = slice(None)

# The minigames' ground is at height 0. Nothing has creep, power, energy, effects, cloaks or alerts.
BLANK_LAYERS = frozenset(
    {
        "height_map", "creep", "power", "unit_energy", "unit_energy_ratio", "effects", "hallucinations",
        "cloaked", "blip", "buff_duration", "placeholder", "alerts",
    }
)  # fmt: skip


class Games:
    """`count` games of one map. Each has its own random stream, and must be reset before use.

    `state` (GAME [count]) and `units` (UNIT [count, MAX_UNITS]) are live views. Plain figures in them may
    be written, such as `minerals`, `refills`, `camera_x`, or a unit's `life`, `contents`, `phase`,
    `selected` and, if it is no structure, `x` and `y`. `queries` reads one game in the protocol's terms.

    Methods with a `part` work on that slice of the games and release the GIL, so threads may run
    different parts at once.
    """

    def __init__(
        self,
        game_map: GameMap | str,
        count: int = 1,
        *,
        screen_size: tuple[int, int] = (64, 64),
        minimap_size: tuple[int, int] = (64, 64),
        camera_width: float = CAMERA_WIDTH,
        crop_minimap: bool = False,
        disable_fog: bool = False,
        constants: Mapping[str, float] | None = None,
        randomize: bool = False,
    ) -> None:
        """`constants` replaces values of maps/common/constants.yaml, to fit them.

        With `randomize`, each reset draws the others anew from their ranges, by that game's seed.
        """
        self.map = load_map(game_map) if isinstance(game_map, str) else game_map
        self.rules = pack_rules(self.map, disable_fog)
        self.screen_size, self.minimap_size = screen_size, minimap_size
        x0, y0, x1, y1 = self.map.bounds if crop_minimap else (0, 0, WORLD, WORLD)
        side = max(x1 - x0, y1 - y0)
        screen = (*screen_size, screen_size[0] / camera_width)
        minimap = (*minimap_size, x0, y1, minimap_size[0] / side, minimap_size[1] / side)
        self._projection = np.array([screen + minimap], PROJECTION)
        self._kinds = {name: kind for kind, name in enumerate(self.map.units)}
        self.state = np.zeros(count, GAME)
        self.state["refills"] = True
        self._overrides = dict(constants or {})
        for name, value in best_values(self._overrides).items():
            self.state[name] = value
        self._streams = [np.random.default_rng(game) for game in range(count)] if randomize else []
        load_engine()

    def __setstate__(self, attributes: dict[str, Any]) -> None:
        vars(self).update(attributes)
        load_engine()  # a pickle may be opened in another process

    @property
    def units(self) -> np.ndarray:
        # Not kept, since a copy of a view would no longer be a view of the copied state.
        return self.state["units"]

    def reset(
        self, games: Sequence[int] | np.ndarray, seeds: Sequence[int] | np.ndarray | None = None
    ) -> None:
        """Start an episode in each of `games`. With no seeds their random streams go on."""
        games = np.ascontiguousarray(games, np.int64)
        seeds = np.full(len(games), -1) if seeds is None else np.ascontiguousarray(seeds, np.int64)
        for game, seed in zip(games, seeds, strict=True) if self._streams else ():
            if seed >= 0:
                self._streams[game] = np.random.default_rng(seed)
            for name, value in (draw_values(self._streams[game]) | self._overrides).items():
                self.state[name][game] = value
        entries.reset(self.state, self.rules, games, seeds)

    def call(self, calls: np.ndarray, part: slice = ALL) -> np.ndarray:
        """Make one pysc2 call (CALL) in each game; no time passes. Gives each result, as in `abilities`.

        An unavailable function gives NOT_SUPPORTED. Pixels off the screen count as its edge.
        """
        results = np.empty(len(calls), np.int32)
        entries.call(self.state[part], self.rules, self._projection, np.ascontiguousarray(calls), results)
        return results

    def advance(self, loops: int, part: slice = ALL) -> None:
        """Let time pass. A game stands still once it has an `outcome`.

        Its `loop` never passes the map's limit; after a defeat it runs to the end of that call.
        """
        entries.advance(self.state[part], self.rules, loops)

    def observe(self, available: np.ndarray, player: np.ndarray, part: slice = ALL) -> None:
        """Fill `available` (bool [n, NUM_FUNCTIONS]) and `player` (int32 [n, 11]) for n games."""
        entries.observe(self.state[part], self.rules, available, player)

    def draw(self, images: np.ndarray, layers: np.ndarray, minimap: bool, part: slice = ALL) -> None:
        """Fill `images` (int16 [n, len(layers), H, W]) with `layers`, which come from `layer_codes`."""
        state = self.state[part]
        width, height = self.minimap_size if minimap else self.screen_size
        if images.shape != (len(state), len(layers), height, width):
            raise ValueError(f"Images of shape {images.shape} do not fit these games and layers.")
        entries.draw(state, self.rules, self._projection, images, layers, minimap)

    # The rest works on one game.

    def screen(self, game: int, layers: Sequence[str]) -> np.ndarray:
        """int16 [len(layers), H, W]"""
        return self._images(game, layers, False)

    def minimap(self, game: int, layers: Sequence[str]) -> np.ndarray:
        """int16 [len(layers), H, W]"""
        return self._images(game, layers, True)

    def status(self, game: int) -> tuple[np.ndarray, np.ndarray]:
        """Which of pysc2's functions are available (bool [NUM_FUNCTIONS]), and the player's counters."""
        available = np.empty((1, NUM_FUNCTIONS), np.bool_)
        player = np.empty((1, len(PLAYER_COUNTERS)), np.int32)
        self.observe(available, player, slice(game, game + 1))
        return available[0], player[0]

    def command(
        self,
        game: int,
        ability_id: int,
        tags: Sequence[int] | np.ndarray,
        point: tuple[float, float] | None = None,
        target: int = 0,
        queued: bool = False,
    ) -> int:
        """A raw command with a general or specific id, at a point, a unit's tag or nothing; its result.

        The units act as a selection would: in formation, with one builder or the least busy producer.
        """
        row = abilities.ROW_BY_ID.get(ability_id)
        if row is None:
            return abilities.NOT_SUPPORTED
        if abilities.ABILITIES[row].requires_point and point is None and not target:
            return abilities.ERROR
        if not abilities.ABILITIES[row].requires_point:
            point, target = None, 0
        x, y = point or (0.0, 0.0)
        if not (abs(x) < np.inf and abs(y) < np.inf and 0 <= target < 2**63):
            return abilities.ERROR
        tags = np.array(tags, np.uint64).view(np.int64)
        return entries.command(self.state, self.rules, game, row, tags, x, y, target, queued)

    def move_camera(self, game: int, x: float, y: float) -> None:
        """Centre the camera as near to a world point as the map allows."""
        (x0, x1), (y0, y1) = self.map.camera.limits
        self.state["camera_x"][game] = max(x0, min(x, x1))
        self.state["camera_y"][game] = max(y0, min(y, y1))

    def slot(self, game: int, tag: int) -> int | None:
        """Where a living unit is in `units[game]`."""
        slot = (tag >> TAG_SHIFT) % MAX_UNITS
        unit = self.units[game, slot]
        return slot if unit["alive"] and unit["tag"] == tag else None

    def spawn(self, game: int, name: str, alliance: int, x: float, y: float) -> int:
        """Put a finished unit exactly there, unscored. Gives its tag, or 0 if the game is full."""
        return entries.spawn(self.state, self.rules, game, self._kinds[name], alliance, x, y)

    def remove(self, game: int, tag: int) -> None:
        """Take a unit away, unscored. To kill it instead, set its `life` to 0 and the game's `has_deaths`."""
        entries.remove(self.state, self.rules, game, tag)

    def clear(self, game: int) -> None:
        """Remove every unit and forget the events, to spawn others."""
        for tag in self.units[game]["tag"][self.units[game]["alive"]]:
            self.remove(game, tag)
        self.state["event_count"][game] = 0

    def take_events(self, game: int) -> np.ndarray:
        """Births, completions and deaths (EVENT) since the last call or reset: the newest MAX_EVENTS."""
        count = self.state["event_count"][game]
        self.state["event_count"][game] = 0
        return self.state["events"][game][np.arange(max(0, count - MAX_EVENTS), count) % MAX_EVENTS]

    def _images(self, game: int, layers: Sequence[str], minimap: bool) -> np.ndarray:
        width, height = self.minimap_size if minimap else self.screen_size
        images = np.empty((1, len(layers), height, width), np.int16)
        self.draw(images, layer_codes(layers), minimap, slice(game, game + 1))
        return images[0]


def layer_codes(names: Sequence[str]) -> np.ndarray:
    return np.array([LAYER_CODES[name] for name in names], np.int64)
