"""sc2bot train --seeds: a process for each seed, as many at once as there are cores."""

import contextlib
import os
import re
import shlex
import subprocess
import sys
import time
from collections.abc import Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from sc2bot.children import module_command
from sc2bot.cores import usable_cores
from sc2bot.errors import UserError, escape_controls, warn
from sc2bot.runs.folder import RunFolder
from sc2bot.runs.own_code import import_names
from sc2bot.training.interruption import Interruption
from sc2bot.training.plan import plan_run

MAX_SEEDS = 100
_ONE_THREAD = dict.fromkeys(("TF_NUM_INTRAOP_THREADS", "TF_NUM_INTEROP_THREADS", "OMP_NUM_THREADS"), "1")
_POLL_SECONDS = 0.1


def train_seeds(settings: dict[str, Any], typed: Mapping[str, Any]) -> int:
    """`settings` are the parsed flags, and `typed` the same as the user wrote them. Returns the status."""
    seeds = _parse(settings.pop("seeds"))
    if "seed" in settings:
        raise UserError("Give either --seed or --seeds.")
    parent = RunFolder(settings.pop("save_dir")) if "save_dir" in settings else None
    if parent and parent.stored_config():
        raise UserError(
            f"{parent.path} is one run's folder. With --seeds, --save_dir holds a folder for each."
        )
    # Planned here first, so that a mistake gets one message and not one for each seed.
    folders = {
        seed: plan_run(parent.path / f"seed{seed}" if parent else None, seed=seed, **settings).folder.path
        for seed in seeds
    }
    imports = [f"--import={name}" for name in import_names()]
    shared = [f"--{name}={value}" for name, value in typed.items() if name not in ("seeds", "save_dir")]

    with Interruption() as interruption, ThreadPoolExecutor(usable_cores()) as pool:

        def run(seed: int) -> int:
            return _train(
                seed, [*imports, *shared, f"--seed={seed}", f"--save_dir={folders[seed]}"], interruption
            )

        statuses = dict(zip(seeds, pool.map(run, seeds), strict=True))
    if failed := [seed for seed in seeds if statuses[seed]]:
        warn(f"These seeds did not finish: {', '.join(map(str, failed))}. The same command resumes them.")
        status = statuses[failed[0]]
        return status if status > 0 else 128 - status
    _say(f"Compare them with: {shlex.join(['sc2bot', 'compare', *imports, *map(str, folders.values())])}")
    return 0


def _parse(text: str) -> list[int]:
    words = [word.strip() for word in text.strip("[] ,").split(",")]
    if len(words) > MAX_SEEDS or not all(re.fullmatch(r"[0-9]{1,12}", word) for word in words):
        raise UserError(
            f"--seeds should list up to {MAX_SEEDS} whole numbers, such as 0,1,2; got '{text:.60}'."
        )
    return list(dict.fromkeys(map(int, words)))


def _train(seed: int, flags: list[str], interruption: Interruption) -> int:
    if interruption.requested():
        return 0
    child = subprocess.Popen(
        [*module_command("sc2bot"), "train", *flags],
        env=_ONE_THREAD | dict(os.environ),
        stderr=subprocess.PIPE,
        encoding="utf-8",
        errors="surrogateescape",
    )
    with child, ThreadPoolExecutor(1) as reader:
        reader.submit(_relay, seed, child.stderr or ())
        while child.poll() is None and not interruption.requested():
            time.sleep(_POLL_SECONDS)
        child.terminate()  # if it still trains, it saves first
    return child.returncode


def _relay(seed: int, lines: Iterable[str]) -> None:
    for line in lines:
        _say(f"seed {seed}: {line.rstrip()}")


def _say(line: str) -> None:
    """In one write, so that threads do not mix their lines, and whether or not anyone still reads."""
    with contextlib.suppress(OSError):
        sys.stderr.write(f"{escape_controls(line)}\n")
