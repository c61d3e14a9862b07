"""sc2bot plot: draws the learning curves of runs."""

import os
from collections.abc import Sequence
from pathlib import Path

from sc2bot.cli.command import Subcommand
from sc2bot.errors import escape_controls


def main(argv: Sequence[str]) -> int:
    command = Subcommand(
        "plot RUN... [FLAGS]",
        "Draws the score against steps and against training time, one row a task. Runs that differ only in "
        "their seed make one curve: their mean, in its 95% bootstrap interval.",
        ["plot model/MoveToBeacon-dqn", "plot model/* --out=curves.svg"],
    )
    command.option(
        "out",
        "The .png, .svg or .pdf file to write. Default: curves.png, in the run's folder if there is one run.",
    )
    runs = [Path(os.path.expanduser(argument)) for argument in command.parse(argv)]
    out = command.flags.out
    if out is None:
        out = (runs[0] if len(runs) == 1 else Path()) / "curves.png"

    # Matplotlib is slow to load, and --help should not wait for it.
    from sc2bot.analysis.plotting import plot

    print(escape_controls(os.path.realpath(plot(*runs, out=out).path or "")))
    return 0
