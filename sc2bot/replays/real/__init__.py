"""Internal. Replays of the real game: reading them, and playing their commands again in the engine."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from sc2bot.errors import UserError
from sc2bot.replays.real.archive import is_real_replay

if TYPE_CHECKING:
    from sc2bot.replays.recording import Recording

__all__ = ["is_real_replay", "reconstruct"]

_FIRST_FEW = 5
_LONG_EPISODE = 5000  # loops


def reconstruct(path: Path, episodes: Sequence[int] | None = None) -> "Recording":
    """A replay as the engine re-enacts it, to watch. `episodes` count from 0; by default, the first few."""
    from sc2bot.replays.real.reader import read_replay

    replay = read_replay(path)
    count = len(replay.episodes)
    if episodes is None:
        episodes = range(min(count, 1 if replay.episodes[0].loops > _LONG_EPISODE else _FIRST_FEW))
    for place in episodes:
        if not 0 <= place < count:
            raise UserError(
                f"{path} holds {count} episode{'s' * (count != 1)}: there is no episode {place + 1}."
            )

    # Only now, so that a bad file is refused without waiting for the engine.
    from sc2bot.replays.real.reconstruction import record

    return record(replay, episodes)
