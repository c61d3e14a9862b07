"""sc2bot export: writes a policy as a TensorFlow SavedModel."""

import os
from collections.abc import Sequence
from pathlib import Path

from sc2bot.cli.command import Subcommand
from sc2bot.errors import UserError, escape_controls


def main(argv: Sequence[str]) -> int:
    command = Subcommand(
        "export --out=FOLDER [FLAGS]",
        "Writes a policy as a TensorFlow SavedModel with named inputs, and a description of its actions.",
        [
            "export --save_dir=model/MoveToBeacon-dqn --out=beacon",
            "export --env=DefeatRoaches --pretrained --out=roaches",
        ],
    )
    command.option("save_dir", "The run to export.")
    command.option("checkpoint", "best, last or a step. Default: best.")
    command.option("env", "With --pretrained: the map whose shipped policy to export.")
    command.switch("pretrained", "Export the policy that is shipped for --env.")
    command.option("out", "The folder to write.")
    spare, flags = command.parse(argv), command.flags
    named = command.given().keys() - {"out"}
    if (
        spare
        or not flags.out
        or named not in ({"save_dir"}, {"save_dir", "checkpoint"}, {"env", "pretrained"})
    ):
        raise UserError("export takes --out=FOLDER, and either --save_dir=RUN or --env=MAP --pretrained.")

    # These load the engine, and --help should not wait for it.
    from sc2bot.runs.export import export
    from sc2bot.runs.player import find_policy

    source = find_policy(flags.save_dir or flags.env, flags.checkpoint or "best", flags.pretrained)
    folder = Path(os.path.expanduser(flags.out))
    export(source, folder)
    print(escape_controls(os.path.realpath(folder)))
    return 0
