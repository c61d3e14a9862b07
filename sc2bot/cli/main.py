"""The `sc2bot` command: finds the subcommand and turns a user's mistake into one message."""

import errno
import importlib
import io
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
    "compare": "Test runs, and tabulate each group of seeds",
    "export": "Write a policy as a TensorFlow SavedModel that needs no sc2bot",
    "verify": "Play a real replay's commands in the engine, and report the agreement",
    "pysc2": "Run a pysc2 or python-sc2 program for these maps, without the game",
    "sanity": "Check that every agent learns CartPole",
    "maps": "List the maps",
    "doctor": "Check the installation",
}

USER_ERROR_STATUS = 2
INTERRUPTED_STATUS = 130
BROKEN_PIPE_STATUS = 141

# These errors are the machine's fault. Any other OSError is a bug, and keeps its traceback.
_MACHINE_FAULTS = {errno.ENOSPC, errno.EDQUOT, errno.EROFS, errno.EACCES, errno.ENAMETOOLONG, errno.EMFILE}


def _help() -> str:
    rows = "\n".join(f"  {name:8} {summary}" for name, summary in COMMANDS.items())
    return (
        "Reinforcement learning on StarCraft II's minigames, with or without the game.\n\n"
        f"Usage: sc2bot COMMAND [FLAGS]\n\n{rows}\n\n"
        "Start with: sc2bot train --env=MoveToBeacon\n"
        "Each command's flags: sc2bot COMMAND --help"
    )


def main(argv: Sequence[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="surrogateescape")  # a path keeps its bytes
    name, *arguments = (sys.argv[1:] if argv is None else argv) or ["--help"]
    try:
        status = _run(name, arguments)
        print(end="", flush=True)
        return status
    except UserError as error:
        warn(str(error))
    except MemoryError as error:
        warn(f"The machine is out of memory. {error}".strip())
    except KeyboardInterrupt:
        return INTERRUPTED_STATUS
    except BrokenPipeError:  # the reader, such as `head`, has seen enough
        _drop_unwritten_output()
        return BROKEN_PIPE_STATUS
    except OSError as error:
        if error.errno not in _MACHINE_FAULTS:
            raise
        warn(f"{error.strerror}: {error.filename!s:.300}." if error.filename else f"{error.strerror}.")
        _drop_unwritten_output()
    return USER_ERROR_STATUS


def _run(name: str, arguments: Sequence[str]) -> int:
    if name in ("--help", "-h", "help", "--version"):
        print(__version__ if name == "--version" else _help())
        return 0
    if name not in COMMANDS:
        raise UserError(f"Unknown command '{name}'.{suggest(name, COMMANDS)}")
    return importlib.import_module(f"sc2bot.cli.{name}").main(arguments)


def _drop_unwritten_output() -> None:
    """Discard output that cannot be written, or Python would try again on exit and complain."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
