"""Scripts for the three maps with enemies."""

import numpy as np

from sc2bot.agents.scripted.sight import WAIT, Moves, Script, Sight, nearest

_HUNTING_GROUND = (10, 20), (54, 52)  # corners on the minimap
_FLANK = 4, 2.5  # from the middle of the Roaches' line: in front of it, and toward its near end
_STRIKING_GAP = 7


def _find_and_defeat_zerglings(sight: Sight) -> Moves:
    """Attacks the nearest enemy on the minimap, or else walks to the nearest ground not yet searched."""
    cells = sight.minimap_points()
    ground = ((cells > _HUNTING_GROUND[0]) & (cells < _HUNTING_GROUND[1])).all(axis=-1)
    unsearched = ground.copy()
    while True:
        visible = sight.minimap("visibility") == 255
        unsearched &= ~visible
        if not unsearched.any():
            unsearched = ground & ~visible
        enemies, marines = sight.minimap("enemy") > 0, sight.minimap("own") > 0
        goals = cells[enemies if enemies.any() else unsearched]
        if marines.any() and len(goals):
            yield sight.call("Attack_minimap", nearest(goals, cells[marines].mean(axis=0)))
        else:
            yield WAIT


def _defeat_roaches(sight: Sight) -> Moves:
    """Walks to the near flank of the Roaches' line, then has every Marine fire at the weakest."""
    while True:
        marines, roaches, health = sight.points("own"), sight.plane("enemy") > 0, sight.plane("health")
        if not (len(marines) and roaches.any()):
            yield WAIT
            continue
        least, line = health[roaches].min(), sight.points(roaches).mean(axis=0)
        offset = marines.mean(axis=0) - line
        if least == 255 and abs(offset[0]) > _STRIKING_GAP:
            yield sight.call("Move_screen", line + np.copysign(_FLANK, offset))
        else:
            weakest = sight.points(roaches & (health == least))
            yield sight.call("Attack_screen", weakest[0 if offset[1] < 0 else -1])


def _defeat_zerglings_and_banelings(sight: Sight) -> Moves:
    """Sends the nearest Marine into the Banelings until none is left, then attacks with the rest."""
    while True:
        marines, banelings, enemies = sight.points("own"), sight.points("Baneling"), sight.points("enemy")
        if not (len(marines) and len(enemies)):
            yield WAIT
        elif len(banelings):
            yield sight.call("select_point", nearest(marines, banelings.mean(axis=0)))
            for _ in range(4):
                banelings = sight.points("Baneling")
                yield sight.call("Move_screen", banelings.mean(axis=0)) if len(banelings) else WAIT
        else:
            yield sight.call("select_army")
            enemies = sight.points("enemy")
            if len(enemies):
                yield sight.call("Attack_screen", nearest(enemies, marines.mean(axis=0)))


FIND_AND_DEFEAT_ZERGLINGS = Script(
    _find_and_defeat_zerglings,
    {
        "minimap_resolution": 64,
        "minimap_layers": ("own", "enemy", "visibility"),
        "functions": ("no_op", "Attack_minimap"),
    },
)
DEFEAT_ROACHES = Script(
    _defeat_roaches,
    {
        "screen_resolution": 24,
        "screen_window": None,
        "screen_layers": ("own", "enemy", "health"),
        "functions": ("Attack_screen", "Move_screen"),
    },
)
DEFEAT_ZERGLINGS_AND_BANELINGS = Script(
    _defeat_zerglings_and_banelings,
    {
        "screen_resolution": 24,
        "screen_window": None,
        "screen_layers": ("own", "enemy", "Baneling"),
        "functions": ("no_op", "select_army", "select_point", "Attack_screen", "Move_screen"),
    },
)
