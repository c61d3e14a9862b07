"""Draws groups of learning curves beside the baselines' scores."""

import io
import itertools
import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import EngFormatter

from sc2bot.analysis.baselines import PUBLISHED, PUBLISHED_PROTOCOL, baseline_scores
from sc2bot.analysis.curves import Curve, Group, Run, band, read_groups, run_folders
from sc2bot.analysis.tables import printable
from sc2bot.datafiles import validate
from sc2bot.errors import UserError, warn
from sc2bot.runs.changes import EPISODE_KEYS, INTERFACE_KEYS
from sc2bot.settings.env import EnvSettings
from sc2bot.storage import atomic_write

BASELINE_EPISODES = 30

_STYLES: dict[str, dict] = {
    "score": {"linewidth": 0.9, "alpha": 0.55},
    "eval_score": {"linewidth": 2, "marker": "o", "markersize": 3},
}
_BASELINE_COLOURS = {"random": "#8a8a8a", "scripted": "#222222"}
_PUBLISHED_COLOURS = ("#7b3294", "#a6611a")
# Names are text, not formulas, and stay text in an SVG.
_RC_PARAMS: dict = {
    "text.parse_math": False,
    "svg.fonttype": "none",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "grid.alpha": 0.25,
}


@dataclass(frozen=True)
class Plot:
    """Shows inline in a notebook."""

    figure: Figure
    path: Path | None

    def _repr_png_(self) -> bytes:
        return _render(self.figure, "png")


def plot(*runs: Any, out: str | os.PathLike[str] | None = None) -> Plot:
    """Draws the learning curves of run folders, and writes them to `out` if it is given."""
    path = None if out is None else Path(os.path.expanduser(str(out)))
    if path is not None and path.suffix.lower() not in (".png", ".svg", ".pdf"):
        raise UserError(f"--out must end in .png, .svg or .pdf; got '{out}'.")
    with matplotlib.rc_context(_RC_PARAMS):
        figure = draw_plot(read_groups(run_folders(runs)))
    if path is not None:
        with atomic_write(path) as file:
            file.write(_render(figure, path.suffix[1:].lower()))
    return Plot(figure, path)


def _render(figure: Figure, file_format: str) -> bytes:
    file = io.BytesIO()
    with matplotlib.rc_context(_RC_PARAMS):
        figure.savefig(file, format=file_format, dpi=120, bbox_inches="tight")
    return file.getvalue()


def draw_plot(groups: Sequence[Group]) -> Figure:
    envs = list(dict.fromkeys(group.env for group in groups))
    figure = Figure(figsize=(10, 3.8 * len(envs)))
    rows = figure.subplots(
        len(envs), 2, sharey="row", squeeze=False, gridspec_kw={"hspace": 0.4, "wspace": 0.1}
    )
    for env, (by_steps, by_time) in zip(envs, rows, strict=True):
        _draw_task(by_steps, by_time, [group for group in groups if group.env == env])
    return figure


def _draw_task(by_steps: Axes, by_time: Axes, groups: Sequence[Group]) -> None:
    runs = [run for group in groups for run in group.runs]
    longest = max(run.curve("seconds", score).x.max(initial=0) for run in runs for score in _STYLES)
    unit, seconds = (
        ("hours", 3600) if longest > 7200 else ("minutes", 60) if longest > 120 else ("seconds", 1)
    )
    legend: list[Line2D] = []
    for index, group in enumerate(groups):
        colour, seeds = f"C{index}", f" ({len(group.runs)} seeds)" if len(group.runs) > 1 else ""
        legend.append(Line2D([], [], color=colour, linewidth=4, label=printable(group.label) + seeds))
        for axes, x_metric, divisor in ((by_steps, "step", 1), (by_time, "seconds", seconds)):
            for score, style in _STYLES.items():
                curves = (run.curve(x_metric, score) for run in group.runs)
                _draw_curves(axes, [Curve(x / divisor, y) for x, y in curves if len(x)], colour, style)
    for score, name in (("eval_score", "evaluations"), ("score", "training episodes")):
        if any(len(run.curve("step", score).x) for run in runs):
            legend.append(Line2D([], [], color="#555555", label=name, **_STYLES[score]))
    for label, level, colour, dashes in sorted(_references(runs), key=lambda line: -line[1]):
        by_steps.axhline(level, color=colour, linestyle=dashes, linewidth=1.2)
        legend.append(by_time.axhline(level, color=colour, linestyle=dashes, linewidth=1.2, label=label))
    # A line that falls in the margin does not widen the axes by itself, and would lie on their edge.
    by_steps.autoscale(axis="y")

    games = ", ".join(dict.fromkeys(run.game for run in runs if run.game))
    by_steps.set_title(
        printable(groups[0].env) + (f" on {games}" if games else ""), loc="left", fontweight="bold"
    )
    by_steps.set(xlabel="Steps", ylabel="Score", xlim=0)
    by_steps.locator_params("x", nbins=6)
    by_steps.xaxis.set_major_formatter(EngFormatter(sep=""))
    by_time.set(xlabel=f"Training time, {unit}", xlim=0)
    by_time.legend(handles=legend, loc="upper left", bbox_to_anchor=(1.02, 1), frameon=False, fontsize=9)


def _draw_curves(axes: Axes, curves: Sequence[Curve], colour: str, style: dict) -> None:
    shared = band(curves) if curves else None
    if shared is not None:
        axes.plot(shared.x, shared.mean, color=colour, **style)
        if len(curves) > 1:
            axes.fill_between(shared.x, shared.low, shared.high, color=colour, alpha=0.15, linewidth=0)
    for x, y in curves:
        alone = x >= (0 if shared is None else shared.x[-1])
        if shared is None or x[-1] > shared.x[-1]:
            axes.plot(x[alone], y[alone], color=colour, **style | {"linewidth": style["linewidth"] / 2})


def _references(runs: Sequence[Run]) -> list[tuple[str, float, str, str]]:
    """Return each baseline's label, score, colour and line style, if its score is comparable to the runs'."""
    run, env = runs[0], runs[0].settings["env"]
    if len({repr([each.settings[key] for key in (*EPISODE_KEYS, "map")]) for each in runs}) > 1:
        return []
    comparable = all(run.settings[key] == value for key, value in PUBLISHED_PROTOCOL.items())
    published = PUBLISHED.get(env, {}) if comparable else {}
    lines = [
        (f"{player} (published, real game): {score:g}", score, colour, ":")
        for (player, score), colour in zip(published.items(), itertools.cycle(_PUBLISHED_COLOURS))
    ]
    try:
        stored = {key: value for key, value in run.settings.items() if key in EnvSettings.model_fields}
        stored["randomize"] = False  # as in the evaluations
        game = validate(EnvSettings, stored, lambda path: str(run.folder / "config.yaml"))
        baselines = baseline_scores(run.playable_env, game, BASELINE_EPISODES)
    except UserError as error:
        warn(f"There is no random or scripted line for {env}. {error}")
        return lines
    if len({repr([each.settings.get(key) for key in INTERFACE_KEYS]) for each in runs}) > 1:
        baselines.pop("random", None)  # its score depends on the actions, and these runs' actions differ
    where = " (sc2bot's engine)" if run.game else ""
    return lines + [
        (f"{agent}{where}: {score:,.1f}", score, _BASELINE_COLOURS[agent], "--")
        for agent, score in baselines.items()
    ]
