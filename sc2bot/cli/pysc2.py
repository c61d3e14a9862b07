"""`sc2bot pysc2`: runs a pysc2 or python-sc2 program as it is, on the engine or on the installed game."""

import importlib.machinery
import importlib.util
import os
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from absl import flags

from sc2bot.cli.command import Subcommand
from sc2bot.errors import UserError
from sc2bot.server import installation

_STARTUP_FOLDER = Path(installation.__file__).resolve().parent / "startup"


def main(argv: Sequence[str]) -> int:
    command = Subcommand(
        "pysc2 [--real_game] (-m MODULE | SCRIPT) [ARGUMENTS]",
        "Run a program with sc2bot's engine in place of the game. It must be written for the minigames or a "
        ".yaml map file, on pysc2's present API (4.0.0) or python-sc2. Everything after the program's name "
        "goes to the program, and its exit status is passed on.",
        [
            "pysc2 -m pysc2.bin.agent --map=MoveToBeacon --max_episodes=1",
            "pysc2 -m pysc2.bin.agent --map=my_map.yaml",
            "pysc2 my_agent.py --my_flag=1",
            "pysc2 --real_game my_agent.py",
            "pysc2 -m sc2bot test --env=MoveToBeacon --agent=scripted --backend=sc2",
        ],
    )
    flags.DEFINE_bool(
        "real_game", False, "Use the installed game, and only make pysc2 import.", flag_values=command.flags
    )
    start = next((i for i, word in enumerate(argv) if word == "-m" or not word.startswith("-")), len(argv))
    command.parse(argv[:start])
    program = list(argv[start:])
    _check_program(program)

    environment = dict(os.environ)
    search_path = [str(_STARTUP_FOLDER), environment.get("PYTHONPATH")]
    environment["PYTHONPATH"] = os.pathsep.join(filter(None, search_path))
    if not command.flags.real_game:
        environment["SC2PATH"] = environment["SC2BOT_STAND_IN"] = str(installation.shared_installation())
        environment["SC2_WSL_DETECT"] = "0"  # or python-sc2 would look for a game in Windows

    if os.name == "posix":
        # The program becomes this process, so signals reach it and its status is ours.
        os.execve(sys.executable, [sys.executable, *program], environment)
    return subprocess.call([sys.executable, *program], env=environment)


def _check_program(program: list[str]) -> None:
    if program in ([], ["-m"]):
        raise UserError("Name a program: sc2bot pysc2 SCRIPT, or sc2bot pysc2 -m MODULE.")
    if program[0] != "-m":
        if not os.path.exists(program[0]):
            raise UserError(f"There is no script {program[0]}. For a module, put -m before its name.")
        return
    # Only the top level: looking deeper would run the package's code in this process.
    top = program[1].partition(".")[0]
    if not (top and (importlib.util.find_spec(top) or importlib.machinery.PathFinder.find_spec(top, ["."]))):
        raise UserError(f"There is no module '{program[1]}' in this folder or in {sys.prefix}.")
