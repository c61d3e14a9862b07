"""Reads the learning curves of runs, and groups those that differ only in their seed."""

import json
import os
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from sc2bot.analysis import statistics
from sc2bot.errors import UserError, warn
from sc2bot.interface import MAP_SUFFIXES
from sc2bot.runs.changes import ACTION_KEYS, EPISODE_KEYS, OBSERVATION_KEYS, map_digest
from sc2bot.runs.checkpoints import OLD_KEYS, Checkpoints
from sc2bot.runs.folder import RunFolder
from sc2bot.runs.metrics import read_metrics
from sc2bot.settings.env import EnvSettings

POINTS = 200

# These settings do not change what the agent has learned by a given step. number_steps does: it paces decays.
_INCIDENTAL = {"seed", "save_steps", "log_steps", "eval_steps", "eval_episodes"}
_NAMED_DIFFERENCES = 4
_PROTOCOL = {
    "observations": OBSERVATION_KEYS,
    "actions": (*ACTION_KEYS, *OLD_KEYS),
    "episode length": EPISODE_KEYS,
    "rules": ("map", "game", "rules_version"),
}
_GAMES = {"engine": "sc2bot's engine", "blizzard": "the real game"}


class Curve(NamedTuple):
    x: np.ndarray
    y: np.ndarray


class Band(NamedTuple):
    x: np.ndarray
    mean: np.ndarray
    low: np.ndarray
    high: np.ndarray


@dataclass(frozen=True)
class Run:
    folder: Path
    settings: dict[str, Any]  # without the _INCIDENTAL keys; a map file goes by its name alone
    playable_env: str
    game: str  # the engine or the real game, in words; empty for a Gymnasium task
    rows: list[dict[str, Any]]
    seed: object

    def curve(self, x_metric: str, y_metric: str) -> Curve:
        """The rows that have both metrics, averaged down to at most POINTS."""
        pairs = [(row.get(x_metric), row.get(y_metric)) for row in self.rows]
        points = np.array([pair for pair in pairs if all(map(_is_number, pair))], float).reshape(-1, 2)
        points = points[np.argsort(points[:, 0], kind="stable")]
        if len(points) > POINTS:
            points = np.array([part.mean(axis=0) for part in np.array_split(points, POINTS)])
        return Curve(*points.T)


class Group(NamedTuple):
    env: str
    label: str
    runs: list[Run]


def run_folders(arguments: Iterable[Any]) -> list[Path]:
    """Each argument is a run, a list of runs, or a folder that `train --seeds` or `--sweep` filled."""
    listed = (each for item in arguments for each in (item if isinstance(item, list | tuple) else [item]))
    paths = [RunFolder(getattr(each, "save_dir", each)).path for each in listed]
    if not paths:
        raise UserError("Name at least one run folder.")
    if missing := [path for path in paths if not os.path.exists(path)]:
        raise UserError(f"There is no run folder at {missing[0]}.")
    return [run for path in paths for run in _runs_under(path) or [path]]


def _runs_under(path: Path) -> list[Path]:
    return sorted(record.parent for depth in range(4) for record in path.glob("*/" * depth + "run.json"))


def read_groups(folders: Sequence[Path], for_testing: bool = False) -> list[Group]:
    """Group the runs that differ only in their seed, and warn if the groups' scores are not comparable.

    With `for_testing`, a run needs a checkpoint instead of scores.
    """
    groups = []
    for alike in _split(_read_runs(folders, for_testing), lambda run: repr(sorted(run.settings.items()))):
        # Runs with one seed are copies, or differ in something that is not stored, such as --init_from.
        for runs in (
            _split(alike, lambda run: run.folder.resolve().parent) if _repeat_a_seed(alike) else [alike]
        ):
            groups += [[run] for run in runs] if _repeat_a_seed(runs) else [runs]
        if _repeat_a_seed(alike):
            names = ", ".join(str(run.folder) for run in alike)
            warn(f"Some of {names} have the same settings and the same seed, so they are grouped by folder.")
    result = [Group(str(runs[0].settings["env"]), _label(runs, groups), runs) for runs in groups]
    _warn_of_unequal_protocols(result)
    return result


def _split(runs: Iterable[Run], key: Callable[[Run], object]) -> list[list[Run]]:
    parts: dict[object, list[Run]] = {}
    for run in runs:
        parts.setdefault(key(run), []).append(run)
    return list(parts.values())


