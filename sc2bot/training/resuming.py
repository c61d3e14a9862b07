"""Reports what has changed since a run's checkpoint, and retires a best score that is not comparable.

Call both functions before the new settings are written to the run folder.
"""

from sc2bot.errors import warn
from sc2bot.runs.changes import (
    EPISODE_KEYS,
    INTERFACE_KEYS,
    changed_settings,
    map_digest,
    warn_of_other_interface,
)
from sc2bot.runs.checkpoints import Checkpoints, Header
from sc2bot.runs.config import Config
from sc2bot.runs.folder import FIRST_RULES_VERSION, RunFolder, rules_version

_EVALUATION_KEYS = ("seed", "eval_episodes")  # they choose the games that an evaluation plays


def report_changes(folder: RunFolder, resumed: Header, config: Config, finished: bool) -> None:
    changes = changed_settings(resumed.settings, config)
    changes.pop("number_steps", None)
    if _map_was_edited(folder, resumed, config):
        changes["map"] = "its map"
    if changes:
        outcome = "is finished, so it ignores these changes:" if finished else "resumes with these changes:"
        warn(
            f"The run in {folder.path} {outcome} {'; '.join(changes.values())}. "
            "A new run needs another --save_dir."
        )
    if not finished:
        for key in folder.retired_settings():
            warn(f"The setting {key} no longer exists, so the run goes on without it.")
        warn_of_other_interface(resumed.settings, config)


def reset_best_checkpoint(
    folder: RunFolder, config: Config, step: int, game: str | None, build: str | None
) -> None:
    """Retires the best checkpoint if training that goes on from `step` should not have to beat it."""
    checkpoints = Checkpoints(folder.checkpoints)
    if (best := checkpoints.best()) is None:
        return
    header = best.header
    changes = changed_settings(header.settings, config)
    if not config.run.eval_episodes:  # nothing will compete with the best checkpoint
        changes.pop("eval_episodes", None)
    causes = [key for key in changes if key in (*EPISODE_KEYS, *INTERFACE_KEYS, *_EVALUATION_KEYS)]
    if _map_was_edited(folder, header, config):
        causes.append("the map")
    if header.game != game:
        causes.append("the game")
    elif game == "blizzard" and folder.last_build() != build:
        causes.append("the game's build")
    elif rules_version(game) not in (None, header.rules_version or FIRST_RULES_VERSION):
        causes.append("the version of the engine's rules")
    if header.step > step:
        reason = f"Training goes on from step {step:,}, before the best checkpoint's step {header.step:,}"
    elif causes:
        reason = f"Scores from before the change of {' and '.join(causes)} are not comparable"
    else:
        return
    name = checkpoints.retire_best()
    warn(f"{reason}, so the best checkpoint is chosen anew. Test the old one with --checkpoint={name}.")


def _map_was_edited(folder: RunFolder, header: Header, config: Config) -> bool:
    # An older checkpoint has no digest, and was played on the run's copy of the map.
    stored = folder.stored_config()
    old = header.map_digest or (map_digest(str(stored.data.get("env"))) if stored else None)
    return old != map_digest(config.env.name)
