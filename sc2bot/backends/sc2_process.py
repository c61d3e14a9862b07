"""One game and its pysc2 client in processes of their own, which can always be timed out and killed."""

import collections
import contextlib
import itertools
import os
import pickle
import queue
import signal
import subprocess
import tempfile
import threading
import time
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

import psutil

from sc2bot.backends.base import GameSpec
from sc2bot.children import module_command

_OUTPUT_LINES = 20
_OUTPUT_LINE_BYTES = 500
_QUIT_SECONDS = 5


@dataclass(frozen=True)
class Launch:
    """A worker's first message."""

    spec: GameSpec
    map_file: Path
    time_limit: float  # a victory before this loop is not a time-out; 0 if the map does not say
    version: str | None
    timeout: float  # for pysc2's own waits; the backend's shorter timeout normally comes first


class GameFailure(Exception):
    """The game or its worker crashed, hung or refused a request. Both processes have been ended."""

    def __init__(self, cause: str, output: str) -> None:
        super().__init__(cause)
        self.cause = cause
        self.report = f"{cause}\nThe game's last output:\n{output}" if output else cause


class GameProcess:
    """`send` names a method of sc2_game.Game, and `receive` gives its result."""

    def __init__(self, launch: Launch) -> None:
        # A killed game cannot remove its own temporary files.
        self._scratch = tempfile.TemporaryDirectory(prefix="sc2bot-game-", ignore_cleanup_errors=True)
        self._worker = subprocess.Popen(
            [*module_command("sc2bot.backends.sc2_worker"), self._scratch.name],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            env={**os.environ, "PYGAME_HIDE_SUPPORT_PROMPT": "1", "PYTHONWARNINGS": "ignore"},
            # Out of reach of Ctrl-C, so that training can finish its step and save.
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )
        self._replies: queue.SimpleQueue[tuple[int, bool, Any]] = queue.SimpleQueue()
        self._calls = 0
        self._output: collections.deque[bytes] = collections.deque(maxlen=_OUTPUT_LINES)
        self._readers = [
            threading.Thread(target=self._read_replies, args=(self._worker.stdout,), daemon=True),
            threading.Thread(target=self._read_output, args=(self._worker.stderr,), daemon=True),
        ]
        for reader in self._readers:
            reader.start()
        self.send("launch", launch)

    def send(self, method: str, *arguments: Any) -> None:
        assert self._worker.stdin
        self._calls, self._sent_at = self._calls + 1, time.monotonic()
        with contextlib.suppress(OSError):  # `receive` reports a worker that has died
            pickle.dump((method, arguments), self._worker.stdin)
            self._worker.stdin.flush()

    def receive(self, timeout: float) -> Any:
        """The result of the latest `send`, if it comes within `timeout` seconds of it."""
        while True:
            # Wait a little even past the deadline: this process may itself have been suspended.
            wait = max(self._sent_at + timeout - time.monotonic(), 0.1)
            try:
                number, succeeded, result = self._replies.get(timeout=wait)
            except queue.Empty:
                succeeded, result = False, f"It did not answer within {timeout:g} s (see --game_timeout)."
            if not succeeded:
                self.kill()
                raise GameFailure(result, b"".join(self._output).decode(errors="replace").rstrip())
            if number == self._calls:  # Ctrl-C may have left an earlier reply unread
                return result

    def ask_to_quit(self) -> None:
        assert self._worker.stdin
        with contextlib.suppress(OSError):
            self._worker.stdin.close()

    def close(self) -> None:
        self.ask_to_quit()
        self._readers[0].join(_QUIT_SECONDS)
        self.kill()

    def kill(self) -> None:
        if self._worker.returncode is not None:
            return
        if os.name == "posix":
            # The group outlives a dead worker, whose id cannot be reused before the `wait` below.
            with contextlib.suppress(OSError):
                os.killpg(self._worker.pid, signal.SIGKILL)
        else:
            with contextlib.suppress(psutil.Error):
                for child in psutil.Process(self._worker.pid).children(recursive=True):
                    child.kill()
            self._worker.kill()
        self._worker.wait()
        self.ask_to_quit()
        for reader in self._readers:
            reader.join(_QUIT_SECONDS)
        self._scratch.cleanup()

    def _read_replies(self, pipe: IO[bytes]) -> None:
        with pipe, contextlib.suppress(EOFError, pickle.UnpicklingError):
            for number in itertools.count(1):
                succeeded, result = pickle.load(pipe)
                self._replies.put((number, succeeded, result))
        self._replies.put((0, False, "The process that ran its pysc2 client ended."))

    def _read_output(self, pipe: IO[bytes]) -> None:
        with pipe:
            while line := pipe.readline(_OUTPUT_LINE_BYTES):
                self._output.append(line)
