"""The backend that plays on our own engine."""

import functools

import numpy as np

from sc2bot.backends.base import Backend, Ending, Frames, GameSpec
from sc2bot.backends.feature_units import list_units
from sc2bot.cores import in_parts
from sc2bot.engine import BUILD, spectator
from sc2bot.engine.games import Games, layer_codes
from sc2bot.interface import Snapshot

_DAMAGE = ("damage_dealt", "shield_damage_dealt")


class BuiltinBackend(Backend):
    """A large batch is spread over the cores that this process may use. The results are the same."""

    game = "engine"
    build = BUILD

    def __init__(self, spec: GameSpec) -> None:
        self.spec = spec
        view, count = spec.view, spec.num_games
        self._games = Games(
            spec.map,
            count,
            screen_size=view.screen_size,
            minimap_size=view.minimap_size,
            randomize=spec.randomize,
        )
        self._screen_layers = layer_codes(view.screen_layers)
        self._minimap_layers = layer_codes(view.minimap_layers)
        self._frames = Frames.blank(spec)

    def reset(self, games: np.ndarray, seeds: np.ndarray | None = None) -> Frames:
        frames = self._frames
        self._games.reset(games, seeds)
        for game in np.asarray(games).tolist():
            self._show(slice(game, game + 1))
        frames.score[games] = frames.reward[games] = frames.loop[games] = frames.ending[games] = 0
        frames.damage_dealt[games] = frames.collected[games] = 0
        return frames

    def step(self, calls: np.ndarray) -> Frames:
        in_parts(functools.partial(self._play, calls), len(calls))
        frames, now = self._frames, self._games.state
        # pysc2 gives no reward for an episode's first step.
        frames.reward[:] = (now["score"] - frames.score) * (frames.loop > 0)
        frames.score[:] = now["score"]
        frames.loop[:] = now["loop"]
        frames.damage_dealt[:] = sum(np.floor(now[name], dtype=np.float32) for name in _DAMAGE)  # as in pysc2
        frames.collected[:] = now["collected_minerals"] + now["collected_gas"]
        limit = self.spec.game_steps_per_episode
        frames.ending[:] = Ending.TIME_UP.value * (frames.loop >= limit) if limit else Ending.NONE.value
        if now["outcome"].any():
            over = now["outcome"].nonzero()
            frames.ending[over] = np.where(now["timed_out"][over], Ending.TIME_UP, Ending.FINISHED)
        return frames

    def spectate(self, game: int) -> Snapshot:
        return spectator.snapshot(self._games, game)

    def close(self) -> None:
        """There is nothing to release."""

    def _play(self, calls: np.ndarray, part: slice) -> None:
        self._games.call(calls[part], part)
        self._games.advance(self.spec.step_mul, part)
        self._show(part)

    def _show(self, part: slice) -> None:
        frames = self._frames
        self._games.observe(frames.available[part], frames.player[part], part)
        if self.spec.feature_units:
            list_units(self._games, part, frames.units[part], frames.unit_count[part])
        if len(self._screen_layers):
            self._games.draw(frames.screen[part], self._screen_layers, False, part)
        if len(self._minimap_layers):
            self._games.draw(frames.minimap[part], self._minimap_layers, True, part)
