"""sc2bot train --seeds and --sweep: a process for each run, as many at once as there are cores."""

import contextlib
import hashlib
import itertools
import json
import math
import os
import re
import shlex
import subprocess
import sys
import time
from collections.abc import Container, Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple

from sc2bot.children import module_command
from sc2bot.cli.setting_flags import TEXT_FLAGS
from sc2bot.cores import usable_cores
from sc2bot.datafiles import parse_value
from sc2bot.envs.catalog import EnvName
from sc2bot.errors import UserError, escape_controls, suggest, warn
from sc2bot.runs.folder import RunFolder, default_run_dir
from sc2bot.runs.user_code import import_names
from sc2bot.training.interruption import Interruption
from sc2bot.training.plan import Plan, plan_run
from sc2bot.training.train import check_run

MAX_SEEDS = 100
MAX_RUNS = 500
_MAX_VALUE_IN_NAME = 24
_ONE_THREAD = dict.fromkeys(("TF_NUM_INTRAOP_THREADS", "TF_NUM_INTEROP_THREADS", "OMP_NUM_THREADS"), "1")
_POLL_SECONDS = 0.1


class SweepRun(NamedTuple):
    name: str  # for messages
    plan: Plan
    flags: list[str]  # the flags that set this run apart from the others
    root: Path  # the folder to give to `compare`


def plan_sweep(settings: dict[str, Any], flag_names: Iterable[str]) -> list[SweepRun]:
    """Plans every run before any starts, so that a mistake gets one message and costs no training."""
    settings = dict(settings)
    if "seed" in settings and "seeds" in settings:
        raise UserError("Give either --seed or --seeds.")
    seeds = _parse_seeds(settings.pop("seeds")) if "seeds" in settings else []
    swept = _parse_sweep(settings.pop("sweep", []), settings, flag_names)
    if (count := math.prod(map(len, swept.values())) * max(len(seeds), 1)) > MAX_RUNS:
        raise UserError(f"This sweep has {count:,} runs; the limit is {MAX_RUNS}.")
    root = RunFolder(settings.pop("save_dir")) if "save_dir" in settings else None
    if root and root.stored_config():
        raise UserError(
            f"{root.path} is one run's folder. --seeds and --sweep need a --save_dir to hold several."
        )
    runs = []
    for values in itertools.product(*swept.values()):
        combination = dict(zip(swept, values, strict=True))
        for seeding in [{"seed": seed} for seed in seeds] or [{}]:
            runs.append(_plan_one(root.path if root else None, combination, settings | seeding))
    return runs


def _plan_one(root: Path | None, combination: dict[str, Any], settings: dict[str, Any]) -> SweepRun:
    subfolder = ",".join(f"{key}={_in_folder_name(value)}" for key, value in combination.items())

    def folder_for(env: EnvName, agent: str, seed: int) -> Path:
        if root is None and not combination:
            return default_run_dir(env, agent, seed)
        return (root or Path(f"{default_run_dir(env, agent)}-sweep")) / subfolder / f"seed{seed}"

    named = root / subfolder / f"seed{settings['seed']}" if root and "seed" in settings else None
    plan = plan_run(named, default_dir=folder_for, **settings, **combination)
    seed, folder = plan.config.run.seed, plan.folder.path
    flags = [f"--{key}={_as_flag(key, value)}" for key, value in combination.items()]
    return SweepRun(
        f"{subfolder} seed {seed}".strip(),
        plan,
        [*flags, f"--seed={seed}", f"--save_dir={folder}"],
        root or (folder.parents[1] if combination else folder),
    )


