"""The backend that plays on our own engine."""

import itertools
import os
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from sc2bot.backends.base import Backend, Ending, Frames, GameSpec
from sc2bot.engine import BUILD, spectator
from sc2bot.engine.games import Games, layer_codes
from sc2bot.interface import NUM_FUNCTIONS, PLAYER_COUNTERS, Snapshot

# With fewer, handing the work to a thread costs more than it saves.
MIN_GAMES_PER_THREAD = 64


class BuiltinBackend(Backend):
    """A large batch is spread over the cores that this process may use. The results are the same."""

    game = "engine"
    build = BUILD

    def __init__(self, spec: GameSpec) -> None:
        self.spec = spec
        view, count = spec.view, spec.num_games
        self._games = Games(spec.map, count, screen_size=view.screen_size, minimap_size=view.minimap_size)
        self._screen_layers = layer_codes(view.screen_layers)
        self._minimap_layers = layer_codes(view.minimap_layers)
        self._frames = Frames(
            screen=np.zeros((count, len(view.screen_layers), *view.screen_size[::-1]), np.int16),
            minimap=np.zeros((count, len(view.minimap_layers), *view.minimap_size[::-1]), np.int16),
            available=np.zeros((count, NUM_FUNCTIONS), np.bool_),
            player=np.zeros((count, len(PLAYER_COUNTERS)), np.int32),
            score=np.zeros(count, np.int64),
            reward=np.zeros(count, np.float32),
            loop=np.zeros(count, np.int32),
            ending=np.zeros(count, np.int8),
        )
        self._fields = {name: self._games.state[name] for name in ("score", "loop", "outcome", "timed_out")}
        threads = max(1, min(_usable_cores(), count // MIN_GAMES_PER_THREAD))
        edges = [count * index // threads for index in range(threads + 1)]
        self._parts = [slice(*pair) for pair in itertools.pairwise(edges)]
        self._pool = ThreadPoolExecutor(threads - 1, "sc2bot-engine") if threads > 1 else None

    def reset(self, games: np.ndarray, seeds: np.ndarray | None = None) -> Frames:
        frames = self._frames
        self._games.reset(games, seeds)
        for game in np.asarray(games).tolist():
            self._show(slice(game, game + 1))
        frames.score[games] = frames.reward[games] = frames.loop[games] = frames.ending[games] = 0
        return frames

    def step(self, calls: np.ndarray) -> Frames:
        pool, (first, *others) = self._pool, self._parts
        jobs = [pool.submit(self._play, calls, part) for part in others] if pool else []
        self._play(calls, first)
        for job in jobs:
            job.result()

        frames, now = self._frames, self._fields
        # pysc2 gives no reward for an episode's first step.
        frames.reward[:] = (now["score"] - frames.score) * (frames.loop > 0)
        frames.score[:] = now["score"]
        frames.loop[:] = now["loop"]
        limit = self.spec.game_steps_per_episode
        frames.ending[:] = Ending.TIME_UP.value * (frames.loop >= limit) if limit else Ending.NONE.value
        if now["outcome"].any():
            over = now["outcome"].nonzero()
            frames.ending[over] = np.where(now["timed_out"][over], Ending.TIME_UP, Ending.FINISHED)
        return frames

    def spectate(self, game: int) -> Snapshot:
        return spectator.snapshot(self._games, game)

    def close(self) -> None:
        if self._pool:
            self._pool.shutdown()

    def _play(self, calls: np.ndarray, part: slice) -> None:
        self._games.call(calls[part], part)
        self._games.advance(self.spec.step_mul, part)
        self._show(part)

    def _show(self, part: slice) -> None:
        frames = self._frames
        self._games.observe(frames.available[part], frames.player[part], part)
        if len(self._screen_layers):
            self._games.draw(frames.screen[part], self._screen_layers, False, part)
        if len(self._minimap_layers):
            self._games.draw(frames.minimap[part], self._minimap_layers, True, part)


def _usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
