"""The `sc2` backend: the installed game through pysc2, each game in processes of its own."""

import logging
from pathlib import Path
from typing import Any

import numpy as np

from sc2bot.backends.base import Backend, Ending, Frames, GameSpec
from sc2bot.backends.sc2_installation import find_installation
from sc2bot.backends.sc2_process import GameFailure, GameProcess, Launch
from sc2bot.engine.maps import load_map
from sc2bot.errors import UserError
from sc2bot.interface import CALL, NUM_FUNCTIONS, PLAYER_COUNTERS, SPECTATED_UNIT, Snapshot

MAX_GAMES = 64  # each takes two large processes
MAX_RESTARTS = 3  # of one game, with no whole episode in between
LAUNCH_SECONDS = 180  # allowed for a launch, on top of game_timeout

_log = logging.getLogger(__name__)


class Sc2Backend(Backend):
    def __init__(self, spec: GameSpec, game_timeout: float, game_version: str | None) -> None:
        if spec.num_games > MAX_GAMES:
            raise UserError(
                f"The sc2 backend runs at most {MAX_GAMES} games at once; got {spec.num_games}. "
                "Lower --num_envs."
            )
        installation = find_installation()
        executable = installation.executable(game_version)
        self.spec = spec
        self._timeout = game_timeout
        self._launch_timeout = game_timeout + LAUNCH_SECONDS
        # Our server also plays the engine's own map files.
        time_limit = load_map(spec.map).loops if spec.map.lower().endswith((".yaml", ".yml")) else 0
        map_file = installation.find_map(spec.map)
        self._launch = Launch(spec, map_file, time_limit, game_version, 2 * self._launch_timeout)
        self._frames = _blank_frames(spec)
        self._seeds: dict[int, int] = {}
        self._failures = [0] * spec.num_games
        self._last_failure: dict[int, GameFailure] = {}
        # A game that has failed is missing from here until its next reset.
        self._processes: dict[int, GameProcess] = {}
        try:
            self._launch_all(executable)
        except BaseException:
            for process in self._processes.values():
                process.kill()
            raise

    def reset(self, games: np.ndarray, seeds: np.ndarray | None = None) -> Frames:
        chosen = dict(
            zip(games.tolist(), [None] * len(games) if seeds is None else seeds.tolist(), strict=True)
        )
        for game, seed in chosen.items():
            if seed is not None:
                self._seeds[game] = seed
            elif game not in self._seeds:
                raise ValueError("A game's first reset must have a seed.")
            self._send(game, "reset", seed)
        for game, seed in chosen.items():
            while (row := self._receive(game)) is None:
                self._relaunch(game, seed)
            self._store(game, row)
        return self._frames

    def step(self, calls: np.ndarray) -> Frames:
        for game, call in enumerate(calls.tolist()):
            self._send(game, "step", dict(zip(CALL.names or (), call, strict=True)))
        for game in range(self.spec.num_games):
            row = self._receive(game)
            self._store(game, row or {"reward": 0, "ending": Ending.BROKEN})
            if row and row["ending"] != Ending.NONE:
                self._failures[game] = 0
        return self._frames

    def spectate(self, game: int) -> Snapshot:
        self._send(game, "spectate")
        return self._receive(game) or Snapshot(
            loop=int(self._frames.loop[game]),
            score=int(self._frames.score[game]),
            camera=(32, 32),
            playable=(0, 0, 64, 64),
            player=self._frames.player[game].copy(),
            units=np.zeros(0, SPECTATED_UNIT),
            type_names={},
            visibility=None,
        )

    def game_replay(self, game: int) -> bytes | None:
        self._send(game, "replay")
        return self._receive(game)

    def close(self) -> None:
        for process in self._processes.values():
            process.ask_to_quit()
        while self._processes:
            self._processes.popitem()[1].close()

    def _launch_all(self, executable: Path) -> None:
        for game in range(self.spec.num_games):
            self._processes[game] = GameProcess(self._launch)
        try:
            for process in self._processes.values():
                self.game, self.build = process.receive(self._launch_timeout)
        except GameFailure as failure:
            raise UserError(
                f"The game {executable} did not start {self._launch.map_file.name}. {failure.report}"
            ) from None

    def _relaunch(self, game: int, seed: int | None) -> None:
        """Starts a failed game again and asks it to reset."""
        if self._failures[game] > MAX_RESTARTS:
            raise UserError(
                f"Game {game} failed again after {MAX_RESTARTS} restarts, without finishing an episode. "
                f"{self._last_failure[game].report}"
            )
        if seed is None:
            # Reusing the old seed would repeat episodes already played.
            seed = self._seeds[game] = int(np.random.default_rng(self._seeds[game]).integers(2**32))
        self._processes[game] = GameProcess(self._launch)
        if self._receive(game, self._launch_timeout):
            self._send(game, "reset", seed)

    def _send(self, game: int, method: str, *arguments: Any) -> None:
        if game in self._processes:
            self._processes[game].send(method, *arguments)

    def _receive(self, game: int, timeout: float | None = None) -> Any:
        """The game's answer, or None if it has failed, now or earlier."""
        if game not in self._processes:
            return None
        try:
            return self._processes[game].receive(timeout or self._timeout)
        except GameFailure as failure:
            _log.warning("Game %d failed, and its episode is dropped. %s", game, failure.cause)
            del self._processes[game]
            self._failures[game] += 1
            self._last_failure[game] = failure
            return None

    def _store(self, game: int, row: dict[str, Any]) -> None:
        for name, value in row.items():
            getattr(self._frames, name)[game] = value


def _blank_frames(spec: GameSpec) -> Frames:
    games, view = spec.num_games, spec.view
    return Frames(
        screen=np.zeros((games, len(view.screen_layers), *view.screen_size[::-1]), np.int16),
        minimap=np.zeros((games, len(view.minimap_layers), *view.minimap_size[::-1]), np.int16),
        available=np.zeros((games, NUM_FUNCTIONS), bool),
        player=np.zeros((games, len(PLAYER_COUNTERS)), np.int32),
        score=np.zeros(games, np.int64),
        reward=np.zeros(games, np.float32),
        loop=np.zeros(games, np.int32),
        ending=np.zeros(games, np.int8),
    )