def _repeat_a_seed(runs: Sequence[Run]) -> bool:
    return len({str(run.seed) for run in runs}) < len(runs)


def _warn_of_unequal_protocols(groups: Sequence[Group]) -> None:
    for env in dict.fromkeys(group.env for group in groups):
        settings = [group.runs[0].settings for group in groups if group.env == env]
        for what, keys in _PROTOCOL.items():
            if differing := [key for key in keys if len({repr(each.get(key)) for each in settings}) > 1]:
                warn(f"The runs on {env} differ in {what} ({', '.join(differing)}), which affects scores.")


def band(curves: Sequence[Curve]) -> Band | None:
    """The mean and its interval, over the range that all curves cover. Beyond it, the mean would jump."""
    start, end = max(curve.x[0] for curve in curves), min(curve.x[-1] for curve in curves)
    if start > end:
        return None
    x = np.unique(max((curve.x for curve in curves), key=len).clip(start, end))
    ys = np.array([np.interp(x, *curve) for curve in curves])
    low, high = statistics.bootstrap_interval(ys, np.mean) if len(ys) > 1 else (ys[0], ys[0])
    return Band(x, ys.mean(axis=0), low, high)


def _is_number(value: object) -> bool:
    return isinstance(value, int | float) and abs(value) < 1e30  # false for NaN too


def _read_runs(folders: Sequence[Path], for_testing: bool) -> list[Run]:
    """Skips what cannot be read, because `model/*` also matches baselines' recordings and new runs."""
    runs, faults = [], []
    for folder in {folder.resolve(): folder for folder in folders}.values():
        try:
            runs.append(_read_run(folder, for_testing))
        except UserError as error:
            faults.append(error)
    if not runs:
        raise faults[0]
    for fault in faults:
        warn(f"Skipped: {fault}")
    return runs


def _read_run(folder: Path, for_testing: bool) -> Run:
    stored = RunFolder(folder)
    if (config := stored.stored_config()) is None:
        raise UserError(f"{folder} is not a run folder: it lacks run.json or config.yaml.")
    if not isinstance(env := config.data.get("env"), str):
        raise UserError(f"{config.source}: env should name the task.")
    # A setting that is newer than the run had its default.
    settings = EnvSettings().model_dump(mode="json")
    settings |= {key: value for key, value in config.data.items() if key not in _INCIDENTAL}
    settings["env"] = Path(env).name if env.lower().endswith(MAP_SUFFIXES) else env
    game = " and ".join(_GAMES[each] for each in stored.games() if each in _GAMES)
    rules = "+".join(map(str, stored.rules_versions()))
    settings |= {"map": map_digest(env), "game": game, "rules_version": rules}
    run = Run(folder, settings, env, game, read_metrics(folder), config.data.get("seed"))
    if for_testing and not Checkpoints(stored.checkpoints).exist():
        raise UserError(f"{folder} has no checkpoint yet.")
    if not for_testing and not any(len(run.curve("step", score).x) for score in ("score", "eval_score")):
        raise UserError(f"{folder} has no scores yet: no episode has ended. sc2bot compare can test it.")
    return run


def _label(runs: list[Run], groups: list[list[Run]]) -> str:
    """The agent, and the settings (or else the folder) that tell this group from the others."""
    own = runs[0].settings
    peers = [
        each[0] for each in groups if all(each[0].settings.get(k) == own.get(k) for k in ("env", "agent"))
    ]
    keys = sorted(
        {key for run in peers for key in own | run.settings if own.get(key) != run.settings.get(key)}
    )

    def by_settings(run: Run) -> list[str]:
        return [f"{key}={_as_typed(run.settings.get(key)):.30}" for key in keys]

    def by_folder(run: Run) -> list[str]:
        folder = run.folder.resolve()
        return [folder.parent.name if re.fullmatch(r"seed\d+", folder.name) else folder.name]

    for describe in (by_settings, by_folder) if len(keys) <= _NAMED_DIFFERENCES else (by_folder,):
        if len({tuple(describe(run)) for run in peers}) == len(peers):
            return ", ".join([str(own.get("agent", "")), *describe(runs[0])])
    return f"{own.get('agent', '')}, {runs[0].folder}"


def _as_typed(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value)
