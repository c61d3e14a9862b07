"""`sc2bot doctor`: checks what training needs, and what the real game needs."""

import contextlib
import json
import os
import platform
import subprocess
import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Literal

import numpy as np
from absl import flags

from sc2bot import compat
from sc2bot.backends.base import GameSpec
from sc2bot.backends.sc2 import Sc2Backend
from sc2bot.backends.sc2_installation import find_installation
from sc2bot.cli.command import Subcommand
from sc2bot.cli.main import USER_ERROR_STATUS
from sc2bot.errors import UserError
from sc2bot.interface import MINIGAMES, View

_TESTED_PYTHONS = ("3.11", "3.12", "3.13")
_WAIT_SECONDS = 180

# These run in child processes, since a broken native library can take its process down with it.
_TENSORFLOW_PROBE = """
import tensorflow as tf
tf.nn.conv2d(tf.ones((1, 4, 4, 1)), tf.ones((3, 3, 1, 1)), 1, "SAME").numpy()
devices = ", ".join(each.name.removeprefix("/physical_device:") for each in tf.config.list_physical_devices())
print(f"{tf.__version__} on {devices}")
"""
_PYSC2_PROBE = """
import runpy, sys
from importlib.metadata import version
runpy.run_path(sys.argv[1])["enable_pysc2"]()
import pysc2.env.sc2_env
from google.protobuf.internal import api_implementation
parser = "slow pure-Python" if api_implementation.Type() == "python" else "native"
print(f"{version('pysc2')}, with protobuf {version('protobuf')} and its {parser} parser")
"""


@dataclass(frozen=True)
class Check:
    name: str
    status: Literal["ok", "note", "fault"]
    detail: str


def main(argv: Sequence[str]) -> int:
    command = Subcommand(
        "doctor [--json] [--game_version=VERSION]",
        "Check Python, TensorFlow, pysc2 and, if it is installed, the game and its maps. The exit status "
        "is 2 if there is a fault. Having no game is not one: only --backend=sc2 needs it.",
        ["doctor", "doctor --game_version=4.10.0 --json"],
    )
    flags.DEFINE_bool("json", False, "Print one JSON object.", flag_values=command.flags)
    flags.DEFINE_string(
        "game_version",
        None,
        "The version to check. Default: the newest installed.",
        flag_values=command.flags,
    )
    if extra := command.parse(argv):
        raise UserError(f"doctor takes only flags; got '{extra[0]}'.")

    checks = []
    for check in run_checks(command.flags.game_version):
        checks.append(check)
        if not command.flags.json:
            print(f"{check.status:6}{check.name:29}{check.detail}", flush=True)
    faults = sum(check.status == "fault" for check in checks)
    if command.flags.json:
        print(json.dumps({"ok": not faults, "checks": [asdict(check) for check in checks]}))
    else:
        print(f"\nFaults: {faults}." if faults else "\nNo faults.")
    return USER_ERROR_STATUS if faults else 0


def run_checks(game_version: str | None) -> Iterator[Check]:
    python = f"{platform.python_version()} at {sys.executable}"
    if platform.python_version().rpartition(".")[0] in _TESTED_PYTHONS:
        yield Check("Python", "ok", python)
    else:
        yield Check("Python", "note", f"{python}. sc2bot is tested on {', '.join(_TESTED_PYTHONS)}.")
    yield _probe("TensorFlow", "tensorflow", _TENSORFLOW_PROBE)
    yield (pysc2 := _probe("pysc2", "pysc2==4.0.0", _PYSC2_PROBE, compat.__file__))
    if pysc2.status == "ok":
        yield from check_game(game_version)


def check_game(version: str | None) -> Iterator[Check]:
    try:
        installation = find_installation()
    except UserError as error:
        yield Check("SC2PATH", "fault" if os.environ.get("SC2PATH") or version else "note", str(error))
        return
    yield Check("SC2PATH", "ok", str(installation.root))
    yield (executable := _attempt("Game executable", installation.executable, version))
    maps = [_attempt(name, installation.find_map, name) for name in MINIGAMES]
    yield from maps
    playable = [check.name for check in maps if check.status == "ok"]
    if executable.status == "ok" and playable:
        yield _launch(playable[0], version)


def _attempt(name: str, find: Callable[..., Path], argument: str | None) -> Check:
    try:
        return Check(name, "ok", str(find(argument)))
    except UserError as error:
        return Check(name, "fault", str(error))


def _launch(map_name: str, version: str | None) -> Check:
    spec = GameSpec(map_name, View((64, 64), ("player_relative",)))
    try:
        with contextlib.closing(Sc2Backend(spec, _WAIT_SECONDS, version, quiet=True)) as backend:
            backend.reset(np.array([0]), np.array([0]))
    except UserError as error:
        return Check("Game version", "fault", str(error))
    whose = "sc2bot's engine, not Blizzard's game," if backend.game == "engine" else "StarCraft II"
    played = f"{backend.build}: {whose} started and played {map_name}"
    if backend.caveat:
        return Check("Game version", "note", f"{played}. {backend.caveat}")
    return Check("Game version", "ok", played)


def _probe(name: str, requirement: str, code: str, *arguments: str) -> Check:
    command = [sys.executable, "-P", "-c", code, *arguments]
    try:
        result = subprocess.run(
            command, capture_output=True, text=True, errors="replace", timeout=_WAIT_SECONDS
        )
    except subprocess.TimeoutExpired:
        cause = f"no answer in {_WAIT_SECONDS} s"
    else:
        if result.returncode == 0:
            return Check(name, "ok", result.stdout.splitlines()[-1])
        crash = f"it crashed with status {result.returncode}"
        cause = crash if result.returncode != 1 else (result.stderr.strip() or crash).splitlines()[-1]
    return Check(
        name,
        "fault",
        f"It does not work in {sys.prefix} ({cause}). "
        f"Run: {sys.executable} -m pip install --force-reinstall {requirement}",
    )