def train_sweep(runs: Sequence[SweepRun], typed: Mapping[str, Any]) -> int:
    """`typed` are the flags as the user wrote them. Returns the exit status."""
    if "sweep" in typed:
        for run in runs:
            if run.plan.config.run.seed == runs[0].plan.config.run.seed:  # once for each combination
                check_run(run.plan)
    imports = [f"--import={name}" for name in import_names()]
    shared = [f"--{key}={value}" for key, value in typed.items() if key not in ("seeds", "sweep", "save_dir")]
    with Interruption() as interruption, ThreadPoolExecutor(usable_cores()) as pool:
        statuses = list(pool.map(lambda run: _train(run, [*imports, *shared], interruption), runs))
    if failed := {run.name: status for run, status in zip(runs, statuses, strict=True) if status}:
        warn(f"These runs did not finish: {'; '.join(failed)}. The same command resumes them.")
        status = next(iter(failed.values()))
        return status if status > 0 else 128 - status
    roots = dict.fromkeys(str(run.root) for run in runs)
    _say(f"Compare them with: {shlex.join(['sc2bot', 'compare', *imports, *roots])}")
    return 0


def _parse_sweep(
    arguments: Sequence[str], fixed: Container[str], flag_names: Iterable[str]
) -> dict[str, list[Any]]:
    """Each key's values. The keys are sorted, so that the order of the flags does not change the folders."""
    known = [name for name in flag_names if name not in ("save_dir", "seeds", "sweep", "test", "map")]
    swept = {}
    for argument in arguments:
        key, _, text = (part.strip() for part in argument.partition("="))
        if key == "seed":
            raise UserError(f"Write --seeds={text:.60} in place of --sweep=seed={text:.60}.")
        if key not in known:
            raise UserError(f"--sweep cannot vary '{key:.60}'.{suggest(key, known)}")
        if key in fixed or key in swept:
            raise UserError(f"{key} is given twice. List all of its values in one --sweep={key}=A,B.")
        if key in TEXT_FLAGS:
            values = [word.strip() for word in text.split(",") if word.strip()]
        else:
            values = parse_value(f"[{text}]", f"--sweep={key}")
        if not isinstance(values, list) or not values:
            raise UserError(f"--sweep={key} needs values, as in --sweep={key}=A,B.")
        swept[key] = list({_in_folder_name(value): value for value in values}.values())
    return dict(sorted(swept.items()))


def _as_flag(key: str, value: Any) -> str:
    return value if key in TEXT_FLAGS else json.dumps(value, ensure_ascii=False)


def _in_folder_name(value: Any) -> str:
    """A value that has to be shortened or respelled gets a digest, so that two never share a folder."""
    text = value if isinstance(value, str) else json.dumps(value)
    name = re.sub(r"[^A-Za-z0-9_.+-]+", "_", text).strip("_")[:_MAX_VALUE_IN_NAME]
    return name if name == text else f"{name}-{hashlib.sha256(ascii(text).encode()).hexdigest()[:8]}"


def _parse_seeds(text: str) -> list[int]:
    words = [word.strip() for word in text.strip("[] ,").split(",")]
    if len(words) > MAX_SEEDS or not all(re.fullmatch(r"[0-9]{1,12}", word) for word in words):
        raise UserError(
            f"--seeds should list up to {MAX_SEEDS} whole numbers, such as 0,1,2; got '{text:.60}'."
        )
    return list(dict.fromkeys(map(int, words)))


def _train(run: SweepRun, shared_flags: list[str], interruption: Interruption) -> int:
    if interruption.requested():
        return 0
    child = subprocess.Popen(
        [*module_command("sc2bot"), "train", *shared_flags, *run.flags],
        env=_ONE_THREAD | dict(os.environ),
        stderr=subprocess.PIPE,
        encoding="utf-8",
        errors="surrogateescape",
    )
    with child, ThreadPoolExecutor(1) as reader:
        reader.submit(_relay, run.name, child.stderr or ())
        while child.poll() is None and not interruption.requested():
            time.sleep(_POLL_SECONDS)
        child.terminate()  # a child that is still training saves first
    return child.returncode


def _relay(name: str, lines: Iterable[str]) -> None:
    for line in lines:
        _say(f"{name}: {line.rstrip()}")


def _say(line: str) -> None:
    """Print the line in one write, so that threads do not mix their lines. A closed pipe is ignored."""
    with contextlib.suppress(OSError):
        sys.stderr.write(f"{escape_controls(line)}\n")
