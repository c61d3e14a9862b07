"""`sc2bot verify`: plays real replays' commands in the engine, and reports the agreement."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from absl import flags

from sc2bot.cli.command import Subcommand
from sc2bot.cli.main import USER_ERROR_STATUS
from sc2bot.errors import UserError, escape_controls, warn

# The label and format of each metric, by its key in the JSON.
# The metrics that respond the most to a fault in the engine come first.
_METRICS = {
    "waves": ("First waves played by the player's own rule", "d"),
    "real_won": ("  won, real game", ".0%"),
    "engine_won": ("  won, engine", ".0%"),
    "real_lost": ("  own units lost, real game", ".2f"),
    "engine_lost": ("  own units lost, engine", ".2f"),
    "real_first_loss": ("  loop of the first loss, real game", ".0f"),
    "engine_first_loss": ("  loop of the first loss, engine", ".0f"),
    "real_last_kill": ("  loop of the last kill, real game", ".0f"),
    "engine_last_kill": ("  loop of the last kill, engine", ".0f"),
    "last_cells_known": ("Episodes that record the Marine's last cell", "d"),
    "last_cell_same": ("  with the same cell in the engine", ".0%"),
    "shards_known": ("Shards taken whose exact place is known", "d"),
    "same_loop": ("  taken in the same loop in the engine", ".1%"),
    "within_8_loops": ("  within 8 loops", ".1%"),
    "shards_left": ("Shards that the real Marines left", "d"),
    "left_but_taken": ("  taken in the engine", "d"),
    "first_wave_deaths": ("Deaths in first waves that were checked", "d"),
    "deaths_in_range": ("  inside the engine's 5-95% range of times", ".0%"),
    "median_range_loops": ("  median width of a range, in loops", ".0f"),
    "open_ranges": ("  ranges with no end: some runs lack that death", "d"),
    "real_minerals": ("Minerals mined, real game", ".0f"),
    "engine_minerals_without_retries": ("Minerals mined, engine", ".0f"),
    "minerals_error_without_retries": ("  mean error of an episode", ".1%"),
    "engine_minerals": ("The same if a refused command is tried again", ".0f"),
    "minerals_error": ("  mean error of an episode", ".1%"),
    "real_gas": ("Gas mined, real game", ".0f"),
    "engine_gas": ("Gas mined, engine", ".0f"),
    "units_made": ("Units and structures made", "d"),
    "units_made_too": ("  made in the engine too", "d"),
    "commands_refused": ("Commands that the engine refused", "d"),
    "real_mean": ("Mean score, real game", ".1f"),
    "engine_mean": ("Mean score, engine, on the recorded commands", ".1f"),
    "real_mean_loops": ("Mean length in loops, real game", ".0f"),
    "engine_mean_loops": ("Mean length in loops, engine", ".0f"),
    "runs_per_episode": ("Runs of each episode in the engine", "d"),
    "commands": ("Commands recorded", "d"),
    "commands_unsupported": ("  left out: the engine lacks the ability", "d"),
}
# For some metrics, the engine is told more than positions and commands. These notes say what.
_NOTES = {
    "same_loop": "Taken from the replay: the loops in which each shard looks for a Marine.",
    "deaths_in_range": "Taken from the replay: the loops in which each unit looks for a target, and how long "
    "an episode\n  may last where the real army survived it.",
}


def main(argv: Sequence[str]) -> int:
    command = Subcommand(
        "verify FILE.SC2Replay... [--json]",
        "Reads replays that the real game (3.16 to 5.0) made of the seven minigames, starts the built-in "
        "engine from their units, gives it their commands, and reports how well the two agree. It needs no "
        "game. A file that cannot be read gets a message and exit status 2; the others are still reported.",
        ["verify DefeatRoaches.SC2Replay", "verify Replays/*.SC2Replay --json"],
    )
    flags.DEFINE_bool("json", False, "Print one JSON object.", flag_values=command.flags)
    names = command.parse(argv)
    if not names:
        raise UserError("Name one or more replays: sc2bot verify FILE.SC2Replay...")

    reports = []
    for name in names:
        try:
            reports.append(_report(Path(name)))
        except UserError as error:
            warn(str(error))
            continue
        if not command.flags.json:
            print(escape_controls(_text(reports[-1])), end="\n\n", flush=True)
    if command.flags.json and reports:
        print(json.dumps({"backend": "builtin", "game": "engine", "files": reports}, allow_nan=False))
    return 0 if len(reports) == len(names) else USER_ERROR_STATUS


def _report(path: Path) -> dict[str, Any]:
    from sc2bot.sc2replay.reader import read_replay

    replay = read_replay(path)

    # Imported only now, so that a bad file is refused without waiting for the engine.
    from sc2bot.fidelity.agreement import compare, episodes_to_compare

    episodes = episodes_to_compare(replay)
    agreement = compare(replay.map, episodes)
    return {
        "file": str(path),
        "map": replay.map,
        "game_version": replay.version,
        "episodes": agreement.episodes,
        "episodes_left_out": len(replay.episodes) - len(episodes),
        "real_mean": agreement.real_mean,
        "engine_mean": agreement.engine_mean,
        **agreement.figures,
    }


def _text(report: dict[str, Any]) -> str:
    count = report["episodes"]
    heading = f"{report['map']}, game {report['game_version']}, {count} episode{'s' * (count != 1)}"
    if report["episodes_left_out"]:
        heading += " (and an unfinished one, left out)"
    lines = [report["file"].encode(errors="replace").decode(), heading]
    figures = report | report.get("closed_loop", {})
    for key, (words, form) in _METRICS.items():
        if key in figures:
            value = "unknown" if figures[key] is None else format(figures[key], form)
            lines.append(f"  {words:50}{value:>8}")
    lines += [f"  {note}" for key, note in _NOTES.items() if key in figures]
    return "\n".join(lines)
