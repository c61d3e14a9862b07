"""Lets a loop finish its step and save before Ctrl-C, SIGTERM or a closed terminal ends the program."""

import signal
import threading
from types import FrameType
from typing import Any, Self


class Interruption:
    """Defers the first signal: inside the block it only sets `requested`, and it is raised on exit."""

    def __init__(self) -> None:
        self._signal: int | None = None
        self._previous: dict[signal.Signals, Any] = {}

    def requested(self) -> bool:
        return self._signal is not None

    def raise_if_requested(self) -> None:
        if self._signal is not None:
            raise KeyboardInterrupt if self._signal == signal.SIGINT else SystemExit(128 + self._signal)

    def __enter__(self) -> Self:
        if threading.current_thread() is threading.main_thread():
            stops = [signal.SIGINT, signal.SIGTERM]
            # Windows has no SIGHUP, and under nohup it must stay ignored.
            if hasattr(signal, "SIGHUP") and signal.getsignal(signal.SIGHUP) == signal.SIG_DFL:
                stops.append(signal.SIGHUP)
            self._previous = {each: signal.signal(each, self._handle) for each in stops}
        return self

    def __exit__(self, error_type: type[BaseException] | None, *_: object) -> None:
        for each, handler in self._previous.items():
            signal.signal(each, handler)
        if error_type is None:
            self.raise_if_requested()

    def _handle(self, number: int, _: FrameType | None) -> None:
        if self._signal is not None and number == signal.SIGINT:
            raise KeyboardInterrupt
        self._signal = number
