"""Reads the learning curves of runs, and groups those that differ only in their seed."""

import os
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from sc2bot.errors import UserError
from sc2bot.runs.folder import RunFolder
from sc2bot.runs.metrics import read_metrics

POINTS = 200

# These do not change what is learned by a given step.
_INCIDENTAL = {"seed", "number_steps", "save_steps", "log_steps", "eval_steps", "eval_episodes"}
_NAMED_DIFFERENCES = 2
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

    def curve(self, against: str, score: str) -> Curve:
        """The rows that have both figures, averaged down to at most POINTS."""
        pairs = [(row.get(against), row.get(score)) for row in self.rows]
        points = np.array([pair for pair in pairs if all(map(_is_number, pair))], float).reshape(-1, 2)
        points = points[np.argsort(points[:, 0], kind="stable")]
        if len(points) > POINTS:
            points = np.array([part.mean(axis=0) for part in np.array_split(points, POINTS)])
        return Curve(*points.T)


class Group(NamedTuple):
    env: str
    label: str
    runs: list[Run]


def read_groups(folders: Sequence[Path]) -> list[Group]:
    alike: dict[str, list[Run]] = {}
    for run in _read_runs(folders):
        alike.setdefault(repr((run.game, sorted(run.settings.items()))), []).append(run)
    groups = list(alike.values())
    return [Group(str(runs[0].settings["env"]), _label(runs, groups), runs) for runs in groups]


def band(curves: Sequence[Curve]) -> Band | None:
    """Over the stretch that every curve covers: a mean of fewer seeds would jump where one ends."""
    start, end = max(curve.x[0] for curve in curves), min(curve.x[-1] for curve in curves)
    if start > end:
        return None
    x = np.unique(max((curve.x for curve in curves), key=len).clip(start, end))
    ys = np.array([np.interp(x, *curve) for curve in curves])
    return Band(x, ys.mean(axis=0), ys.min(axis=0), ys.max(axis=0))


def _is_number(value: object) -> bool:
    return isinstance(value, int | float) and abs(value) < 1e30  # false for NaN too


def _read_runs(folders: Sequence[Path]) -> list[Run]:
    """`model/*` also takes in baselines' recordings and runs just begun, which must not hide the rest."""
    if missing := [folder for folder in folders if not os.path.exists(folder)]:
        raise UserError(f"There is no run folder at {missing[0]}.")
    runs, faults = [], []
    for folder in {folder.resolve(): folder for folder in folders}.values():
        try:
            runs.append(_read_run(folder))
        except UserError as error:
            faults.append(error)
    if not runs:
        raise faults[0]
    for fault in faults:
        print(f"Skipped: {fault}", file=sys.stderr)
    return runs


def _read_run(folder: Path) -> Run:
    stored = RunFolder(folder)
    if (config := stored.stored_config()) is None:
        raise UserError(f"{folder} is not a run folder: it lacks run.json or config.yaml.")
    if not isinstance(env := config.data.get("env"), str):
        raise UserError(f"{config.source}: env should name the task.")
    settings = {key: value for key, value in config.data.items() if key not in _INCIDENTAL}
    settings["env"] = Path(env).name if env.lower().endswith((".yaml", ".yml")) else env
    game = " and ".join(_GAMES[each] for each in stored.games() if each in _GAMES)
    run = Run(folder, settings, env, game, read_metrics(folder))
    if not any(len(run.curve("step", score).x) for score in ("score", "eval_score")):
        raise UserError(f"{folder} has no scores yet: no episode has ended.")
    return run


def _label(runs: list[Run], groups: list[list[Run]]) -> str:
    """The agent, and what sets these runs apart from that agent's others on the task."""
    own = runs[0].settings
    peers = [each[0].settings for each in groups]
    peers = [other for other in peers if all(other.get(key) == own.get(key) for key in ("env", "agent"))]
    keys = sorted({key for other in peers for key in own | other if own.get(key) != other.get(key)})
    differences = [f"{key}={own.get(key)!s:.20}" for key in keys]
    parts = [
        str(own.get("agent", "")),
        *(differences if len(keys) <= _NAMED_DIFFERENCES else [runs[0].folder.resolve().name]),
    ]
    return ", ".join(parts) + (f" ({len(runs)} seeds)" if len(runs) > 1 else "")
