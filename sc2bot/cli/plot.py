"""sc2bot plot: draws the learning curves of runs."""

import os
from collections.abc import Sequence
from pathlib import Path

from sc2bot.cli.command import Subcommand
from sc2bot.errors import UserError

_OUTPUTS = (".png", ".svg", ".pdf")


def main(argv: Sequence[str]) -> int:
    command = Subcommand(
        "plot RUN... [FLAGS]",
        "Draws the score against steps and against training time, one row a task. Runs that differ only in "
        "their seed make one curve: their mean, in a band from the lowest to the highest.",
        ["plot model/MoveToBeacon-dqn", "plot model/* --out=curves.svg"],
    )
    command.option(
        "out",
        "The .png, .svg or .pdf file to write. Default: curves.png, in the run's folder if there is one run.",
    )
    runs = [Path(os.path.expanduser(argument)) for argument in command.parse(argv)]
    if not runs:
        raise UserError("Name at least one run folder: sc2bot plot RUN...")
    default = (runs[0] if len(runs) == 1 else Path()) / "curves.png"
    out = default if command.flags.out is None else Path(os.path.expanduser(command.flags.out))
    if out.suffix.lower() not in _OUTPUTS:
        raise UserError(f"--out must end in .png, .svg or .pdf; got '{command.flags.out}'.")

    # Matplotlib is slow to load, and --help should not wait for it.
    from sc2bot.runs.curves import read_groups
    from sc2bot.runs.plotting import write_plot

    write_plot(read_groups(runs), out)
    print(out.resolve())
    return 0
