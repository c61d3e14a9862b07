"""Scripts for the two maps where Marines only walk."""

import numpy as np

from sc2bot.agents.scripted.sight import WAIT, Moves, Script, Sight, distances

_PICK_UP_RANGE = 1.4  # the game's range of 1.875, less a margin for rounding to pixels
_STRIDE = 4.5  # a Marine's walk between two of its orders: four steps of eight loops
_ANGLES = np.linspace(0, 2 * np.pi, 24, endpoint=False)
_HEADINGS = np.stack([np.cos(_ANGLES), np.sin(_ANGLES)], axis=1)
_SHARD_AREA = (-10, -10), (10, 4)


def _move_to_beacon(sight: Sight) -> Moves:
    while True:
        beacon = sight.points("neutral")
        if not sight.can("Move_screen"):
            yield sight.call("select_army")
        elif len(beacon):
            # The centre often lies between four pixels, of which one may be out of the beacon's reach.
            nudge = sight.random.uniform(-0.1, 0.1, 2) * sight.pixel
            yield sight.call("Move_screen", beacon.mean(axis=0) + nudge)
        else:
            yield WAIT


def _collect_mineral_shards(sight: Sight) -> Moves:
    """Selects the Marines in turn, and sends each on its best straight walk."""
    claimed = np.zeros((0, 2))
    while True:
        idle = sight.points(sight.plane("own") > sight.plane("selected"))
        if len(idle):
            yield sight.call("select_point", idle[len(idle) // 2])
        marine, shards = sight.points("selected"), sight.points("neutral")
        if not (len(marine) and len(shards)):
            yield WAIT
            continue
        unclaimed = shards[(distances(shards[:, None], claimed) > 0).all(axis=1)]
        goal, claimed = _best_walk(marine.mean(axis=0), unclaimed if len(unclaimed) else shards)
        yield sight.call("Move_screen", goal)


def _best_walk(start: np.ndarray, shards: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the end of the best straight walk, and the shards that it collects."""
    ends = (start + _STRIDE * _HEADINGS).clip(*_SHARD_AREA)
    taken = distances(shards, ends[:, None]) < _PICK_UP_RANGE
    for fraction in (0.25, 0.5, 0.75):
        taken |= distances(shards, (start + fraction * (ends - start))[:, None]) < _PICK_UP_RANGE
    gaps = np.where(taken, np.inf, distances(shards, ends[:, None])).min(axis=1)
    # Ending near another shard is worth something, but always less than taking one.
    best = (taken.sum(axis=1) + _STRIDE / (_STRIDE + gaps)).argmax()
    return ends[best], shards[taken[best]]


MOVE_TO_BEACON = Script(
    _move_to_beacon,
    {
        "screen_resolution": 24,
        "screen_window": None,
        "screen_layers": ("neutral",),
        "functions": ("no_op", "select_army", "Move_screen"),
    },
)
COLLECT_MINERAL_SHARDS = Script(
    _collect_mineral_shards,
    {
        "screen_resolution": 24,
        "screen_window": None,
        "screen_layers": ("own", "neutral", "selected"),
        "functions": ("no_op", "select_point", "Move_screen"),
    },
)
