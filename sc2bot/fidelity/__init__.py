"""Internal. Compares the engine with the real game's replays, by playing their commands again."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from sc2bot.errors import UserError

if TYPE_CHECKING:
    from sc2bot.recording.format import Recording

_FIRST_FEW = 5
_LONG_EPISODE = 5000  # loops


def reconstruct(path: Path, episodes: Sequence[int] | None = None) -> "Recording":
    """Re-enact a replay in the engine, for watching. `episodes` count from 0; by default, the first few."""
    from sc2bot.sc2replay.reader import read_replay

    replay = read_replay(path)
    count = len(replay.episodes)
    if episodes is None:
        episodes = range(min(count, 1 if replay.episodes[0].loops > _LONG_EPISODE else _FIRST_FEW))
    for place in episodes:
        if not 0 <= place < count:
            raise UserError(
                f"{path} holds {count} episode{'s' * (count != 1)}: there is no episode {place + 1}."
            )

    # Imported only now, so that a bad file is refused without waiting for the engine.
    from sc2bot.fidelity.reconstruction import record

    return record(replay, episodes)
