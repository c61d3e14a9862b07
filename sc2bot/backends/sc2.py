"""The `sc2` backend: the installed game through pysc2, each game in processes of its own."""

import contextlib
import functools
import hashlib
import logging
import math
import os
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NoReturn

import filelock
import numpy as np

from sc2bot.backends.base import Backend, Ending, Frames, GameSpec
from sc2bot.backends.sc2_frames import Row, store_row
from sc2bot.backends.sc2_installation import find_installation, version_caveat
from sc2bot.backends.sc2_process import GameFailure, GameProcess, Launch
from sc2bot.engine.maps import load_map
from sc2bot.errors import UserError, warn
from sc2bot.interface import CALL, MAP_SUFFIXES, SPECTATED_UNIT, Snapshot

MAX_GAMES = 64  # each takes two large processes
MAX_RESTARTS = 3  # for one game in a row, without a whole episode in between
LAUNCH_SECONDS = 180  # allowed for a launch, on top of game_timeout

_log = logging.getLogger(__name__)
_warn_once = functools.cache(warn)  # training opens a second backend for its evaluations


class Sc2Backend(Backend):
    def __init__(
        self, spec: GameSpec, game_timeout: float, game_version: str | None, quiet: bool = False
    ) -> None:
        if spec.num_games > MAX_GAMES:
            raise UserError(
                f"The sc2 backend runs at most {MAX_GAMES} games at once; got {spec.num_games}. "
                "Lower --num_envs."
            )
        if spec.randomize:
            raise UserError(
                "--randomize varies the constants of our own engine, so it needs --backend=builtin. "
                "With --backend=sc2, add --norandomize."
            )
        installation = find_installation()
        executable = installation.executable(game_version)
        self.spec = spec
        self._timeout = game_timeout
        self._launch_timeout = game_timeout + LAUNCH_SECONDS
        map_file = installation.find_map(spec.map)
        self._launch = Launch(spec, map_file, _time_limit(spec.map), game_version, 2 * self._launch_timeout)
        self._frames = Frames.blank(spec)
        self._map_lock = _map_lock(installation.root)
        self._reload_seeds: dict[int, np.random.Generator] = {}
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
        self.caveat = version_caveat(self.build) if self.game == "blizzard" else None
        if self.caveat and not quiet:
            _warn_once(self.caveat)

    def __getstate__(self) -> NoReturn:
        raise UserError(
            "A game on the sc2 backend runs in another process, so it cannot be copied or pickled. "
            "Use the builtin backend."
        )

    def reset(self, games: np.ndarray, seeds: np.ndarray | None = None) -> Frames:
        chosen = dict(
            zip(games.tolist(), [None] * len(games) if seeds is None else seeds.tolist(), strict=True)
        )
        for game, seed in chosen.items():
            if seed is not None:
                self._reload_seeds[game] = np.random.default_rng(seed)
            elif game in self._reload_seeds:
                self._send(game, "restart")
            else:
                raise ValueError("A game's first reset must have a seed.")
        restarted = {game: self._receive(game) for game, seed in chosen.items() if seed is None}
        for game, seed in chosen.items():
            store_row(self._frames, game, restarted.get(game) or self._reload(game, seed))
        return self._frames

    def step(self, calls: np.ndarray) -> Frames:
        for game, call in enumerate(calls.tolist()):
            self._send(game, "step", dict(zip(CALL.names or (), call, strict=True)))
        for game in range(self.spec.num_games):
            row = self._receive(game)
            store_row(self._frames, game, row or {"reward": 0, "ending": Ending.BROKEN})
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
                with self._loading():
                    process.send("load")
                    missing = process.receive(self._launch_timeout)
                if missing:
                    raise UserError(
                        f"The game ({self.build}) does not send the {' or the '.join(missing)}, which this "
                        "run reads. Use version 4.10 or later, or a config that does without."
                    )
        except GameFailure as failure:
            raise UserError(
                f"The game {executable} did not start {self._launch.map_file.name}. {failure.report}"
            ) from None

    def _reload(self, game: int, seed: int | None) -> Row:
        """Loads the map anew, after launching the game again if it has failed."""
        if seed is None:
            # Reusing the old seed would repeat episodes already played.
            seed = int(self._reload_seeds[game].integers(2**32))
        while True:
            if game not in self._processes:
                self._relaunch(game)
            with self._loading():
                self._send(game, "reload", seed)
                if row := self._receive(game):
                    return row

    def _relaunch(self, game: int) -> None:
        if self._failures[game] > MAX_RESTARTS:
            raise UserError(
                f"Game {game} failed again after {MAX_RESTARTS} restarts, without finishing an episode. "
                f"{self._last_failure[game].report}"
            )
        self._processes[game] = GameProcess(self._launch)
        self._receive(game, self._launch_timeout)
        with self._loading():
            self._send(game, "load")
            self._receive(game, self._launch_timeout)

    @contextlib.contextmanager
    def _loading(self) -> Iterator[None]:
        """Let one game load at a time, across processes: on Windows all share one temporary map file."""
        with contextlib.ExitStack() as stack:
            # A suspended program may hold the lock for good. A clash costs no more than a restart.
            with contextlib.suppress(filelock.Timeout):
                stack.enter_context(self._map_lock.acquire(self._launch_timeout))
            yield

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


def _time_limit(map_name: str) -> float:
    """Return the loop before which a victory is earned and not a time-out, or 0 if the map does not say."""
    if not map_name.lower().endswith(MAP_SUFFIXES):
        return 0
    game_map = load_map(map_name)
    return math.inf if game_map.win_by_lasting or game_map.win_at_score else game_map.loops


def _map_lock(root: Path) -> filelock.BaseFileLock:
    """Return the lock for loading maps. There is one for each user and installation."""
    key = hashlib.sha256(os.fsencode(f"{os.path.expanduser('~')} {root}")).hexdigest()[:12]
    return filelock.FileLock(Path(tempfile.gettempdir()) / f"sc2bot-map-{key}.lock")
