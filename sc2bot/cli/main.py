"""The `sc2bot` command: finds the subcommand and turns a user's mistake into one message."""

import importlib
import os
import sys
from collections.abc import Sequence

from sc2bot._version import __version__
from sc2bot.errors import UserError, suggest, warn

# Each is the module sc2bot.cli.NAME, with `main(argv) -> int`. Only the chosen one is imported.
COMMANDS = {
    "train": "Train an agent, or resume a run",
    "test": "Play without learning, and report the score",
    "watch": "Watch a replay",
    "plot": "Draw learning curves",
    "verify": "Play a real replay's commands in the engine, and report the agreement",
    "pysc2": "Run any pysc2 program without the game",
    "sanity": "Check that every agent learns CartPole",
    "maps": "List the maps",
    "doctor": "Check the installation",
}

USER_ERROR_STATUS = 2
INTERRUPTED_STATUS = 130
BROKEN_PIPE_STATUS = 141


def _help() -> str:
    rows = "\n".join(f"  {name:8} {summary}" for name, summary in COMMANDS.items())
    return (
        "Reinforcement learning on StarCraft II's minigames, with or without the game.\n\n"
        f"Usage: sc2bot COMMAND [FLAGS]\n\n{rows}\n\n"
        "Start with: sc2bot train --env=MoveToBeacon\n"
        "Each command's flags: sc2bot COMMAND --help"
    )


def main(argv: Sequence[str] | None = None) -> int:
    name, *arguments = (sys.argv[1:] if argv is None else argv) or ["--help"]
    if name in ("--help", "-h", "help"):
        print(_help())
        return 0
    if name == "--version":
        print(__version__)
        return 0
    try:
        if name not in COMMANDS:
            raise UserError(f"Unknown command '{name}'.{suggest(name, COMMANDS)}")
        return importlib.import_module(f"sc2bot.cli.{name}").main(arguments)
    except UserError as error:
        warn(str(error))
        return USER_ERROR_STATUS
    except KeyboardInterrupt:
        return INTERRUPTED_STATUS
    except BrokenPipeError:
        # The reader, such as `head`, has seen enough. Python would flush to it once more on exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return BROKEN_PIPE_STATUS
