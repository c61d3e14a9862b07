"""Lets a loop finish its step and save before Ctrl-C or SIGTERM ends the program."""

import signal
import threading
from types import FrameType
from typing import Any, Self


class Interruption:
    """Inside the block the first signal only sets `requested`, and is raised again on leaving it."""

    def __init__(self) -> None:
        self._signal: int | None = None
        self._previous: dict[signal.Signals, Any] = {}

    def requested(self) -> bool:
        return self._signal is not None

    def __enter__(self) -> Self:
        if threading.current_thread() is threading.main_thread():
            self._previous = {
                each: signal.signal(each, self._handle) for each in (signal.SIGINT, signal.SIGTERM)
            }
        return self

    def __exit__(self, error_type: type[BaseException] | None, *_: object) -> None:
        for each, handler in self._previous.items():
            signal.signal(each, handler)
        if error_type is None and self._signal is not None:
            raise KeyboardInterrupt if self._signal == signal.SIGINT else SystemExit(128 + self._signal)

    def _handle(self, number: int, _: FrameType | None) -> None:
        if self._signal is not None and number == signal.SIGINT:
            raise KeyboardInterrupt
        self._signal = number
