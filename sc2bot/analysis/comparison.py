"""Tests runs, and sums up each group of seeds."""

from collections.abc import Callable
from typing import Any

import numpy as np

from sc2bot.analysis.curves import Group, Run, read_groups, run_folders
from sc2bot.analysis.statistics import bootstrap_interval, interquartile_mean
from sc2bot.analysis.tables import Comparison, Row
from sc2bot.errors import warn
from sc2bot.runs import user_code
from sc2bot.runs.checkpoints import Checkpoints
from sc2bot.runs.folder import RunFolder
from sc2bot.training.evaluation import Evaluation, evaluate

_UNEQUAL_STEPS = 1.1


def compare(
    *runs: Any,
    episodes: int = 100,
    seed: int = 0,
    checkpoint: str | int = "best",
    agent: Any = (),
    network: Any = (),
) -> Comparison:
    """Tests every run on the same games. `agent` and `network` are the user's own: one, or a list."""
    given = {
        (role, user_code.name_of(each)): user_code.find(role, each)
        for role, code in (("agent", agent), ("network", network))
        for each in (code if isinstance(code, list | tuple) else [code])
        if each is not None
    }

    def test(run: Run) -> Evaluation:
        own: dict[str, Any] = {
            role: code for (role, name), code in given.items() if run.settings.get(role) == name
        }
        return evaluate(run.folder, episodes=episodes, seed=seed, checkpoint=checkpoint, **own)

    # The best checkpoint is chosen from the whole run, so it costs all the steps and minutes.
    paid_for = "last" if str(checkpoint).lower() == "best" else checkpoint
    groups = read_groups(run_folders(runs), for_testing=True)
    return Comparison([_row(group, test, paid_for) for group in groups])


def _row(group: Group, test: Callable[[Run], Evaluation], paid_for: str | int) -> Row:
    tests = [test(run) for run in group.runs]
    scores = np.array([each.mean for each in tests])
    estimates: list[Any] = []
    for statistic in (np.mean, interquartile_mean):
        interval = bootstrap_interval(scores, statistic).tolist() if len(scores) > 1 else [None, None]
        estimates += [float(statistic(scores)), *interval]
    headers = [Checkpoints(RunFolder(run.folder).checkpoints).choose(paid_for).header for run in group.runs]
    steps = [header.step for header in headers]
    if max(steps) > _UNEQUAL_STEPS * min(steps):
        warn(f"The seeds of {group.label} on {group.env} are at {min(steps):,} to {max(steps):,} steps.")
    game = f"engine v{tests[0].rules_version}" if tests[0].game == "engine" else tests[0].game or "gymnasium"
    return Row(  # type: ignore[misc]
        group.env,
        game,
        group.label,
        len(scores),
        *estimates,
        steps=round(float(np.mean(steps))),
        minutes=float(np.mean([header.seconds for header in headers])) / 60,
        episodes=tests[0].episodes,
        runs=[str(run.folder) for run in group.runs],
        scores=scores.tolist(),
    )
