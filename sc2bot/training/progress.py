"""Shows how training is going: a bar on a terminal, and a plain line now and then elsewhere."""

import contextlib
import datetime
import math
import time

from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn

from sc2bot.errors import escape_controls

_SECONDS_BETWEEN_LINES = 10.0
_SECONDS_BETWEEN_REDRAWS = 0.25


class _Console(Console):
    def on_broken_pipe(self) -> None:
        """Rich would end the program."""
        self.quiet = True


class ProgressDisplay:
    """Never stops the run: Ctrl-C also ends a `tee` that reads this, and the save is still to come."""

    def __init__(self, first_step: int, last_step: int, max_seconds: float, quiet: bool) -> None:
        self._first_step, self._last_step, self._max_seconds = first_step, last_step, max_seconds
        self._console = _Console(stderr=True, quiet=quiet, markup=False, highlight=False, soft_wrap=True)
        self._shown = -math.inf
        self._bar: Progress | None = None
        if self._console.is_interactive:
            self._bar = Progress(
                BarColumn(20),
                TextColumn("{task.description}", markup=False),
                console=self._console,
                auto_refresh=False,
            )
            self._task = self._bar.add_task("", total=1.0)

    def say(self, line: str) -> None:
        with contextlib.suppress(OSError):
            self._console.print(escape_controls(line))

    def update(self, step: int, seconds: float, score: float | None, final: bool = False) -> None:
        """`seconds` counts this invocation's training time."""
        pause = _SECONDS_BETWEEN_REDRAWS if self._bar else _SECONDS_BETWEEN_LINES
        if not final and (time.monotonic() - self._shown < pause or seconds < pause):
            return
        self._shown = time.monotonic()
        rate = max(step - self._first_step, 1) / max(seconds, 1e-9)
        left = max(min((self._last_step - step) / rate, self._max_seconds - seconds), 0)
        line = (
            f"step {step:,}/{self._last_step:,}  score {'-' if score is None else f'{score:.1f}'}  "
            f"{rate:,.0f} steps/s  {datetime.timedelta(seconds=round(min(left, 1e9)))} left"
        )
        if self._bar is None:
            self.say(line)
            return
        with contextlib.suppress(OSError):
            self._bar.start()
            self._bar.update(
                self._task, description=line, completed=seconds / max(seconds + left, 1e-9), refresh=True
            )

    def close(self) -> None:
        if self._bar is not None:
            with contextlib.suppress(OSError):
                self._bar.stop()
