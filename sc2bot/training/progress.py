"""Shows how training is going: a bar on a terminal, and a plain line now and then elsewhere."""

import contextlib
import datetime

from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn

from sc2bot.errors import escape_controls

_SECONDS_BETWEEN_LINES = 10.0
_SECONDS_BETWEEN_REDRAWS = 0.25
_SHARE_FOR_THE_SPEED = 0.6  # the latest share of the time so far, which soon leaves out the compiling


class _Console(Console):
    def on_broken_pipe(self) -> None:
        """Stop printing on a broken pipe. By default, Rich would end the program."""
        self.quiet = True


class ProgressDisplay:
    """Shows progress. It ignores output errors: Ctrl-C may end a `tee` before the run has saved."""

    def __init__(self, first_step: int, last_step: int, max_seconds: float, quiet: bool) -> None:
        self._last_step, self._max_seconds = last_step, max_seconds
        self._console = _Console(stderr=True, quiet=quiet, markup=False, highlight=False, soft_wrap=True)
        # Jupyter sets FORCE_COLOR for its subprocesses, and Rich then takes their pipes for terminals.
        self._console.is_interactive &= self._console.file.isatty()
        self._seconds = 0.0  # the training time at the last update that was shown
        self._progress = Progress(
            BarColumn(20),
            TextColumn("{task.description}", markup=False),
            console=self._console,
            auto_refresh=False,
            get_time=lambda: self._seconds,
        )
        self._task = self._progress.add_task("", total=last_step, completed=first_step)

    def say(self, line: str) -> None:
        with contextlib.suppress(OSError):
            self._console.print(escape_controls(line))

    def update(self, step: int, seconds: float, score: float | None, final: bool = False) -> None:
        """`seconds` counts this invocation's training time."""
        has_bar = self._console.is_interactive
        pause = _SECONDS_BETWEEN_REDRAWS if has_bar else _SECONDS_BETWEEN_LINES
        if not final and seconds - self._seconds < pause:
            return
        self._seconds = seconds
        self._progress.speed_estimate_period = _SHARE_FOR_THE_SPEED * seconds
        self._progress.update(self._task, completed=step)
        [task] = self._progress.tasks
        line = f"step {step:,}/{self._last_step:,}  score {'-' if score is None else f'{score:.1f}'}"
        if task.speed:
            left = max(min(task.time_remaining or 0, self._max_seconds - seconds, 1e9), 0)
            line += f"  {task.speed:,.0f} steps/s  {datetime.timedelta(seconds=round(left))} left"
        if not has_bar:
            self.say(line)
            return
        with contextlib.suppress(OSError):
            self._progress.start()
            self._progress.update(self._task, description=line, refresh=True)

    def close(self) -> None:
        if self._console.is_interactive:
            with contextlib.suppress(OSError):
                self._progress.stop()
