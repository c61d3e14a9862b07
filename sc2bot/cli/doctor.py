"""`sc2bot doctor`: checks what training needs, and what the real game needs."""

import contextlib
import json
import os
import platform
import subprocess
import sys
import tempfile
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
from sc2bot.children import module_command
from sc2bot.cli.command import Subcommand
from sc2bot.cli.main import USER_ERROR_STATUS
from sc2bot.errors import UserError
from sc2bot.interface import MINIGAMES, View

_TESTED_PYTHONS = ("3.11", "3.12", "3.13")
_WAIT_SECONDS = 180
_TRAINING_WAIT_SECONDS = 900  # the first use compiles the engine and the network
_TRAINING_MAP = "MoveToBeacon"

# These run in child processes, since a broken native library can take its process down with it.
_TENSORFLOW_PROBE = """
import tensorflow as tf
print(tf.__version__)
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
        "Check Python, TensorFlow, one update of the default agent, pysc2 and, if it is installed, the game "
        "and its maps. The exit status is 2 if there is a fault. Having no game is not one: only "
        "--backend=sc2 needs it.",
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
    yield (tensorflow := _probe("TensorFlow", "tensorflow", _TENSORFLOW_PROBE))
    if tensorflow.status == "ok":
        yield check_training()
    yield (pysc2 := _probe("pysc2", "pysc2==4.0.0", _PYSC2_PROBE, compat.__file__))
    if pysc2.status == "ok":
        yield from check_game(game_version)


def check_training() -> Check:
    """Runs `sc2bot train` up to the default agent's first update, on the device that it would use."""
    from sc2bot.runs.config import from_flags, resolve
    from sc2bot.runs.metrics import read_metrics

    defaults = resolve([from_flags({"env": _TRAINING_MAP})]).flat()
    steps = defaults["training_start"] + defaults["learn_freq"]
    with tempfile.TemporaryDirectory(prefix="sc2bot-doctor-") as folder:
        task = f"--env={_TRAINING_MAP}", f"--save_dir={folder}", f"--number_steps={steps}"
        command = [*module_command("sc2bot"), "train", *task, "--eval_episodes=0"]
        try:
            lines = _run(command, _TRAINING_WAIT_SECONDS).stderr.splitlines()
        except UserError as error:
            return Check("Training", "fault", f"sc2bot train --env={_TRAINING_MAP} fails: {error}")
        updates = read_metrics(Path(folder))[-1]["updates"]
    [device] = (line.removeprefix("Device: ") for line in lines if line.startswith("Device: "))
    notes = [line.removeprefix("sc2bot: ") for line in lines if line.startswith("sc2bot: ")]
    detail = f"On {device}, the default agent made {updates:.0f} update{'s' * (updates != 1)}"
    return Check("Training", "note" if notes else "ok", ". ".join([detail, *notes]))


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
    try:
        result = _run([sys.executable, "-P", "-c", code, *arguments], _WAIT_SECONDS)
    except UserError as error:
        return Check(
            name,
            "fault",
            f"It does not work in {sys.prefix} ({error}). "
            f"Run: {sys.executable} -m pip install --force-reinstall {requirement}",
        )
    return Check(name, "ok", result.stdout.splitlines()[-1])


def _run(command: Sequence[str], seconds: float) -> subprocess.CompletedProcess[str]:
    """Run a command. If it fails, raise a UserError with the cause."""
    try:
        result = subprocess.run(command, capture_output=True, text=True, errors="replace", timeout=seconds)
    except subprocess.TimeoutExpired:
        raise UserError(f"no answer in {seconds} s") from None
    if result.returncode == 0:
        return result
    crash = f"it crashed with status {result.returncode}"
    has_message = result.returncode in (1, USER_ERROR_STATUS) and result.stderr.strip()
    raise UserError(result.stderr.strip().splitlines()[-1] if has_message else crash)
