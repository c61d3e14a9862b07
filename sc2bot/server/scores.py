"""The score details of a match. As in the real game, kills and damage go on counting through a restart."""

import math
from typing import Any

import numpy as np

from sc2bot.engine import queries
from sc2bot.engine.games import Games

Details = dict[str, Any]

# A restart resets these: they describe the present moment, or the minigames' scripts clear them.
_PER_EPISODE = ("collected_", "collection_rate_", "food_used", "used_")


def score_details(games: Games, earlier: Details) -> Details:
    """Return the details. `earlier` holds them as of the last episode's end, and is empty at first."""
    details: Details = queries.score_details(games, 0)
    for name in ("total_damage_dealt", "total_damage_taken"):
        # In whole points, as pysc2 reads them, so that the difference of two totals is exact.
        details[name] = {vital: math.floor(np.float32(points)) for vital, points in details[name].items()}
    for name, before in earlier.items():
        if name.startswith(_PER_EPISODE):
            continue
        if isinstance(before, dict):
            details[name] = {key: value + before[key] for key, value in details[name].items()}
        else:
            details[name] += before
    return details
