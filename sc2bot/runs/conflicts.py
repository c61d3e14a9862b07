"""Settings that do not fit the others. A flag is refused, but a config has to open and gets a warning."""

from collections.abc import Sequence
from typing import Any

from sc2bot.datafiles import Document
from sc2bot.errors import UserError
from sc2bot.runs.sources import FLAGS, merged, source_of_each, where
from sc2bot.settings.dqn import DqnSettings
from sc2bot.settings.network import AgentSettings

# A document with all of these keys was stored by a run, so it may hold settings that have no effect.
_ONLY_IN_STORED_SETTINGS = {
    "click_masks",
    "history",
    "frames",
    "counters",
    "minimap_layers",
    "trunk",
    "map_head",
}


def reconciled(
    settings: AgentSettings,
    games: int,
    frames: int,
    below: Sequence[Document],
    given: Sequence[Document],
    has_own_network: bool,
) -> tuple[AgentSettings, list[str]]:
    """Return the settings to run with, and the warnings. `given` is the user's, laid over `below`."""
    before = type(settings).model_construct().__dict__ | merged(below)
    chosen = merged([each for each in given if not each.data.keys() >= _ONLY_IN_STORED_SETTINGS])
    sources = source_of_each([*below, *given])
    changes: dict[str, Any] = {}
    problems = {}
    for key, need in settings.unused(has_own_network).items():
        if getattr(settings, key) is True:  # left on, the run would be cited for what it does not do
            changes[key] = False
        if key in changes or chosen.get(key, []) not in (before[key], []):
            problems[key] = f"{key} would have no effect. It needs {need}."
            if sources[key].source == FLAGS:
                raise UserError(f"--{key}: {problems[key]}")
    # In any other source, the agent refuses a memory that is too small.
    if isinstance(settings, DqnSettings) and "mem_size" in chosen and sources["mem_size"].source != FLAGS:
        smallest = settings.smallest_memory(games, frames)
        if settings.mem_size < smallest:
            changes["mem_size"] = smallest
            problems["mem_size"] = f"mem_size is raised to {smallest}, which the batch and the games need."
    warnings = [f"{where(sources[key], (key,))}: {problem}" for key, problem in problems.items()]
    return settings.model_copy(update=changes), warnings
